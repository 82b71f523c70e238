from dataclasses import fields, replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phqlab.core.corpus import Span, Turn
from phqlab.speech.activity import find_speech
from phqlab.speech.diarization.clustering import Blocks, best_path, distance, heard_first
from phqlab.speech.diarization.voiceprints import voiceprints
from phqlab.speech.diarization.voices import diarize, separate_voices
from phqlab.testing.recordings import spliced, telephone
from tests.measures.voices import n_right, speakers_of


@pytest.fixture(scope="module")
def readers(data):
    return {reader.name: np.concatenate(reader.clips)[: 45 * 16_000] for reader in speakers_of("librispeech")}


@pytest.mark.parametrize("names", [("1688", "2033"), ("3080", "367"), ("2609", "367", "2033")])
def test_spliced_readers_are_told_apart(readers, names):
    samples, truth = spliced([readers[name] for name in names], seed=1)
    speech = find_speech(samples)
    turns = separate_voices(samples, speech).turns
    right, total = n_right(truth, turns, np.concatenate([np.arange(*span, 0.1) for span in speech]))
    assert list(dict.fromkeys(turn.speaker for turn in turns)) == [
        f"voice {n + 1}" for n in range(len(names))
    ]
    assert right / total > 0.95


def test_one_question_and_its_answer_at_another_pitch_are_two_voices(readers):
    samples = np.concatenate([readers["2609"][: 10 * 16_000], readers["367"][: 20 * 16_000]])
    assert [turn.speaker for turn in separate_voices(samples, find_speech(samples)).turns] == [
        "voice 1",
        "voice 2",
    ]


def test_one_reader_is_one_voice_also_over_the_telephone(readers):
    for samples in (readers["2609"], telephone(readers["3080"])):
        assert {turn.speaker for turn in separate_voices(samples, find_speech(samples)).turns} == {None}


def test_a_long_reading_with_a_few_acted_lines_is_one_voice(data):
    [reader] = (reader for reader in speakers_of("librispeech") if reader.name == "3080")
    samples = np.tile(np.concatenate(reader.clips), 4)
    assert {turn.speaker for turn in separate_voices(samples, find_speech(samples)).turns} == {None}


@pytest.mark.parametrize("speech", [[], [Span(0, 1)], [Span(0, 20)]])
def test_little_or_no_sound_is_one_voice(speech):
    assert separate_voices(np.zeros(20 * 16_000, np.int16), speech).turns == tuple(
        Turn("", None, *s) for s in speech
    )


def test_a_planted_difference_is_found_at_its_size():
    blocks = np.random.default_rng(0).normal(size=(1_200, 20)).astype(np.float32)
    second = np.arange(1_200) // 30 % 4 == 1
    blocks[second, 0] += 4
    assert distance(blocks, second) == pytest.approx(4, abs=0.3)
    assert abs(distance(blocks, np.arange(1_200) % 2 == 1)) < 0.3


def planted(n_people, apart, n_blocks=600):
    """People who take turns of 40 blocks, and whose sound and voiceprints are `apart` in their own axes."""
    random = np.random.default_rng(0)
    who, window = np.arange(n_blocks) // 40 % n_people, np.arange(n_blocks) // 8
    sound = random.normal(size=(n_blocks, 30)) + apart * np.eye(30)[who]
    prints = 1 + random.normal(size=(n_blocks // 8, 256)) * 0.6
    prints += apart / 5 * random.normal(size=(n_people, 256))[who[::8]]
    prints /= np.linalg.norm(prints, axis=1, keepdims=True)
    nothing = np.zeros(n_blocks)
    blocks = Blocks(sound, prints[window], window, nothing, nothing, np.arange(n_blocks) % 8 == 0)
    return blocks, who


def voices_found(blocks, n_speakers=None):
    found = diarize(blocks, [[Span(start, start + 1) for start in range(len(blocks))]], n_speakers)
    return found, [turn.speaker for turn in found.turns for _ in range(int(turn.end_s - turn.start_s))]


@pytest.mark.parametrize(
    ("n_people", "apart", "told"), [(2, 4, None), (3, 5, None), (3, 2.5, 3), (2, 1.6, 2)]
)
def test_planted_people_are_found_and_similar_ones_when_their_number_is_given(n_people, apart, told):
    blocks, who = planted(n_people, apart)
    assert np.mean(np.array(voices_found(blocks, told)[1]) == [f"voice {n + 1}" for n in who]) > 0.97


def test_similar_people_are_left_for_the_words_to_judge():
    found, names = voices_found(planted(2, 1.6)[0])
    assert set(names) == {None} and found.distinct
    assert [turn.start_s for turn in found.possible] == list(range(0, 600, 40))
    assert not voices_found(planted(2, 0)[0])[0].distinct


def test_a_repeat_is_no_further_evidence():
    once, _ = planted(1, 0, n_blocks=200)
    parts = [np.concatenate([getattr(once, field.name)] * 12) for field in fields(once)]
    repeated = replace(Blocks(*parts), window=np.arange(2_400) // 8)
    assert np.flatnonzero(heard_first(repeated)).tolist() == list(range(200))
    assert set(voices_found(repeated)[1]) == {None}


def test_a_short_clip_that_is_repeated_counts_once_though_its_first_copy_is_cut_otherwise():
    once, _ = planted(1, 0, n_blocks=40)
    repeated = Blocks(*(np.concatenate([getattr(once, field.name)] * 6) for field in fields(once)))
    repeated = replace(repeated, window=np.arange(240) // 8)
    repeated.voiceprint[40:56] = planted(1, 0)[0].voiceprint[400:416]
    assert np.flatnonzero(heard_first(repeated)).tolist() == list(range(40))


def test_two_people_stay_two_when_their_talk_is_repeated():
    once, _ = planted(2, 4, n_blocks=240)
    repeated = Blocks(*(np.concatenate([getattr(once, field.name)] * 4) for field in fields(once)))
    assert set(voices_found(replace(repeated, window=np.arange(960) // 8))[1]) == {"voice 1", "voice 2"}


def test_told_that_one_person_speaks_it_divides_nothing(readers):
    samples, _ = spliced([readers["1688"], readers["367"]], seed=1)
    assert {turn.speaker for turn in separate_voices(samples, find_speech(samples), 1).turns} == {None}


def test_voiceprints_are_nearest_to_those_of_the_same_reader(readers):
    windows = [Span(start_s, start_s + 1.6) for start_s in range(1, 25, 2)]
    prints = np.stack([voiceprints(samples, windows) for samples in readers.values()])
    cosines = prints[:, :6].mean(axis=1) @ prints[:, 6:].mean(axis=1).T
    assert cosines.argmax(axis=1).tolist() == list(range(len(readers)))
    alone = voiceprints(readers["367"], [Span(1, 1.5)])
    assert voiceprints(readers["367"], [Span(3, 4.6), Span(1, 1.5)])[1:] == pytest.approx(alone, abs=1e-4)


@given(st.lists(st.tuples(st.floats(-5, 5), st.floats(0, 6)), min_size=1, max_size=7))
def test_the_best_path_is_the_best_of_all_paths(steps):
    evidence, costs = np.array(steps).T

    def worth(path):
        return evidence @ path - costs[1:] @ np.abs(np.diff(np.array(path, int)))

    best = max(map(worth, product([0, 1], repeat=len(steps))))
    assert worth(best_path(evidence, costs.tolist())) == pytest.approx(best, abs=1e-9)
