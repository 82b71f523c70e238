"""The Whisper model that writes the words is chosen apart from the one that hears the sound."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import phqlab
from phqlab.corpora.read import read_inputs
from phqlab.demo_data import CORPUS, RECORDING
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.io.weights.encoders import find_weights
from phqlab.scoring.observations import hear_for
from phqlab.speech.whisper.pipeline import WhisperPipeline
from phqlab.zoo.saving import save_model
from tests.speech.media import RATE, spoken, write

BASE, TINY = "openai/whisper-base", "openai/whisper-tiny"
FORMAT_1 = Path(__file__).parent / "released/format-1"


@pytest.fixture
def audio(tmp_path):
    return write(tmp_path / "a.wav", spoken()[: 6 * RATE]).path


@pytest.fixture
def passes(monkeypatch):
    """Each pass of Whisper: its model, and whether it wrote words."""
    names, found, run = (
        {find_weights(name).fingerprint: name for name in (BASE, TINY)},
        [],
        WhisperPipeline.run,
    )

    def watched(self, *args, transcribe, **options):
        found.append((names[self.encoder.weights.fingerprint], transcribe))
        return run(self, *args, transcribe=transcribe, **options)

    monkeypatch.setattr(WhisperPipeline, "run", watched)
    return found


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [(BASE, True)]),
        ({"speech_encoder": TINY}, [(TINY, True)]),
        ({"recogniser": TINY}, [(TINY, True), (BASE, False)]),
        ({"recogniser": BASE, "speech_encoder": TINY}, [(BASE, True), (TINY, False)]),
    ],
)
def test_one_model_takes_one_pass_and_two_take_one_each(options, expected, audio, passes, tmp_path):
    phqlab.features(audio, set="acoustic", cache=tmp_path / "cache", **options)
    assert passes == expected


@pytest.mark.filterwarnings("ignore::phqlab.PhqlabWarning")
@pytest.mark.parametrize("command", ["transcribe", "score", "symptoms", "labels"])
def test_the_recogniser_writes_the_words(command, audio, passes):
    with suppress(phqlab.InputError):  # `labels` finds no questionnaire
        getattr(phqlab, command)(audio, recogniser=TINY, cache=False)
    assert passes == [(TINY, True)]


@pytest.mark.filterwarnings("ignore::phqlab.PhqlabWarning")
def test_a_saved_model_keeps_its_recogniser_unless_another_is_named(audio, passes, tmp_path):
    typed = pd.read_csv(CORPUS).drop(columns="audio")
    folder = tmp_path / "model"
    save_model(phqlab.train(typed, recogniser=TINY, resamples=100, learning_curve=False).model, folder)
    assert f"Recogniser: {TINY}" in (folder / "card.md").read_text()
    phqlab.score(audio, model=folder, cache=False)
    phqlab.score(audio, model=folder, recogniser=BASE, cache=False)
    assert passes == [(TINY, True), (BASE, True)]


def test_a_wrong_recogniser_stops_the_server_before_it_listens(tmp_path):
    with pytest.raises(phqlab.SetupError):
        phqlab.serve(port=0, recogniser=str(tmp_path), on_ready=pytest.fail)


def test_a_released_model_keeps_its_recogniser_and_its_precision():
    model = phqlab.load_model(FORMAT_1)
    assert model.inputs.recogniser == BASE
    [heard] = hear_for(model, read_inputs([RECORDING]), Resources(Cache(None), "cpu"))
    fast = phqlab.features(RECORDING, set="acoustic", device="cpu").filter(like="acoustic").to_numpy()[0]
    [exact] = heard.each("acoustic")
    assert 1e-4 < np.linalg.norm(exact["vector"] - fast) / np.linalg.norm(fast) < 0.05
