"""The usual answer that a reply sounds like, where a recogniser has written other words for it."""

import re
from difflib import SequenceMatcher
from functools import cache

from phqlab.language.questionnaire.patterns import table

_ALIKE = 0.84  # the share of sounds in common
_LEAD = 0.08  # over any answer that is worth other points
_SHORT_SOUNDS = 4  # with fewer, the vowels must agree too
_SPELLINGS = (
    (r"\bkn|\bgn", "n"),
    ("ph", "f"),
    (r"gh|(?<=[aeiou])[rhw]+e?\b|(?<=\w\w)e\b", ""),
    ("c(?=[eiy])|z", "s"),
    ("ck?|q", "k"),
    (r"\W", ""),
    (r"(.)\1+", r"\1"),
)


def sounds_like(reply: str) -> str | None:
    """The answer that a whole `plain` reply nearly sounds like, unless one with other points does too.

    >>> sounds_like("a day were two"), sounds_like("several daisies"), sounds_like("nice days")
    ('a day or two', 'several days', None)
    """
    heard = _sounds(reply)
    ranked = sorted(
        (SequenceMatcher(None, heard, sounds).ratio(), points, answer)
        for points, answer, sounds in _usual_answers()
        if abs(len(heard) - len(sounds)) <= len(sounds) / 3
    )
    if not ranked:
        return None
    likeness, points, answer = ranked[-1]
    rival = max((each for each, other, _ in ranked if other != points), default=0)
    return answer if likeness >= max(_ALIKE, rival + _LEAD) else None


def _sounds(text: str) -> str:
    """A rough spelling by sound. Vowels are confused most, so long answers keep only their places."""
    for spelling, sound in _SPELLINGS:
        text = re.sub(spelling, sound, text)
    return text if len(text) < _SHORT_SOUNDS + 1 else re.sub("[aeiouy]+", "a", text)


@cache
def _usual_answers() -> list[tuple[str, str, str]]:
    listed = table()["usual"].items()
    return [(points, each, _sounds(each)) for points, entry in listed for each in re.split(", |\n", entry)]
