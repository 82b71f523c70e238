"""Reading each clause with what came before it: the question that it answers, or the story that it ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.corpus import Utterance
from phqlab.core.statement import CLEAR, TOPICS, Frame
from phqlab.language.self_harm.rules import read, touches_on_it
from phqlab.language.symptoms.clauses import Exchange
from phqlab.language.symptoms.cues import assent, degree, has, is_long_ago, is_past_tense
from phqlab.language.symptoms.heads import Judgement
from phqlab.language.words import WORD, count_words

NO_CONTEXT = -1
_WELLBEING, _DEATH = TOPICS.index("wellbeing"), TOPICS.index("death")
_SHORT_REPLY = 8  # words
_CLOSED = 0.2  # a question with less of a stance is open
_FEW = 4
_REPLY_REACH = 2  # clauses, since a reply may open with "Well..." or "Let me think."
_STORY_REACH = _PROMPT_REACH = 3


@dataclass(frozen=True, slots=True)
class Reading:
    """One clause in its context.

    Its fields are those of a `Statement`, with a strength for each of `TOPICS`. `context` is the position
    of the text that gave it its meaning, among the exchange's questions and then its clauses.
    """

    frame: Frame
    strengths: FloatArray
    context: int = NO_CONTEXT
    relevance: float = 0.0
    prompted: bool = False
    degree: float = 1.0


@dataclass(frozen=True, slots=True)
class _Earlier:
    position: int
    text: str
    judged: Judgement


def read_exchange(exchange: Exchange, judged: Mapping[str, Judgement]) -> Iterator[Reading]:
    """A reading for each clause of the reply. The exchange is in `plain` spelling."""
    questions = [_Earlier(at, text, judged[text]) for at, text in enumerate(exchange.question)]
    asked = _last_about_symptoms(questions)
    story, reach = None, len(questions) + _REPLY_REACH
    prompted_until = len(questions) + _PROMPT_REACH if asked else 0
    before = Frame.PAST if questions and is_long_ago((asked or questions[-1]).text) else Frame.OWN
    sentence = exchange.reply[0].sentence
    for position, clause in enumerate(exchange.reply, len(questions)):
        text, own = clause.text, judged[clause.text]
        own = replace(own, frame=_frame(text, own, before, same_sentence=clause.sentence == sentence))
        reading = Reading(own.frame, own.topics * own.stance, relevance=own.topics.max())
        if own.frame == Frame.QUESTION:
            reading = Reading(own.frame, 0 * own.topics)
            if _is_clear(own):
                asked, reach = _Earlier(position, text, own), position + 1 + _REPLY_REACH
        elif own.frame == Frame.REFUSAL:
            reading, asked = Reading(own.frame, 0 * own.topics), None
        elif asked and position < reach and (answer := _answer(asked, text, own)):
            reading, asked = answer, None
        elif story and position <= story.position + _STORY_REACH and (sequel := _sequel(story, text, own)):
            reading, story = sequel, None
        elif _is_clear(own):
            asked, story = None, _continued(story, _Earlier(position, text, own))
        if reading.frame == Frame.OWN and touches_on_it(text) and read([Utterance(text)]).sure:
            reading.strengths[_DEATH] = 1
        before, sentence = reading.frame, clause.sentence
        relevance = max(reading.relevance, np.abs(reading.strengths).max())
        yield replace(reading, relevance=relevance, prompted=position < prompted_until, degree=degree(text))


def _continued(story: _Earlier | None, clause: _Earlier) -> _Earlier | None:
    """The story of the past so far, with all of its topics. Any other clear statement ends it."""
    if clause.judged.frame != Frame.PAST:
        return None
    if story is None or story.judged.stance * clause.judged.stance < 0:
        return clause
    topics = np.maximum(story.judged.topics, clause.judged.topics)
    return replace(clause, judged=replace(clause.judged, topics=topics))


def _is_clear(judged: Judgement) -> bool:
    return judged.topics.max() >= CLEAR


def _last_about_symptoms(questions: list[_Earlier]) -> _Earlier | None:
    """A later question about something else takes the reply for itself."""
    for question in reversed(questions):
        if _is_clear(question.judged):
            about_another = has("someone", question.text) and not has(
                "you", question.text.replace("your", "")
            )
            return None if about_another and question.text.isascii() else question
        if question.text.endswith("?") and count_words(question.text) > _FEW:
            return None
    return None


def _frame(text: str, judged: Judgement, before: Frame, *, same_sentence: bool) -> Frame:
    """A head's word counts only where a cue bears it out, and a story goes on until a cue ends it."""
    mine, now = has("me", text), has("now", text) or has("present_tense", text)
    then = is_past_tense(text)
    if judged.frame == Frame.QUESTION and (text.endswith("?") or has("asking", text) or has("you", text)):
        return Frame.QUESTION
    if judged.frame == Frame.REFUSAL:
        return Frame.REFUSAL
    if has("undecided", text) and text.split().count("i") < 2:
        return Frame.QUESTION  # "Whether I am low is my affair", but not "Whether I rest or not I am tired"
    if judged.frame == Frame.OTHER and (has("someone", text) or (not mine and count_words(text) > _FEW)):
        return Frame.OTHER
    if not mine and before == Frame.OTHER and same_sentence:
        return Frame.OTHER
    if not now and is_long_ago(text) and (judged.frame == Frame.PAST or then or not _is_clear(judged)):
        return Frame.PAST
    if before == Frame.PAST and (then or (same_sentence and not now and not text.isascii())):
        return Frame.PAST
    if has("supposing", text) and (judged.frame == Frame.SUPPOSED or not _is_clear(judged)):
        return Frame.SUPPOSED
    supposed = judged.frame == Frame.SUPPOSED or (before == Frame.SUPPOSED and same_sentence)
    return Frame.SUPPOSED if supposed and has("would", text) else Frame.OWN


