import pickle

import pytest

from phqlab.core.corpus import Turn
from phqlab.core.errors import InputError
from phqlab.language.conversation import UnclearParticipantError, split_conversation


def split(names, participant=None):
    turns = [Turn(f"secret {index}", name, index, index + 1) for index, name in enumerate(names)]
    return split_conversation(turns, participant, cut_questionnaire=True)


@pytest.mark.parametrize(
    "names",
    [
        ("Ellie", "Participant"),
        ("doctor", "PATIENT"),
        ("INV", "PAR"),
        ("Therapist", "Client 07"),
        ("医生", "患者"),
        ("Interviewer", "Pat Doe"),
        ("Sam Roe", "Ana (patient)"),
        ("Q", "A"),
        ("Doctor", "Patient's mother", "Patient"),
    ],
)
def test_role_names_settle_who_is_who(names):
    conversation = split(names)
    assert [turn.speaker for turn in conversation.kept] == [names[-1]]
    assert [turn.speaker for turn in conversation.others] == list(names[:-1])


@pytest.mark.parametrize(
    "names", [("spk_0", "spk_1"), ("A", "B"), ("Patient 1", "Patient 2"), ("Doctor", "Nurse"), ("Ellie",)]
)
def test_an_unclear_participant_is_never_guessed_and_words_stay_out_of_the_message(names):
    with pytest.raises(UnclearParticipantError) as caught:
        split(names)
    assert all(name in str(caught.value) for name in names)
    assert "secret" not in str(caught.value)
    assert caught.value.openings[names[0]].endswith("secret 0")
    assert pickle.loads(pickle.dumps(caught.value)).openings == caught.value.openings


def test_a_speaker_who_is_not_in_the_file_is_an_error_that_lists_the_names():
    with pytest.raises(InputError, match=r"'Zed'.*'Ann', 'Bo'"):
        split(["Ann", "Bo"], "Zed")


def test_a_given_name_beats_the_roles_in_any_spelling():
    assert split(["Doctor", "Patient"], "doctor").participant == "Doctor"
    assert split(["voice 1", "voice 2"], "Voice2").participant == "voice 2"


def test_most_goes_by_words_and_without_them_by_time():
    spoken = [Turn("Hm.", "a", 0, 60), Turn("A much longer answer.", "b", 60, 62)]
    silent = [Turn("", turn.speaker, turn.start_s, turn.end_s) for turn in spoken]
    assert split_conversation(spoken, "most", cut_questionnaire=True).participant == "b"
    assert split_conversation(silent, "most", cut_questionnaire=True).participant == "a"


@pytest.mark.parametrize("names", [(None, None), ("Ann", "Ann"), ("Ann", None)])
def test_with_one_speaker_everything_is_the_participants(names):
    assert len(split(names).kept) == 2


def test_a_nameless_turn_among_several_speakers_is_not_the_participants():
    assert [turn.speaker for turn in split(["Doctor", None, "Patient"]).kept] == ["Patient"]


CLOSED_QUESTIONS = [
    ("Do you still enjoy your hobbies?", "No."),
    ("Have you been low in your spirits?", "Yes, most of the time."),
    ("Are you sleeping all right?", "Not really."),
    ("Do you feel worn out?", "Always."),
    ("Are you off your food?", "Yes."),
    ("Do you blame yourself for things?", "I do."),
    ("Do you get distracted?", "Yes."),
    ("Any thoughts of ending your life?", "Sometimes, yes."),
]


@pytest.mark.parametrize("names", [("Nurse", "Patient"), (None, None)])
@pytest.mark.parametrize(("n_questions", "n_kept"), [(6, 6), (8, 0)])
def test_questions_in_a_forms_order_are_cut_only_if_as_many_as_a_forms(names, n_questions, n_kept):
    turns = [Turn(*said) for pair in CLOSED_QUESTIONS[:n_questions] for said in zip(pair, names, strict=True)]
    assert len(split_conversation(turns, None, cut_questionnaire=True).kept) == n_kept
