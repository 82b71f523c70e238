"""When the vocal folds close: polarity (Drugman 2013) and SEDREAMS (Drugman and Dutoit 2009)."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray, IntArray, runs
from phqlab.voice.filters import TINY, highpass, kernel, lp_residual, smooth
from phqlab.voice.frames import HOP, Block, Samples, for_each_block
from phqlab.voice.pitch import Pitch

LP_ORDER = 18
ABOVE_GLOTTAL_FORMANT_HZ = 500.0
MEAN_WINDOW_PERIODS = 1.7
DRIFT_HZ = 50.0
SEARCH = 0.35  # of the rise from the mean signal's minimum to its maximum
MARGIN_FRAMES = 8


@dataclass(frozen=True, slots=True)
class GlottalProfile:
    """The facts about a voice that guide the search for its closures. They hold for a whole recording."""

    polarity: int  # 1 or -1; the signal times this has its closures pointing down
    period: float  # the median, in samples
    position: float  # of closures on the rise of the mean signal, from 0 (minimum) to 1 (maximum)


def fit_glottal_profile(samples: Samples, pitch: Pitch) -> GlottalProfile:
    """Learn a recording's polarity and the usual place of its closures."""
    f0_hz = pitch.f0_hz[pitch.voiced] if pitch.voiced.any() else pitch.f0_hz
    period = SAMPLE_RATE_HZ / float(np.median(f0_hz))
    moments = np.sum(for_each_block(partial(_moments, samples), samples, MARGIN_FRAMES), axis=0)
    residual_skew, flow_skew = moments[1] / (moments[0] ** 1.5 + TINY)
    polarity = 1 if residual_skew >= flow_skew else -1

    def strongest_peaks(block: Block) -> FloatArray:
        signal = polarity * block.read(samples)
        residual = lp_residual(signal, signal, LP_ORDER)
        lows, highs = _rises(signal, period)
        peaks = _peaks(residual, lows - (highs - lows) // 2, highs + (highs - lows) // 2)
        own = block.holds(peaks) & block.cut(pitch.voiced)[peaks // HOP]
        return np.stack([(peaks - lows) / (highs - lows), residual[peaks]])[:, own]

    places, heights = np.hstack(for_each_block(strongest_peaks, samples, MARGIN_FRAMES))
    weights = heights**2 + TINY
    position = np.quantile(places, 0.5, weights=weights, method="inverted_cdf") if len(places) else 0.0
    return GlottalProfile(polarity, period, float(position))


def find_closures(signal: FloatArray, residual: FloatArray, profile: GlottalProfile) -> IntArray:
    """The sample of each closure, voiced or not, in a signal whose polarity has been set right."""
    lows, highs = _rises(signal, profile.period)
    starts, stops = (
        np.rint(lows + (profile.position + side) * (highs - lows)).astype(int) for side in (-SEARCH, SEARCH)
    )
    return np.unique(_peaks(residual, starts, stops))


def _moments(samples: Samples, block: Block) -> FloatArray:
    """Summed squares and cubes (rows) of the residual and of a rough glottal flow derivative (columns)."""
    signal = block.read(samples)
    guides = signal, highpass(highpass(signal, ABOVE_GLOTTAL_FORMANT_HZ), ABOVE_GLOTTAL_FORMANT_HZ)  # steeply
    own = slice(block.inner.start * HOP, block.inner.stop * HOP)
    residuals = np.array([lp_residual(signal, guide, LP_ORDER)[own] for guide in guides], float)
    squares = residuals * residuals
    return np.array([squares.sum(axis=1), (squares * residuals).sum(axis=1)])


def _rises(signal: FloatArray, period: float) -> tuple[IntArray, IntArray]:
    """Each minimum and the next maximum of the running mean, which swings once in a cycle."""
    window = np.blackman(2 * round(MEAN_WINDOW_PERIODS * period / 2) + 1)
    rising = np.diff(highpass(smooth(signal, window), DRIFT_HZ)) > 0
    lows, highs = runs(rising).T
    return lows, highs


@kernel
def _peaks(residual: FloatArray, starts: IntArray, stops: IntArray) -> IntArray:
    """Where the residual is highest from each start to its stop, inclusive."""
    peaks = np.empty(len(starts), np.int64)
    for k in range(len(starts)):
        best = min(max(starts[k], 0), len(residual) - 1)
        for i in range(best, min(stops[k] + 1, len(residual))):
            if residual[i] > residual[best]:
                best = i
        peaks[k] = best
    return peaks