def _answer(question: _Earlier, text: str, own: Judgement) -> Reading | None:
    """A yes, a no or a "terrible" is about the question's topics, unless the reply names those itself."""
    asked = question.judged
    if has("diminished", question.text) and not has("negation", question.text):
        asked = replace(asked, stance=1.0)  # an embedding takes "eating less" for "eating"
    of_themselves = has("me", question.text.replace("自己", "")) and not has("you", question.text)
    if of_themselves and asked.frame == Frame.OWN and count_words(text) > _SHORT_REPLY:
        return None  # the other person told how they are, and asked nothing
    topics, named = asked.topics * (asked.topics >= CLEAR), own.topics.copy()
    named[_WELLBEING] = 0
    said = assent(text) if abs(asked.stance) >= _CLOSED else 0
    opposed = _is_clear(own) and own.stance * np.sign(asked.stance) <= -CLEAR and count_words(text) > 1
    if said > 0 and opposed and not has("outright", text):
        said = 0  # "Mostly I have felt fine"
    agreed = said * asked.stance * own.stance > 0 or (said < 0 and _repeats(text, question.text))
    bare = agreed and count_words(text) <= _SHORT_REPLY
    past = is_long_ago(question.text) and not has("now", text)
    if own.frame not in (Frame.OWN, Frame.PAST if past else Frame.OWN):
        return None
    if (np.minimum(named, topics) >= CLEAR).any() and not bare:
        return None
    if said < 0 and asked.stance < 0 and has("negation", question.text):
        stance = -1.0  # "No trouble sleeping?" "No."
    elif said:
        stance = said * np.sign(asked.stance)
    elif own.topics[_WELLBEING] >= CLEAR and count_words(text) <= _SHORT_REPLY:
        stance = own.stance
    else:
        return None
    besides = named * own.stance * (count_words(text) > _SHORT_REPLY)
    frame = Frame.PAST if past else Frame.OWN
    return Reading(frame, np.where(topics > 0, topics * stance, besides), question.position)


def _repeats(reply: str, question: str) -> bool:
    """Whether a "no" only gives the question's words back, which a head would take for a report."""
    new = set(WORD.findall(reply)) - set(WORD.findall(question))
    return len(new) <= _FEW and not has("negation", question)


def _sequel(story: _Earlier, text: str, own: Judgement) -> Reading | None:
    """After a story of the past, "that is over" says the opposite of now, and "I still do" says the same."""
    sign = 1 if has("goes_on", text) else -1 if has("ended", text) else 0
    if not sign or own.frame not in (Frame.OWN, Frame.PAST):
        return None
    return Reading(Frame.OWN, story.judged.topics * story.judged.stance * sign, story.position)
