"""What each clause of a visit says about symptoms, and the words that a model then reads."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import ClassVar

import numpy as np
from safetensors.numpy import load_file

from phqlab.core.arrays import Arrays
from phqlab.core.corpus import Source, Utterance
from phqlab.core.observation import AnswerFeatures, Observation
from phqlab.core.statement import TOPICS, Frame, Statement
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.extraction.extractors.contract import Extractor
from phqlab.extraction.extractors.sentences import sentence_embedder
from phqlab.extraction.pipeline import extract_texts
from phqlab.io.digest import content_digest, text_digest
from phqlab.io.weights.derived import derived_folder
from phqlab.io.weights.encoders import find_weights
from phqlab.language.dialogue import as_json, from_json, is_prompt_name
from phqlab.language.symptoms.clauses import Exchange, exchanges_of
from phqlab.language.symptoms.context import NO_CONTEXT, read_exchange
from phqlab.language.symptoms.heads import Heads
from phqlab.language.symptoms.hindsight import in_hindsight
from phqlab.language.symptoms.retelling import retold
from phqlab.language.words import count_words, without_fillers

FITTED = Path(str(files("phqlab.language.symptoms"))) / "fitted"
_FAINT = 0.15
_BARE_REPLY = 8  # words
_FEW_ANSWERS = 8
_ARRAYS = "frames", "strengths", "relevance", "contexts", "prompted", "degrees"
_FRAMES = list(Frame)
_Dialogue = tuple[Utterance, ...]


@dataclass(frozen=True, slots=True)
class Statements(Extractor[str]):
    """What each of the participant's clauses says, in a dialogue that is given as JSON."""

    name: ClassVar[str] = "statements"
    encoder: str

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return _version(), find_weights(self.encoder).fingerprint

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """A row for each clause. The arrays hold none of the words."""
        dialogues = [[each.plain() for each in exchanges_of(from_json(text))] for text in inputs]
        texts = list(dict.fromkeys(text for found in dialogues for each in found for text in each.texts))
        embeddings = sentence_embedder(self.encoder, device)(texts)
        judged = dict(zip(texts, _heads(self.encoder, device).judge(texts, embeddings), strict=True))
        readings = [
            [row for each in found for row in in_hindsight(each, list(read_exchange(each, judged)))]
            for found in dialogues
        ]
        return [
            {
                "frames": np.array([_FRAMES.index(row.frame) for row in rows], np.int8),
                "strengths": np.array([row.strengths for row in rows], np.float16),
                "relevance": np.array([row.relevance for row in rows], np.float16),
                "contexts": np.array([row.context for row in rows], np.int32),
                "prompted": np.array([row.prompted for row in rows], bool),
                "degrees": np.array([row.degree for row in rows], np.float32),
            }
            for rows in readings
        ]


def statements_in(
    observations: Sequence[Observation], text_encoder: str, resources: Resources, question: str = ""
) -> list[tuple[Statement, ...]]:
    """All that each visit's participant said, a spoken questionnaire included."""
    talks = [(o, _joined(o.answers, question, whole=True)) for o in observations]
    return _statements(talks, text_encoder, resources)


def with_statements(
    observations: Sequence[Observation],
    text_encoder: str,
    resources: Resources,
    apart: Collection[str] = (),
    question: str = "",
    *,
    joins_rows: bool = True,
) -> list[Observation]:
    """The observations with each answer's `statements` and `reading` filled in.

    With `joins_rows`, a visit's rows are read as one conversation, which the first then holds, so that rows
    and a transcript give the same result. Only a row whose prompt is a name, or is in `apart`, stands alone.
    A bare reply without a prompt is taken to answer `question`.
    """
    groups = [
        (at, rows) for at, each in enumerate(observations) for rows in _together(each, apart, joins_rows)
    ]
    answers = [list(each.answers) for each in observations]
    talks = [(observations[at], _joined([answers[at][row] for row in rows], question)) for at, rows in groups]
    for (at, rows), statements in zip(groups, _statements(talks, text_encoder, resources), strict=True):
        first, said = answers[at][rows[0]], " ".join(answers[at][row].text for row in rows)
        told = retold(statements)
        reading = said if told is None else without_fillers(told, observations[at].language)[0]
        for row in rows:
            answers[at][row] = replace(answers[at][row], statements=(), reading="")
        # Where no word is left, a model must still have its kind of input.
        answers[at][rows[0]] = replace(first, statements=statements, reading=reading or "…")
    return [replace(each, answers=tuple(own)) for each, own in zip(observations, answers, strict=True)]


