"""Cutting a questionnaire whose items are spread over a visit's rows, so that no single row shows it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from phqlab.core.corpus import Answer, Problem, Turn, Utterance
from phqlab.core.observation import AnswerFeatures
from phqlab.io.digest import text_digest
from phqlab.language.dialogue import after_prompt, is_prompt_name
from phqlab.language.questionnaire.cutting import marked_sentences
from phqlab.language.words import count_words, without_fillers

_ITEM_NAME = re.compile(r"(phq[\W_]?[289]?|gad[\W_]?[27]?)[\W_]*(item|q)?[\W_]*0?\d", re.IGNORECASE)
_OWN, _OTHER = "participant", "interviewer"
_NOTE = "This row answers a questionnaire's item, so no model reads that answer."


def without_spread_form(rows: Sequence[AnswerFeatures]) -> tuple[AnswerFeatures, ...]:
    """A visit's rows, cut as they would be if their prompts and answers were one transcript.

    A row that loses words loses its sound too. Its `dialogue` stays whole, so the form is still scored.
    """
    left = form_rows([(row.answer, row.uncut_dialogue) for row in rows])
    return tuple(_with_only(row, left[at]) if at in left else row for at, row in enumerate(rows))


def form_rows(rows: Sequence[tuple[Answer, Sequence[Utterance]]]) -> dict[int, list[str]]:
    """Which of a visit's rows, each with its dialogue, answer an item, and the sentences that they keep."""
    if len(rows) < 2:
        return {}
    said = [(at, each) for at, row in enumerate(rows) for each in _exchange(*row)]
    cut = {
        at
        for at, (answer, dialogue) in enumerate(rows)
        if _ITEM_NAME.fullmatch(answer.prompt or "") and any(each.own for each in dialogue)
    }
    left: dict[int, list[str]] = {}
    if not all(each.own for _, each in said):
        turns = [Turn(each.text, _OWN if each.own else _OTHER) for _, each in said]
        for sentence in marked_sentences(turns, {_OWN}):
            at, turn = said[sentence.turn]
            if turn.own and sentence.cut:
                cut.add(at)
            elif turn.own:
                left.setdefault(at, []).append(sentence.text.strip())
    return {at: left.get(at, []) for at in sorted(cut)}


def _exchange(answer: Answer, dialogue: Sequence[Utterance]) -> Sequence[Utterance]:
    prompt = answer.prompt or ""
    if _ITEM_NAME.fullmatch(prompt):
        return ()
    return dialogue if is_prompt_name(prompt) else after_prompt(answer, dialogue)


def _with_only(row: AnswerFeatures, sentences: Sequence[str]) -> AnswerFeatures:
    said = " ".join(sentences)
    text, n_fillers = without_fillers(said, row.language)
    n_words = count_words(text)
    return AnswerFeatures(
        replace(row.answer, audio=None, covarep=None),
        text=text if n_words else "",
        turns=(Turn(said),) if n_words else (),
        n_words=n_words,
        n_fillers=n_fillers,
        language=row.language,
        words_from=row.words_from,
        content=row.content or text_digest(text),
        problems=(*row.problems, Problem("note", row.answer.place, _NOTE)),
        dialogue=row.dialogue,
        uncut_dialogue=(Utterance(said),) if n_words else (),
    )
