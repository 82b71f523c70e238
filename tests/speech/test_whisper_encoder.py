import ctranslate2
import numpy as np
import pytest
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from phqlab.core.corpus import Source, Span
from phqlab.demo_data import RECORDING
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.audio import decode, excerpt
from phqlab.speech.spectrogram import mel_power
from phqlab.speech.whisper.converting import converted
from phqlab.speech.whisper.encoder import WhisperEncoder


def speech(duration_s):
    return excerpt(np.tile(decode(Source(RECORDING)).samples, 3), Span(0, duration_s))


@pytest.mark.parametrize(
    ("duration_s", "exact", "least"), [(29.5, True, 0.99999), (29.5, False, 0.999), (4, False, 0.99)]
)
@torch.inference_mode()
def test_the_states_agree_with_those_of_transformers(duration_s, exact, least):
    weights, samples = find_weights("openai/whisper-base"), speech(duration_s)
    mel = WhisperFeatureExtractor()(samples, sampling_rate=16_000, return_tensors="pt").input_features
    theirs = WhisperModel.from_pretrained(weights.folder).encoder(mel, output_hidden_states=True)
    third, output = map(torch.tensor, WhisperEncoder(weights, exact=exact).encode(samples, [3], output=True))
    n = int(50 * duration_s)
    assert torch.cosine_similarity(third[:n], theirs.hidden_states[3][0, :n]).mean() > least
    assert torch.cosine_similarity(output[:n], theirs.last_hidden_state[0, :n]).mean() > 1 - 10 * (1 - least)


@pytest.mark.parametrize("n_bands", [80, 128])
def test_the_spectrogram_is_that_of_transformers(n_bands):
    samples = speech(30)
    theirs = WhisperFeatureExtractor(n_bands)(samples, sampling_rate=16_000).input_features[0]
    ours = np.log10(mel_power(samples[None], n_bands, "reflect")[0, :-1].T.clip(min=1e-10)) / 4 + 1
    np.testing.assert_allclose(ours.clip(min=theirs.min()), theirs, atol=2e-3)


def test_the_converted_decoder_scores_a_text_as_ctranslate2s_own_conversion_does(tmp_path, monkeypatch):
    weights = find_weights("openai/whisper-tiny")
    monkeypatch.setenv("PHQLAB_WEIGHTS", str(tmp_path))
    reference = ctranslate2.converters.TransformersConverter(str(weights.folder))
    folders = converted(weights), reference.convert(str(tmp_path / "reference"), quantization="int8")
    levels = np.ascontiguousarray(WhisperEncoder(weights).levels(speech(5), 1500))
    prompt = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    ours, theirs = (
        ctranslate2.models.Whisper(str(folder)).generate(
            ctranslate2.StorageView.from_array(levels), [prompt], return_scores=True
        )[0]
        for folder in folders
    )
    assert ours.sequences == theirs.sequences and len(ours.sequences[0]) > 5
    assert ours.scores == pytest.approx(theirs.scores, abs=0.02)
