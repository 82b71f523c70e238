"""Finding the phrases of `cues.toml` in a text."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

PHQ_ORDER = ("interest", "mood", "sleep", "energy", "appetite", "worth", "focus", "pace", "harm", "impact")
GAD_ORDER = ("nerves", "worry", "relax", "pace", "temper", "dread", "impact")
ITEMS = frozenset(PHQ_ORDER + GAD_ORDER)
OPTIONS = frozenset({"option 0", "option 1", "option 2", "option 3"})  # the printed answers
LEVELS = frozenset({"level 0", "level 1", "level 2", "level 3"})  # the same in other words
RATINGS = OPTIONS | LEVELS | {"count"}

_TOKEN = re.compile(r"[a-z]+|\d+|[\u3400-\u9fff]")
_CHOICES = re.compile(r"\(([^()]*)\)")
_ENDING = re.compile(r"(?<=...)(?:(?<=([gnpt]))\1)?(?:ing|ed|(?<!s)s)$")
_KEEP_ENDING = {
    "bothered",
    "slowed",
    "tired",
    "interesting",
    "evening",
    "hows",
    "whats",
    "thats",
    "does",
    "days",
}
_ENDS_HERE = ""


def tokens_of(text: str) -> list[str]:
    """Lower-case words without apostrophes, and Chinese characters one by one."""
    return _TOKEN.findall(text.lower().replace("'", "").replace("’", ""))


def cues_in(tokens: list[str]) -> set[str]:
    """The kinds of cue in these words.

    >>> sorted(cues_in(tokens_of("How regularly were you sleepless?")))
    ['asking', 'how often', 'sleep', 'you']
    """
    root = _phrase_tree()
    stems = list(map(_stem, tokens))
    found: set[str] = set()
    for position, stem in enumerate(stems):
        node = root.get(stem)
        while node:
            found.update(node.get(_ENDS_HERE, ()))
            position += 1
            node = node.get(stems[position]) if position < len(stems) else None
    return found


@lru_cache(maxsize=50_000)
def _stem(token: str) -> str:
    stem = token if token in _KEEP_ENDING else _ENDING.sub("", token)
    return stem.removesuffix("e") if len(stem) > 4 else stem


@cache
def _phrase_tree() -> dict[str, Any]:
    """Phrases word by word, so that a text is searched for all of them in one pass."""
    root: dict[str, Any] = {}
    table = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    for cue, written in table["cues"].items():
        phrases = re.sub(r"<(\w+)>", lambda name: table["choices"][name[1]], written)
        for phrase in (phrase for pattern in phrases.split(",") for phrase in _spelled_out(pattern)):
            node = root
            for token in tokens_of(phrase):
                node = node.setdefault(_stem(token), {})
            node.setdefault(_ENDS_HERE, set()).add(cue)
    return root


def _spelled_out(pattern: str) -> set[str]:
    if not (innermost := _CHOICES.search(pattern)):
        return {pattern}
    before, after = pattern[: innermost.start()], pattern[innermost.end() :]
    return {phrase for choice in innermost[1].split("|") for phrase in _spelled_out(before + choice + after)}
