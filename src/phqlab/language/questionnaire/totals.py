"""Scoring a PHQ or GAD-7 that is read aloud."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from phqlab.core.corpus import Utterance
from phqlab.core.spoken import N_ITEMS, TOP_POINTS, SpokenForm
from phqlab.language.questionnaire.alignment import TOPICS, Item, asked_items
from phqlab.language.questionnaire.cues import ITEMS, cues_in, tokens_of
from phqlab.language.questionnaire.days import numbers_in
from phqlab.language.questionnaire.patterns import pattern
from phqlab.language.questionnaire.phrases import Phrase, option_lists, phrases_in
from phqlab.language.questionnaire.questions import Question, form_questions
from phqlab.language.questionnaire.rating import Rating, Setting, Strength
from phqlab.language.questionnaire.replies import rate

_NAMED = re.compile(r"p ?h ?q,? ?(9|nine|8|eight|2|two)|\b(nine|9|eight|8) (?:\w+ )?(?:questions|items)")
_TWO_SIDED = {Item("phq", 3), Item("phq", 5), Item("phq", 8)}  # "the first one" may choose a side
_SHORT_PROMPT_WORDS = 6
_HABIT = 3  # bare numbers, which show that a person answers in points
_AGREEMENT_REACH = 20  # characters


def spoken_forms(dialogue: Sequence[Utterance]) -> list[SpokenForm]:
    """The questionnaires that are read aloud in a dialogue: a PHQ, a GAD-7, both in that order, or none.

    >>> said = ["In the last two weeks, how often have you had little interest or pleasure in things?",
    ...         "Every single day.", "Feeling down, depressed or hopeless?", "A few. No, more than half."]
    >>> spoken_forms([Utterance(text, own=bool(turn % 2)) for turn, text in enumerate(said)])
    [SpokenForm(name='phq2', items=(3, 2))]
    """
    questions = form_questions(dialogue)
    items = asked_items(questions)
    sheet = _Sheet(Setting(lowest=_lowest_number(questions, items)))
    for question, item in zip(questions, items, strict=True):
        sheet.note(question, item)
    forms = []
    for form in TOPICS:
        points = {item.number: rating.points for item, rating in sheet.ratings.items() if item.form == form}
        if len(points) > 1 and any(each is not None for each in points.values()):
            name = "gad7" if form == "gad" else _phq_version(set(points), questions)
            forms.append(SpokenForm(name, tuple(map(points.get, range(1, N_ITEMS[name] + 1)))))
    return forms


@dataclass(slots=True)
class _Sheet:
    """The form as an interviewer would fill it in, question by question."""

    setting: Setting
    ratings: dict[Item, Rating] = field(default_factory=dict)
    current: Item | None = None
    waiting: Item | None = None  # asked, and left for a moment to go back to another
    by_place: bool = False

    def note(self, question: Question, item: Item | None) -> None:
        """Take in one question and its reply."""
        own = bool(question.prompt) and question.reply.startswith(question.prompt)
        phrases = [] if own else phrases_in(question.prompt)
        for series in option_lists(question.prompt, phrases):
            if len(series) == TOP_POINTS + 1:
                self.setting = replace(self.setting, own_words=tuple(phrase.text for phrase in series))
        offers = [each for each in phrases if each.points is not None and not each.denied]
        if item is not None and item != self.current:
            offers = self._after_read_back(question.prompt, phrases, offers)
        if item is not None and item not in self.ratings:
            self._ask(question, item, offers)
        elif item is not None and question.goes_back:
            self._go_back(question, item)
        elif item is None or item == self.current or "wording" in question.cues or self._is_open(item):
            self.current = item or self.current
            self._follow_up(question, phrases, repeated=item is not None)

    def _is_open(self, item: Item) -> bool:
        return self.ratings[item].points is None

    def _after_read_back(self, prompt: str, phrases: list[Phrase], offers: list[Phrase]) -> list[Phrase]:
        """As in "I'll put more than half. Feeling tired?". Returns the offers that belong to the new item."""
        leading = [each for each in offers if not cues_in(tokens_of(prompt[: each.start])) & ITEMS]
        noted = [
            each
            for each in phrases
            if each.kind == "number" and pattern("notes", "$").search(prompt[: each.start].rstrip())
        ]
        if len(said := leading or noted) != 1 or not said[0].opens or self.current is None:
            return offers
        rating = rate(said[0].text, self.setting)
        if self.ratings[self.current].strength < Strength.CHOSEN or self._is_open(self.current):
            self.ratings[self.current] = rating
        return offers[len(leading) :]

    def _ask(self, question: Question, item: Item, offers: list[Phrase]) -> None:
        previous = self.ratings[next(reversed(self.ratings))].points if self.ratings else None
        earlier = {each.topic: rating.points for each, rating in self.ratings.items()}
        self.setting = replace(
            self.setting, previous=previous, earlier=earlier, topics=frozenset([item.topic])
        )
        setting = replace(self.setting, no_means_zero=not pattern("asks_if_well").search(question.prompt))
        if len(offers) == 1 and offers[0].points:  # "No" denies only that it was so often
            setting = replace(setting, no_means_zero=False)
        if (
            item in _TWO_SIDED
            and not (offers or self.by_place)
            and re.search("(first|second)(?! (option|answer|choice))|latter|former", question.reply)
        ):
            setting = replace(setting, offered=())
        kinds = [phrase.kind for phrase in phrases_in(question.reply)]
        self.by_place |= "place" in kinds and item not in _TWO_SIDED
        rating = rate(question.reply, setting)
        if not rating.strength and len(offers) == 1 and offers[0].is_bare and _agrees(question.reply):
            rating = Rating(offers[0].points, Strength.OWN_WORDS)
        self.ratings[item], self.current, self.waiting = rating, item, None

    def _go_back(self, question: Question, item: Item) -> None:
        rating = rate(question.reply, replace(self.setting, no_means_zero=False, topics=ITEMS))
        changes = pattern("changes").search(f"{question.prompt}, {question.reply}")
        if not (changes or rating.strength >= Strength.OWN_WORDS or self._is_open(item)):
            return
        if self.current not in (None, item) and self.current and self._is_open(self.current):
            self.waiting = self.current
        self.ratings[item], self.current = rating, item
        self._resume()

    def _resume(self) -> None:
        if self.waiting and self.current and not self._is_open(self.current):
            self.current, self.waiting = self.waiting, None

    def _follow_up(self, question: Question, phrases: list[Phrase], *, repeated: bool) -> None:
        """A read-back, a request for a better answer, a correction, or talk of something else."""
        if self.current is None:
            return
        if question.cues & {"impact", "total"}:
            self.current = None
            return
        before, unsettled = self.ratings[self.current], self._is_open(self.current)
        offered = list(_offered(phrases, self.setting, question))
        setting = replace(
            self.setting, no_means_zero=(repeated and unsettled and not offered) or offered == [0]
        )
        rating = rate(
            question.reply, replace(setting, offered=tuple(offered)) if len(offered) > 1 else setting
        )
        again = (
            repeated or "clarify" in question.cues or pattern("asks_again", r"\W*$").search(question.prompt)
        )
        if not rating.strength:
            self.ratings[self.current] = _after_offer(before, offered, question.reply)
        elif _replaces(rating, before, question, asked_again=bool(again), offers=bool(offered)):
            self.ratings[self.current] = rating
        self._resume()


def _replaces(rating: Rating, before: Rating, question: Question, *, asked_again: bool, offers: bool) -> bool:
    """Whether the reply to a follow-up answers the item, and not some other question."""
    if before.points is None:
        brief = len(tokens_of(question.prompt)) <= _SHORT_PROMPT_WORDS
        return offers or asked_again or brief or (question.cut and rating.strength == Strength.CHOSEN)
    if rating.strength < Strength.OWN_WORDS:
        return offers and rating.strength >= before.strength
    corrects = pattern("retracts").search(question.reply) or (
        question.cut and "?" not in question.prompt and pattern("corrects").match(question.reply)
    )
    stronger = asked_again and rating.strength > before.strength
    return bool(offers or corrects or stronger or "wording" in question.cues)


def _after_offer(before: Rating, offered: list[int], reply: str) -> Rating:
    """An item's rating, once options were put to the person and their reply named none."""
    if len(offered) != 1:
        return Rating() if offered and before.strength < Strength.OWN_WORDS else before
    kinds = {each.kind for each in phrases_in(reply)}
    if offered == [2] and len(side := kinds & {"less", "more"}) == 1 and before.points is None:
        return Rating(1 if "less" in side else 2, Strength.OWN_WORDS)  # "More than half, or less?"
    if _agrees(reply):
        return Rating(offered[0], Strength.CHOSEN)
    sure = before.points is not None and before.strength == Strength.CHOSEN
    if not reply.strip(", "):
        return before if sure else Rating(offered[0], Strength.OWN_WORDS)
    denies = any(each.kind == "no" for each in phrases_in(reply)[:1])
    if offered == [before.points]:
        return Rating() if denies else before
    return before if sure or denies else Rating()


