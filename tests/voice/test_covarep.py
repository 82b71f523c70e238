import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import signal

from phqlab.voice import frames
from phqlab.voice.covarep import COVAREP_COLUMNS, covarep_frames
from phqlab.voice.glottal.cycles import CYCLE_MEASURES

TENSE, MODAL, BREATHY = 0.6, 1.1, 2.0


def table(samples):
    return pd.DataFrame(covarep_frames(samples), columns=COVAREP_COLUMNS)


def typical(samples):
    return table(samples)[20:-20].median()


@pytest.mark.parametrize(("name", "f0_hz"), [("a", 100), ("e", 130), ("a", 210)])
def test_rd_is_recovered_and_the_glottal_measures_rise_from_tense_to_breathy(vowel, name, f0_hz):
    voices = pd.DataFrame([typical(vowel(rd, f0_hz, name)) for rd in (TENSE, MODAL, BREATHY)])
    np.testing.assert_allclose(voices.Rd, [TENSE, MODAL, BREATHY], atol=0.06)
    assert (voices[list(CYCLE_MEASURES)].diff()[1:] > 0).all(axis=None)
    np.testing.assert_allclose(voices.NAQ, 0.11 * voices.Rd, rtol=0.15)  # Fant's definition of Rd


def test_mel_cepstrum_of_a_flat_spectrum_is_its_level_alone():
    pulses = 0.5 * (np.arange(16_000) % 128 == 0)  # each harmonic has the amplitude 0.5 / 128
    cepstrum = typical(pulses).filter(like="MCEP")
    assert cepstrum.iloc[0] == pytest.approx(np.log(0.5 / 128), abs=0.23)  # the envelope's 2 dB
    assert cepstrum.iloc[1:].abs().max() < 0.15


def test_phase_deviation_is_larger_for_noise_than_for_a_vowel(vowel):
    noise = np.random.default_rng(0).normal(0, 0.1, 16_000)
    assert typical(noise).HMPDD_0 > typical(vowel()).HMPDD_0 + 1


def test_slow_uneven_pulses_are_creak_and_modal_voice_is_not(pulse_voice, vowel):
    uneven = np.random.default_rng(0).uniform(400, 700, 85).cumsum()
    assert table(pulse_voice(uneven)).creak.mean() > 0.9
    assert table(vowel(f0_hz=100)).creak.mean() < 0.05
    assert table(np.random.default_rng(0).normal(0, 0.1, 16_000)).creak.mean() < 0.05


def test_gain_moves_mcep_0_alone_and_polarity_moves_nothing(vowel):
    change = typical(-0.25 * vowel()) - typical(vowel())
    assert change.pop("MCEP_0") == pytest.approx(np.log(0.25), abs=0.01)
    assert change.abs().max() < 0.05


def test_digital_silence_is_a_gap_and_spoils_nothing_else(vowel):
    samples = vowel(duration_s=3)
    intact = table(samples)
    samples[20_000:28_000] = 0
    scrubbed = table(samples)
    gap, rest = scrubbed[125:175], scrubbed.drop(range(125, 175))

    assert (gap.VUV == 0).all()
    assert gap.drop(columns="VUV").isna().all(axis=None)
    assert np.isfinite(rest).all(axis=None)
    assert rest.F0.between(120, 130).all()
    assert rest.MCEP_0.min() > intact.MCEP_0.min() - 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: np.clip(100 * x, -1, 1),
        lambda x: signal.sosfilt(signal.butter(10, [300, 3400], "band", fs=16_000, output="sos"), x),
        lambda x: x + 0.5,
        lambda x: x * 1e-6,
    ],
    ids=["clipped", "telephone", "offset", "faint"],
)
def test_poor_recordings_give_finite_values_and_the_right_pitch(vowel, spoil):
    features = table(spoil(vowel()))
    assert np.isfinite(features).all(axis=None)
    assert features.F0.median() == pytest.approx(125, rel=0.01)


@given(pattern=arrays(np.int16, st.integers(1, 400)), length=st.integers(0, 4000))
def test_any_short_clip_gives_finite_values_or_marked_gaps(pattern, length):
    features = table(np.resize(pattern, length))
    live = features[features.F0.notna()]
    assert len(features) == (length + 80) // 160
    assert not np.isinf(features).any(axis=None)
    assert features.VUV.isin([0, 1]).all()
    assert live.F0.between(50, 500).all()
    assert live.drop(columns=list(CYCLE_MEASURES)).notna().all(axis=None)


def test_blocks_and_threads_leave_no_trace(pulse_voice, monkeypatch):
    samples = pulse_voice(np.random.default_rng(0).normal(130, 1, 365).cumsum())
    whole = table(samples)
    monkeypatch.setattr(frames, "BLOCK_FRAMES", 70)
    monkeypatch.setattr("phqlab.core.parallel.N_CORES", 3)
    side_by_side = covarep_frames(samples)
    monkeypatch.setattr("phqlab.core.parallel.N_CORES", 1)
    np.testing.assert_array_equal(side_by_side, covarep_frames(samples))
    # Each block loses its own mean, which moves the phases of the weakest harmonics.
    change = (table(samples) - whole).drop(columns=[f"HMPDM_{i}" for i in range(18, 25)])
    assert change.abs().quantile(0.98).max() < 0.05


def test_memory_grows_little_beyond_the_output(vowel, monkeypatch):
    monkeypatch.setattr("phqlab.core.parallel.N_CORES", 1)

    def peak_bytes(duration_s):
        samples = vowel(duration_s=duration_s)
        tracemalloc.start()
        output = covarep_frames(samples)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - output.nbytes

    covarep_frames(vowel())
    assert peak_bytes(60) - peak_bytes(10) < 200_000  # the added samples take 6,400,000
