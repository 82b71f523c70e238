"""Cutting a dialogue into the participant's clauses, each with the question that it answers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from math import ceil

from phqlab.core.corpus import Utterance
from phqlab.language.dialogue import sentences_of
from phqlab.language.self_harm.spelling import plain
from phqlab.language.words import WORD, count_words

_SUBJECT = r"(?:i|im|me|my(?= \S+ \S+)|he|she|they|now|these days|nothing|everything)\b"
_BREAK = re.compile(
    rf"[,;:] (?=(?:and |so |then )?{_SUBJECT})|,? (?=(?:but|whereas|(?:even |al)?though) )"
    rf"|(?<!,) (?=(?:and|so|because) {_SUBJECT})"
    r"|; |[，,](?=但|不过|可是|现在|我|他|她)|(?<=[^，,。]{6})，"
    r"|(?<=[\u3400-\u9fff]{6})(?:[, ]|(?=然后|但是|不过|可是|所以|而且))",
    re.IGNORECASE,
)
_FEWEST_WORDS, _MOST_WORDS = 3, 30
_QUESTION_SENTENCES, _QUESTION_WORDS = 2, 40
_ASKS = ("?", "？", "吗")


@dataclass(frozen=True, slots=True, repr=False)
class Clause:
    """Some of the participant's words. `sentence` numbers the sentence that they are part of."""

    text: str
    sentence: int


@dataclass(frozen=True, slots=True, repr=False)
class Exchange:
    """The last sentences of somebody else's turn, and all that the participant says next."""

    question: tuple[str, ...]
    reply: tuple[Clause, ...]

    @property
    def texts(self) -> tuple[str, ...]:
        """The question's sentences, and then the reply's clauses."""
        return *self.question, *(clause.text for clause in self.reply)

    def plain(self) -> "Exchange":
        """The same in the one spelling that the heads and cues know."""
        reply = tuple(Clause(plain(clause.text), clause.sentence) for clause in self.reply)
        return Exchange(tuple(map(plain, self.question)), reply)


def exchanges_of(dialogue: Iterable[Utterance]) -> list[Exchange]:
    """An exchange for each of the participant's turns.

    >>> (found,) = exchanges_of([Utterance("And you?", own=False), Utterance("She is ill, but I am well.")])
    >>> found.question, [clause.text for clause in found.reply]
    (('And you?',), ['She is ill,', 'but I am well.'])
    """
    found: list[Exchange] = []
    question: tuple[str, ...] = ()
    for own, run in groupby(enumerate(sentences_of(dialogue)), key=lambda each: each[1].own):
        if own:
            reply = (Clause(text, number) for number, each in run for text in clauses_of(each.text))
            found.append(Exchange(question, tuple(reply)))
        elif not _is_pending(found, asked := _ending([each.text for _, each in run])):
            question = asked
    return found


def _is_pending(earlier: list[Exchange], turn: tuple[str, ...]) -> bool:
    """Whether the last question still stands: the participant asked what it meant, and got a word back."""
    asked_back = earlier and len(earlier[-1].reply) == 1 and earlier[-1].reply[0].text.endswith(_ASKS)
    return bool(asked_back) and count_words(" ".join(turn)) < _FEWEST_WORDS and not turn[-1].endswith(_ASKS)


def _ending(sentences: list[str]) -> tuple[str, ...]:
    """The end of a turn, which is what a reply answers."""
    kept: list[str] = []
    room = _QUESTION_WORDS
    for sentence in reversed(sentences[-_QUESTION_SENTENCES:]):
        starts = [word.start() for word in WORD.finditer(sentence)]
        if len(starts) > room:
            return tuple(kept) or (sentence[starts[-room] :],)
        kept.insert(0, sentence)
        room -= len(starts)
    return tuple(kept)


def clauses_of(sentence: str) -> list[str]:
    """The sentence, cut wherever a new subject or a "but" may change whom or what it is about."""
    starts = [0]
    for found in _BREAK.finditer(sentence):
        before, after = sentence[starts[-1] : found.end()], sentence[found.end() : found.end() + 100]
        if min(count_words(before.replace("'", " ")), count_words(after)) >= _FEWEST_WORDS:
            starts.append(found.end())
    return [part for start, end in pairwise([*starts, None]) for part in _even_parts(sentence[start:end])]


def _even_parts(text: str) -> Iterator[str]:
    words = [word.start() for word in WORD.finditer(text)]
    n_parts = ceil(len(words) / _MOST_WORDS)
    starts = [0, *(words[part * len(words) // n_parts] for part in range(1, n_parts))]
    return (text[start:end].strip() for start, end in pairwise([*starts, None]))
