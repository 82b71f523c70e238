"""What one clause of the participant's says about symptoms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

SYMPTOMS = (
    "interest",
    "mood",
    "sleep",
    "energy",
    "appetite",
    "self-worth",
    "concentration",
    "movement",
    "death",
)
TOPICS = (*SYMPTOMS, "worry", "wellbeing")
CLEAR = 0.5


class Frame(StrEnum):
    """How a clause is meant. Only `OWN` tells how the speaker is now."""

    OWN = "own"
    OTHER = "other"
    PAST = "past"
    SUPPOSED = "supposed"
    QUESTION = "question"
    REFUSAL = "refusal"


@dataclass(frozen=True, slots=True)
class Statement:
    """One clause, and what it says.

    Attributes
    ----------
    text : str
        The participant's words.
    frame : Frame
        Whether they tell of the speaker now, someone else, the past or a supposition, or only ask or refuse.
    strengths : mapping of str to float
        For each of `TOPICS` that it may be about, from -1 (surely denied) to 1 (surely reported).
    relevance : float
        The probability that it is about any of them, even if it neither reports nor denies it.
    context : str
        The question, or the speaker's own earlier words, where it takes its meaning from those.
    prompted : bool
        Whether it opens the reply to a question about one of `TOPICS`.
    degree : float
        How often or how badly what it reports is had: 1, less for "a bit", and more for "all the time".
    """

    text: str = field(repr=False)
    frame: Frame = Frame.OWN
    strengths: Mapping[str, float] = field(default_factory=dict)
    relevance: float = 0.0
    context: str = field(default="", repr=False)
    prompted: bool = False
    degree: float = 1.0

    @property
    def topics(self) -> list[str]:
        """The topics that it clearly reports or denies."""
        return [topic for topic, strength in self.strengths.items() if abs(strength) >= CLEAR]


@dataclass(frozen=True, slots=True)
class Finding:
    """What a visit says of one topic.

    Attributes
    ----------
    topic : str
        One of `TOPICS`.
    finding : {"reported", "denied", "not mentioned"}
        Of the participant, now.
    behind : tuple of Statement
        The statements that say so.
    aside : tuple of Statement
        Those about someone else, the past or a supposition, which do not count.
    """

    topic: str
    finding: str
    behind: tuple[Statement, ...]
    aside: tuple[Statement, ...]


def findings_of(statements: Iterable[Statement], *, self_harm: bool | None = None) -> list[Finding]:
    """A finding for each topic. Where it is both reported and denied, the greater strength in all decides.

    Thoughts of death are the exception: one report of them, or the `self_harm` flag, outweighs any denial.

    >>> findings_of([Statement("I lie awake.", strengths={"sleep": 0.9})])[2].finding
    'reported'
    """
    clear = [each for each in statements if each.topics]
    about = {topic: [each for each in clear if topic in each.topics] for topic in TOPICS}
    return [_finding(topic, about[topic], topic == "death" and bool(self_harm)) for topic in TOPICS]


def _finding(topic: str, about: list[Statement], flagged: bool) -> Finding:
    own = [each for each in about if each.frame == Frame.OWN]
    aside = tuple(each for each in about if each.frame in (Frame.OTHER, Frame.PAST, Frame.SUPPOSED))
    if not own and not flagged:
        return Finding(topic, "not mentioned", (), aside)
    strengths = [each.strengths[topic] for each in own]
    reported = flagged or (max(strengths) if topic == "death" else sum(strengths)) >= 0
    behind = tuple(each for each in own if (each.strengths[topic] > 0) == reported)
    return Finding(topic, "reported" if reported else "denied", behind, aside)
