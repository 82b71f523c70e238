"""Who speaks when in a recording with a channel for each person."""

from functools import cache

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, BoolArray, FloatArray, IntArray, runs
from phqlab.core.corpus import Span, Turn
from phqlab.core.spans import merged, total_s, within
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import Recording

_FRAMES_PER_S = 25
_FRAME = SAMPLE_RATE_HZ // _FRAMES_PER_S
_SMOOTH_FRAMES = 5
_ABOVE_ROOM_DB = 10
_MIN_CONTRAST_DB = 10  # between the two people's balances of left and right
_MAX_BETWEEN = 0.25  # of the speech may have a balance between theirs; one person who moves has more
_ABOVE_CROSSTALK_DB = 10
_TAIL_FRAMES = 7  # crosstalk through a room or a line may come this much later
_MIN_SPEECH_S = 1.0
_MIN_TURN_S = 0.2
_MIN_PAUSE_S = 0.3


def separate_channels(recording: Recording) -> list[Turn] | None:
    """Turns without text of "channel 1" (left), "channel 2" and so on, which overlap where people do.

    None unless the channels carry different people: for mono, ordinary stereo, or one channel with speech.
    Each microphone may pick up the others too, and they may have different gains. A channel that is silent,
    or that repeats or mixes others, gets no turns.
    """
    if len(recording.channels) < 2:
        return None
    powers = np.stack([_frame_powers(channel) for channel in recording.channels])
    if powers.shape[1] < 2 * _MIN_SPEECH_S * _FRAMES_PER_S:
        return None
    speech = cache(lambda index: find_speech(recording.channels[index]))

    def spoken(index: int, among: list[int]) -> list[Span]:
        rest = powers[[other for other in among if other != index]].max(axis=0)
        active = _who_is_active(np.stack([powers[index], rest]))
        spans = [] if active is None else merged(within(speech(index), _spans(active[0])), _MIN_PAUSE_S)
        return [span for span in spans if span.duration_s >= _MIN_TURN_S]

    kept = _distinct(powers) if len(powers) > 2 else [0, 1]
    while len(kept) > 1:
        own = {index: spoken(index, kept) for index in kept}
        least = min(kept, key=lambda index: total_s(own[index]))
        if total_s(own[least]) >= _MIN_SPEECH_S:
            turns = [Turn("", f"channel {index + 1}", *span) for index in kept for span in own[index]]
            return sorted(turns, key=lambda turn: turn.start_s or 0)
        kept.remove(least)
    return None


def _distinct(powers: FloatArray) -> list[int]:
    """The channels with any sound, less those that rise and fall with an earlier one."""
    levels = _levels(powers)
    loud = _loud(levels, powers)
    kept: list[int] = []

    def repeats(index: int, other: int) -> bool:
        balance = (levels[index] - levels[other])[loud[index] | loud[other]]
        return bool(np.ptp(np.percentile(balance, [2, 98])) < _MIN_CONTRAST_DB)

    for index in np.flatnonzero(loud.any(axis=1)).tolist():
        if not any(repeats(index, other) for other in kept):
            kept.append(index)
    return kept


def _levels(powers: FloatArray) -> FloatArray:
    from scipy.ndimage import uniform_filter1d

    return 10 * np.log10(uniform_filter1d(powers.astype(float), _SMOOTH_FRAMES).clip(min=1))


def _loud(levels: FloatArray, powers: FloatArray) -> BoolArray:
    return levels > np.percentile(10 * np.log10(powers), 5, axis=1, keepdims=True) + _ABOVE_ROOM_DB


def _frame_powers(channel: IntArray) -> FloatArray:
    """Of the first difference, which leaves out offset, hum and rumble."""
    frames = channel[: len(channel) // _FRAME * _FRAME].reshape(-1, _FRAME)
    parts = np.array_split(frames, len(frames) // 2_000 + 1)
    return np.concatenate([np.square(np.diff(part.astype(np.float32))).mean(axis=1) for part in parts]) + 1


def _who_is_active(powers: FloatArray) -> BoolArray | None:
    """Where each channel has more than the room and crosstalk. None if their balance is steady."""
    from scipy.ndimage import maximum_filter1d

    levels = _levels(powers)
    loud = _loud(levels, powers)
    balance = levels[0] - levels[1]
    sides = _two_sides(balance[loud.any(axis=0)])
    if sides is None:
        return None
    right, left = sides
    louder = np.stack([balance > (left + right) / 2, balance <= (left + right) / 2])
    crosstalk = maximum_filter1d(levels[::-1], _TAIL_FRAMES, origin=_TAIL_FRAMES // 2) + np.c_[[right, -left]]
    overlapping = (levels > crosstalk + _ABOVE_CROSSTALK_DB) & _near_own_level(levels, louder & loud)
    echo = levels < crosstalk + min(_ABOVE_CROSSTALK_DB, (left - right) / 4)
    return loud & ((louder & ~echo) | overlapping)


def _near_own_level(levels: FloatArray, own: BoolArray) -> BoolArray:
    usual = [
        np.median(level[frames]) if frames.any() else np.inf
        for level, frames in zip(levels, own, strict=True)
    ]
    return levels > np.array(usual)[:, None] - _ABOVE_ROOM_DB


def _two_sides(balance: FloatArray) -> tuple[float, float] | None:
    """The two people's usual balances, lower first, if the values fall into two groups."""
    n_least = round(_MIN_SPEECH_S * _FRAMES_PER_S)
    if len(balance) < 2 * n_least:
        return None
    ordered = np.sort(balance)
    low, high = ordered[n_least // 2], ordered[-n_least // 2]
    for _ in range(10):
        if high - low < _MIN_CONTRAST_DB:
            return None
        middle = np.searchsorted(ordered, (low + high) / 2)
        low, high = np.median(ordered[:middle]), np.median(ordered[middle:])
    between = np.count_nonzero(abs(balance - (low + high) / 2) < (high - low) / 6)
    return (float(low), float(high)) if between <= _MAX_BETWEEN * len(balance) else None


def _spans(frames: BoolArray) -> list[Span]:
    return merged((Span(*run) for run in (runs(frames) / _FRAMES_PER_S).tolist()), _MIN_PAUSE_S)
