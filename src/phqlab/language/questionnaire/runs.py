"""Which exchanges of a conversation are a self-report questionnaire.

A questionnaire is a run of closed questions about one symptom after another, answered by how often.
An interview visits the same symptoms, so a topic never counts without that frame.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Set

from phqlab.language.questionnaire.cues import GAD_ORDER, ITEMS, OPTIONS, PHQ_ORDER, RATINGS
from phqlab.language.questionnaire.exchange import BRIEF_WORDS, Exchange
from phqlab.language.questionnaire.unmatched_items import unrelated_questions

_MAX_GAP = 4  # exchanges of other talk that a questionnaire can resume after
_MAX_EXCHANGES = 80
_BARE_NUMBER_WORDS = 3
_LONG_FORM_ITEMS = 5
_SHORTEST_FULL_FORM = 7  # the GAD-7
_FIRST_ITEMS = {"interest", "nerves"}
_SHORT_FORMS = ({"interest", "mood"}, {"nerves", "worry"})  # PHQ-2 and GAD-2
_LAST_ITEMS = {"harm", "dread", "impact"}


def questionnaire_exchanges(exchanges: Sequence[Exchange]) -> set[int]:
    """The positions of the exchanges that belong to a questionnaire.

    Runs with an introduction are tried first, because talk about symptoms before one is the person's own.
    """
    found: set[int] = set()
    covered: set[int] = set()
    items = [index for index, exchange in enumerate(exchanges) if exchange.items and not exchange.is_open]
    for anchors, retry in ((_introductions(exchanges), True), (items, False)):
        last = -1
        for anchor in anchors:
            if anchor in covered or (anchor <= last and not retry):
                continue
            first = _start(exchanges, anchor, covered)
            last = _end(exchanges, first, anchor, covered)
            if _is_questionnaire(exchanges[first : last + 1]):
                covered.update(range(first, last + 1))
                found.update(_without_digressions(exchanges, first, last), _told_total(exchanges, last))
    return found


def _introductions(exchanges: Sequence[Exchange]) -> Iterator[int]:
    """The last one before each item, since a form may be mentioned some time before it begins."""
    latest = None
    for index, exchange in enumerate(exchanges):
        latest = index if exchange.introduces else latest
        if latest is not None and exchange.items and (exchange.is_scaled or not exchange.is_open):
            yield latest
            latest = None


def _start(exchanges: Sequence[Exchange], anchor: int, covered: Set[int]) -> int:
    """Go back over the rest of the introduction, or over earlier items if the anchor is in the middle."""
    first = anchor
    while first > max(0, anchor - _MAX_EXCHANGES) and first - 1 not in covered:
        earlier, before = exchanges[max(first - 2, 0)], exchanges[first - 1]
        midway = exchanges[first].items and not exchanges[first].items & _FIRST_ITEMS
        midway = midway and not exchanges[first].prompt & {"name", "form", "announce"}
        if before.announces or (midway and not before.is_open and (before.items or before.rated)):
            first -= 1
        elif earlier.introduces and earlier.announces and not (before.is_open or before.is_aside):
            first -= 2
        else:
            break
    return first


def _end(exchanges: Sequence[Exchange], first: int, anchor: int, covered: Set[int]) -> int:
    """The last item. After a closing remark or other talk, only a clear item or a new form carries on."""
    seen = {item for exchange in exchanges[first : anchor + 1] for item in exchange.items}
    last, closed = anchor, False
    for index in range(anchor + 1, min(anchor + _MAX_EXCHANGES, len(exchanges))):
        if index - last > _MAX_GAP + 1 or index in covered:
            break
        exchange = exchanges[index]
        closed |= "closing" in exchange.prompt and not exchange.items and len(seen) > 1
        may_skip_one = len(seen) < 2 or exchanges[index - 1].is_brief or _is_awaited(exchange, seen)
        near = index - last <= 1 + may_skip_one and not closed
        numbered = "next" in exchange.prompt and "open" not in exchange.prompt and len(seen) > 2
        if _comes_after_the_form(exchange, exchanges[first : last + 1], seen):
            continue
        if (
            _resumes(exchange, seen)
            or (numbered and not closed and not seen & _LAST_ITEMS)
            or (near and _follows_on(exchange, seen))
        ):
            last, closed = index, False
            seen |= exchange.items
    unfinished = len(seen) > 3 and not seen & _LAST_ITEMS
    return _before_closing(exchanges, last, "pace" in seen) if unfinished else last


def _comes_after_the_form(exchange: Exchange, run: Sequence[Exchange], seen: Set[str]) -> bool:
    """Once the last item is answered, a symptom with none of the form's frame is the interview again."""
    if len(seen) < _LONG_FORM_ITEMS or not exchange.items or exchange.is_framed or exchange.reply & OPTIONS:
        return False
    latest = next(earlier for earlier in reversed(run) if earlier.items)
    endings = _LAST_ITEMS | {"pace"} if "relax" not in seen else _LAST_ITEMS  # the PHQ-8 ends there
    still_to_come = (_main_form(seen) | _FIRST_ITEMS) - seen
    return bool(latest.items & endings) and latest.answered and not exchange.items & still_to_come


