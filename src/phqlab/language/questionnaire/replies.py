"""How many points a reply to one item gives."""

from dataclasses import replace

from phqlab.language.questionnaire.mishearing import sounds_like
from phqlab.language.questionnaire.patterns import pattern
from phqlab.language.questionnaire.phrases import Phrase, around, clauses_in, phrases_in
from phqlab.language.questionnaire.rating import Rating, Setting, Strength, rating_of, topics_in
from phqlab.language.questionnaire.sense import Sense, sense_of

_CORRECTION_REACH = 40  # characters


def rate(reply: str, setting: Setting) -> Rating:
    """The points that a `plain` reply settles on.

    >>> rate("several days, no, sorry, more than half", Setting()).points
    2
    >>> rate("several days or more than half", Setting()).points is None
    True
    >>> rate("i sleep fine most nights", Setting()).points
    1
    """
    if not (phrases := phrases_in(reply)) and sense_of(reply) != Sense.UNWELL:
        phrases = phrases_in(reply := sounds_like(reply) or "")
    phrases = _of_the_present(reply, phrases)
    best, reached = _best_rating(reply, phrases, setting)
    rest, chosen = reply[reached:], best.strength == Strength.CHOSEN
    if best.strength == Strength.DENIAL and pattern("excepts").match(rest.lstrip(",? ")):
        return Rating()
    if best.points == 0 and not chosen and _admits(reply, setting):
        return Rating()
    if (best.points or 0) > 1 and not chosen and phrases[-1].kind == "fine":
        return Rating(None, best.strength)  # "Most nights, no problem."
    if pattern("retracts").search(rest) and any(p.start >= reached and p.kind == "unsure" for p in phrases):
        return Rating(None, best.strength)
    return best


def _best_rating(reply: str, phrases: list[Phrase], setting: Setting) -> tuple[Rating, int]:
    """What the phrases come to, taken in turn, and where the last one that counts ends."""
    hedged = any(each.denied or each.kind in ("unsure", "vague") for each in phrases)
    n_answers = sum(each.kind not in ("yes", "vague") for each in phrases)
    best, reached = Rating(), 0
    starts, ends = [0, *(each.end for each in phrases)], [*(each.start for each in phrases[1:]), len(reply)]
    for phrase, start, end in zip(phrases, starts, ends, strict=False):
        answered = best.strength >= Strength.DENIAL
        if phrase.kind == "place" and answered and not pattern("withdraws").search(reply[reached:]):
            continue  # "Never. Now the second."
        rating = rating_of(
            phrase, reply, around(reply[start : phrase.start], reply[phrase.end : end]), setting
        )
        if rating.points == 1 and (phrase.kind == "count" or "days" in phrase.text):
            setting = replace(setting, lowest=None)  # "Two nights, maybe three."
        if rating.strength == Strength.ASIDE and (n_answers > 1 or "interest" in setting.topics):
            continue  # "I walk the dog every day."
        incidental = phrase.kind == "lone" and (
            not rating.alone or pattern("approximates").fullmatch(phrase.text)
        )
        if incidental and n_answers > 1 and phrase.points:
            continue  # "No, sitting is all I do." "Mondays, mostly. Two days."
        if phrase.kind == "lone" and (phrase.points or 0) > 1 and best.strength == Strength.DENIAL:
            return Rating(), phrase.end  # "No. It's always no."
        if rating.strength and not (rating.strength == Strength.DENIAL and (hedged or answered)):
            best, reached = _settled(best, rating, reply[reached : phrase.start]), phrase.end
    return best, reached


def _of_the_present(reply: str, phrases: list[Phrase]) -> list[Phrase]:
    """Where a reply sets the present against the past, the phrases from there on."""
    past = pattern("elsewhen").search(reply)
    present = past and pattern("present").search(reply, past.end())
    later = [each for each in phrases if present and each.end > present.start()]
    return later or phrases


def _admits(reply: str, setting: Setting) -> bool:
    """Whether some clause says that the person has the symptom, as in "No, I don't sleep"."""
    clauses = (reply[start:end] for start, end in clauses_in(reply))
    now = (each for each in clauses if not pattern("elsewhen").search(each))
    return any(sense_of(each) == Sense.UNWELL and topics_in(each) & setting.topics for each in now)


def _settled(earlier: Rating, later: Rating, between: str) -> Rating:
    """Of two answers in one reply, a correction wins, and otherwise the stronger. Equals contradict."""
    if not earlier.strength:
        return later
    if earlier.points == later.points:
        return max(earlier, later, key=lambda rating: (rating.strength, rating.alone))
    if later.strength >= Strength.OWN_WORDS:
        if pattern("corrects").search(between[-_CORRECTION_REACH:]):
            return later
        if earlier.strength >= Strength.OWN_WORDS and pattern("either").match(between.lstrip(",? ")):
            return Rating(None, Strength.CHOSEN)
        if later.alone and pattern("contrasts").search(between):
            return later
    if earlier.alone and not later.alone and 0 < (later.points or 0) < (earlier.points or 0):
        return earlier  # "Most days. Some days it's really bad."
    qualified = not earlier.alone or pattern("contrasts").search(between)
    if earlier.strength == Strength.DENIAL and later.points == 1 and qualified:
        return replace(later, strength=Strength.OWN_WORDS)  # "I sleep well, but I lay awake a few nights."
    if later.points == 0 and earlier.points and topics_in(between):
        return earlier  # "Down, a few days. Hopeless, never."
    raised = earlier.strength >= Strength.OWN_WORDS and (later.points or 0) > (earlier.points or 0)
    if raised and earlier.alone and later.alone:
        return Rating(None, Strength.CHOSEN)
    withdrawn = earlier.points and pattern("withdraws").match(between.lstrip(",? "))
    if (
        withdrawn
        or earlier.strength == later.strength
        or max(earlier.strength, later.strength) == Strength.DENIAL
    ):
        return Rating(None, later.strength)
    return max(earlier, later, key=lambda rating: rating.strength)
