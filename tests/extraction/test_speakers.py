from pathlib import Path

import numpy as np
import pytest
from scipy.io import wavfile

from phqlab.core.corpus import Answer, Source, Turn
from phqlab.core.errors import InputError
from phqlab.core.prediction import Status
from phqlab.core.timing import summarise_timing
from phqlab.corpora.options import ReadOptions
from phqlab.extraction.answers import ExtractionSettings, process_answer
from phqlab.extraction.cache import Cache
from phqlab.speech.activity import find_speech
from tests.measures.voices import mixed_calls, speakers_of, words_right

SAME_VOICE = Source(Path(__file__).with_name("same_voice.wav"))


def processed(answer, cache):
    return process_answer(answer, "P1", ExtractionSettings(), Cache.at(cache), "cpu")


@pytest.mark.slow
def test_a_question_in_the_same_voice_is_not_scored_as_its_answer(tmp_path):
    for n_speakers in (None, 2):
        found = processed(Answer("row 2", SAME_VOICE, n_speakers=n_speakers), tmp_path)
        assert "happy" in found.text and "hopeless" not in found.text
        assert [each.own for each in found.dialogue if "hopeless" in each.text] == [False]
        assert found.spans[0].start_s > 3
    assert "hopeless" in processed(Answer("row 2", SAME_VOICE, n_speakers=1), tmp_path).text


@pytest.mark.slow
def test_a_call_between_similar_voices_is_heard_as_two(data, tmp_path):
    [(path, reference)] = [call for call in mixed_calls(tmp_path) if call[0].stem == "SNG0072"]
    assert words_right(path, reference, tmp_path / "cache") > 0.95


@pytest.mark.slow
def test_pace_and_pauses_in_a_mixed_call_are_those_of_the_participant_alone(data, tmp_path):
    own, other = (
        [clip[round(spans[0].start_s * 16_000) : round(spans[-1].end_s * 16_000)] for clip, spans in clips]
        for reader in speakers_of("librispeech")
        if reader.name in ("2609", "367")
        for clips in [[(clip, find_speech(clip)) for clip in reader.clips[:3]]]
    )
    silence = np.zeros(16_000, np.int16)
    parts = [part for asked, told in zip(other, own, strict=True) for part in (asked, silence, told, silence)]
    wavfile.write(path := tmp_path / "call.wav", 16_000, np.concatenate(parts))
    found = processed(Answer("row 2", Source(path), participant="voice 2"), tmp_path)
    measured = summarise_timing([found.timing])
    assert measured["words_per_s"] == pytest.approx(found.n_words * 16_000 / sum(map(len, own)), rel=0.04)
    assert measured["latency_median_s"] == pytest.approx(1, abs=0.2)
    assert all(pause.duration_s < 2 for pause in found.timing.pauses)


def test_a_planted_pace_is_found_between_another_persons_turns(tmp_path):
    turns = []
    for start_s in range(0, 200, 20):
        turns += [Turn("And how are you now?", "Nurse", start_s, start_s + 3)]
        turns += [Turn("word " * 46, "Patient", start_s + 4, start_s + 19)]  # 184 a minute
    measured = summarise_timing([processed(Answer("row 2", turns=tuple(turns)), tmp_path).timing])
    assert 60 * measured["words_per_s"] == pytest.approx(184)
    assert measured["pauses_per_minute"] == 0


def test_a_declined_dialogue_keeps_everyones_words_for_the_self_harm_flag(tmp_path):
    text = "How are you? I want to die. I suppose you have had a lot on, and you never rest. Do you? No."
    found = processed(Answer("row 2", turns=(Turn(text),)), tmp_path)
    assert found.failure == Status.UNCLEAR_PARTICIPANT and not found.text
    assert [(each.text, each.own) for each in found.dialogue] == [(text, True)]


@pytest.mark.parametrize("n_speakers", [0, -1, 9, 1.5])
def test_an_impossible_number_of_speakers_is_refused(n_speakers):
    with pytest.raises(InputError, match="--speakers"):
        ReadOptions(n_speakers=n_speakers)
