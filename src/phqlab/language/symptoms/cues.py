"""Person, time, negation and the words that answer a question, which embeddings hardly see."""

import re
import tomllib
from functools import cache
from importlib.resources import files

_MILD, _STRONG = 0.4, 1.4


def has(kind: str, text: str) -> bool:
    """Whether text in `plain` spelling has a cue of this kind, as `cues.toml` names them."""
    return bool(_pattern(kind).search(text))


def is_past_tense(text: str) -> bool:
    """Whether it tells of something that was, with no word of the present or of these last days."""
    return has("past_tense", text) and not any(has(k, text) for k in ("now", "present_tense", "perfect"))


def is_long_ago(text: str) -> bool:
    """Whether it names a time that is over. One that reaches to now, or is only compared with, is not.

    >>> [is_long_ago(text) for text in ("were you low last year", "are you lower than last year")]
    [True, False]
    """
    return has("long_ago", _pattern("not_over").sub("", text)) and not has("now", text)


def degree(text: str) -> float:
    """How often or how badly, where a plain statement is 1.

    >>> [degree(text) for text in ("i am a bit low", "i am low", "i am low all the time")]
    [0.4, 1.0, 1.4]
    """
    return _MILD if has("mildly", text) else _STRONG if has("strongly", text) else 1.0


def assent(text: str) -> int:
    """1 if a reply opens with a yes, -1 for a no, and 0 for neither.

    A murmur is neither, or the interviewer's words alone would become evidence.

    >>> [assent(reply) for reply in ("oh, all the time", "a bit", "yeah, no", "hm", "嗯,没有", "嗯")]
    [1, 1, -1, 0, -1, 0]
    """
    text = text.lstrip(" ,.…")
    while filler := _pattern("filler").match(text):
        text = text[filler.end() :].lstrip(" ,.…。、")
    return -1 if _pattern("no").match(text) else 1 if _pattern("yes").match(text) else 0


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    english, chinese = (
        "|".join(_table()[each][kind].strip().splitlines()) for each in ("english", "chinese")
    )
    return re.compile(rf"\b(?:{english})(?!\w)|{chinese}", re.ASCII)
