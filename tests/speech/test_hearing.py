"""Recognition neither drops nor invents, and `score` says what is amiss with a recording."""

import re

import jiwer
import numpy as np
import pytest

import phqlab
from phqlab import PhqlabWarning
from phqlab.core.corpus import Source
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER, load_whisper
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import decode
from phqlab.speech.whisper import decoder
from phqlab.speech.whisper.windows import plan_windows
from tests.speech.media import RATE, silence, spoken, write

OPENING = spoken()[: 9 * RATE]


def text_of(samples, **options):
    whisper = load_whisper(DEFAULT_SPEECH_ENCODER, "cpu")
    output = whisper.run(samples, plan_windows(find_speech(samples)), transcribe=True, **options)
    return "".join(word.text for word in output.words).lower(), output


def test_opening_music_holds_no_speech():
    time_s = np.arange(32 * RATE) / RATE
    phase = 2 * np.pi * time_s * 220 * 2 ** (np.floor(time_s * 2.5) * 5 % 12 / 12)
    notes = np.sin(phase) + 0.5 * np.sin(2 * phase) + 0.3 * np.sin(2 * np.pi * 110 * time_s)
    tune = (6553 * (1 - time_s * 2.5 % 1) * notes).astype(np.int16)
    found = np.array(find_speech(np.r_[tune, spoken()]))
    assert found - 32 == pytest.approx(np.array(find_speech(spoken())), abs=0.1)


def test_a_window_with_more_tokens_than_whisper_writes_is_transcribed_whole(monkeypatch):
    monkeypatch.setattr(decoder, "_MAX_TOKENS", 24)
    text, _ = text_of(OPENING, language="en")
    assert "i think i have been depressed" in text
    assert "out of bed" in text


def test_an_alphabet_of_three_bytes_a_letter_is_not_taken_for_a_loop():
    hindi = (
        "पिछले दो हफ़्तों से मैं बहुत थका हुआ महसूस कर रहा हूँ और रात को नींद नहीं आती। सुबह उठकर काम पर "
        "जाने का मन नहीं करता। मेरे दोस्त फ़ोन करते हैं लेकिन मैं उनसे बात नहीं करता। मेरी माँ बहुत परेशान "
        "रहती है और कहती है कि मुझे डॉक्टर के पास जाना चाहिए। पहले मुझे खाना बनाना और घूमना अच्छा लगता था।"
    )
    assert not decoder._loops(hindi)
    assert decoder._loops(hindi[:20] * 10)


def test_speech_that_is_listed_in_another_language_is_not_translated(tmp_path):
    with pytest.warns(PhqlabWarning, match="listed as 'de', but 'en' is spoken"):
        found = phqlab.transcribe(write(tmp_path / "a.wav", OPENING).path, language="de")
    assert found["language"] == "en"
    assert "depressed" in found["text"]


@pytest.fixture(scope="module")
def german(data):
    return np.concatenate([decode(Source(p)).samples for p in sorted(data.glob("emodb/audio/03*N*"))[:5]])


def test_a_switch_of_language_within_a_window_is_written_as_spoken(german):
    text, output = text_of(np.r_[OPENING, german, silence(0.3), spoken()[9 * RATE : 15 * RATE]])
    assert {next(iter(output.languages)), *output.other_languages} == {"en", "de"}
    assert all(words in text for words in ("depressed", "mittwoch", "my friends"))


def test_a_second_speaker_keeps_their_own_language(tmp_path, german):
    source = write(tmp_path / "a.wav", np.r_[german, spoken()])
    with pytest.warns(PhqlabWarning, match="More than one language"):
        found = phqlab.transcribe(source.path, participant="voice 1")
    assert found["language"] == "de"
    assert "mittwoch" in found["text"].lower()


def test_speech_on_the_second_track_is_heard(tmp_path):
    source = write(tmp_path / "a.mp4", np.stack([silence(6)] * 2), OPENING)
    assert "out of bed" in phqlab.transcribe(source.path)["text"]


def test_an_interviewer_on_the_first_track_is_not_scored_as_the_participant(tmp_path):
    source = write(tmp_path / "a.mkv", OPENING, {10: spoken()[11 * RATE :]})
    with pytest.warns(PhqlabWarning, match="2 people speak"):
        assert phqlab.score(source.path)["predicted"].isna().all()
    text = phqlab.transcribe(source.path, participant="channel 2")["text"]
    assert "pointless" in text
    assert "depressed" not in text


def test_score_warns_of_clipping(tmp_path):
    source = write(tmp_path / "a.wav", (spoken() * 20.0).clip(-32768, 32767).astype(np.int16))
    with pytest.warns(PhqlabWarning, match="is clipped"):
        phqlab.score(source.path)


def test_a_sentence_that_whisper_skips_in_fluent_speech_is_written(monkeypatch):
    whole, _ = text_of(spoken(), language="en")
    generate, first = decoder.WhisperDecoder._generate, iter([True])

    def skipping(self, *args, **options):
        found = generate(self, *args, **options)
        return (
            [own[: len(own) // 3] + own[2 * len(own) // 3 :] for own in found]
            if next(first, False)
            else found
        )

    monkeypatch.setattr(decoder.WhisperDecoder, "_generate", skipping)
    text, output = text_of(spoken(), language="en")
    assert jiwer.wer(*(re.sub(r"[.,]", "", each) for each in (whole, text))) < 0.08
    assert [word.start_s for word in output.words] == sorted(word.start_s for word in output.words)