def _is_awaited(exchange: Exchange, seen: Set[str]) -> bool:
    """Whether it could be the next item of a form that is under way."""
    if len(seen) <= 2 or seen & (_LAST_ITEMS | {"pace"}) or not exchange.is_short:
        return False
    return bool(exchange.items & (_main_form(seen) - seen) or exchange.reply & OPTIONS)


def _main_form(seen: Set[str]) -> set[str]:
    return max((set(PHQ_ORDER), set(GAD_ORDER)), key=lambda form: len(seen & form))


def _before_closing(exchanges: Sequence[Exchange], last: int, eighth_asked: bool) -> int:
    """Closed questions between the last known item and a closing remark are the form's remaining items."""
    closings = {"closing"} if eighth_asked else {"closing", "thanks"}
    for index in range(last + 1, min(last + (3 if eighth_asked else 4), len(exchanges))):
        exchange = exchanges[index]
        if exchange.prompt & closings:
            return index - 1
        if "open" in exchange.prompt or "thanks" in exchange.prompt:
            break
    return last


def _resumes(exchange: Exchange, seen: Set[str]) -> bool:
    """Whether it is so clearly part of a form that other talk may have come before it."""
    if exchange.offers_options or "wording" in exchange.prompt or (exchange.introduces and len(seen) < 2):
        return True
    plain = exchange.reply & RATINGS or exchange.is_brief or exchange.reply_words <= _BARE_NUMBER_WORDS
    new = exchange.items - seen and not exchange.is_open and plain
    return (
        exchange.is_scaled and exchange.rated and bool(new or (exchange.items and exchange.reply & OPTIONS))
    )


def _follows_on(exchange: Exchange, seen: Set[str]) -> bool:
    """Whether the exchange right after an item is part of the same form."""
    if exchange.is_open:
        return False
    if exchange.announces and not seen:
        return True
    if exchange.prompt & (OPTIONS | {"clarify", "next"}) and (exchange.rated or exchange.is_short):
        return True
    if exchange.items:
        unasked = _main_form(seen) - seen if seen else ITEMS
        framed = exchange.is_scaled and (exchange.reply & RATINGS or not exchange.rated)
        return bool(framed or (exchange.items & unasked and (exchange.rated or not seen & _LAST_ITEMS)))
    if exchange.reply & OPTIONS and exchange.is_short:
        return True
    # What is left may be an item in unknown words, if the form still has one to come.
    if seen in _SHORT_FORMS or seen & _LAST_ITEMS or "thanks" in exchange.prompt:
        return False
    denied = "no" in exchange.reply and exchange.is_short and exchange.prompt_words > BRIEF_WORDS
    rated = exchange.rated and bool(exchange.reply & RATINGS or exchange.reply_words <= _BARE_NUMBER_WORDS)
    return exchange.is_scaled or (len(seen) > 2 and (rated or denied))


