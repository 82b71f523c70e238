"""The JSON of speech recognisers. Of the tellings that a file holds, the one that says the most is read."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

from phqlab.core.corpus import Turn, Word
from phqlab.core.errors import InputError
from phqlab.corpora.transcripts.json_fields import Entry, tracks_in
from phqlab.corpora.transcripts.markup import WORD, spoken_words, units_per_s, without_frames
from phqlab.corpora.transcripts.record import (
    SpeakersInTime,
    Transcript,
    in_spoken_order,
    turns_of_words,
    usable_span,
)
from phqlab.corpora.transcripts.unread import has_unread_speakers, has_unread_times
from phqlab.io.text import as_valid_json

_WHOLE = 0.8  # a track with this share of the longest one's letters tells everything
_DAY_S = 24 * 3600
_Track = list[Entry]


def read_json(text: str, place: str) -> Transcript:
    """Read JSON, or a JSON object on each line. Words without times, such as numerals, keep their place."""
    try:
        return read_fields(json.loads(as_valid_json(_parsed(without_frames(text)))), place)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        where = f"{place}, line {error.lineno}" if isinstance(error, json.JSONDecodeError) else place
        raise InputError(f"{where}: the JSON is broken or cut short. Copy or export it again.") from None


def read_fields(document: Any, place: str) -> Transcript:
    """Read nested lists and dictionaries by what their fields mean."""
    tracks = tracks_in(document)
    tellings = [said for path, track in tracks.items() if path[-1:] != ("tokens",) and (said := _said(track))]
    if not tellings:
        if _is_silent(document, tracks.values()):
            return Transcript((), "automatic")
        raise _not_understood(place, "no field holds the words")
    chosen, segments = _best(tellings)
    bare = (entry for entry in chosen if _is_timed(entry) and not entry.has_unit)
    units = units_per_s((((e.end or 0) - (e.start or 0), e.text or "") for e in bare), place)
    for track in tracks.values():
        _to_seconds(track, units)
    _find_speakers(chosen, tracks.values())
    _refuse_what_is_left(chosen, segments, tracks, place)
    turns = _turns(chosen, segments)
    names = _names_of_ids(tracks)
    turns = [
        replace(turn, speaker=names.get(turn.speaker or "", turn.speaker)) for turn in turns if turn.text
    ]
    language = document.get("language") if isinstance(document, dict) else None
    return Transcript(
        in_spoken_order(turns) if any(turn.speaker for turn in turns) else tuple(turns),
        "automatic",
        language=language if isinstance(language, str) and len(language) == 2 else None,
    )


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return [json.loads(line) for line in text.split("\n") if line.strip()]


def _not_understood(place: str, why: str) -> InputError:
    return InputError(
        f"{place} is not a transcript that is understood: {why}. Export it as VTT or SRT, or as a "
        "list of objects with the fields speaker, start, end and text."
    )


def _is_silent(document: Any, tracks: Iterable[_Track]) -> bool:
    return document in ([], {"segments": []}) or any(e.text is not None for track in tracks for e in track)


def _said(track: _Track) -> _Track:
    """The entries with words. Google gives every word a second time, and only then with its speaker."""
    named = {(e.start, e.end, e.text) for e in track if e.speaker and _is_timed(e)}
    return [
        e for e in track if e.text and e.text.strip() and (e.speaker or (e.start, e.end, e.text) not in named)
    ]


def _is_timed(entry: Entry) -> bool:
    return entry.start is not None and entry.end is not None


def _best(tellings: list[_Track]) -> tuple[_Track, _Track]:
    """The track to read, and the segments that hold it if it is one of single words."""
    sizes = [sum(sum(map(str.isalpha, entry.text or "")) for entry in said) for said in tellings]
    least = _WHOLE * max(sizes)
    chosen = max((said for said, n in zip(tellings, sizes, strict=True) if n >= least), key=_how_much_it_says)
    chosen = next((said for said in tellings if _are_words_of(said, chosen)), chosen)
    return chosen, next((said for said in tellings if _are_words_of(chosen, said)), [])


def _how_much_it_says(said: _Track) -> tuple[bool, bool, bool, int]:
    voices = max(len(_speakers(said)), len({entry.channel for entry in said} - {None}))
    return voices > 1, any(entry.speaker for entry in said), any(map(_is_timed, said)), len(said)


def _is_by_word(said: _Track) -> bool:
    single = sum(
        " " not in (text := (entry.text or "").strip()) and len(text.encode()) < 20 for entry in said
    )
    return single > 0.8 * len(said) and (len(said) > 1 or said[0].probability is not None)


def _are_words_of(words: _Track, segments: _Track) -> bool:
    parent = words[0].parent
    return parent is not None and _is_timed(parent) and parent in segments and _is_by_word(words)


def _to_seconds(track: _Track, units: int) -> None:
    """Times since 1970 say nothing about the recording."""
    for entry in track:
        scale = 1 if entry.has_unit else units
        times = (None if time is None else time / scale for time in (entry.start, entry.end))
        entry.start, entry.end = (time if time is not None and time < _DAY_S else None for time in times)


def _times(entry: Entry) -> tuple[float | None, float | None]:
    return usable_span(entry.start, entry.end) or (None, None)


def _speakers(track: _Track) -> set[str]:
    return {entry.speaker for entry in track if entry.speaker}


def _find_speakers(chosen: _Track, tracks: Iterable[_Track]) -> None:
    """Speakers may be told apart by their channel, or in a track of their own."""
    if len(_speakers(chosen)) > 1:
        return
    timed = ([entry for entry in track if entry.start is not None] for track in tracks)
    voices = max(timed, key=lambda track: (len(_speakers(track)) > 1, sum(map(_is_timed, track))))
    if len(_speakers(voices)) > 1:
        in_time = SpeakersInTime(Turn("", e.speaker, e.start, e.end or e.start) for e in voices)
        for entry in chosen:
            entry.speaker = in_time.at(entry.start, entry.end)
    elif len({entry.channel for entry in chosen} - {None}) > 1:
        for entry in chosen:
            entry.speaker = entry.channel


def _refuse_what_is_left(
    chosen: _Track, segments: _Track, tracks: dict[tuple[str, ...], _Track], place: str
) -> None:
    """Speakers or words that the file holds, and that the chosen telling lacks, must not go unnoticed."""
    known = {word for entry in [*chosen, *segments] for word in _words_in(entry.text or "")}
    named = len(_speakers(chosen)) > 1
    for path, track in tracks.items():
        words = [word for entry in track for word in _words_in(entry.text or "")]
        if path[-1:] != ("tokens",) and len(words) > 3 and sum(w in known for w in words) < len(words) / 2:
            raise _not_understood(place, "it holds several different texts")
        if not named and len(_speakers([e for e in track if e.start is not None or e.text])) > 1:
            raise _not_understood(place, "its speakers cannot be matched with the words")
        if len(chosen) == 1 and len(track) > 1 and not any(entry.text for entry in track):
            unread = {word for e in track for value in e.others.values() for word in _words_in(value)}
            if len(unread & known) > len(known) / 2:
                raise _not_understood(place, "its turns are in fields of unknown meaning")
    if not named and any(has_unread_speakers(_other_fields(said)) for said in (chosen, segments)):
        raise _not_understood(place, "a field of unknown meaning takes turns as speakers do")
    if all(entry.start is None or entry.end is None for entry in [*chosen, *segments]) and has_unread_times(
        _other_fields(chosen)
    ):
        raise _not_understood(place, "fields of unknown meaning run as times do")


def _words_in(text: str) -> list[str]:
    return WORD.findall(re.sub(r"[^\w\s]", "", text.casefold()))


def _other_fields(said: _Track) -> dict[str, list[str]]:
    fields = defaultdict(list)
    for entry in said:
        for key, value in entry.others.items():
            fields[key].append(value)
    return fields


def _names_of_ids(tracks: dict[tuple[str, ...], _Track]) -> dict[str, str]:
    """A list of speakers may give the names that go with their ids."""
    listed = [entry for path, track in tracks.items() if path[-1:] == ("speakers",) for entry in track]
    names = {e.others.get("id") or e.speaker or "": e.others["name"] for e in listed if e.others.get("name")}
    return names if "" not in names and max(Counter(names.values()).values(), default=1) == 1 else {}


def _turns(chosen: _Track, segments: _Track) -> list[Turn]:
    """A segment is one turn, unless its words are given to different speakers."""
    speaker = next((entry.speaker for entry in chosen if entry.speaker), None)
    for entry in chosen:
        speaker = entry.speaker = entry.speaker or speaker
    if not segments and not _is_by_word(chosen):
        return [_turn(entry, entry.speaker) for entry in chosen]
    if not segments:
        return turns_of_words(_words(chosen))
    inside = {parent: _words(own) for parent, own in groupby(chosen, lambda entry: entry.parent)}
    turns: list[Turn] = []
    for segment in segments:
        words = inside.pop(segment, [])
        speakers = {name for name, _ in words} or {segment.speaker or (turns[-1].speaker if turns else None)}
        if len(speakers) > 1:
            turns += turns_of_words(words)
        else:
            turns.append(replace(_turn(segment, speakers.pop()), words=tuple(word for _, word in words)))
    return turns + [turn for words in inside.values() for turn in turns_of_words(words)]


def _turn(entry: Entry, speaker: str | None) -> Turn:
    """Without a speaker the marks stay for now, since a label may be among them."""
    text = entry.text or ""
    return Turn(spoken_words(text) if speaker else text.strip(), speaker, *_times(entry))


def _words(entries: Iterable[Entry]) -> list[tuple[str | None, Word]]:
    """Punctuation goes with the word before it."""
    words: list[tuple[str | None, Word]] = []
    for entry in entries:
        text = spoken_words(entry.text or "")
        if re.search(r"\w", text):
            words.append((entry.speaker, Word(text, *_times(entry), entry.probability)))
        elif words:
            speaker, word = words.pop()
            words.append(
                (speaker, replace(word, text=word.text + (" " if text in "-–—" and text else "") + text))
            )
    return words
