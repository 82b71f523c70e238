"""The regular expressions of `ratings.toml`, and text in the form that they expect."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

_HESITATION = re.compile(r",? ?\b(?:u+[hm]+(?! huh)|e+r+m*)\b,?|呃")
_EDGE = r"(?:(?<![a-z\d])|(?![a-z\d]))"  # a word's, which Chinese has everywhere


def plain(text: str) -> str:
    """The text as the patterns expect it.

    >>> plain("I'd say more than, um, half. Okay?")
    'id say more than half, okay?'
    """
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text).lower()).replace("%", " percent")
    text = re.sub(r"\buh[- ]uh\b", "nope", text)
    text = re.sub(r"(?<=\d)[-–](?=\d)", " to ", text)
    text = re.sub(r"\s*(?:[,.;:!。、…—–()\n]\s*|- )+", ", ", text)
    text = _HESITATION.sub("", re.sub(r"[^\w,?]+", " ", text))
    return re.sub(r"(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])", "", " ".join(text.split())).strip(", ")


@cache
def pattern(name: str, ending: str = "") -> re.Pattern[str]:
    """The pattern of an entry in ``[context]``."""
    return _compiled("|".join(table()["context"][name].splitlines()), ending)


@cache
def phrase_patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Each line of ``[phrases]``, with the name of its entry."""
    lines = ((name, line) for name, entry in table()["phrases"].items() for line in entry.splitlines())
    return [(name, _compiled(line)) for name, line in lines]


@cache
def word_pattern() -> re.Pattern[str]:
    """Matches any word. The name of the group that matches is its class in ``[words]``, or ``unknown``."""
    classes = (f"(?P<{name}>{'|'.join(entry.splitlines())})" for name, entry in table()["words"].items())
    return _compiled("|".join([*classes, r"(?P<unknown>[a-z\d]+|[^\W_])"]))


@cache
def table() -> dict[str, dict[str, str]]:
    """The contents of ``ratings.toml``."""
    return tomllib.loads(files(__package__).joinpath("ratings.toml").read_text("utf-8"))


def _compiled(written: str, ending: str = "") -> re.Pattern[str]:
    return re.compile(f"{_EDGE}(?:{_expanded(written)}){_EDGE}{ending}")


def _expanded(written: str) -> str:
    return re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?:{_expanded(table()['parts'][name[1]])})", written)