def are_turns(observations: Sequence[Observation]) -> bool:
    """False where visits have a few rows without prompts, which are then separate answers to a study."""
    counts = [sum(not a.answer.prompt for a in each.answers if a.text) for each in observations]
    return not 1 < np.median(counts) <= _FEW_ANSWERS


def _together(observation: Observation, apart: Collection[str], joins_rows: bool) -> list[list[int]]:
    groups: dict[str | int | None, list[int]] = {}
    for row, each in enumerate(observation.answers):
        if each.text:
            prompt = each.answer.prompt
            own = prompt if prompt and (prompt in apart or is_prompt_name(prompt)) else None
            groups.setdefault(own if joins_rows else row, []).append(row)
    return list(groups.values())


def _joined(answers: Sequence[AnswerFeatures], question: str, *, whole: bool = False) -> _Dialogue:
    dialogue: list[Utterance] = []
    for each in answers:
        if each.answer.prompt:  # a name says nothing, but still parts one answer from the next
            dialogue.append(
                Utterance("Next." if is_prompt_name(each.answer.prompt) else each.answer.prompt, own=False)
            )
        dialogue += (each.dialogue if whole else each.uncut_dialogue) or [Utterance(each.text)]
    bare = all(turn.own for turn in dialogue) and sum(count_words(t.text) for t in dialogue) <= _BARE_REPLY
    return (Utterance(question, own=False), *dialogue) if bare and question else tuple(dialogue)


def _statements(
    talks: Sequence[tuple[Observation, _Dialogue]], text_encoder: str, resources: Resources
) -> list[tuple[Statement, ...]]:
    texts = [as_json(talk) for _, talk in talks]
    exchanges = [exchanges_of(talk) for _, talk in talks]
    jobs = [
        (each.speaker, next((a.content for a in each.answers if a.content), text_digest(text)), text)
        for (each, _), text, found in zip(talks, texts, exchanges, strict=True)
        if found
    ]
    arrays = extract_texts(Statements(text_encoder), jobs, resources)
    return [
        statements_from(found, arrays[text]) if found else ()
        for text, found in zip(texts, exchanges, strict=True)
    ]


def statements_from(exchanges: Sequence[Exchange], arrays: Arrays) -> tuple[Statement, ...]:
    """A dialogue's statements, from its exchanges and what `Statements` extracted."""
    clauses = [(texts, clause) for each in exchanges for texts in [each.texts] for clause in each.reply]
    rows = zip(clauses, *(arrays[name].tolist() for name in _ARRAYS), strict=True)
    return tuple(
        Statement(
            clause.text,
            _FRAMES[frame],
            {topic: value for topic, value in zip(TOPICS, strengths, strict=True) if abs(value) >= _FAINT},
            relevance,
            "" if context == NO_CONTEXT else texts[context],
            prompted,
            degree,
        )
        for (texts, clause), frame, strengths, relevance, context, prompted, degree in rows
    )


def fitted_heads(encoder: str, device: str) -> Heads:
    """Heads fitted afresh to the examples, on this encoder."""
    from phqlab.language.symptoms.examples import examples
    from phqlab.language.symptoms.fitting import fit_heads

    found = examples()
    return fit_heads(found, sentence_embedder(encoder, device)([each.text for each in found]))


@cache
def _heads(encoder: str, device: str) -> Heads:
    """Those of the two default encoders ship. Any other encoder's are fitted once, and kept."""
    fingerprint = find_weights(encoder).fingerprint
    if (shipped := FITTED / f"{fingerprint}.safetensors").exists():
        return Heads(**load_file(shipped))
    entries = Cache(derived_folder() / "statements").entries(_version(), speaker="")
    return Heads(**entries.arrays(("heads", fingerprint), lambda: asdict(fitted_heads(encoder, device))))


@cache
def _version() -> str:
    """A digest of the layer's own files, so that no result outlives the layer that gave it."""
    folders = FITTED.parent, FITTED.parent.with_name("self_harm")  # the second has the spelling
    own = sorted(p for folder in folders for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc")
    return text_digest(Statements.version, *(content_digest(Source(path)) for path in own))
