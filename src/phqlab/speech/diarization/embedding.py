"""What a voice sounds like, five times a second: the state of whisper-base's first layer.

Later layers encode words rather than people. Each second is encoded alone and at a fixed level, so that
neither its neighbours nor its loudness colour it.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray, IntArray
from phqlab.core.corpus import Span
from phqlab.core.errors import SetupError
from phqlab.core.parallel import loaded_once, parallel_map
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.audio import excerpt
from phqlab.speech.whisper.encoder import WhisperEncoder
from phqlab.speech.whisper.windows import LEVEL_RMS

BLOCKS_PER_S = 5
WEIGHTS = "openai/whisper-base"
_PITCH_SAMPLES = 1_024
_PITCH_BINS = slice(256)  # below 2 kHz
_BATCH_S = 12
_FLOOR = 1e-6  # in power: anything fainter is the room, not the voice


def count_blocks(span: Span) -> int:
    """How many blocks, of about a fifth of a second, a span is cut into."""
    return max(1, round(span.duration_s * BLOCKS_PER_S))


def describe_blocks(samples: IntArray, speech: Sequence[Span]) -> FloatArray:
    """A row for each block of each span of `speech`, in order."""
    seconds = [second for span in speech for second in _seconds(span)]

    def describe(batch: Sequence[tuple[Span, int]]) -> FloatArray:
        signals = np.stack([_filled(excerpt(samples, second)[:SAMPLE_RATE_HZ]) for second, _ in batch])
        signals *= LEVEL_RMS / signals.std(axis=1, keepdims=True).clip(min=1e-5)
        states = _encoder().first_layer(signals, _FLOOR)
        blocks = states.reshape(len(batch), BLOCKS_PER_S, -1, states.shape[2]).mean(axis=2)
        return np.concatenate([second[:n_real] for second, (_, n_real) in zip(blocks, batch, strict=True)])

    batches = [seconds[first : first + _BATCH_S] for first in range(0, len(seconds), _BATCH_S)]
    return np.concatenate(parallel_map(describe, batches))


def rough_pitch(samples: IntArray, block: Span) -> float:
    """In semitones above 1 Hz, by autocorrelation at the block's start; NaN if unvoiced. Good for medians."""
    frame = excerpt(samples, block)[:_PITCH_SAMPLES]
    lagged = np.fft.irfft(
        np.abs(np.fft.rfft(frame, 2 * _PITCH_SAMPLES)[_PITCH_BINS]) ** 2, 2 * _PITCH_SAMPLES
    )
    shortest, longest = SAMPLE_RATE_HZ // 400, SAMPLE_RATE_HZ // 65
    lag = shortest + int(lagged[shortest:longest].argmax())
    voiced = lag > shortest and lagged[lag] > 0.5 * lagged[0]
    return float(12 * np.log2(SAMPLE_RATE_HZ / lag)) if voiced else np.nan


def _seconds(span: Span) -> Iterator[tuple[Span, int]]:
    """Each second of a span, and how many of its blocks are real."""
    n_blocks = count_blocks(span)
    for first in range(0, n_blocks, BLOCKS_PER_S):
        start_s = span.start_s + first / BLOCKS_PER_S
        yield Span(start_s, min(start_s + 1, span.end_s)), min(BLOCKS_PER_S, n_blocks - first)


def _filled(signal: FloatArray) -> FloatArray:
    """Up to a second, by mirroring."""
    return np.pad(signal, (0, SAMPLE_RATE_HZ - len(signal)), "symmetric" if len(signal) else "constant")


@loaded_once
def _encoder() -> WhisperEncoder:
    try:
        weights = find_weights(WEIGHTS)
    except SetupError as error:
        raise SetupError(
            f"Telling a recording's voices apart always needs {WEIGHTS}, whichever speech encoder you give. "
            f"{error} To work offline, run `phqlab fetch {WEIGHTS}` once with a connection."
        ) from None
    return WhisperEncoder(weights)
