"""COVAREP-style features: the 74 columns of Degottex et al. (2014), written from the published methods."""

from functools import partial

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.voice.creak import find_creak
from phqlab.voice.frames import HOP, Block, Samples, count_frames, for_each_block, live_borders
from phqlab.voice.glottal.closures import GlottalProfile, fit_glottal_profile
from phqlab.voice.glottal.cycles import CYCLE_MEASURES, measure_cycles
from phqlab.voice.glottal.rd import fit_rd
from phqlab.voice.pitch import Pitch, track_pitch
from phqlab.voice.spectral.envelope import mel_cepstrum, true_envelope
from phqlab.voice.spectral.harmonics import find_harmonics
from phqlab.voice.spectral.phase_distortion import distortion_statistics, phase_distortion
from phqlab.voice.spectral.wavelets import peak_slope

VERSION = 4  # part of the cache key: raise it whenever a result changes

COVAREP_COLUMNS = (
    *("F0", "VUV", *CYCLE_MEASURES, "peakSlope", "Rd", "Rd_conf", "creak"),
    *(f"MCEP_{i}" for i in range(25)),
    *(f"HMPDM_{i}" for i in range(25)),
    *(f"HMPDD_{i}" for i in range(13)),
)
F0, VUV, PEAK_SLOPE, CREAK = 0, 1, 7, 10
CYCLES, RD, MCEP, HMPDM, HMPDD = slice(2, 7), slice(8, 10), slice(11, 36), slice(36, 61), slice(61, 74)

MCEP_ORDER = 24
MCEP_INSET_FRAMES = 5
WINDOW_FRAMES = 3  # half the longest window of the harmonic analysis
MARGIN_FRAMES = 28  # the reach of HMPDM's smoothing, and that window


def covarep_frames(samples: Samples) -> FloatArray:
    """The `COVAREP_COLUMNS` as float32, a row for each 10 ms; row i is centred at 5 + 10i ms.

    `samples` are mono at 16 kHz, int16 or finite floats in -1..1. No value is infinite. NaN marks a gap:
    every column but VUV (which is 0) in digital silence, and NAQ to MDQ if no glottal cycle is found at all.
    Where VUV is 0, the columns F0 to Rd_conf hold numbers that mean nothing, as in COVAREP.

    >>> pulses = (np.arange(16_000) % 128 == 0).astype(np.float32)
    >>> table = covarep_frames(pulses)
    >>> table.shape, round(float(table[50, 0]))
    ((100, 74), 125)
    """
    table = np.full((count_frames(samples), len(COVAREP_COLUMNS)), np.nan, np.float32)
    (pitch,) = track_pitch([samples])
    if not pitch.silent.all():
        profile = fit_glottal_profile(samples, pitch)
        _place_cycles(table[:, CYCLES], measure_cycles(samples, pitch, profile))
        for_each_block(partial(_fill_block, table, samples, pitch, profile), samples, MARGIN_FRAMES)
        _align_with_covarep(table[:, MCEP], ~pitch.silent)
    table[:, F0] = pitch.f0_hz
    table[pitch.silent] = np.nan
    table[:, VUV] = pitch.voiced
    return table


def _fill_block(
    table: FloatArray, samples: Samples, pitch: Pitch, profile: GlottalProfile, block: Block
) -> None:
    """A block's rows of the columns that are measured at even steps."""
    rows, signal = table[block.frames], profile.polarity * block.read(samples)
    rows[:, PEAK_SLOPE] = peak_slope(signal, block.centres)
    rows[:, CREAK] = find_creak(signal)[block.inner]

    # Like the pitch, harmonics are analysed on the borders between frames, and a frame is their mean.
    borders = np.arange(WINDOW_FRAMES, len(signal) // HOP - WINDOW_FRAMES + 1)
    harmonics = find_harmonics(signal, borders * HOP, block.cut(pitch.borders_hz)[borders])
    distortion = phase_distortion(harmonics.log_amplitudes, harmonics.phases, harmonics.counts)
    live = live_borders(block.cut(pitch.silent, outside=True))[borders]
    mean, deviation = distortion_statistics(distortion, harmonics, live)

    def between(values: FloatArray) -> FloatArray:
        own = values[block.margin - WINDOW_FRAMES :][: len(rows) + 1]
        return (own[:-1] + own[1:]) / 2

    rows[:, RD] = between(fit_rd(distortion))
    rows[:, MCEP] = between(mel_cepstrum(true_envelope(harmonics), MCEP_ORDER))
    rows[:, HMPDM] = np.angle(between(mean))
    rows[:, HMPDD] = between(deviation)


def _place_cycles(columns: FloatArray, cycles: FloatArray) -> None:
    """Interpolate between cycles, across unvoiced frames too."""
    if len(cycles):
        for column, values in zip(columns.T, cycles.T[1:], strict=True):
            column[:] = np.interp(np.arange(len(column)), cycles[:, 0], values)


def _align_with_covarep(columns: FloatArray, live: BoolArray) -> None:
    """COVAREP spreads the MCEP of all but the first and last 50 ms over all rows, so ours must match it."""
    inset = min(MCEP_INSET_FRAMES, (len(live) - 1) / 2)
    sources, known = np.linspace(inset, len(live) - 1 - inset, len(live)), np.flatnonzero(live)
    for column in columns.T:
        column[:] = np.interp(sources, known, column[known])
