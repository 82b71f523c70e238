"""The measures that belong to single cycles of the vocal folds."""

from functools import partial

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, FloatArray
from phqlab.voice.filters import highpass, lp_residual
from phqlab.voice.frames import HOP, Block, Samples, for_each_block
from phqlab.voice.glottal.closures import DRIFT_HZ, LP_ORDER, GlottalProfile, find_closures
from phqlab.voice.glottal.flow import glottal_flow
from phqlab.voice.glottal.pulses import pulse_shapes
from phqlab.voice.pitch import F0_MAX_HZ, F0_MIN_HZ, Pitch
from phqlab.voice.spectral.wavelets import maxima_dispersion

CYCLE_MEASURES = ("NAQ", "QOQ", "H1H2", "PSP", "MDQ")
MARGIN_FRAMES = 12
GUARD_FRAMES = 3  # at either end of the margin: keeps every cycle's windows inside the block


def measure_cycles(samples: Samples, pitch: Pitch, profile: GlottalProfile) -> FloatArray:
    """A row for each whole voiced cycle: the moment of its end in frames, then the `CYCLE_MEASURES`."""
    work = partial(_measure_block, samples, pitch, profile)
    return np.concatenate(for_each_block(work, samples, MARGIN_FRAMES))


def _measure_block(samples: Samples, pitch: Pitch, profile: GlottalProfile, block: Block) -> FloatArray:
    signal = profile.polarity * block.read(samples)
    residual = lp_residual(signal, signal, LP_ORDER)
    voiced = block.cut(pitch.borders_voiced, outside=False)
    voiced[:GUARD_FRAMES] = voiced[-GUARD_FRAMES:] = False
    closures = find_closures(signal, residual, profile)
    closures = closures[voiced.take((closures + HOP // 2) // HOP, mode="clip")]

    gaps = np.diff(closures, prepend=-SAMPLE_RATE_HZ)
    whole = (gaps > SAMPLE_RATE_HZ / F0_MAX_HZ) & (gaps < SAMPLE_RATE_HZ / F0_MIN_HZ)
    tracked = np.rint(SAMPLE_RATE_HZ / block.cut(pitch.f0_hz)[closures // HOP]).astype(int)
    periods = np.where(whole, gaps, tracked)
    flow, derivative = glottal_flow(highpass(signal, DRIFT_HZ), closures, periods)

    kept = whole & block.holds(closures)
    closures, periods = closures[kept], periods[kept]
    moments = closures / HOP - 0.5 + block.first - block.margin
    shapes = pulse_shapes(flow, derivative, closures, periods)
    return np.column_stack([moments, shapes, maxima_dispersion(residual, closures, periods)])
