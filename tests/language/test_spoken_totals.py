"""Scoring a questionnaire that is read aloud."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phqlab.core.corpus import Turn, Utterance
from phqlab.core.spoken import SpokenForm
from phqlab.language.questionnaire.cutting import separate_questionnaire
from phqlab.language.questionnaire.patterns import plain
from phqlab.language.questionnaire.replies import Setting, rate
from phqlab.language.questionnaire.totals import spoken_forms
from tests.measures.questionnaire import scripts
from tests.measures.spoken import STYLES, calls

CALLS = calls("development")
OPENING = "Over the last two weeks, how often have you been bothered by the following?"
ITEMS = [
    "Little interest or pleasure in doing things?",
    "Feeling down, depressed or hopeless?",
    "Trouble falling or staying asleep?",
    "Feeling tired or having little energy?",
    "Poor appetite or overeating?",
    "Feeling bad about yourself?",
    "Trouble concentrating on things?",
    "Moving or speaking so slowly that other people could have noticed?",
    "Thoughts that you would be better off dead?",
]
OPTIONS = ["Not at all.", "Several days.", "More than half the days.", "Nearly every day."]


@pytest.mark.parametrize("style", ["with speakers", "no speakers"])
@pytest.mark.parametrize("name", CALLS)
def test_each_item_gets_the_points_that_were_meant(name, style):
    call, meant = CALLS[name]
    assert spoken_forms(STYLES[style](call)) == meant


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(0, 3), min_size=9, max_size=9),
    st.permutations(range(9)),
    st.sampled_from(list(STYLES)),
)
def test_printed_answers_are_scored_in_any_order_and_style(points, order, style):
    call = [("I", OPENING)]
    for item in order:
        call += [("I", ITEMS[item]), ("P", OPTIONS[points[item]])]
    assert spoken_forms(STYLES[style](call)) == [SpokenForm("phq9", tuple(points))]


@pytest.mark.parametrize(
    ("reply", "points"),
    [
        ("Twice a week.", 1),
        ("Twelve out of fourteen.", 3),
        ("Several days, though I take my pills every day.", 1),
        ("Not at all, I eat well every day.", 0),
        ("Six or seven days.", None),
        ("No, not every day.", None),
        ("No idea.", None),
        ("That's a hard one.", None),
        ("My husband snores every night.", None),
        ("Last year it was every day.", None),
        ("Several days. No, wait, I don't know.", None),
    ],
)
def test_a_reply_gives_points_only_if_it_says_how_often(reply, points):
    assert rate(plain(reply), Setting()).points == points


def test_talk_without_a_questionnaire_has_no_form():
    talk = [script for script in scripts("development").values() if not any(inside for inside, *_ in script)]
    assert len(talk) > 10
    assert not any(spoken_forms([Utterance(text, who == "P") for _, who, text in each]) for each in talk)


@pytest.mark.parametrize(
    "text",
    [
        "Have I felt down, depressed or hopeless? Nearly every day. Little interest or pleasure in doing "
        "things? Nearly every day. Trouble sleeping? Several days. Feeling tired? Nearly every day.",
        " ".join(f"{item[:-1]}: nearly every day." for item in ITEMS),
        "Over the last two weeks I have had little interest or pleasure in things nearly every day. I felt "
        "down, depressed or hopeless more than half the days. Poor appetite or overeating, several days.",
    ],
)
def test_a_typed_answer_in_the_forms_words_is_not_cut(text):
    assert separate_questionnaire([Turn(text)], {None}) == ([Turn(text)], [])
