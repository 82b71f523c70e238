"""The project's pitch tracker: summation of residual harmonics, or SRH (Drugman and Alwan 2011)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phqlab.core.arrays import SAMPLE_RATE_HZ, BoolArray, FloatArray
from phqlab.core.parallel import parallel_map
from phqlab.voice.filters import TINY, kernel, lp_residual, smooth, vertex
from phqlab.voice.frames import (
    HOP,
    Block,
    Samples,
    count_frames,
    digital_silence,
    for_each_block,
    live_borders,
)

F0_MIN_HZ, F0_MAX_HZ = 50.0, 500.0
HARMONICS = 5
LP_ORDER = 12
CLEAR_SCORE = 0.1  # frames above it set the speaker's range
VOICED_SCORE, VOICED_SCORE_IF_CLEAN, CLEAN_SCORE_SD = 0.07, 0.085, 0.05
CANDIDATES = 5  # peaks kept each time, so that the second search needs no second analysis
RIVAL_SHARE, MULTIPLE_TOLERANCE = 0.6, 0.02
STEADY_RATIO = 1.2
MARGIN_FRAMES = 8

# Five harmonics end at 2.5 kHz, so the residual's spectrum is taken at half the sample rate.
WINDOW = np.blackman(SAMPLE_RATE_HZ // 2 // 10).astype(np.float32)  # 100 ms
HALF_BAND = np.sinc(np.arange(-7, 8) / 2) * np.kaiser(15, 4.0) / 2
FFT_SIZE = 2048
FFT_BATCH = 32  # frames that stay in the processor's cache
STEP_HZ = SAMPLE_RATE_HZ / 2 / FFT_SIZE / 2  # between candidates: half a bin


@dataclass(frozen=True, slots=True)
class Pitch:
    """A value for each 10 ms. `f0_hz` is always within 50 to 500 Hz, and means something only if voiced."""

    f0_hz: FloatArray
    voiced: BoolArray
    silent: BoolArray  # digital silence; never voiced
    # The same where it is analysed: at each frame's start, and at the last one's end.
    borders_hz: FloatArray
    borders_voiced: BoolArray


def track_pitch(stretches: Sequence[Samples]) -> list[Pitch]:
    """Track one speaker's pitch in each stretch. The stretches share a search range and a voicing threshold.

    >>> pulses = (np.arange(16_000) % 128 == 0).astype(np.float32)
    >>> round(float(track_pitch([pulses])[0].f0_hz[50]))
    125
    """
    if not stretches:
        return []
    silent = [digital_silence(samples) for samples in stretches]
    live = np.concatenate(list(map(live_borders, silent)))
    f0_hz, score = _choose(np.concatenate(parallel_map(_candidates, stretches)), live)
    clean = live.any() and score[live].std() > CLEAN_SCORE_SD
    surplus = score - (VOICED_SCORE_IF_CLEAN if clean else VOICED_SCORE)
    cuts = np.cumsum([len(mask) + 1 for mask in silent])[:-1]
    return list(map(_on_frames, np.split(f0_hz, cuts), np.split(surplus, cuts), silent))


def _on_frames(borders_hz: FloatArray, surplus: FloatArray, silent: BoolArray) -> Pitch:
    """A frame is voiced if either border is. Its pitch is their mean or, across a jump, the clearer one."""
    before, after = borders_hz[:-1], borders_hz[1:]
    steady = np.maximum(before, after) < STEADY_RATIO * np.minimum(before, after)
    f0_hz = np.where(steady, (before + after) / 2, np.where(surplus[:-1] > surplus[1:], before, after))
    voiced = surplus > 0
    return Pitch(f0_hz, (voiced[:-1] | voiced[1:]) & ~silent, silent, borders_hz, voiced)


def _choose(peaks: FloatArray, live: BoolArray) -> tuple[FloatArray, FloatArray]:
    """The frequency and score of each border's best peak within an octave of the speaker's usual pitch."""
    peaks_hz, scores = peaks[:, 0], peaks[:, 1]
    clear = live & (scores[:, 0] > CLEAR_SCORE)
    if not clear.any():  # a noisy recording, or a deep and breathy voice
        clear = live & (scores[:, 0] > VOICED_SCORE)
    typical_hz = np.sqrt(F0_MIN_HZ * F0_MAX_HZ)
    allowed = scores > 0
    if clear.any():
        typical_hz = np.median(_fundamentals(peaks_hz[clear], scores[clear]))
        allowed &= (peaks_hz >= typical_hz / 2) & (peaks_hz <= typical_hz * 2)
    best = np.arange(len(peaks)), allowed.argmax(axis=1)
    found = allowed[best] & live
    return np.where(found, peaks_hz[best], np.float32(typical_hz)), np.where(found, scores[best], 0)


def _fundamentals(peaks_hz: FloatArray, scores: FloatArray) -> FloatArray:
    """Each border's best peak, or a good one of which that is an odd multiple.

    A very steady voice scores as well at three or five times its pitch, but poorly at a third of it.
    """
    multiple = peaks_hz[:, :1] / np.maximum(peaks_hz, F0_MIN_HZ)
    odd = 2 * np.floor(multiple / 2) + 1
    rivals = (abs(multiple / odd - 1) < MULTIPLE_TOLERANCE) & (scores > RIVAL_SHARE * scores[:, :1])
    return peaks_hz.min(axis=1, where=rivals, initial=F0_MAX_HZ)


def _candidates(samples: Samples) -> FloatArray:
    """Each border's best peaks, best first: borders x (frequency, score) x candidates."""
    peaks = np.zeros((count_frames(samples) + 1, 2, CANDIDATES), np.float32)
    for_each_block(partial(_analyse, samples, peaks), samples, MARGIN_FRAMES)
    return peaks


