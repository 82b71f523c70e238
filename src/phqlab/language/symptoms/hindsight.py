"""Reading a reply again as a whole, since what comes later can change what an earlier clause meant."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.statement import CLEAR, TOPICS, Frame
from phqlab.language.symptoms.clauses import Exchange
from phqlab.language.symptoms.context import Reading
from phqlab.language.symptoms.cues import has, is_past_tense

_REACH = 4  # clauses
_WELLBEING = np.array(TOPICS) == "wellbeing"
_GENERAL = np.isin(TOPICS, ("mood", "wellbeing"))
_GRAVE = np.isin(TOPICS, ("interest", "mood", "self-worth", "death", "wellbeing"))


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
    if not is_misery or is_well or any(has("conceding", text) for text in texts):
        return None
    return int(said.clip(0).sum(axis=1).argmax())
