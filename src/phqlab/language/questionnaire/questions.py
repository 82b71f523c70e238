"""The stretch of a conversation that holds a questionnaire, as questions with their replies."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from phqlab.core.corpus import Turn, Utterance
from phqlab.language.questionnaire.cues import ITEMS, cues_in, tokens_of
from phqlab.language.questionnaire.cutting import marked_sentences
from phqlab.language.questionnaire.patterns import pattern, plain
from phqlab.language.questionnaire.phrases import Phrase, option_lists, phrases_in
from phqlab.language.questionnaire.sentences import Sentence, reads_aloud

_REACH = 16  # sentences from the form, in which an answer can still be given or changed
_ENDS = 1_000  # characters that are read at each end of a long prompt or reply
_ANSWERS = ("printed", "loose", "lone", "none", "count", "number", "place", "same", "no")


@dataclass(frozen=True)
class Question:
    """A prompt and its reply, both `plain`.

    `cut` says that it was cut as part of the form. `goes_back` says that it returns to an earlier answer.
    Where the participant does so, their words are both its prompt and its reply.
    """

    prompt: str = field(repr=False)
    reply: str = field(repr=False)
    cut: bool
    goes_back: bool = False

    @cached_property
    def cues(self) -> set[str]:
        """The cues in the prompt."""
        return _cues(self.prompt)


class _Piece(NamedTuple):
    asks: bool
    text: str
    cut: bool


def form_questions(dialogue: Sequence[Utterance]) -> list[Question]:
    """The questions from a questionnaire's start until a little after its end. None without one."""
    turns = [Turn(each.text, None if each.own else "other") for each in dialogue]
    sentences = marked_sentences(turns, {None})
    inside = [index for index, sentence in enumerate(sentences) if sentence.cut]
    if not inside:
        return []
    near = {at + step for at in inside for step in range(-_REACH, _REACH + 1)}
    sentences = [each for at, each in enumerate(sentences) if at in near and at >= inside[0]]
    questions: list[Question] = []
    prompt = _Piece(True, "", True)
    for asks, group in groupby(_pieces(sentences), lambda piece: piece.asks):
        pieces = list(group)
        text = _joined([piece.text for piece in pieces])
        text = text if len(text) <= 2 * _ENDS else _joined([text[:_ENDS], text[-_ENDS:]])
        joined = _Piece(asks, text, any(piece.cut for piece in pieces))
        if asks:
            prompt = joined
        else:
            questions += _with_afterthoughts(prompt, joined.text)
            prompt = _Piece(True, "", False)
    return [*questions, Question(prompt.text, "", prompt.cut)]


def _cues(text: str) -> set[str]:
    return cues_in(tokens_of(text))


def _joined(texts: Sequence[str]) -> str:
    return ", ".join(text.strip(", ") for text in texts)


def _pieces(sentences: Sequence[Sentence]) -> Iterator[_Piece]:
    """Who says what. Speakers' names are believed, but for a bare answer or an item on the wrong side."""
    texts = [plain(sentence.text) for sentence in sentences]
    whole = ", ".join(texts)
    phrases = phrases_in(whole)
    listed = {phrase for series in option_lists(whole, phrases) for phrase in series}
    starts = list(accumulate((len(text) + 2 for text in texts), initial=0))
    inner: list[list[Phrase]] = [[] for _ in texts]
    index = 0
    for phrase in phrases:
        while phrase.start >= starts[index + 1]:
            index += 1
        inner[index].append(phrase)
    n_read = [
        sum(s.cut and s.prompts and s.own == own and bool(s.cues & ITEMS) for s in sentences)
        for own in (0, 1)
    ]
    named = n_read[0] > n_read[1]
    for sentence, text, start, found in zip(sentences, texts, starts, inner, strict=False):
        if not text:
            continue
        misplaced = "wording" in sentence.cues and "me" not in sentence.cues and not found
        if not sentence.own or (named and not misplaced):
            yield _Piece(not sentence.own, text, sentence.cut)
            continue
        offers = [phrase for phrase in found if phrase in listed]
        answers = [p for p in found if _answers(p, whole) and not (offers and p.start <= offers[-1].start)]
        spans = [(phrase.start - start, phrase.end - start) for phrase in answers]
        for asks, part in _unnamed(sentence, text, spans, bool(offers)):
            yield _Piece(asks, part, sentence.cut)