def _analyse(samples: Samples, peaks: FloatArray, block: Block) -> None:
    is_last = block.stop == count_frames(samples)
    signal, own = block.read(samples), peaks[block.first : block.stop + is_last]
    residual = lp_residual(signal, signal, LP_ORDER)
    first = (block.margin * HOP - len(WINDOW)) // 2

    def frames(track: FloatArray) -> FloatArray:
        return sliding_window_view(track[first:], len(WINDOW))[:: HOP // 2][: len(own)]

    # The method scales a spectrum in 1 Hz bins to unit length; Parseval gives that length without it.
    power = residual[::2] ** 2 + residual[1::2] ** 2
    length = np.sqrt(np.einsum("ij,j->i", frames(power), WINDOW**2) * (SAMPLE_RATE_HZ / 2) + TINY)
    narrow = frames(smooth(residual, HALF_BAND)[::2].copy())
    padded = np.zeros((FFT_BATCH, FFT_SIZE), np.float32)
    for start in range(0, len(own), FFT_BATCH):
        batch = slice(start, start + FFT_BATCH)
        size = len(narrow[batch])
        np.multiply(narrow[batch], WINDOW, out=padded[:size, : len(WINDOW)])
        spectra = np.fft.rfft(padded[:size], norm="forward")  # with no norm, NumPy works in double precision
        _best_peaks(np.abs(spectra), 2 * FFT_SIZE / length[batch], own[batch])


@kernel
def _best_peaks(spectra: FloatArray, scales: FloatArray, peaks: FloatArray) -> None:
    lowest, highest = int(F0_MIN_HZ / STEP_HZ), int(F0_MAX_HZ / STEP_HZ) + 1
    fine = np.empty(2 * HARMONICS * highest + 4, np.float32)  # in quarter bins, so that midpoints fall on it
    srh = np.empty(highest + 1, np.float32)
    for frame in range(len(spectra)):
        spectrum, best_hz, best = spectra[frame], peaks[frame, 0], peaks[frame, 1]
        for i in range(len(fine) // 4):
            for j in range(4):
                fine[4 * i + j] = spectrum[i] + np.float32(j / 4) * (spectrum[i + 1] - spectrum[i])
        for step in range(lowest, highest + 1):
            total = fine[2 * step]
            for k in range(2, HARMONICS + 1):
                total += fine[2 * k * step] - fine[(2 * k - 1) * step]
            srh[step] = total * scales[frame]
        for step in range(lowest + 1, highest):
            if srh[step] > best[-1] and srh[step - 1] < srh[step] >= srh[step + 1]:
                offset, score = vertex(float(srh[step - 1]), float(srh[step]), float(srh[step + 1]))
                rank = CANDIDATES - 1
                while rank > 0 and best[rank - 1] < score:
                    best_hz[rank], best[rank] = best_hz[rank - 1], best[rank - 1]
                    rank -= 1
                best_hz[rank], best[rank] = min(max((step + offset) * STEP_HZ, F0_MIN_HZ), F0_MAX_HZ), score
