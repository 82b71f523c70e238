"""Whose words are the participant's, and which of them a model may see."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from phqlab.core.corpus import Turn
from phqlab.core.errors import InputError
from phqlab.core.messages import printable, some
from phqlab.core.spans import spans_of, total_s
from phqlab.corpora.transcripts.roles import is_role, possible_participants
from phqlab.io.tables.columns import name_key
from phqlab.io.tables.quoting import is_code, is_name
from phqlab.language.questionnaire.cutting import separate_questionnaire
from phqlab.language.turn_taking import PARTICIPANT, reads_as_dialogue, who_tells, with_roles

MOST = "most"
_OWN_NAME = re.compile(r"(voice|channel) \d+")
_OPENING_CHARACTERS = 100
_MAX_NAMES_LISTED = 12


class UnclearParticipantError(InputError):
    """Nothing says which speaker is the participant. Their first words are in `openings`, not the message."""

    def __init__(self, message: str, openings: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.openings = openings or {}


class MixedSpeakersError(UnclearParticipantError):
    """The words are those of a dialogue, and nothing shows who says which."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """Every turn, or part of a turn, is in exactly one of `kept`, `others` and `cut`, in spoken order.

    `kept` is what a model may see, `others` is other people's talk, and `cut` is a questionnaire that was
    read aloud, with its answers. `participant` is None where that person's turns carry no name.
    `turns` is all that was said, with any speakers that the words gave, and `rest` the same without `cut`.
    `note` tells what was inferred.
    """

    participant: str | None
    kept: tuple[Turn, ...]
    others: tuple[Turn, ...]
    cut: tuple[Turn, ...]
    turns: tuple[Turn, ...] = ()
    rest: tuple[Turn, ...] = ()
    note: str | None = None


def split_conversation(
    turns: Sequence[Turn], participant: str | None, *, cut_questionnaire: bool, n_speakers: int | None = None
) -> Conversation:
    """Sort turns by who said them. `participant` is a speaker's name, ``most``, or None to infer it.

    It is inferred from role names, or else from who asks and who tells of themselves. Beside two or more
    named speakers, a turn without a name is not taken for the participant's. A dialogue without any names is
    divided into questions and answers, unless `n_speakers` is 1.

    >>> turns = [Turn("How was the week?", "Doctor"), Turn("Long.", "Patient")]
    >>> [turn.text for turn in split_conversation(turns, None, cut_questionnaire=True).kept]
    ['Long.']
    """
    names = list(dict.fromkeys(turn.speaker for turn in turns if turn.speaker))
    if not names and n_speakers != 1 and reads_as_dialogue(turns):
        return _split_by_words(turns, cut_questionnaire)
    chosen, note = _choose(turns, names, participant)
    own: set[str | None] = {chosen} if chosen and len(names) > 1 else {chosen, None, ""}
    rest, cut = separate_questionnaire(turns, own) if cut_questionnaire else (turns, [])
    return Conversation(
        chosen,
        tuple(turn for turn in rest if turn.speaker in own),
        tuple(turn for turn in rest if turn.speaker not in own),
        tuple(cut),
        tuple(turns),
        tuple(rest),
        note,
    )


def _split_by_words(turns: Sequence[Turn], cut_questionnaire: bool) -> Conversation:
    """A form's items need not be worded as questions, so it is cut before anyone is named."""
    rest, cut = separate_questionnaire(turns, {None, ""}) if cut_questionnaire else (turns, [])
    named, sure = with_roles(rest)
    if not sure:
        raise MixedSpeakersError(
            "This reads as a dialogue, but its speakers cannot be told apart. Give a transcript that names "
            "them, such as 'Nurse:' and 'Patient:', or a recording with a channel for each. For a recording "
            "with one channel, try --speakers 2. If only one person speaks, give --speakers 1."
        )
    if cut_questionnaire and not cut:  # a form in loose words shows only once its questions are another's
        named, cut = separate_questionnaire(named, {PARTICIPANT})
    return Conversation(
        PARTICIPANT,
        tuple(turn for turn in named if turn.speaker == PARTICIPANT),
        tuple(turn for turn in named if turn.speaker != PARTICIPANT),
        tuple(cut),
        tuple(with_roles(turns)[0] if cut else named),
        tuple(named),
        "This reads as a dialogue, so its questions were taken for another person's, and only the answers "
        "count. If only one person speaks, give --speakers 1.",
    )


