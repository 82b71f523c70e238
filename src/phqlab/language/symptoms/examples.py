"""The model-written sentences that the heads learn from, and variants made of them by templates.

In `examples`, a line ``# sleep+appetite reported own`` gives the topics, stance and frame of the sentences
under it, which are parted by ``|``. A question's stance is that of a "yes" to it, or ``open``.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.resources import files
from random import Random

from phqlab.core.statement import Frame
from phqlab.language.self_harm.spelling import plain
from phqlab.language.symptoms.cues import has

_PAST = {"am": "was", "have": "had", "do": "did", "cannot": "could not", "can": "could", "feel": "felt"}
_THIRD = {"am": "is", "have": "has", "do": "does", "cannot": "cannot", "can": "can"}
_PEOPLE = ("she", "my sister", "my mum", "my wife", "my friend", "our daughter", "my aunt", "anna")
_THEN = ("years ago", "back then", "last year", "in 2012", "when i was at school", "a long time ago")
_LATELY = (
    "lately",
    "honestly,",
    "these days",
    "for months now",
    "but",
    "and",
    "yes,",
    "over the last two weeks",
)
_IF = ("if {}, i would ask for help", "suppose {}", "i would tell you if {}", "if {} that would be different")
_ZH = {
    Frame.OTHER: ("我妈{}", "他{}", "我朋友{}", "她最近{}"),
    Frame.PAST: ("我以前{}", "几年前我{}", "那时候我{}", "去年我{}"),
    Frame.SUPPOSED: ("如果我{}的话", "要是{}我就会去医院"),
    Frame.QUESTION: ("你{}吗?", "你最近{}是吧?"),
    Frame.OWN: ("就是最近{}", "反正我现在{}", "嗯,然后就{}"),
}
_ZH_NOT = ("没有{}", "{}倒是没有", "{}没有", "不会{}")
_VERBS = "feel|sleep|eat|enjoy|get|wake|want|laugh|cry|worry|like|love|hate|look|blame"
_VARIANTS = 2  # at most, of each sentence
_N_PAIRS = 300


@dataclass(frozen=True, slots=True)
class Example:
    """A training sentence with its labels. `source` numbers the written sentence that it was made from."""

    text: str
    topics: tuple[str, ...]
    stance: str
    frame: Frame
    source: int


def examples() -> list[Example]:
    """The written sentences, then each negated or in another person, time or mood, then some in pairs.

    A sentence seeds its own variants, so that to add one leaves the others as they were.
    """
    found = written()
    own = [each for each in found if each.topics and each.frame == Frame.OWN]
    for each in own:
        random = Random(each.text)
        variants = list(_in_chinese(each, random) if not each.text.isascii() else _in_english(each, random))
        found += [*random.sample(variants, min(len(variants), _VARIANTS)), *_negated(each)]
    random = Random(0)
    for first in random.sample(own, _N_PAIRS):
        alike = [e for e in own if e.stance == first.stance and e.text.isascii() == first.text.isascii()]
        second, joint = random.choice(alike), " and " if first.text.isascii() else ","
        topics = tuple(dict.fromkeys(first.topics + second.topics))
        found.append(replace(first, text=first.text + joint + second.text.removeprefix("i "), topics=topics))
    return [replace(each, text=_punctuated(each, Random(each.text))) for each in found]


def written() -> list[Example]:
    """The sentences as they were written."""
    found: list[Example] = []
    for file in sorted(files(__package__).joinpath("examples").iterdir(), key=lambda file: file.name):
        for section in file.read_text("utf-8").split("# ")[1:]:
            heading, *lines = section.splitlines()
            *labels, frame = heading.split()
            topics, stance = (tuple(labels[0].split("+")), labels[1]) if labels[1:] else ((), "")
            for text in " | ".join(lines).split(" | "):
                found.append(Example(plain(text), topics, stance, Frame(frame), len(found)))
    return found


def _in_english(example: Example, random: Random) -> Iterator[Example]:
    if example.source % 2:
        yield replace(example, text=f"{random.choice(_LATELY)} {example.text}")
    parts = re.fullmatch(
        r"i (am|have|do|cannot|can|feel|keep|sleep|eat|enjoy|get|wake|want) (.*)", example.text
    )
    if not parts or has("now", example.text) or " i " in example.text:
        return
    verb, rest = parts.groups()
    hers = re.sub(r"\b(me|my)\b", "her", rest).replace("myself", "herself")
    other = f"{random.choice(_PEOPLE)} {_THIRD.get(verb, verb + 's')} {hers}"
    yield replace(example, text=other, frame=Frame.OTHER)
    then = f"i {_PAST[verb]} {rest}" if verb in _PAST else f"i would {verb} {rest}"
    yield replace(example, text=f"{random.choice(_THEN)} {then}", frame=Frame.PAST)
    yield replace(example, text=random.choice(_IF).format(then), frame=Frame.SUPPOSED)
    if not has("negation", example.text):
        yours = re.sub(r"\bme\b", "you", re.sub(r"\bmy", "your", rest))
        opening = {"am": "are you", "can": "can you"}.get(verb, f"do you {verb}")
        yield replace(example, text=f"{opening} {yours}?", frame=Frame.QUESTION)


def _negated(example: Example) -> Iterator[Example]:
    """Embeddings hardly tell "I laugh" from "I do not laugh", so short sentences are learned both ways."""
    parts = re.fullmatch(rf"i (am|have been|can|{_VERBS})((?: (?!and\b|but\b|i\b)\w+){{1,4}})", example.text)
    short = re.fullmatch("我?[很有]?([\u3400-\u9fff]{2,5})", example.text)
    if has("negation", example.text):
        return
    if parts:
        verb, rest = parts.groups()
        negated = {"am": "am not", "have been": "have not been", "can": "can not"}.get(verb, f"do not {verb}")
        stance = "denied" if example.stance == "reported" else "reported"
        yield replace(example, text=f"i {negated}{rest}", stance=stance)
    elif short and example.stance == "reported":
        yield replace(example, text=Random(short[1]).choice(_ZH_NOT).format(short[1]), stance="denied")


def _in_chinese(example: Example, random: Random) -> Iterator[Example]:
    if "我" not in (rest := example.text.removeprefix("我")) and not has("now", rest):
        for frame, templates in _ZH.items():
            yield replace(example, text=random.choice(templates).format(rest), frame=frame)


def _punctuated(example: Example, random: Random) -> str:
    """Clauses end in any way, and speech may have no punctuation, so no ending may give a label away."""
    if example.frame == Frame.QUESTION:
        return example.text.rstrip("?") + random.choice(("?", "?", "?", ""))
    return example.text + random.choice((".", ".", ",", "") if example.text.isascii() else ("。", ",", ""))
