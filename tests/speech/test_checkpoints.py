"""Whisper checkpoints as distilling and fine-tuning leave them, made from whisper-tiny."""

import json
import shutil

import pytest

from phqlab.core.corpus import Source
from phqlab.core.errors import SetupError
from phqlab.demo_data import RECORDING
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import decode
from phqlab.speech.diarization import embedding as voices_features
from phqlab.speech.whisper import pipeline
from phqlab.speech.whisper.windows import plan_windows

TINY = "openai/whisper-tiny"


@pytest.fixture
def checkpoint(tmp_path, monkeypatch):
    folder = shutil.copytree(find_weights(TINY).folder, tmp_path / "checkpoint")
    monkeypatch.setenv("PHQLAB_WEIGHTS", str(tmp_path / "derived"))
    return folder


@pytest.fixture(scope="module")
def expected():
    words = transcribed(TINY)
    assert len(words) > 5
    return words


def transcribed(name):
    samples = decode(Source(RECORDING)).samples[: 8 * 16_000]
    windows = plan_windows(find_speech(samples), ())
    return (
        pipeline.WhisperPipeline(find_weights(str(name)), "cpu").run(samples, windows, transcribe=True).words
    )


def test_a_teachers_alignment_heads_are_not_used(checkpoint, expected):
    file = checkpoint / "generation_config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"alignment_heads": [[2, 1], [25, 17]]}))
    words = transcribed(checkpoint)
    assert [word.text for word in words] == [word.text for word in expected]
    assert [word.end_s for word in words] == pytest.approx([word.end_s for word in expected], abs=0.7)


@pytest.mark.parametrize("missing", ["tokenizer.json", "generation_config.json"])
def test_the_words_are_the_same_without(missing, checkpoint, expected):
    (checkpoint / missing).unlink()
    assert [word.text for word in transcribed(checkpoint)] == [word.text for word in expected]


def test_a_checkpoint_with_no_tokenizer_is_refused(checkpoint):
    for name in ("tokenizer.json", "vocab.json", "merges.txt"):
        (checkpoint / name).unlink()
    with pytest.raises(SetupError, match=r"Copy tokenizer\.json"):
        transcribed(checkpoint)


def test_offline_with_an_encoder_of_ones_own_it_says_why_whisper_base_is_needed(
    checkpoint, cli, monkeypatch, tmp_path
):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.snapshot_download", offline)
    find_weights.cache_clear()
    voices_features._encoder.cache_clear()
    result = cli("transcribe", RECORDING, "--speech-encoder", checkpoint, "--cache", tmp_path / "cache")
    assert result.code == 2
    assert "voices apart" in result.err and "phqlab fetch openai/whisper-base" in result.err
