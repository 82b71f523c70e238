"""How well a recording was made: its amount of speech, clipping, noise and bandwidth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, BoolArray, FloatArray, IntArray
from phqlab.core.corpus import Span
from phqlab.core.spans import total_s

MIN_SPEECH_S = 3.0
MAX_CLIPPED_SHARE = 0.003
MIN_SNR_DB = 10.0
MIN_BANDWIDTH_HZ = 5_000

_FRAME = 512
_BLOCK_FRAMES = 4_096
_MAX_SAMPLED_FRAMES = 20_000
_NOISE_PERCENTILE = 5
_BAND_BELOW_PEAK_DB = 60
_OUTLINE_POINTS = 128
_OUTLINE_RANGE = 1e-3


@dataclass(frozen=True, slots=True)
class Quality:
    """A recording's quality. Without speech, only the durations are not NaN."""

    duration_s: float
    speech_s: float
    clipped_share: float = np.nan
    snr_db: float = np.nan
    bandwidth_hz: float = np.nan

    def faults(self) -> Iterator[str]:
        """What is wrong, and what to do about it."""
        if not self.speech_s:
            yield "No speech was found. Check that it is the right file and that the microphone was on."
        elif self.speech_s < MIN_SPEECH_S:
            yield f"It holds only {self.speech_s:.1f} s of speech. Check that it was not cut short."
        if self.clipped_share > MAX_CLIPPED_SHARE:
            yield _clipping_message(self.clipped_share)
        if self.snr_db < MIN_SNR_DB:
            yield (
                f"The speech is only {self.snr_db:.0f} dB above the noise. Check its transcript, "
                "and record in a quieter place or closer to the microphone."
            )
        if self.bandwidth_hz < MIN_BANDWIDTH_HZ:
            yield (
                f"It has no sound above {self.bandwidth_hz / 1000:.1f} kHz, like a telephone call. "
                "If only some recordings are like this, mark them in a column and compare the groups."
            )


def measure_quality(samples: IntArray, speech: Sequence[Span]) -> Quality:
    """Measure mono int16 samples, given where their speech is."""
    duration_s = len(samples) / SAMPLE_RATE_HZ
    frames = _frames(samples)
    powers = _powers(frames)
    spoken = _spoken(len(frames), speech) & (powers > 0)
    if not spoken.any():
        return Quality(duration_s, 0.0)
    sampled = _sampled(frames, spoken)
    return Quality(
        duration_s, total_s(speech), _clipped_share(sampled), _snr_db(powers, spoken), _bandwidth_hz(sampled)
    )


def clipping_fault(samples: IntArray, speech: Sequence[Span]) -> str | None:
    """What to say if the speech in mono int16 samples is clipped, or else None."""
    frames = _frames(samples)
    spoken = _spoken(len(frames), speech)
    share = _clipped_share(_sampled(frames, spoken)) if spoken.any() else 0
    return _clipping_message(share) if share > MAX_CLIPPED_SHARE else None


def loudness_outline(samples: IntArray) -> FloatArray:
    """Rises and falls in loudness, as a unit vector that survives a change of format. Zero for silence."""
    if len(samples) < SAMPLE_RATE_HZ:
        return np.zeros(_OUTLINE_POINTS - 1)
    powers = np.array([part.var(dtype=np.float32) for part in np.array_split(samples, _OUTLINE_POINTS)])
    changes = np.diff(np.log(powers + _OUTLINE_RANGE * powers.max() + 1e-9))
    return changes / max(float(np.linalg.norm(changes)), 1.0)


def _frames(samples: IntArray) -> IntArray:
    return samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)


def _spoken(n_frames: int, speech: Sequence[Span]) -> BoolArray:
    spoken = np.zeros(n_frames, bool)
    for span in speech:
        start, end = (round(time_s * SAMPLE_RATE_HZ / _FRAME) for time_s in span)
        spoken[start:end] = True
    return spoken


def _sampled(frames: IntArray, spoken: BoolArray) -> IntArray:
    return frames[np.flatnonzero(spoken)[:: spoken.sum() // _MAX_SAMPLED_FRAMES + 1]]


def _clipping_message(share: float) -> str:
    return (
        f"At least {share:.1%} of the speech is clipped, which distorts the voice and can move an estimate. "
        "Use the original if this is a copy, and record at a lower gain."
    )


def _powers(frames: IntArray) -> FloatArray:
    blocks = np.array_split(frames, len(frames) // _BLOCK_FRAMES + 1)
    return np.concatenate([block.astype(np.float32).var(axis=1) for block in blocks])


def _clipped_share(frames: IntArray) -> float:
    """Samples piled up at the peak, wherever that is: a clipped recording may have been turned down since."""
    sizes = np.abs(frames.astype(np.float32))
    peak = np.percentile(sizes, 99.9)
    counts = np.histogram(sizes, 20, (0, 1.25 * peak + 1))[0]
    # In clean speech, each larger size is rarer than the one before.
    return float((counts - np.minimum.accumulate(counts))[8:].sum() / sizes.size)


def _snr_db(powers: FloatArray, spoken: BoolArray) -> float:
    """The noise is the quietest part, leaving out digital silence, which is no room's sound."""
    noise = np.percentile(powers[powers > 0], _NOISE_PERCENTILE)
    return float(10 * np.log10(max(powers[spoken].mean() / noise - 1, 0.01)))


def _bandwidth_hz(frames: IntArray) -> float:
    """The highest frequency at which the speech's spectrum is near enough to its peak to be sound."""
    from scipy.fft import rfft

    powers = np.square(np.abs(rfft(frames * np.blackman(_FRAME).astype(np.float32))))
    spectrum = np.percentile(powers[:, 3:], 90, axis=0)  # a mean would follow a few clicks
    rounding = _FRAME * 0.3 / 12  # what 16 bits leave in an empty band, under this window
    audible = spectrum > max(spectrum.max() * 10 ** (-_BAND_BELOW_PEAK_DB / 10), 8 * rounding)
    return float((np.flatnonzero(audible).max(initial=0) + 3) * SAMPLE_RATE_HZ / _FRAME)
