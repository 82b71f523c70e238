"""COVAREP-style features of samples at any rate, as a table."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from phqlab.core.arrays import MAX_FLOAT_PEAK, SAMPLE_RATE_HZ
from phqlab.core.errors import InputError
from phqlab.voice.covarep import COVAREP_COLUMNS, covarep_frames
from phqlab.voice.frames import FRAMES_PER_S, Samples

MIN_RATE_HZ, MAX_RATE_HZ = 8000, 384_000


def covarep_table(samples: ArrayLike, sample_rate_hz: float) -> pd.DataFrame:
    """Check and resample one channel, and give its features for each 10 ms. See `phqlab.covarep`."""
    mono = _at_16_khz(_checked(samples), sample_rate_hz)
    frames = covarep_frames(mono)
    time_s = pd.Index((np.arange(len(frames)) + 0.5) / FRAMES_PER_S, name="time_s")
    return pd.DataFrame(frames, index=time_s, columns=list(COVAREP_COLUMNS), copy=False)


def _checked(samples: ArrayLike) -> Samples:
    array = np.asarray(samples)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind != "f" and array.dtype not in (np.int16, np.int32, np.uint8):
        raise InputError(
            f"The samples are of type {array.dtype}. Pass an array of floats from -1 to 1, or of int16."
        )
    if array.ndim == 2 and 1 in array.shape:
        array = array.reshape(-1)
    if array.ndim != 1:
        raise InputError(f"The samples have the shape {array.shape}. Pass the speaker's channel alone.")
    if array.dtype.kind != "f":
        return array if array.dtype == np.int16 else _full_scale(array)
    peak = np.maximum(array.max(initial=0), -array.min(initial=0))
    if not np.isfinite(peak):
        raise InputError("The samples hold NaN or infinity. Set those to 0, which is read as a gap.")
    if peak > MAX_FLOAT_PEAK:
        raise InputError(f"The samples reach {peak:g}, but floats run from -1 to 1. Divide by full scale.")
    return array


def _full_scale(integers: Samples) -> Samples:
    limits = np.iinfo(integers.dtype)
    half = (limits.max - limits.min + 1) / 2
    floats = integers.astype(np.float32)
    floats -= limits.min + half
    floats /= half
    return floats


def _at_16_khz(samples: Samples, sample_rate_hz: float) -> Samples:
    if not MIN_RATE_HZ <= sample_rate_hz <= MAX_RATE_HZ or sample_rate_hz % 1:
        raise InputError(
            f"The sample rate is {sample_rate_hz}. Give a whole number of Hz from {MIN_RATE_HZ:,} "
            f"to {MAX_RATE_HZ:,}."
        )
    if sample_rate_hz == SAMPLE_RATE_HZ or not len(samples):
        return samples
    from scipy.signal import resample_poly  # slow to import, and most callers have 16 kHz

    floats = _full_scale(samples) if samples.dtype == np.int16 else samples.astype(np.float32, copy=False)
    return resample_poly(floats, SAMPLE_RATE_HZ, int(sample_rate_hz))