def _answers(phrase: Phrase, text: str) -> bool:
    if phrase.kind not in _ANSWERS or text[phrase.end : phrase.end + 1] == "?":
        return phrase.kind == "printed" and phrase.opens and text[phrase.start - 2 : phrase.start] == ", "
    return phrase.kind == "printed" or phrase.is_bare or (phrase.closes and phrase.kind == "loose")


def _unnamed(
    sentence: Sentence, text: str, answers: list[tuple[int, int]], offers: bool
) -> Iterator[tuple[bool, str]]:
    """A sentence without a speaker, divided into what asks and what answers."""
    if "me" in sentence.cues and "you" not in sentence.cues and pattern("previous").search(text):
        yield False, text
        return
    if not sentence.cues & ITEMS and not offers:
        proposes = text.endswith("?") or "clarify" in sentence.cues
        yield proposes or (sentence.prompts and not (answers and "next" not in sentence.cues)), text
        return
    if pattern("goes_back").search(text) and "wording" not in sentence.cues and not text.endswith("?"):
        yield False, text
        return
    edges = [0, *(edge for span in answers for edge in span), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    roles = [
        not index % 2 and (_puts_item(part) or (offers and not index) or (not answers and sentence.prompts))
        for index, part in enumerate(parts)
    ]
    for asks, group in groupby(zip(roles, parts, strict=True), lambda pair: pair[0]):
        if (part := "".join(part for _, part in group)).strip(",? "):
            yield asks, part


def _puts_item(text: str) -> bool:
    cues = _cues(text) | ({"asking"} if "?" in text else set())
    return bool(cues & ITEMS) and ("wording" in cues or reads_aloud(cues))


def _rates_an_item(reply: str) -> bool:
    """Whether it names one item, and then an option."""
    first = next((each.start for each in phrases_in(reply) if each.points is not None), 0)
    return len(_cues(reply[:first]) & ITEMS) == 1


def _with_afterthoughts(prompt: _Piece, reply: str) -> Iterator[Question]:
    """A reply that goes back to another item is divided, so that each part rates its own."""
    asked = _cues(prompt.text) & ITEMS
    goes_back = bool(asked and pattern("goes_back").search(prompt.text))
    if not asked and pattern("changes").search(f"{prompt.text}, {reply}") and _rates_an_item(reply):
        yield Question(reply, reply, prompt.cut, goes_back=True)  # "Would you change any?" "Sleep is daily."
        return
    for back in pattern("goes_back").finditer(reply):
        start = max(reply.rfind(",", 0, back.start()) + 1, back.start() - 15)
        start = back.start() if phrases_in(reply[start : back.start()]) else start
        resumed = pattern("resumes").search(reply, back.end())
        end = resumed.start() if resumed else len(reply)
        earlier = reply[start:end]
        first = next((each.start for each in phrases_in(earlier) if each.points is not None), len(earlier))
        if back[0] == "i said":  # "I said several days for sleep, but"
            first += len(re.split(",|but", earlier[first:])[0])
        other = _cues(earlier[:first]) & ITEMS - asked
        previous = pattern("previous").search(earlier[:first]) and "same" not in reply
        revises = first < len(earlier) and "same" not in reply
        if (other or previous) and (
            pattern("changes").search(reply) or back[0] == "i said" or (other and revises)
        ):
            interrupted = Question(prompt.text, _joined([reply[:start], reply[end:]]), prompt.cut, goes_back)
            change = Question(earlier[:first], earlier, prompt.cut, goes_back=True)
            if other:
                yield from (interrupted, change)
            else:  # "my last answer" is to the question before this one
                yield from (change, interrupted) if first < len(earlier) or resumed else (change,)
            return
    yield Question(prompt.text, reply, prompt.cut, goes_back)