def _is_questionnaire(run: Sequence[Exchange]) -> bool:
    """Points for the frame (a name, a period, options), the answers, and the printed words and order."""
    asked = [exchange for exchange in run if exchange.items]
    cues = {cue for exchange in run if exchange.items or exchange.announces for cue in exchange.prompt}
    n_items = len(cues & ITEMS)
    n_rated = _n_different([exchange for exchange in asked if exchange.rated])
    n_printed = _n_different([exchange for exchange in asked if exchange.reply & OPTIONS])
    n_worded = sum("wording" in exchange.prompt for exchange in asked)
    in_order = max(_n_in_order(asked, order) for order in (PHQ_ORDER, GAD_ORDER))
    if any(len(exchange.prompt & OPTIONS) >= 3 for exchange in run) and (n_rated or n_items >= 3):
        return True
    if n_worded + min(n_rated, 2) >= 4:
        return True
    # An interview dwells on a symptom, where a form moves on.
    if n_items < 2 or len(asked) > 1.5 * n_items + 3 or 3 * len(asked) < len(run):
        return False
    frame = _frame_points(run, cues)
    if all(exchange.self_read for exchange in asked) and not (frame and cues & {"you", "asking"}):
        # A list of one's own symptoms has the same topics, and may say how often.
        return (n_printed + n_worded + min(frame, 2) >= 4 and n_rated >= 2) or (n_rated >= 4 and frame >= 2)
    n_answered = sum(exchange.answered for exchange in asked)
    short_form = any(pair <= cues for pair in _SHORT_FORMS)
    stem = {"period", "how often"} <= cues and (short_form or n_rated >= 3)
    if n_rated >= 2 and 2 * n_answered >= len(asked) and (stem or frame >= 3):
        return True
    if short_form and len(asked) <= 3 and (n_worded >= 2 or (n_rated and (stem or frame >= 3))):
        return True
    if short_form and len(asked) == 2 and n_answered and {"form", "period"} <= cues:
        return True
    n_unknown = sum(exchange.is_scaled and exchange.rated and not exchange.items for exchange in run)
    content = min(n_rated + min(n_unknown, 2), 4) + min(n_printed + n_worded, 3) + max(in_order - 2, 0)
    orderly = in_order >= (5 if frame or n_rated else 6) and 2 * in_order >= len(run)
    orderly &= frame > 0 or len(run) >= _SHORTEST_FULL_FORM  # a few questions fall in order by chance
    return orderly or (frame + content >= 7 and (frame > 0 or n_printed > 2) and max(n_rated, in_order) >= 3)


def _frame_points(run: Sequence[Exchange], cues: Set[str]) -> int:
    """How much is said that only a form comes with. Its name and its list of options count double."""
    points = len(cues & {"name", "form", "period", "how often", "next"}) + ("name" in cues)
    points += any({"announce", "period"} <= exchange.prompt for exchange in run) and "form" not in cues
    points += 2 * any(exchange.offers_options for exchange in run)
    points += any(exchange.prompt & OPTIONS and not exchange.self_read for exchange in run)
    return points


def _n_different(asked: Sequence[Exchange]) -> int:
    """How many different symptoms these exchanges ask about."""
    n_items = len({item for exchange in asked for item in exchange.items})
    return min(n_items, len(asked))


def _n_in_order(asked: Sequence[Exchange], order: tuple[str, ...]) -> int:
    """The longest series of exchanges that follows the printed order."""
    lowest_ends: list[int] = []
    for exchange in asked:
        for rank in sorted((order.index(item) for item in exchange.items if item in order), reverse=True):
            position = bisect_left(lowest_ends, rank)
            lowest_ends[position : position + 1] = [rank]
    return len(lowest_ends)


def _without_digressions(exchanges: Sequence[Exchange], first: int, last: int) -> list[int]:
    """A lone closed question inside the run may be an item in unknown words."""
    aside = {
        index
        for index in range(first + 1, last)
        if exchanges[index].is_aside or _follows_up(exchanges[index], exchanges[index - 1])
    }
    closed = [
        index
        for index in range(first, last + 1)
        if index not in aside or not (exchanges[index].is_open or aside & {index - 1, index + 1})
    ]
    other = unrelated_questions([exchanges[index] for index in closed])
    return [index for position, index in enumerate(closed) if position not in other]


def _follows_up(exchange: Exchange, before: Exchange) -> bool:
    """Whether it asks for the story behind the rating just given."""
    return exchange.is_open and before.rated and exchange.items <= before.items and not exchange.rated


def _told_total(exchanges: Sequence[Exchange], last: int) -> Iterator[int]:
    """The total, said aloud, is the label itself."""
    for index in range(last + 1, min(last + 2 + _MAX_GAP, len(exchanges))):
        if "total" in exchanges[index].prompt:
            yield index
