"""Everyone's words in a recording, as turns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from phqlab.core.corpus import Turn, Word
from phqlab.core.languages import PLAUSIBLE_LANGUAGE
from phqlab.core.spans import total_s
from phqlab.extraction.recording import CachedRecording

_SENTENCE_ENDS = tuple(".?!。？！")
_TURN_ENDS_AFTER_S = 1.5
_LONGEST_TURN_S = 30


@dataclass(frozen=True, slots=True)
class Transcript:
    """A turn for each sentence, and the language of whoever speaks most (None without speech).

    `speakers` says who speaks when, also where no words were found. `languages` has the language of each
    speaker who was transcribed apart.
    """

    turns: tuple[Turn, ...]
    language: str | None
    speakers: Sequence[Turn]
    languages: Mapping[str | None, str]


def transcribe_recording(
    recording: CachedRecording, speakers: Sequence[Turn], recogniser: str, expected: Collection[str] = ()
) -> Transcript:
    """Transcribe each of the `speakers` apart, so that no window mixes two people.

    An `expected` language is used only where Whisper finds it plausible. Forced on speech in another
    language, Whisper would translate, and the answer would be scored when it should be declined.
    """
    parts = {name: recording.speech_of(name, speakers) for name in dict.fromkeys(t.speaker for t in speakers)}
    spoken: dict[str | None, str] = {}
    sentences: dict[str | None, list[Turn]] = {name: [] for name in parts}
    for name, speech in sorted(parts.items(), key=lambda part: -total_s(part[1].spans)):
        if not speech.spans:
            continue
        words, languages = speech.words(
            recogniser, recording.answer.language or next(iter(spoken.values()), None)
        )
        plausible = (code for code, p in languages.items() if code in expected and p > PLAUSIBLE_LANGUAGE)
        language = next(plausible, best := next(iter(languages)))
        if language != best:
            words, _ = speech.words(recogniser, language)
        sentences[name], spoken[name] = _sentences(words, name), language
    turns = sorted((turn for own in sentences.values() for turn in own), key=lambda turn: turn.start_s or 0)
    return Transcript(tuple(turns), next(iter(spoken.values())) if turns else None, speakers, spoken)


def turn_of(words: Sequence[Word], speaker: str | None) -> Turn:
    """These timed words, at least one, as a turn."""
    text = "".join(word.text for word in words).strip()
    return Turn(text, speaker, words[0].start_s, words[-1].end_s, tuple(words))


def _sentences(words: Sequence[Word], speaker: str | None) -> list[Turn]:
    groups: list[list[Word]] = []
    for word in words:
        if groups and not _ends(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [turn_of(group, speaker) for group in groups]


def _ends(sentence: list[Word], following: Word) -> bool:
    now_s = following.start_s or 0
    return (
        sentence[-1].text.endswith(_SENTENCE_ENDS)
        or now_s - (sentence[-1].end_s or 0) > _TURN_ENDS_AFTER_S
        or now_s - (sentence[0].start_s or 0) > _LONGEST_TURN_S
    )
