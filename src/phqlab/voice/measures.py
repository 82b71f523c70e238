"""A few numbers on how a person's voice sounds, for the default model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phqlab.core.arrays import SAMPLE_RATE_HZ, BoolArray, FloatArray, runs
from phqlab.core.corpus import Span
from phqlab.core.parallel import parallel_map
from phqlab.core.spans import merged
from phqlab.voice.filters import TINY, highpass
from phqlab.voice.frames import FRAMES_PER_S, HOP, Samples, blocks
from phqlab.voice.periodicity import follow_cycles, periodic_share
from phqlab.voice.pitch import Pitch, track_pitch

VERSION = 4  # part of the cache key: raise it whenever a result changes

VOICE_MEASURES = (
    "pitch_median_st",
    "pitch_sd_st",
    "pitch_range_st",
    "loudness_sd_db",
    "loudness_range_db",
    "jitter_percent",
    "shimmer_percent",
    "harmonicity_db",
    "voiced_share",
    "syllables_per_s",
)

MIN_STRETCH_S = 0.1  # one window of the pitch tracker
MIN_VOICED_FRAMES = 10
MIN_CYCLE_PAIRS = 10
SEMITONES_FROM_HZ = 27.5  # as in eGeMAPS
RUMBLE_HZ = 40.0
MARGIN_FRAMES = 10
LEVEL_WINDOW = (np.hanning(4 * HOP) / np.hanning(4 * HOP).sum()).astype(np.float32)
MIN_PERIODIC_SHARE = 0.45  # Praat's voicing threshold; SRH's long window reaches into the consonants
MAX_PERIODIC_SHARE = 0.9999  # 40 dB
MAX_PERIOD_RATIO, MAX_AMPLITUDE_RATIO = 1.3, 1.6  # Praat's: a larger step is a new sound, no perturbation
QUIET_DB = 30.0  # this far below the loud vowels, a periodic sound is hum, an echo or someone else
SYLLABLE_DIP_DB = 2.0  # de Jong and Wempe 2009


@dataclass(frozen=True, slots=True)
class _Stretch:
    samples: Samples
    pitch: Pitch
    level_db: FloatArray
    periodic: FloatArray  # share of the energy; 0 where unvoiced


def measure_voice(samples: Samples, spans: Sequence[Span]) -> dict[str, float]:
    """The `VOICE_MEASURES` of the speech in `spans`, with NaN for those that are undefined.

    `samples` are mono at 16 kHz, int16 or floats in -1..1. Nothing outside the spans is read, and the
    recording's gain does not matter. Digital silence and spans shorter than `MIN_STRETCH_S` are left out.
    Every measure needs 0.1 s of voiced speech.

    >>> pulses = (np.arange(32_000) % 145 == 0).astype(np.float32)  # 110 Hz: two octaves above 27.5 Hz
    >>> round(measure_voice(pulses, [Span(0.0, 2.0)])["pitch_median_st"])
    24
    """
    pieces = _pieces(samples, spans)
    stretches = parallel_map(
        lambda pair: _analyse(*pair), list(zip(pieces, track_pitch(pieces), strict=True))
    )
    levels = [stretch.level_db[stretch.periodic >= MIN_PERIODIC_SHARE] for stretch in stretches]
    if sum(map(len, levels)) < MIN_VOICED_FRAMES:
        return dict.fromkeys(VOICE_MEASURES, np.nan)
    floor_db = np.percentile(np.concatenate(levels), 95) - QUIET_DB
    pairs = [(s, (s.periodic >= MIN_PERIODIC_SHARE) & (s.level_db > floor_db)) for s in stretches]

    semitones = 12 * np.log2(np.concatenate([s.pitch.f0_hz[v] for s, v in pairs]) / SEMITONES_FROM_HZ)
    level_db = np.concatenate([s.level_db[v] for s, v in pairs])
    periodic = np.concatenate([s.periodic[v] for s, v in pairs]).clip(max=MAX_PERIODIC_SHARE)
    n_frames = sum(np.count_nonzero(~s.pitch.silent) for s in stretches)
    jitter, shimmer = (
        100 * change / size if count >= MIN_CYCLE_PAIRS else np.nan
        for change, size, count in np.sum(parallel_map(lambda pair: _perturbation(*pair), pairs), axis=0)
    )
    measures = {
        "pitch_median_st": np.median(semitones),
        "pitch_sd_st": semitones.std(dtype=np.float64),
        "pitch_range_st": np.ptp(np.percentile(semitones, [10, 90])),
        "loudness_sd_db": level_db.std(dtype=np.float64),
        "loudness_range_db": np.ptp(np.percentile(level_db, [10, 90])),
        "jitter_percent": jitter,
        "shimmer_percent": shimmer,
        "harmonicity_db": np.mean(10 * np.log10(periodic / (1 - periodic))),
        "voiced_share": len(semitones) / n_frames,
        "syllables_per_s": sum(_count_syllables(s.level_db, v) for s, v in pairs) * FRAMES_PER_S / n_frames,
    }
    return {name: float(measures[name]) for name in VOICE_MEASURES}


def _pieces(samples: Samples, spans: Sequence[Span]) -> list[Samples]:
    """Views of the spans that are long enough, in order. Those that touch or overlap are joined."""

    def sample_at(time_s: float) -> int:
        return round(min(max(time_s * SAMPLE_RATE_HZ, 0), len(samples)))

    bounds = merged(Span(sample_at(start_s), sample_at(end_s)) for start_s, end_s in spans)
    pieces = (samples[slice(*edges)] for edges in bounds)
    return [piece for piece in pieces if len(piece) >= MIN_STRETCH_S * SAMPLE_RATE_HZ]


def _analyse(samples: Samples, pitch: Pitch) -> _Stretch:
    level_db, periodic = np.empty(len(pitch.voiced), np.float32), np.zeros(len(pitch.voiced))
    # A frame beside digital silence is partly silence itself.
    voiced = pitch.voiced & ~np.convolve(pitch.silent, np.ones(5, bool), "same")
    for block in blocks(samples, MARGIN_FRAMES):
        signal = highpass(block.read(samples), RUMBLE_HZ)
        windows = sliding_window_view(signal[block.centres[0] - len(LEVEL_WINDOW) // 2 :] ** 2, 4 * HOP)
        power = np.einsum("ij,j->i", windows[::HOP][: len(block.centres)], LEVEL_WINDOW)
        level_db[block.frames] = 10 * np.log10(power + TINY)
        chosen = voiced[block.frames]
        periods = SAMPLE_RATE_HZ / pitch.f0_hz[block.frames][chosen].astype(float)
        periodic[block.frames][chosen] = periodic_share(signal, block.centres[chosen], periods)
    return _Stretch(samples, pitch, level_db, periodic)


def _perturbation(stretch: _Stretch, voiced: BoolArray) -> FloatArray:
    """For cycle lengths and for amplitudes: the summed change between neighbours, summed size and count."""
    sums = np.zeros((2, 3))
    for block in blocks(stretch.samples, MARGIN_FRAMES):
        signal = highpass(block.read(stretch.samples), RUMBLE_HZ)
        periods = SAMPLE_RATE_HZ / block.cut(stretch.pitch.f0_hz).astype(float)
        cycles = follow_cycles(signal, periods, runs(voiced[block.frames]) + block.margin)
        low, high = np.minimum(cycles[:-1], cycles[1:]), np.maximum(cycles[:-1], cycles[1:])
        steady = high < low * [MAX_PERIOD_RATIO, MAX_AMPLITUDE_RATIO]
        steady[:, 1] &= steady[:, 0]
        sums[:, 0] += np.sum(high - low, axis=0, where=steady)
        sums[:, 1] += np.sum(high + low, axis=0, where=steady) / 2
        sums[:, 2] += steady.sum(axis=0)
    return sums


def _count_syllables(level_db: FloatArray, voiced: BoolArray) -> int:
    """Voiced peaks of loudness with a dip on either side (de Jong and Wempe 2009)."""
    count, rising, extreme, peak_is_voiced = 0, True, -np.inf, False
    for level, is_voiced in zip(level_db.tolist(), voiced.tolist(), strict=True):
        if (level > extreme) == rising:
            extreme, peak_is_voiced = level, is_voiced
        elif abs(level - extreme) > SYLLABLE_DIP_DB:
            count += rising and peak_is_voiced
            rising, extreme, peak_is_voiced = not rising, level, is_voiced
    return count + (rising and peak_is_voiced)
