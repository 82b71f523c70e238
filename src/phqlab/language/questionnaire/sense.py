"""Whether a clause says that the person is well or unwell, worked out from the classes of its words.

A symptom counts against, health counts for, and a negation turns either round. A clause with neither speaks
of what was asked, so "I haven't noticed that" says that the person is well.
"""

from collections import Counter
from enum import Enum, auto

from phqlab.language.questionnaire.patterns import word_pattern


class Sense(Enum):
    """What a clause says, apart from how often.

    Attributes
    ----------
    NOTHING
        It has only small words: "I'd say it's been".
    DENIES
        It negates what was asked: "That hasn't happened".
    WELL, UNWELL
        "I sleep fine", "No trouble there"; "I can't sleep", "I'm exhausted".
    PLEASANT, OTHER
        It is not understood, and does or does not mention something good: "I have energy for the gym".
    """

    NOTHING = auto()
    DENIES = auto()
    WELL = auto()
    UNWELL = auto()
    PLEASANT = auto()
    OTHER = auto()


def sense_of(clause: str) -> Sense:
    """The sense of a `plain` clause.

    >>> [sense_of(each).name for each in ("i dont feel tired", "i dont sleep well", "not too bad")]
    ['WELL', 'UNWELL', 'OTHER']
    """
    n = Counter(word.lastgroup for word in word_pattern().finditer(clause))
    if n["unable"]:
        return Sense.UNWELL
    negated = n["negation"] == 1
    if n["negation"] > 1 or (negated and n["degree"] and not n["good"]):
        return Sense.OTHER
    if n["bad"]:
        if n["good"] or (negated and n["unknown"]):
            return Sense.OTHER
        return Sense.WELL if negated else Sense.UNWELL
    if negated and (n["good"] or n["faculty"] or n["able"]):
        return Sense.UNWELL
    if n["good"] or (n["able"] and n["faculty"]):
        return Sense.PLEASANT if n["unknown"] else Sense.WELL
    if n["unknown"] or (n["faculty"] and n["degree"]):
        return Sense.OTHER
    if n["faculty"]:
        return Sense.PLEASANT
    return Sense.DENIES if negated else Sense.NOTHING
