"""The mel spectrogram that Whisper and the voice encoder both start from."""

from functools import cache
from typing import Literal

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray, IntArray

HOP = SAMPLE_RATE_HZ // 100
_FRAME = 400
_HANN = (_FRAME * np.hanning(_FRAME + 1)[:-1]).astype(np.float32)  # times what the transform divides by


def mel_power(signals: FloatArray, n_bands: int, edges: Literal["reflect", "constant"]) -> FloatArray:
    """Power as (signals, frames, bands). Frame i is centred on sample i x `HOP`; `edges` fills the ends."""
    padded = np.pad(signals, ((0, 0), (_FRAME // 2, _FRAME // 2)), edges)
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FRAME, axis=1)[:, ::HOP]
    spectra = np.fft.rfft(frames * _HANN, norm="forward")  # with no norm, NumPy works in double precision
    bins, weights, starts = _filters(n_bands)
    # A band has few bins, and a matrix product would wake BLAS's threads beside ours.
    return np.add.reduceat((spectra.real**2 + spectra.imag**2).take(bins, axis=2) * weights, starts, axis=2)


@cache
def _filters(n_bands: int) -> tuple[IntArray, FloatArray, IntArray]:
    """Every band's bins in a row, their weights, and where each band starts."""
    filters = FeatureExtractor.get_mel_filters(SAMPLE_RATE_HZ, _FRAME, n_bands).astype(np.float32)
    bands, bins = np.nonzero(filters)
    return bins, filters[bands, bins], np.searchsorted(bands, np.arange(n_bands))
