"""The points that one phrase of a reply gives, in its clause and after what was asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from phqlab.core.spoken import TOP_POINTS
from phqlab.language.questionnaire.cues import ITEMS, cues_in, tokens_of
from phqlab.language.questionnaire.days import numbers_in, points_for_days
from phqlab.language.questionnaire.patterns import pattern
from phqlab.language.questionnaire.phrases import Phrase
from phqlab.language.questionnaire.sense import Sense, sense_of

_LEADING_WORDS = 4
_FREQUENCIES = ("printed", "loose", "lone", "none", "count")
_OTHER_DAYS = {0: 3, 2: 1, 3: 0}  # the points if a person is well so often. A few good days leave it open.
_PLACES = ("first|1st|lowest|former|第一|前者", "second|2nd|第二", "third|3rd|第三", "fourth|4th|第四")


class Strength(IntEnum):
    """How directly points were given. A stronger answer outweighs a weaker."""

    NONE = 0
    ASIDE = 1  # "I stare at the ceiling every night", which may be about something else
    IN_PASSING = 2  # "I take ages to drop off every night"
    DENIAL = 3  # "No."
    OWN_WORDS = 4  # "Most days."
    CHOSEN = 5  # an option, by its words, number or place


@dataclass(frozen=True, slots=True)
class Rating:
    """An item's points. With some strength and no points, the answer contradicts itself.

    `alone` says that its clause tells how often, or says no, and nothing more.
    """

    points: int | None = None
    strength: Strength = Strength.NONE
    alone: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    """What gives a short answer its meaning.

    Attributes
    ----------
    offered : the points of the options that were last offered, in the order of saying them.
    own_words : the interviewer's words for the options, where those are vague by themselves.
    lowest : the number that stands for "not at all", or None if numbers count days.
    previous : the points of the item before.
    earlier : the points so far, by topic.
    topics : the topics that the question may be about.
    no_means_zero : whether "no" denies the symptom, as it does not after "Are you sleeping well?".
    """

    offered: tuple[int, ...] = (0, 1, 2, 3)
    own_words: tuple[str, ...] = ()
    lowest: int | None = 0
    previous: int | None = None
    earlier: Mapping[str, int | None] = field(default_factory=dict)
    topics: frozenset[str] = ITEMS
    no_means_zero: bool = True


def rating_of(phrase: Phrase, reply: str, clause: str, setting: Setting) -> Rating:
    """What one phrase gives. `clause` holds the words around it, with "_" in its place."""
    if phrase.denied or pattern("elsewhen").search(clause):
        return Rating()
    if not phrase.is_bare and pattern("someone_else").search(clause.partition("_")[0]):
        return Rating()
    fitting = [points for points, words in enumerate(setting.own_words) if words.startswith(phrase.text)]
    if len(fitting) == 1 and phrase.is_bare and phrase.kind != "no":
        return Rating(fitting[0], Strength.CHOSEN)
    leads = len(reply[: phrase.start].split()) <= _LEADING_WORDS
    match phrase.kind:
        case kind if kind in _FREQUENCIES:
            return _of_frequency(phrase, clause, setting)
        case "number" if "," in reply and sense_of(clause) == Sense.OTHER and phrase.start:
            return Rating()  # "I've never been one for hobbies, so"
        case "number" if (
            setting.lowest is not None and re.search(r"\bdays\b", reply) and " a _" not in f" {clause}"
        ):
            return Rating()  # "Race days. There were two."
        case "number":
            as_points = setting.lowest is None and " a _" in f" {clause}"  # "That's a two."
            return _of_number(phrase.text, 0 if as_points else setting.lowest)
        case "place" if setting.offered and (leads or pattern("retracts").search(reply[: phrase.start])):
            return Rating(_of_place(phrase.text, setting.offered), Strength.OWN_WORDS)
        case "same":
            named = [setting.earlier.get(topic) for topic in topics_in(phrase.text)]
            return Rating(named[0] if named else setting.previous, Strength.IN_PASSING)
        case "no" if setting.no_means_zero and (leads or phrase.is_bare):
            return Rating(0, Strength.DENIAL, alone=True)
        case "fine" if _is_on_topic(phrase.text, setting):
            return Rating(0, Strength.DENIAL)
    return Rating()


def _is_on_topic(text: str, setting: Setting) -> bool:
    """Whether it names the symptom that was asked about, or none."""
    return not (topics := topics_in(text)) or bool(topics & setting.topics)


def _of_frequency(phrase: Phrase, clause: str, setting: Setting) -> Rating:
    """How often the person has the symptom. The clause may tell of being well, or of other things."""
    points = points_for_days(phrase.text) if phrase.kind == "count" else phrase.points
    if phrase.kind == "none":
        return _of_no_day(phrase, clause)
    sense = sense_of(clause)
    alone = sense == Sense.NOTHING
    if phrase.kind == "printed" and phrase.opens and not (points and sense == Sense.WELL):
        return Rating(points, Strength.CHOSEN, alone)
    if points and (pattern("good_day").search(phrase.text) or sense == Sense.WELL):
        return _when_well(phrase, points) if _is_on_topic(clause, setting) else Rating()
    if phrase.is_bare or (not phrase.start and sense != Sense.PLEASANT):
        return Rating(points, Strength.OWN_WORDS, alone)
    if phrase.kind == "printed" and phrase.closes and sense != Sense.PLEASANT:
        return Rating(points, Strength.IN_PASSING)
    if sense == Sense.PLEASANT or ("time" in phrase.text and phrase.kind == "count" and "wake" in clause):
        return Rating()
    if sense == Sense.UNWELL and _is_on_topic(clause, setting):
        return Rating(points, Strength.OWN_WORDS)
    own = points in (0, 1) or topics_in(clause) & setting.topics or pattern("refers").search(clause)
    return Rating(points, Strength.IN_PASSING if own else Strength.ASIDE)


def _when_well(phrase: Phrase, points: int) -> Rating:
    if phrase.kind == "count":
        other = points_for_days(f"all but {phrase.text}")
    else:
        other = None if pattern("nearly").match(phrase.text) else _OTHER_DAYS.get(points)
    return Rating() if other is None else Rating(other, Strength.IN_PASSING)


def _of_no_day(phrase: Phrase, clause: str) -> Rating:
    """No day of the symptom gives nothing, and no day without it ("not one good night") the most."""
    rest = clause.replace("_", pattern("no_day").sub(" ", phrase.text, 1))
    sense = sense_of(pattern("day").sub("one", rest))
    relieved = pattern("relief").search(clause.replace("_", phrase.text))
    if relieved or (sense == Sense.WELL and not pattern("no_day").search(rest)):
        return Rating(TOP_POINTS, Strength.OWN_WORDS)
    nothing = sense in (Sense.NOTHING, Sense.UNWELL) and not pattern("nearly_none").match(phrase.text)
    return Rating(0, Strength.OWN_WORDS) if nothing else Rating()


def _of_place(text: str, offered: tuple[int, ...]) -> int | None:
    if re.search("middle|中间", text):
        return offered[1] if len(offered) == 3 else None
    place = next((i for i, words in enumerate(_PLACES) if re.search(words, text)), -1)
    return offered[place] if place < len(offered) and "bottom" not in text else None


def _of_number(text: str, lowest: int | None) -> Rating:
    numbers = numbers_in(text)
    if lowest is None or (len(numbers) > 1 and max(numbers) > lowest + TOP_POINTS):
        return Rating(points_for_days(text), Strength.OWN_WORDS)
    if max(numbers) > lowest + TOP_POINTS or min(numbers) < lowest:
        return Rating()
    return Rating(numbers[0] - lowest if len(numbers) == 1 else None, Strength.OWN_WORDS)


def topics_in(text: str) -> set[str]:
    """The items that a text names."""
    return cues_in(tokens_of(text)) & ITEMS
