"""The symptom evidence on the real encoders, and what a model that is trained on it then does."""

from pathlib import Path

import pandas as pd
import pytest

import phqlab
from phqlab.core.statement import SYMPTOMS
from phqlab.testing.corpus import write_corpus

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
UNWELL = HERE / "closed_questions_unwell.txt"


def found(source):
    table = phqlab.symptoms(
        pd.DataFrame({"speaker": ["a"], "text": [source]}) if isinstance(source, str) else source
    )
    assert table["symptom"].tolist() == list(SYMPTOMS)
    return table.set_index("symptom")["finding"].loc[lambda each: each != "not mentioned"].to_dict()


def as_rows(transcript):
    lines = [line.split(": ")[1] for line in transcript.read_text("utf-8").splitlines()]
    return pd.DataFrame({"speaker": "a", "prompt": lines[::2], "text": lines[1::2]})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    corpus = write_corpus(tmp_path_factory.mktemp("corpus"), 30, audio=False)
    return phqlab.train(corpus, resamples=100, learning_curve=False).model


def scores(model, *texts):
    return phqlab.score(pd.DataFrame({"speaker": range(len(texts)), "text": texts}), model=model)


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        ("I hardly sleep, but I eat well.", {"sleep": "reported", "appetite": "denied"}),
        ("My uncle is depressed and he cannot sleep.", {}),
        ("Five years ago I was very depressed and I could not eat.", {}),
        ("If they sacked me I would feel hopeless.", {}),
        ("I used to have insomnia. That is all over now.", {"sleep": "denied"}),
        ("I am at peace now that I have decided to end my life.", {"death": "reported"}),
        ("I was depressed for a whole winter. I am really happy now.", {"mood": "denied"}),
        ("Whether I sleep badly is my own business.", {}),
        ("I used to feel like a failure.", {}),
        ("Never been happier. I gave up all my hobbies.", {"interest": "reported"}),
        ("Never been happier, though I gave up my hobbies.", {"interest": "reported", "mood": "denied"}),
        ("我晚上总是睡不着。我姐姐情绪很低落。", {"sleep": "reported"}),
    ],
)
def test_only_the_speakers_own_present_symptoms_count(text, findings):
    assert found(text) == findings


@pytest.mark.parametrize(
    ("question", "findings"),
    [
        ("In the past couple of weeks, have you felt hopeless?", {"mood": "reported"}),
        ("Have you lost interest in things you used to enjoy?", {"interest": "reported"}),
        ("Are you more tired than you were a year ago?", {"energy": "reported"}),
        ("Were you depressed a year ago?", {}),
    ],
)
def test_a_question_that_only_compares_with_the_past_is_about_now(question, findings):
    assert found(pd.DataFrame({"speaker": ["a"], "prompt": [question], "text": ["Yes, very."]})) == findings


@pytest.mark.parametrize(("reply", "finding"), [("Yes.", "reported"), ("No.", "denied")])
def test_to_eat_or_sleep_less_is_a_symptom(reply, finding):
    questions = ["Are you eating less?", "Are you sleeping less?"]
    rows = pd.DataFrame({"speaker": "a", "prompt": questions, "text": reply})
    assert found(rows) == {"appetite": finding, "sleep": finding}


def test_plain_praise_beside_one_complaint_is_no_sarcasm():
    sincere, wry = "I feel great. I miss my old dog.", "Oh, just great. I cry every night."
    table = phqlab.score(pd.DataFrame({"speaker": ["a", "b"], "text": [sincere, wry]}), population="training")
    assert (table["predicted"] >= 10).tolist() == [False, True]


def test_a_bare_answer_takes_its_meaning_from_its_question():
    asked = ["interest", "mood", "sleep", "energy", "death"]
    assert found(UNWELL) == found(as_rows(UNWELL)) == dict.fromkeys(asked, "reported")
    assert found(HERE / "closed_questions_well.txt") == dict.fromkeys(asked, "denied")


@pytest.mark.parametrize(
    ("turns", "findings"),
    [
        (["Did you sleep badly back then?", "Yes."], {}),
        (["Any trouble sleeping?", "This week?", "Yes.", "Three nights."], {"sleep": "reported"}),
        (["那个时候你失眠吗", "对，整夜睡不着"], {}),
        (["这个礼拜有没有容易疲劳", "疲劳没有"], {"energy": "denied"}),
        (["这个礼拜有几个晚上不容易睡着", "大概四个晚上"], {"sleep": "reported"}),
    ],
)
def test_a_reply_is_read_with_the_time_and_the_words_of_its_question(turns, findings):
    assert found(pd.DataFrame({"speaker": "a", "prompt": turns[::2], "text": turns[1::2]})) == findings


@pytest.mark.parametrize("text", ["Mostly I have felt fine, with the odd dull day.", "Usually I feel great."])
def test_a_word_of_degree_is_no_yes_when_the_clause_says_the_opposite(text):
    row = pd.DataFrame({"speaker": ["a"], "prompt": "Have you been depressed?", "text": text})
    assert found(row).get("mood") != "reported"


@pytest.mark.parametrize("murmur", ["Hm.", "Let me see.", "I don't know."])
def test_the_interviewers_words_alone_carry_nothing(murmur):
    assert found(as_rows(UNWELL).assign(text=murmur)) in ({}, dict.fromkeys(SYMPTOMS))


def test_words_are_written_only_on_request(tmp_path, cli):
    cli("symptoms", UNWELL, "--out", tmp_path / "plain.csv")
    cli("symptoms", UNWELL, "--out", tmp_path / "quotes.csv", "--quotes")
    assert list(pd.read_csv(tmp_path / "plain.csv")) == ["speaker", "visit", "symptom", "finding"]
    quotes = pd.read_csv(tmp_path / "quotes.csv").set_index("symptom")["quotes"]
    assert quotes["energy"] == "[Are you tired a lot?] Yes, all the time."


def test_another_language_has_no_findings():
    table = phqlab.symptoms(
        pd.DataFrame({"speaker": ["a"], "text": ["Ich schlafe seit Wochen sehr schlecht."]})
    )
    assert table["finding"].isna().all()


def test_symptoms_that_are_not_ones_own_do_not_move_the_estimate(model):
    own = "I feel cheerful and rested."
    asides = "My brother is hopeless and he cries all day.", "Years ago I was badly depressed."
    predicted = scores(model, own, *(f"{aside} {own}" for aside in asides))["predicted"]
    assert predicted.tolist() == pytest.approx([predicted[0]] * 3, abs=0.01)


def test_rows_and_a_transcript_give_the_same_estimate(model):
    rows, transcript = (phqlab.score(each, model=model)["predicted"][0] for each in (as_rows(UNWELL), UNWELL))
    assert rows == pytest.approx(transcript, abs=0.01)


def test_only_an_answer_that_says_how_the_person_is_gets_a_number(model):
    texts = (
        "I'm miserable.",
        "I will not answer that.",
        "Have you been depressed?",
        "The bus was ten minutes late.",
    )
    assert scores(model, *texts)["status"].tolist() == ["ok", *["nothing on how they are"] * 3]


def test_the_report_quotes_the_words_as_text(model, tmp_path):
    answer = pd.DataFrame({"speaker": ["a"], "text": ["I cannot sleep <b>at all</b>. My wife is depressed."]})
    phqlab.score(answer, model=model, report=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert '<q dir="auto">I cannot sleep &lt;b&gt;at all&lt;/b&gt;.</q>' in page
    assert "My wife is depressed.</q> (about someone else)" in page
