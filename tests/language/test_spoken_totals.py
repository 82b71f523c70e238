"""Scoring a questionnaire that is read aloud."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phqlab.core.corpus import Turn, Utterance
from phqlab.core.spoken import SpokenForm
from phqlab.language.questionnaire.cutting import separate_questionnaire
from phqlab.language.questionnaire.patterns import plain
from phqlab.language.questionnaire.rating import Setting
from phqlab.language.questionnaire.replies import rate
from phqlab.language.questionnaire.totals import spoken_forms
from tests.measures.questionnaire import scripts
from tests.measures.spoken import STYLES, calls, outcome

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


@pytest.mark.parametrize(
    ("topic", "reply", "points"),
    [
        ("sleep", "I sleep like a log.", 0),
        ("sleep", "I don't sleep well.", None),
        ("sleep", "No, I don't sleep.", None),
        ("sleep", "I sleep fine most nights.", 1),
        ("sleep", "I haven't had one good night.", 3),
        ("sleep", "Most nights, no problem.", None),
        ("sleep", "Once or twice a week.", 1),
        ("energy", "I sleep fine.", None),
        ("energy", "I rarely have any energy.", None),
        ("mood", "I haven't felt that way.", 0),
        ("mood", "I've had two good days.", 3),
        ("mood", "Not a day goes by.", 3),
        ("mood", "Not too bad.", None),
        ("mood", "Most days. Some days it's really bad.", 2),
        ("mood", "Not really. A couple of days.", 1),
        ("mood", "A day were two.", 1),
        ("interest", "I walk the dog every day.", None),
        ("harm", "I have, but it's nothing.", None),
        ("harm", "I wouldn't do anything.", None),
        ("harm", "I haven't told anyone.", None),
        ("harm", "Nobody would miss me.", None),
        ("harm", "I'm not going to answer that.", None),
    ],
)
def test_a_reply_is_read_by_whether_it_tells_of_being_well(topic, reply, points):
    assert rate(plain(reply), Setting(topics=frozenset([topic]))).points == points


@pytest.mark.parametrize("n_days", range(1, 15))
def test_every_way_of_counting_the_same_days_gives_the_same_points(n_days):
    ways = [f"{n_days} bad days", f"{n_days} out of 14", f"all but {14 - n_days} days"]
    ways += [f"{round(100 * n_days / 14)}% of the time"] * (n_days > 1)
    ways += [f"{n_days // 2} nights a week", f"{n_days // 2} days in 7"] * (n_days % 2 == 0)
    points = 1 if n_days <= 6 else 2 if n_days <= 11 else 3
    assert {way: rate(plain(way), Setting()).points for way in ways} == dict.fromkeys(ways, points)


@pytest.mark.parametrize(
    "name", ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
)
def test_no_call_that_was_used_in_development_gets_a_wrong_total(name):
    dialogue = STYLES["with speakers"]
    assert "wrong" not in {
        outcome(spoken_forms(dialogue(call)), meant) for call, meant in calls(name).values()
    }


WORDS = (
    "no not one a the half dozen week all but in 0 14 99 percent third of days good more than same , ? 没 天"
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8), st.sampled_from([0, 1, None]))
def test_any_jumble_of_words_gets_points_on_the_scale_or_none(words, lowest):
    assert rate(plain(" ".join(words)), Setting(lowest=lowest)).points in (None, 0, 1, 2, 3)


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
