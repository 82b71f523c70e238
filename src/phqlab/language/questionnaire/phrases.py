"""Finding the phrases of `ratings.toml` in a text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from phqlab.language.questionnaire.patterns import pattern, phrase_patterns
from phqlab.language.questionnaire.sense import Sense, sense_of

_NEED_A_CLAUSE = ("lone", "number", "place", "same", "less", "more", "no", "vague")
_DENIALS = {Sense.DENIES: "no", Sense.WELL: "fine"}
_NEAR = 60  # characters around a phrase that are searched for its context


@dataclass(frozen=True, slots=True)
class Phrase:
    """A way of answering, and where it stands in its text.

    Attributes
    ----------
    kind : str
        Its entry in ``ratings.toml``, without the points.
    points : int or None
        What it is worth, if its words alone say so.
    opens, closes : bool
        Whether its clause begins with it, and ends with it, apart from small words.
    denied : bool
        Whether it is negated, as in "not every day". `start` then takes in the negation.
    """

    kind: str
    points: int | None
    text: str
    start: int
    end: int
    opens: bool
    closes: bool
    denied: bool

    @property
    def is_bare(self) -> bool:
        """Whether it stands in a clause of its own."""
        return self.opens and self.closes


def phrases_in(text: str) -> list[Phrase]:
    """The ways of answering in a `plain` text, from left to right.

    >>> [(each.text, each.denied) for each in phrases_in("not every day, more than half")]
    [('every day', True), ('more than half', False)]
    """
    listed = _listed_phrases(text)
    return sorted([*listed, *_denials(text, listed)], key=lambda phrase: phrase.start)


def clauses_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each clause of a `plain` text starts and ends."""
    edges = [(0, 0), *(each.span() for each in pattern("clause_end").finditer(text)), (len(text), len(text))]
    for (_, start), (end, _) in pairwise(edges):
        if clause := text[start:end].strip():
            yield (start := text.index(clause, start)), start + len(clause)


def around(before: str, after: str) -> str:
    """The rest of the clause that holds whatever stands between `before` and `after`."""
    ends = [each.end() for each in pattern("clause_end").finditer(before)]
    following = pattern("clause_end").search(after)
    after = after[: following.start()] if following else after
    return f"{before[max(ends, default=0) :].strip()} _ {after.strip()}"


def _listed_phrases(text: str) -> list[Phrase]:
    matches = [(match, name) for name, each in phrase_patterns() for match in each.finditer(text)]
    found: list[Phrase] = []
    reached = 0
    for match, name in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        start, end = match.span()
        if start < reached:
            continue
        kind, _, points = name.partition(" ")
        before, after = text[max(start - _NEAR, 0) : start].rstrip(), text[end : end + _NEAR].lstrip()
        sense = sense_of(clause := around(before, after))
        alone = kind not in ("no", "more", "less") and sense == Sense.NOTHING
        follows = bool(found) and found[-1].points is not None and not text[found[-1].end : start].strip()
        if follows and match[0] == "a week":  # it ends a rate, as in "a few nights a week"
            continue
        opens = alone or follows or before[-1:] in ",?" or bool(pattern("before", "$").search(before))
        closes = alone or after[:1] in ",?" or bool(pattern("after").match(after))
        deniable = kind not in ("no", "yes", "unsure", "other", "none", "less")
        denial = deniable and pattern("denies" if points != "0" else "unsaid", "$").search(before)
        if denial:
            start = text.rindex(denial[0], 0, start)
            if found and found[-1].end > start:  # "not really" was no answer of its own
                found.pop()
        qualifies = (
            sense in (Sense.WELL, Sense.UNWELL)
            and pattern("adverb").fullmatch(match[0])
            and "you" not in clause
        )
        if kind in _NEED_A_CLAUSE and not ((opens and closes) or denial or qualifies):
            continue
        reached = end
        if kind != "other":
            denied = bool(denial or pattern("dismissed").match(after))
            value = int(points) if points else None
            found.append(Phrase(kind, value, match[0], start, end, opens, closes, denied))
    return found


def _denials(text: str, listed: list[Phrase]) -> Iterator[Phrase]:
    """The clauses that hold no listed answer, and say by their sense that the person is well."""
    taken = {at for each in listed if each.kind != "yes" for at in range(each.start, each.end)}
    for start, end in clauses_in(text):
        free = taken.isdisjoint(range(start, end)) and text[end : end + 1] != "?"
        # "I have, but it's no problem" takes nothing back.
        free = free and not pattern("affirms").search(text, max(start - _NEAR, 0), start)
        if free and (kind := _DENIALS.get(sense_of(text[start:end]))):
            yield Phrase(kind, None, text[start:end], start, end, True, True, False)


def option_lists(text: str, phrases: list[Phrase]) -> list[list[Phrase]]:
    """The series of three or four phrases that offer the answers, in rising order."""
    series: list[list[Phrase]] = []
    for phrase in phrases:
        if phrase.points is None and phrase.kind not in ("vague", "no"):
            continue
        last = series[-1] if series else []
        between = text[last[-1].end : phrase.start] if last else ""
        highest = max((each.points for each in last if each.points is not None), default=-1)
        rises = phrase.kind != "no" and highest < (3 if phrase.points is None else phrase.points)
        if last and rises and len(between) < _NEAR and not pattern("listed").sub("", between).strip(",? "):
            last.append(phrase)
        else:
            series.append([phrase])
    return [each for each in series if len(each) > 3 or sum(p.points is not None for p in each) == 3]
