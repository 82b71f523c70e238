"""Which item each question of a spoken questionnaire asks.

A question's words may fit several items or none, so the printed order helps to decide. A beam search finds
the reading of all the questions that fits best.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phqlab.language.questionnaire.cues import ITEMS, PHQ_ORDER, cues_in, tokens_of
from phqlab.language.questionnaire.patterns import pattern
from phqlab.language.questionnaire.phrases import phrases_in
from phqlab.language.questionnaire.questions import Question
from phqlab.language.questionnaire.rating import Setting
from phqlab.language.questionnaire.replies import rate

TOPICS = {"phq": PHQ_ORDER[:-1], "gad": ("nerves", "worry", "worry", "relax", "pace", "temper", "dread")}
_BEAM = 12
_TAIL_TOKENS = 60
_ASIDE_WORDS = 5
_RATES = ("printed", "loose", "lone", "none", "count", "number", "place", "same")


class Item(NamedTuple):
    """An item of the ``phq`` or the ``gad``, numbered from 1."""

    form: str
    number: int

    @property
    def topic(self) -> str:
        """Its cue in ``cues.toml``."""
        return TOPICS[self.form][self.number - 1]


_ALL = [Item(form, number) for form, topics in TOPICS.items() for number in range(1, len(topics) + 1)]


class _Reading(NamedTuple):
    fit: float
    asked: tuple[Item, ...]
    items: tuple[Item | None, ...]


def asked_items(questions: Sequence[Question]) -> tuple[Item | None, ...]:
    """The item that each question asks or goes back to. None where it only follows up, or is an aside."""
    beam = [_Reading(0, (), ())]
    settled = True
    for question in questions:
        fits, kinds = _word_fits(question), {phrase.kind for phrase in phrases_in(question.reply)}
        may_ask = (
            question.cut
            and not _clarifies(question)
            and (
                settled
                or "asking" in question.cues
                or "?" in question.prompt
                or len(question.prompt.split()) > _ASIDE_WORDS
            )
        )
        settled = rate(question.reply, Setting()).points is not None or not (fits or kinds)
        best: dict[tuple[Item, ...], _Reading] = {}
        for reading in beam:
            for gain, item in _choices(question, fits, kinds, may_ask, reading.asked):
                asked = reading.asked if item is None or item in reading.asked else (*reading.asked, item)
                if asked not in best or reading.fit + gain > best[asked].fit:
                    best[asked] = _Reading(reading.fit + gain, asked, (*reading.items, item))
        beam = sorted(best.values(), key=lambda reading: -reading.fit)[:_BEAM]
    return beam[0].items


def _word_fits(question: Question) -> dict[Item, float]:
    """The item that is named last fits best, since it is past any preamble, and more so in printed words."""
    clauses = [cues for text in question.prompt.split(",") if (cues := cues_in(tokens_of(text))) & ITEMS]
    tokens = tokens_of(question.prompt)[-_TAIL_TOKENS:] if "wording" in question.cues else []
    tails = (cues_in(tokens[start:]) for start in reversed(range(len(tokens))))
    printed = next((cues for cues in tails if "wording" in cues), set())
    fits = {}
    for item in _ALL:
        if (topic := item.topic) in question.cues:
            last = bool(clauses) and topic in clauses[-1]
            fits[item] = (
                2 + 3 * (topic in printed) + last / 2 + 1.5 * (f"{topic} {item.number}" in question.cues)
            )
    return fits


def _choices(
    question: Question, fits: dict[Item, float], kinds: set[str], may_ask: bool, asked: tuple[Item, ...]
) -> Iterator[tuple[float, Item | None]]:
    """Each item that the question may be about, with how well that fits."""
    yield 0, None
    if "impact" in question.cues or (
        "total" in question.cues and not question.cues & {"wording", "how often"}
    ):
        return
    for item in fits.keys() & set(asked):
        yield (fits[item] + 2 if question.goes_back else 0.5 + (item == asked[-1]) / 4), item
    if question.goes_back and not fits and asked and pattern("previous").search(question.prompt):
        yield 1, asked[-1]
    rated = bool(kinds.intersection(_RATES))
    answer_fit = 1 + ("printed" in kinds) / 2 if rated else 0.5 if kinds & {"no", "fine", "vague"} else -1
    following = _following(asked)
    for item in _ALL:
        if item in asked or question.reply.startswith(question.prompt):
            continue
        begun = any(each.form == item.form for each in asked)
        order_fit = 2 if item == following else 1 if item.number == 1 else 0 if begun or not asked else -3.5
        if not begun and following and 3 < following.number < 9:
            order_fit -= 2  # a form is seldom left in the middle for the other
        if item in fits and (question.cut or "printed" in kinds or (item == following and len(asked) > 2)):
            yield fits[item] + order_fit + answer_fit - 1.5, item
        elif may_ask and answer_fit > 0:
            unsafe = item.number == 9 and rate(question.reply, Setting()).points != 0  # it raises a flag
            if (item == following and not unsafe) or (item.number == 1 and not asked):
                yield (0.9 if not fits else 0.6) - (item != following) / 2, item


def _following(asked: tuple[Item, ...]) -> Item | None:
    later = (item for item in _ALL if asked and item.form == asked[-1].form and item > asked[-1])
    return next((item for item in later if item not in asked), None)


def _clarifies(question: Question) -> bool:
    """Whether it asks for a better answer, and so for no new item."""
    bare = (each for each in phrases_in(question.prompt) if each.is_bare)
    ends = [each.end for each in bare if each.points is not None or each.kind in ("more", "less")]
    offers = bool(ends) and len(tokens_of(question.prompt[ends[-1] :])) < _ASIDE_WORDS - 1  # no read-back
    return (
        offers
        or "clarify" in question.cues
        or bool(pattern("asks_again").fullmatch(question.prompt.strip(",? ")))
    )
