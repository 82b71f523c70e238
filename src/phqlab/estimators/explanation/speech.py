"""Pitch, pace and pauses along one recording."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phqlab.core.arrays import FloatArray
from phqlab.core.corpus import Span
from phqlab.core.observation import AnswerFeatures
from phqlab.core.timing import pace_at
from phqlab.speech.audio import decode, excerpt
from phqlab.voice.frames import FRAMES_PER_S

_N_POINTS = 240
_PACE_WINDOW_S = 6.0


@dataclass(frozen=True, slots=True)
class Timeline:
    """Values at equally spaced `times_s`, NaN where the person's voice or the words' times are missing."""

    times_s: FloatArray
    pitch_hz: FloatArray
    words_per_minute: FloatArray
    pauses: tuple[Span, ...]


def timeline_of(response: AnswerFeatures) -> Timeline | None:
    """None unless the model heard this response's recording."""
    if response.answer.audio is None:
        return None
    from phqlab.voice.measures import MIN_STRETCH_S  # these import numba
    from phqlab.voice.pitch import track_pitch

    spans = [span for span in response.spans if span.duration_s >= MIN_STRETCH_S]
    if not spans:
        return None
    recording = decode(response.answer.audio)
    samples = recording.samples if response.channel is None else recording.channels[response.channel]
    step_s = recording.duration_s / _N_POINTS
    times_s = (np.arange(_N_POINTS) + 0.5) * step_s
    points, voiced_hz = [], []
    for span, pitch in zip(spans, track_pitch([excerpt(samples, span) for span in spans]), strict=True):
        points.append((span.start_s + np.flatnonzero(pitch.voiced) / FRAMES_PER_S) // step_s)
        voiced_hz.append(pitch.f0_hz[pitch.voiced])
    medians = pd.Series(np.concatenate(voiced_hz)).groupby(np.concatenate(points).astype(int)).median()
    pace = _pace(response, times_s, max(_PACE_WINDOW_S, 4 * step_s))
    return Timeline(times_s, medians.reindex(range(_N_POINTS)).to_numpy(float), pace, response.timing.pauses)


def _pace(response: AnswerFeatures, times_s: FloatArray, window_s: float) -> FloatArray:
    """Words in a sliding window, over the participant's own turns."""
    words = (word for turn in response.turns for word in turn.words)
    starts_s = np.sort([word.start_s for word in words if word.start_s is not None])
    return pace_at(times_s, starts_s, [*response.spans, *response.timing.pauses], window_s)
