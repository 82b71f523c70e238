"""What the words alone tell of a conversation: that it is one, who asks, and who tells of themselves."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from phqlab.core.corpus import Turn
from phqlab.core.spans import spans_of
from phqlab.language.questionnaire.cues import ITEMS, cues_in, tokens_of
from phqlab.language.speech_acts import Act, act_of, names_listener, responds, turns_to_listener
from phqlab.language.words import WORD, count_words

INTERVIEWER, PARTICIPANT = "interviewer", "participant"
_SENTENCE_END = re.compile(
    r"(?<=[.!?…])(?<!\b[DM]r\.)(?<!\bMs\.)(?<!\bMrs\.)\s+|(?<=[。！？])(?![”」！？])|\n\s*(?![a-z\s])"
)
_QUESTIONS = (Act.PROMPT, Act.QUESTION)
_ASKING = {Act.PROMPT: 2, Act.QUESTION: 1, Act.ADDRESS: 1}  # how much each speaks for an interviewer
_COURTESIES = (Act.ACKNOWLEDGEMENT, Act.GREETING)
# What a pair of sentences counts for, where a prompt and its answer count for 1.
_OTHER_EXCHANGES = {
    (Act.QUESTION, Act.REPLY): 1.0,
    (Act.GREETING, Act.GREETING): 1.0,
    (Act.ADDRESS, Act.REPLY): 0.5,
    (Act.QUESTION, Act.DISCLOSURE): 0.4,
    (Act.QUESTION, Act.OTHER): 0.4,
    (Act.DISCLOSURE, Act.ACKNOWLEDGEMENT): 0.4,
    (Act.OTHER, Act.ACKNOWLEDGEMENT): 0.4,
}
_RESPONDING_LINE = 0.5  # a line of a transcript that opens with "yes" or "okay"
_MIN_EXCHANGES, _ENOUGH_EXCHANGES = 2, 6
_WORDS_PER_EXCHANGE = 500  # a long account holds a few questions by chance
_MAX_DOUBTFUL = 0.15  # words that could be either person's, for each word of the participant's
_MAX_STRAY = 0.25  # replies to nothing, for each question
_LATE_STRAY = 0.3  # in a last, long answer, they are more often the speaker's own
_LONGEST_QUESTION = 40  # words: a longer one may run on into its answer
_LONGEST_PREAMBLE = 60  # words
_UNSEEN_REMARKS = 2  # for each remark that gives an interviewer away, about one more does not
_MIN_LEAD = 0.25  # in the share of a speaker's telling sentences, among those that tell or ask
# The least share of the changes of voice that fit the words, and the most prompts that their own speaker
# answers, for each that another does.
_HANDOVER, _STRICT_HANDOVER = (0.3, 1.0), (0.7, 0.2)


def reads_as_dialogue(turns: Sequence[Turn]) -> bool:
    """Whether somebody is asked, greeted or spoken to, and answers.

    That must happen more than once, unless it opens the talk. Words without times that begin with their only
    question are an answer that restates it.

    >>> reads_as_dialogue([Turn("How are you? Tired. Do you sleep? No.")])
    True
    >>> reads_as_dialogue([Turn("How am I? Tired. Do I sleep? No. What can you do? Nothing.")])
    False
    """
    sentences = [sentence for turn in turns for sentence in _sentences(turn)]
    acts = [act_of(sentence.text) for sentence in sentences]
    n_opening = _opening(sentences, acts)
    if 0 < n_opening < len(acts) and acts[n_opening] in (Act.REPLY, Act.DISCLOSURE):
        greeted = acts[0] == Act.GREETING and acts[n_opening] == Act.REPLY
        if spans_of(turns) or greeted or turns_to_listener(sentences[n_opening - 1].text):
            return True
    n_prompts, n_others, prompted = 0, 0.0, False
    for sentence, (act, following) in zip(sentences, pairwise(acts), strict=False):
        prompted = act == Act.PROMPT or (prompted and act in (Act.QUESTION, Act.ADDRESS))
        if not prompted:
            spoken_to = following in (Act.REPLY, Act.ACKNOWLEDGEMENT) and names_listener(sentence.text)
            n_others += 1 if spoken_to else _OTHER_EXCHANGES.get((act, following), 0)
        elif following not in (*_QUESTIONS, Act.ADDRESS):
            n_prompts += 1
    if not spans_of(turns):  # timed lines are cut by length or at any full stop
        n_others += _RESPONDING_LINE * sum(responds(turn.text) for turn in turns[1:])
    n_words = sum(count_words(turn.text) for turn in turns)
    needed = min(_MIN_EXCHANGES + n_words // _WORDS_PER_EXCHANGE, _ENOUGH_EXCHANGES)
    if not n_prompts:  # in one piece of text, these are questions that a person puts to themselves
        return len(turns) > n_others >= needed + _MIN_EXCHANGES
    return n_prompts + n_others >= needed


def with_roles(turns: Sequence[Turn]) -> tuple[list[Turn], bool]:
    """Give a dialogue's questions to `INTERVIEWER`, and their answers to `PARTICIPANT`.

    Returns
    -------
    turns : list of Turn
        A turn for each sentence.
    sure : bool
        False if the interviewer seems to say much besides questions, so that the words cannot show where
        they stop.
    """
    sentences = [sentence for turn in turns for sentence in _sentences(turn)]
    acts = [act_of(sentence.text) for sentence in sentences]
    n_opening = _opening(sentences, acts)
    last_question = max((index for index, act in enumerate(acts) if act in _QUESTIONS), default=0)
    named, n_own, n_doubtful = [], 0, 0.0
    for index, (sentence, act) in enumerate(zip(sentences, acts, strict=True)):
        after = acts[index + 1] if index + 1 < len(acts) else None
        answers, leads_in = index > 0 and acts[index - 1] in _QUESTIONS, after in _QUESTIONS
        asking = (
            index < n_opening
            or act in _QUESTIONS
            or (act in _COURTESIES and not answers and (leads_in or after in (Act.ADDRESS, None)))
            or (act == Act.ADDRESS and not answers and (leads_in or after == Act.REPLY))
        )
        named.append(replace(sentence, speaker=INTERVIEWER if asking else PARTICIPANT))
        n_words = count_words(sentence.text)
        n_own += n_words * (not asking)
        if asking:
            n_doubtful += n_words * (index >= n_opening and n_words > _LONGEST_QUESTION)
        elif index < last_question:
            returned = leads_in and not answers and turns_to_listener(sentences[index + 1].text)
            loose = act == Act.OTHER and not answers  # it may lead to a question, or be an unmarked one
            remark = returned or names_listener(sentence.text) or (loose and after == Act.REPLY)
            n_doubtful += n_words * (_UNSEEN_REMARKS if remark else (loose and leads_in) / 2)
    # A "yes" or an "okay" in the middle of an answer responds to a turn that was not noticed.
    n_stray = sum(
        1 if index < last_question else _LATE_STRAY
        for index, (before, turn) in enumerate(pairwise(named), 1)
        if acts[index] in (Act.REPLY, Act.ACKNOWLEDGEMENT) and before.speaker == turn.speaker == PARTICIPANT
    )
    n_asked = sum(act in _QUESTIONS for act in acts)
    return named, n_doubtful <= _MAX_DOUBTFUL * n_own and n_stray <= 1 + _MAX_STRAY * n_asked


def take_turns(turns: Sequence[Turn], *, strictly: bool = False) -> bool:
    """Whether the speakers change where the words hand over, as from a question to its answer.

    `strictly` asks that they do so nearly always.
    """
    said = [(each, act_of(each.text)) for turn in turns for each in _sentences(turn)]
    n_changes = n_fitting = n_passed = n_kept = 0
    for (sentence, act), (following, next_act) in pairwise(said):
        if sentence.speaker != following.speaker:
            n_changes += 1
            passes = act in _QUESTIONS or sentence.text.endswith(("?", "？"))
            n_fitting += passes or next_act == Act.PROMPT or responds(following.text)
            n_passed += act == Act.PROMPT
        else:
            n_kept += act == Act.PROMPT and next_act in (Act.REPLY, Act.DISCLOSURE)
    greeted = n_fitting >= 2 * _MIN_EXCHANGES and any(act == Act.GREETING for _, act in said)
    least_fitting, most_kept = _STRICT_HANDOVER if strictly else _HANDOVER
    fits = n_fitting >= least_fitting * n_changes and n_kept <= most_kept * n_passed
    return fits and (n_passed > 0 or greeted)


def who_tells(turns: Sequence[Turn], candidates: Sequence[str]) -> str | None:
    """The one of the `candidates` who answers and speaks of themselves while another speaker asks."""
    asking: Counter[str | None] = Counter()
    telling: Counter[str | None] = Counter()
    asked = False
    for speaker, run in groupby(turns, lambda turn: turn.speaker):
        acts = [_act_or_item(sentence.text) for turn in run for sentence in _sentences(turn)]
        asking[speaker] += sum(_ASKING.get(act, 0) for act in acts)
        telling[speaker] += acts.count(Act.DISCLOSURE) + (asked and acts[:1] in ([Act.REPLY], [Act.OTHER]))
        asked = any(act in _QUESTIONS for act in acts[-2:])
    # One sentence of each kind is added, so that a speaker who says little stays near a half.
    share = {name: (telling[name] + 1) / (telling[name] + asking[name] + 2) for name in telling}
    best, *rivals = sorted(candidates, key=share.__getitem__, reverse=True)
    is_asked = any(asking[name] > telling[name] / 2 for name in asking if name != best)
    clear = all(
        share[best] - share[rival] >= _MIN_LEAD or telling[rival] * 5 < telling[best] for rival in rivals
    )
    return best if is_asked and clear and share[best] > 0.5 else None


def asks(sentence: str) -> bool:
    """Whether it is a question, or may be a questionnaire's item, which a recogniser seldom marks as one."""
    act = _act_or_item(sentence)
    return act in _QUESTIONS or (act == Act.OTHER and bool(cues_in(tokens_of(sentence)) & ITEMS))


