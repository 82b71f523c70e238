import pandas as pd
import pytest

import phqlab
from phqlab.corpora.read import read_inputs
from phqlab.extraction.answers import ExtractionSettings
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.extraction.pipeline import extract_features
from phqlab.scoring.spoken import forms_in

OWN = ("How was your week?", "I painted the shed and slept badly.")
FORM = [
    ("Little interest or pleasure in doing things", "Nearly every day"),
    ("Feeling down, depressed, or hopeless", "More than half the days"),
    ("Trouble falling or staying asleep, or sleeping too much", "Several days"),
    ("Feeling tired or having little energy", "Nearly every day"),
    ("Poor appetite or overeating", "Not at all"),
    ("Feeling bad about yourself, or that you are a failure", "Most days"),
    ("Trouble concentrating on things", "Several days"),
    ("Moving or speaking so slowly that other people could have noticed", "No"),
    ("Thoughts that you would be better off dead", "Several days"),
]


def observed(rows, folder, **settings):
    path = folder / "corpus.csv"
    pd.DataFrame(rows, columns=["prompt", "text"]).assign(speaker="a").to_csv(path, index=False)
    corpus = read_inputs([path])
    return extract_features(corpus, ExtractionSettings(**settings), Resources(Cache(None)))[0]


@pytest.mark.parametrize("rows", [[OWN, *FORM], [*FORM, OWN]])
def test_a_form_over_rows_is_scored_and_reaches_no_model(rows, tmp_path):
    found = observed(rows, tmp_path)
    assert found.text == OWN[1]
    assert [said.text for each in found.answers for said in each.uncut_dialogue] == [OWN[1]]
    assert [form.total for form in forms_in(found)] == [13]


def test_rows_that_are_named_as_items_reach_no_model(tmp_path):
    rows = [("phq9_text", OWN[1]), ("phq9_1", "Nearly every day"), ("PHQ2", "Not at all"), ("gad7_q3", "2")]
    assert observed(rows, tmp_path).text == OWN[1]


@pytest.mark.parametrize(("scale", "n_notes"), [("phq9", 1), ("hamd17", 0)])
def test_check_tells_of_a_form_over_rows_unless_a_clinician_rates(scale, n_notes):
    table = pd.DataFrame([OWN, *FORM], columns=["prompt", "text"]).assign(speaker="a", **{scale: 13})
    notes = [str(each) for each in phqlab.check(table).problems if "questionnaire" in each.message]
    assert len(notes) == n_notes
    assert all("row 2" in note and note.endswith(": 9.") for note in notes)


def test_the_form_can_be_kept(tmp_path):
    assert "Nearly every day" in observed([OWN, *FORM], tmp_path, cut_questionnaire=False).text


def test_open_questions_about_symptoms_stay(tmp_path):
    rows = [
        ("Over the last two weeks, have you been depressed or not?", "Yes, most days I feel low and cry."),
        ("Over the last two weeks, have you been worried or not?", "Sometimes, mainly about money."),
        ("How have you been sleeping?", "Badly. I wake at four."),
    ]
    assert observed(rows, tmp_path).text == " ".join(text for _, text in rows)
