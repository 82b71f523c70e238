"""What transcripts hold besides the words: times, event marks and speakers' names."""

import re
from collections import Counter
from collections.abc import Sequence

from phqlab.corpora.transcripts.roles import is_role

CLOCK = r"(?:\d+:)?\d+:\d\d?(?:[.,]\d+)?"

_EVENT = re.compile(r"<[^<>\s][^<>]{0,40}>|\[[^\[\]]{1,40}\]|\bx{3,}\b|[♪♫]")
_NAME = re.compile(
    r"(?:>>|-)? ?(?:\[([^\[\]\n]{1,40})\]|([^\s:：.!?\[][^:：!?\n]{0,49}?)) ?(?::(?![\d/])|：)\s*"
)


def clock_s(text: str) -> float | None:
    """The seconds in a time such as ``1:02:03,5``.

    >>> clock_s("0:0:7.250"), clock_s("01:11,5"), clock_s("soon")
    (7.25, 71.5, None)
    """
    if not re.fullmatch(CLOCK, text.strip()):
        return None
    parts = text.replace(",", ".").split(":")
    return round(sum(float(part) * 60**power for power, part in enumerate(reversed(parts))), 6)


def spoken_words(text: str) -> str:
    """`text` without the marks for events and for unintelligible speech. Fillers stay.

    >>> spoken_words("um i used to <laughter> [sync] garden xxx")
    'um i used to garden'
    """
    return " ".join(_EVENT.sub(" ", text).split())


def split_names(lines: Sequence[str], *, timed: bool = False) -> list[tuple[str | None, str]]:
    """Each line as (speaker, words), where lines begin as in ``Pat Doe: words``.

    A colon marks a speaker only in a file that works that way, with a role or with names that take
    turns. For `timed` lines, such as subtitles, it is enough that half of them begin with a name.

    >>> split_names(["Doctor: And at 10:30?", "Pat: Asleep.", "My rule was: no naps."])
    [('Doctor', 'And at 10:30?'), ('Pat', 'Asleep.'), (None, 'My rule was: no naps.')]
    >>> split_names(["Sleep: poor", "Mood: low"])
    [(None, 'Sleep: poor'), (None, 'Mood: low')]
    """
    matches = [_NAME.match(line) for line in lines]
    names = [(match[1] or match[2]) if match else "" for match in matches]
    counts = Counter(filter(None, names))
    likely = {name for name, count in counts.items() if is_role(name) or count > 1 or _like_a_name(name)}
    n_named = sum(counts[name] for name in likely)
    take_turns = sum(counts[name] > 1 for name in likely) > 1 and n_named > len(lines) / 5
    every_line = n_named == len(lines) > len(likely)
    most_cues = timed and n_named >= len(lines) / 2
    if not (any(map(is_role, likely)) or {"Q", "A"} <= likely or take_turns or every_line or most_cues):
        likely = set()
    return [
        (name, line[match.end() :]) if match and name in likely else (None, line)
        for line, match, name in zip(lines, matches, names, strict=True)
    ]


def _like_a_name(name: str) -> bool:
    words = [word for word in name.split() if word not in ("de", "van", "von", "der", "da", "al")]
    return len(words) <= 4 and not any(word[0].islower() for word in words) and len(name.encode()) <= 40
