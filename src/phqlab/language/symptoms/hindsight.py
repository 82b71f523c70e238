"""Reading a reply again as a whole, since what comes later can change what an earlier clause meant."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.core.statement import CLEAR, TOPICS, Frame
from phqlab.language.symptoms.clauses import Exchange
from phqlab.language.symptoms.context import Reading
from phqlab.language.symptoms.cues import degree, has, is_past_tense

_REACH = 4  # clauses
_WELLBEING = np.array(TOPICS) == "wellbeing"
_GENERAL = np.isin(TOPICS, ("mood", "wellbeing"))
_GRAVE = np.isin(TOPICS, ("interest", "mood", "self-worth", "death", "wellbeing"))
_DIRE = np.isin(TOPICS, ("self-worth", "death"))


def in_hindsight(exchange: Exchange, readings: Sequence[Reading]) -> list[Reading]:
    """The reply's readings, with what is over put in the past and sarcasm turned round."""
    texts, found = [clause.text for clause in exchange.reply], list(readings)
    for at, each in enumerate(readings):
        if _is_over(texts[at : at + _REACH + 1], readings[at : at + _REACH + 1]):
            found[at] = replace(each, frame=Frame.PAST)
    said = np.array([_own(each) for each in found])
    for at, text in enumerate(texts):
        near = slice(max(at - _REACH, 0), at + _REACH + 1)
        gushes = found[at].frame == Frame.OWN and said[at].max() < CLEAR and has("gushing", text)
        if gushes and (belying := _belying(texts[near], said[near])) is not None:
            context = len(exchange.question) + near.start + belying
            found[at] = replace(found[at], strengths=1.0 * _WELLBEING, relevance=1.0, context=context)
    return found


def _own(reading: Reading) -> FloatArray:
    return reading.strengths * (reading.frame == Frame.OWN)


def _is_over(texts: Sequence[str], readings: Sequence[Reading]) -> bool:
    """Whether the first clause is in the past tense, and a later one says that they are now the opposite."""
    then = _own(readings[0])
    if np.abs(then).max() < CLEAR or not is_past_tense(texts[0]):
        return False
    opposed = any((_own(later)[_GENERAL] * np.sign(then.sum()) <= -CLEAR).any() for later in readings[1:])
    return opposed and any(has("by_now", text) for text in texts[1:])


def _belying(texts: Sequence[str], said: FloatArray) -> int | None:
    """The clause that shows high praise to be sarcasm: misery beside it, with no "but" to join the two."""
    reported = said >= CLEAR
    is_misery = reported[:, _GRAVE].any() or reported.any(axis=0).sum() > 1
    is_well = (said[[not has("gushing", text) for text in texts]][:, ~_GENERAL] <= -CLEAR).any()
    concedes = any(has("conceding", text) for text in texts)
    if not is_misery or is_well or concedes or not _is_pointed(texts, reported):
        return None
    return int(said.clip(0).sum(axis=1).argmax())


def _is_pointed(texts: Sequence[str], reported: BoolArray) -> bool:
    """Whether the praise or the misery is laid on thick. People who are well have complaints too."""
    praise = [text for text in texts if has("gushing", text)]
    grave = [text for text, topics in zip(texts, reported, strict=True) if topics[_GRAVE].any()]
    overdone = len(praise) > 1 or any(has("wry", text) for text in praise)
    deep = len(grave) > 1 or any(degree(text) > 1 for text in grave) or bool(reported[:, _DIRE].any())
    return overdone or deep