def _offered(phrases: list[Phrase], setting: Setting, question: Question) -> Iterator[int]:
    """The points that a follow-up puts to the person, each once."""
    said = [each for each in phrases if each.kind == "printed" or (each.is_bare and each.points is not None)]
    if not said and ("clarify" in question.cues or len(tokens_of(question.prompt)) <= _SHORT_PROMPT_WORDS):
        said = [each for each in phrases if each.kind == "number"]
    ratings = (rate(each.text, setting).points for each in said if not each.denied)
    yield from dict.fromkeys(points for points in ratings if points is not None)


def _agrees(reply: str) -> bool:
    phrases = phrases_in(reply)
    objects = any(each.denied or each.kind in ("no", "unsure", "less", "more") for each in phrases)
    return bool(phrases) and phrases[0].kind == "yes" and phrases[0].start < _AGREEMENT_REACH and not objects


def _lowest_number(questions: Sequence[Question], items: Sequence[Item | None]) -> int | None:
    """What "not at all" is as a number, or None where numbers count days."""
    prompts = ", ".join(question.prompt for question in questions if question.cut)
    if pattern("from_zero").search(prompts):
        return 0
    if pattern("from_one").search(prompts):
        return 1
    asked = [question for question, item in zip(questions, items, strict=True) if item]
    replies = [phrase for question in asked for phrase in phrases_in(question.reply)[:1]]
    numbers = [numbers_in(phrase.text) for phrase in replies if phrase.kind == "number"]
    counts_days = any(phrase.kind == "count" for phrase in replies) and len(numbers) < _HABIT
    too_high = any(number > TOP_POINTS for each in numbers for number in each)
    return None if counts_days or too_high or pattern("asks_days").search(prompts) else 0


def _phq_version(asked: set[int], questions: Sequence[Question]) -> str:
    """By the items that were asked, unless the form was given a name that has room for them."""
    names = (match for question in questions if question.cut for match in _NAMED.finditer(question.prompt))
    named = max((numbers_in(match[1] or match[2])[0] for match in names), default=None)
    if named is not None and (named > 2 or asked <= {1, 2, 9}) and (named, len(asked)) != (8, 9):
        return f"phq{named}"
    if asked - {9} == {1, 2}:
        return "phq2"
    ninth = 9 in asked or any({"harm", "wording"} <= cues_in(tokens_of(each.reply)) for each in questions)
    ninth = ninth or any(each.cut and "harm" in each.cues for each in questions)
    return "phq8" if 8 in asked and not ninth else "phq9"