def _act_or_item(sentence: str) -> Act:
    """A questionnaire's printed item is a prompt, although it is not worded as a question."""
    act = act_of(sentence)
    return Act.PROMPT if act == Act.OTHER and "wording" in cues_in(tokens_of(sentence)) else act


def _opening(sentences: Sequence[Turn], acts: Sequence[Act]) -> int:
    """How many sentences make up a first question, with what leads to it. 0 if the talk begins otherwise."""
    first = acts.index(Act.PROMPT) if Act.PROMPT in acts else None
    if first is None or sum(count_words(sentence.text) for sentence in sentences[:first]) > _LONGEST_PREAMBLE:
        return 0
    told = any(act in (Act.REPLY, Act.DISCLOSURE, Act.QUESTION) for act in acts[:first])
    if told and not turns_to_listener(sentences[first].text):
        return 0
    return next((index for index in range(first, len(acts)) if acts[index] not in _QUESTIONS), len(acts))


def _sentences(turn: Turn) -> Iterator[Turn]:
    """A turn's sentences, which share its time by their length unless its words are timed."""
    texts = [text.strip() for text in _SENTENCE_END.split(turn.text) if WORD.search(text)]
    if len(texts) == 1:
        yield turn
        return
    total, done = sum(map(count_words, texts)), 0
    timed = [word for word in turn.words for _ in WORD.findall(word.text)]
    for text in texts:
        first, done = done, done + count_words(text)
        words = tuple(dict.fromkeys(timed[first:done])) if len(timed) == total else ()
        start_s, end_s = (words[0].start_s, words[-1].end_s) if words else (None, None)
        if (start_s is None or end_s is None) and turn.start_s is not None and turn.end_s is not None:
            start_s, end_s = (turn.start_s + (turn.end_s - turn.start_s) * n / total for n in (first, done))
        yield Turn(text, turn.speaker, start_s, end_s, words)
