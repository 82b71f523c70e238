"""Who speaks when in a one-channel recording, offline.

The speech is divided in two wherever the parts differ by more than one person's voice usually varies, and
each part is then tried again. Where the voices leave it open, the words must judge the best division.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray, runs
from phqlab.core.corpus import Span, Turn
from phqlab.core.spans import merged, total_s
from phqlab.speech.diarization.clustering import (
    MIN_BLOCKS,
    Blocks,
    candidate_splits,
    distance,
    heard_first,
    is_divided,
    likeness,
)

VERSION = 4
MAX_VOICES = 4
_WINDOW_BLOCKS = 8
_MIN_SPEECH_S = 6
_MIN_SHARE = 0.04  # less than this may be laughter, coughs or a ringing telephone
_MIN_RUN_BLOCKS = 6  # a voice that never goes on for this long is someone's "um"
# The distance that two voices must have: a base, and more for each reason to doubt it.
_BASE_DISTANCE = 2.3
_PER_LIKENESS = 30.0
_USUAL_LIKENESS = 0.86  # most people's voiceprints are less alike
_FEW_BLOCKS = 25  # divided by the smaller voice's blocks
_ENOUGH_BLOCKS = 400  # more speech ends no doubt, since it offers more odd moments to pick out
_NO_ALTERNATION = 2.5  # one or two changes may be a microphone that was moved
_OTHER_PITCH_ST = 4.0  # which leaves the pitch as it was
_THIRD_VOICE = 0.7  # most conversations have two
_PER_AROUSAL = 2.0
_USUAL_AROUSAL = 0.8  # two calm people differ by up to this
# Voices that pass both limits differ enough to be believed, once the words show a second person.
_DISTINCT_DISTANCE = 1.5
_DISTINCT_LIKENESS = 0.94


@dataclass(frozen=True, slots=True)
class Diarization:
    """Who speaks when, as turns without text.

    Attributes
    ----------
    turns : tuple of Turn
        What the sound shows by itself. If that is one person, every turn's speaker is None.
    possible : tuple of Turn
        In that case, the best division between two voices, if there is one.
    distinct : bool
        Whether those two differ as similar people do. One person's moods can differ as much.
    """

    turns: tuple[Turn, ...]
    possible: tuple[Turn, ...] = ()
    distinct: bool = False


def separate_voices(samples: IntArray, speech: Sequence[Span], n_speakers: int | None = None) -> Diarization:
    """Divide mono int16 samples among "voice 1", "voice 2", … in order of first speaking.

    Overlapping speech goes to one of the voices. With `n_speakers`, that many are found if there is speech
    enough, but two that hardly differ are only `possible`.
    """
    spans = merged(speech)
    if n_speakers == 1 or not spans or (not n_speakers and total_s(spans) < _MIN_SPEECH_S):
        return Diarization(tuple(Turn("", None, *span) for span in spans))
    return diarize(*describe_speech(samples, spans, _projection()), n_speakers)


def describe_speech(
    samples: IntArray, spans: Sequence[Span], projection: FloatArray
) -> tuple[Blocks, list[list[Span]]]:
    """The blocks, and each span's blocks' times.

    `projection` whitens one voice's variation. Its last column measures arousal.
    """
    # These load ONNX Runtime, which a cached result does not need.
    from phqlab.speech.diarization.embedding import count_blocks, describe_blocks, rough_pitch
    from phqlab.speech.diarization.voiceprints import voiceprints

    edges = [np.linspace(*span, count_blocks(span) + 1).round(3).tolist() for span in spans]
    times = [[Span(*block) for block in pairwise(span)] for span in edges]
    windows = [part for span in times for part in np.array_split(span, -(-len(span) // _WINDOW_BLOCKS))]
    window = np.repeat(np.arange(len(windows)), list(map(len, windows)))
    projected = describe_blocks(samples, spans) @ projection
    blocks = Blocks(
        sound=projected[:, :-1],
        voiceprint=voiceprints(samples, [Span(part[0, 0], part[-1, 1]) for part in windows])[window],
        window=window,
        arousal=projected[:, -1],
        pitch=np.array([rough_pitch(samples, block) for span in times for block in span]),
        after_pause=np.concatenate([np.arange(len(span)) == 0 for span in times]),
    )
    return blocks, times


def diarize(blocks: Blocks, times: Sequence[Sequence[Span]], n_speakers: int | None = None) -> Diarization:
    """Divide speech that `describe_speech` has described."""
    fresh = heard_first(blocks)
    alone = tuple(Turn("", None, span[0].start_s, span[-1].end_s) for span in times)
    voices = np.zeros(len(blocks), int)
    splits = {0: _best_split(blocks, fresh, voices == 0)}
    margin, second = splits[0]
    if not second.any():
        return Diarization(alone)
    if margin <= 0 and (n_speakers or 2) == 2:
        distinct = _are_distinct(blocks.only(fresh), second[fresh])
        possible = _turns(second.astype(int), times)
        return Diarization(possible) if distinct and n_speakers else Diarization(alone, possible, distinct)
    while second.any():
        voices[second] = len(splits)
        if len(splits) + 1 == (n_speakers or MAX_VOICES):
            break
        changed = [voice for voice, (_, marked) in splits.items() if marked is second] + [len(splits)]
        splits |= {voice: _best_split(blocks, fresh, voices == voice) for voice in changed}
        margin, second = max(splits.values(), key=lambda split: (split[0], split[1].any()))
        if not n_speakers and margin <= _THIRD_VOICE:
            break
    return Diarization(_turns(voices, times))


def _turns(voices: IntArray, times: Sequence[Sequence[Span]]) -> tuple[Turn, ...]:
    names = {voice: f"voice {number}" for number, voice in enumerate(dict.fromkeys(voices.tolist()), 1)}
    labelled = zip(voices.tolist(), (block for span in times for block in span), strict=True)
    spoken = ((voice, [time for _, time in run]) for voice, run in groupby(labelled, lambda block: block[0]))
    return tuple(Turn("", names[voice], blocks[0].start_s, blocks[-1].end_s) for voice, blocks in spoken)


def _best_split(blocks: Blocks, fresh: BoolArray, own: BoolArray) -> tuple[float, BoolArray]:
    """The margin of the best division of the `own` blocks, and its second voice among all blocks."""
    judged, second = blocks.only(own & fresh), np.zeros(len(blocks), bool)
    found = [
        (_margin(judged, each[fresh[own]], fresh.sum()), each) for each in candidate_splits(blocks.only(own))
    ]
    if not found:
        return -np.inf, second
    # Short of a sure division, the one that explains most of the voiceprints is the safest.
    margin, second[own] = max(found, key=lambda each: max(each[0], 0))
    return margin, second


def _margin(blocks: Blocks, second: BoolArray, n_blocks: int) -> float:
    """By how much a division's distance exceeds what one person could produce."""
    smaller = min(second, ~second, key=np.count_nonzero)
    lengths = np.diff(runs(smaller))
    if lengths.sum() < max(_MIN_SHARE * n_blocks, 2 * MIN_BLOCKS):
        return -np.inf
    if np.average(lengths, weights=lengths) < _MIN_RUN_BLOCKS:
        return -np.inf
    excited = abs(blocks.arousal[smaller].mean() - blocks.arousal[~smaller].mean())
    n_changes = np.count_nonzero(np.diff(smaller))
    maybe_moved = n_changes <= 2 and _pitch_gap(blocks.pitch, smaller) < _OTHER_PITCH_ST
    needed = (
        _BASE_DISTANCE
        + _PER_LIKENESS * max(0, likeness(blocks, second) - _USUAL_LIKENESS)
        + _FEW_BLOCKS / (lengths.sum() * min(1, _ENOUGH_BLOCKS / n_blocks))
        + _NO_ALTERNATION * maybe_moved
        + _PER_AROUSAL * max(0, excited - _USUAL_AROUSAL)
    )
    return float(distance(blocks.sound, second) - needed)


def _are_distinct(blocks: Blocks, second: BoolArray) -> bool:
    return (
        is_divided(second)
        and distance(blocks.sound, second) >= _DISTINCT_DISTANCE
        and likeness(blocks, second) <= _DISTINCT_LIKENESS
    )


def _pitch_gap(pitch: FloatArray, one: BoolArray) -> float:
    a, b = (pitch[voice & np.isfinite(pitch)] for voice in (one, ~one))
    return float(abs(np.median(a) - np.median(b))) if min(len(a), len(b)) >= _MIN_RUN_BLOCKS else 0.0


@cache
def _projection() -> FloatArray:
    """Made by `python -m benchmarks.voices_fit` from Emo-DB (CC0)."""
    with files(__package__).joinpath("projection.npy").open("rb") as file:
        return np.load(file).astype(np.float32)