def require_voice(speakers: Sequence[Turn], wanted: str | None) -> None:
    """Refuse a second voice or channel of a recording that has one speaker, who may be two people mixed."""
    second = re.fullmatch(r"(voice|channel)[2-9]", name_key(wanted or ""))
    if second and speakers and not any(turn.speaker for turn in speakers):
        raise InputError(
            f"There is no '{wanted}': only one {second[1]} was found. If two people speak, give --speakers 2 "
            "or a transcript with speakers. If one does, name no participant."
        )


def _choose(turns: Sequence[Turn], names: list[str], wanted: str | None) -> tuple[str | None, str | None]:
    """The participant, and a note if only the words tell who that is."""
    if not names:
        return None, None
    if wanted:
        return _named(turns, names, wanted), None
    candidates = possible_participants(names)
    if len(candidates) == 1:
        return candidates[0], None
    if len(names) == 1 and any(turn.text and not turn.speaker for turn in turns):
        return None, None  # only the interviewer's turns are labelled
    if candidates and (teller := who_tells([turn for turn in turns if turn.speaker], candidates)):
        who = f"'{teller}'" if f"'{teller}'" in _listed(turns) else f"Speaker {names.index(teller) + 1}"
        return teller, (
            f"{who} was taken for the participant, as the one who answers and tells of themselves. "
            "If that is wrong, name another with --participant."
        )
    what = (
        f"{len(names)} people speak ({_listed(turns)}), and nothing says which is the participant."
        if len(names) > 1
        else f"The only speaker is {_listed(turns)}, who does not seem to be the participant."
    )
    raise UnclearParticipantError(
        f"{what} Name them with --participant or in a 'participant' column, "
        f"or give --participant {MOST} for whoever speaks most.",
        {name: _opening(turns, name) for name in names},
    )


def _named(turns: Sequence[Turn], names: list[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    alike = [name for name in names if name_key(name) == name_key(wanted)]
    if len(alike) == 1:
        return alike[0]
    if name_key(wanted) == MOST:
        return _speaks_most(turns, names)
    called = f"is called '{wanted}'" if is_name(wanted) else "has the name that is given for the participant"
    raise InputError(f"Nobody here {called}. The speakers are {_listed(turns)}: name one of them.")


def _speaks_most(turns: Sequence[Turn], names: list[str]) -> str:
    """By words where there are any, since a cue's times may span silence, and otherwise by time."""
    characters: Counter[str | None] = Counter()
    for turn in turns:
        characters[turn.speaker] += len(turn.text)
    if characters.total():
        return max(names, key=characters.__getitem__)
    return max(names, key=lambda name: total_s(spans_of([turn for turn in turns if turn.speaker == name])))


def _listed(turns: Sequence[Turn]) -> str:
    """Words may stand where names should, so a name is repeated only among names, and if it comes back."""
    names = Counter(turn.speaker for turn in turns if turn.speaker)
    least = min(2, max(names.values())) if all(map(is_name, names)) else inf
    shown = [
        f"'{name}'"
        for name, n in names.items()
        if n >= least or is_role(name) or is_code(name) or _OWN_NAME.fullmatch(name)
    ]
    if n_hidden := len(names) - len(shown):
        shown.insert(0, f"{n_hidden:,} without a clear name")
    return some(shown, _MAX_NAMES_LISTED)


def _opening(turns: Sequence[Turn], name: str) -> str:
    own = [turn for turn in turns if turn.speaker == name]
    words = " ".join(word for turn in own[:20] for word in turn.text.split())
    words = printable(words[: _OPENING_CHARACTERS + 1])
    if len(words) > _OPENING_CHARACTERS:
        words = words[:_OPENING_CHARACTERS] + "…"
    if not (spans := spans_of(own)):
        return words
    minutes, seconds = divmod(int(spans[0].start_s), 60)
    return f"(from {minutes}:{seconds:02}, {total_s(spans):.0f} s in all) {words}".strip()
