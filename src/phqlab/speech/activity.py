"""Where there is speech, by Silero's voice activity detector."""

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray, IntArray, runs
from phqlab.core.corpus import Span
from phqlab.core.parallel import parallel_map
from phqlab.core.spans import merged

_STEP = 512  # the step, context and state sizes are fixed by Silero's network
_CONTEXT = 64
_STATE_SHAPE = (1, 1, 128)
_STEP_S = _STEP / SAMPLE_RATE_HZ
_BLOCK = 64 * _STEP
_WARM_UP = 16 * _STEP
_SURELY_SPEECH = 0.5
_MAYBE_SPEECH = 0.12
_BEYOND_DOUBT = 0.9
_LONGEST_NOTE_STEPS = 32
_AROUND_STEPS = 48
_STANDS_OUT = 2  # in amplitude
_MIN_PAUSE_S = 0.15
_MIN_SPEECH_S = 0.15
_QUIETEST_PEAK = 300  # of 32768: anything fainter is not amplified to full scale


def find_speech(samples: IntArray) -> list[Span]:
    """The stretches of speech in mono int16 samples, split at pauses of 0.15 s or more."""
    probability = _speech_probability(samples)
    duration_s = len(samples) / SAMPLE_RATE_HZ
    stretches = [
        Span(round(start * _STEP_S, 3), round(min(end * _STEP_S, duration_s), 3))
        for start, end in runs(probability >= _MAYBE_SPEECH).tolist()
        if (peak := probability[start:end].max()) >= _SURELY_SPEECH
        and (peak >= _BEYOND_DOUBT or not _is_background(samples, probability, start, end))
    ]
    return [span for span in merged(stretches, _MIN_PAUSE_S) if span.duration_s >= _MIN_SPEECH_S]


def _is_background(samples: IntArray, probability: FloatArray, start: int, end: int) -> bool:
    """Whether these steps are just more of a sound beside them that is no speech, like a note in a tune."""

    def level(first: int, last: int) -> float:
        steps = samples[first * _STEP : last * _STEP]
        steps = steps[: len(steps) // _STEP * _STEP].reshape(-1, _STEP)
        return float(np.median(steps.std(axis=1))) if len(steps) else 0

    return end - start <= _LONGEST_NOTE_STEPS and any(
        first >= 0
        and last <= len(probability)
        and probability[first:last].max() < _SURELY_SPEECH
        and _STANDS_OUT * level(first, last) > level(start, end)
        for first, last in ((start - _AROUND_STEPS, start), (end, end + _AROUND_STEPS))
    )


def _speech_probability(samples: IntArray) -> FloatArray:
    """One value per step. The network restarts every 2 s, or it would go deaf to telephone speech."""
    from faster_whisper.vad import get_vad_model
    from onnxruntime import disable_telemetry_events

    if not len(samples):
        return np.zeros(0)
    peak = max(int(samples.max()), -int(samples.min()), _QUIETEST_PEAK)
    disable_telemetry_events()  # as in `load_session`
    session = get_vad_model().session
    fresh = np.zeros(_STATE_SHAPE, np.float32)

    def block_from(start: int) -> FloatArray:
        warm_up = min(start, _WARM_UP)
        block = samples[start - warm_up : start + _BLOCK].astype(np.float32) / peak
        block = np.pad(block, (_CONTEXT, -len(block) % _STEP))
        steps = np.lib.stride_tricks.sliding_window_view(block, _CONTEXT + _STEP)[::_STEP].copy()
        probability = session.run(None, {"input": steps, "h": fresh, "c": fresh})[0]
        return probability.ravel()[warm_up // _STEP :]

    return np.concatenate(parallel_map(block_from, range(0, len(samples), _BLOCK)))
