"""Who speaks in a recording, by its channels, its voices and its words."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from phqlab.core.corpus import Turn, Word
from phqlab.core.spans import spans_of
from phqlab.extraction.lost_replies import with_lost_replies
from phqlab.extraction.recording import CachedRecording
from phqlab.extraction.transcription import Transcript, transcribe_recording, turn_of
from phqlab.language.turn_taking import reads_as_dialogue, take_turns

_SHORTEST_INTERJECTION_S = 0.6  # less of another voice within a sentence is an error in the words' times


def who_says_what(recording: CachedRecording, encoder: str, expected: Collection[str] = ()) -> Transcript:
    """Transcribe a recording once, and let its words settle what the voices leave open.

    Speech that may be one person's is transcribed as a whole. It is two people's if the voices change where
    the words hand over. Otherwise its turns carry no names, even if they read as a dialogue.
    """
    found = recording.diarization()
    transcript = transcribe_recording(recording, found.turns, encoder, expected)
    if not found.possible:
        return with_lost_replies(transcript, recording, encoder)
    divided = _divided(transcript.turns, found.possible)
    if found.distinct:
        two = take_turns(divided)
    elif reads_as_dialogue(transcript.turns):
        two = take_turns(divided, strictly=True)
    else:
        two = recording.answer.n_speakers == 2
    return replace(transcript, turns=divided, speakers=found.possible) if two else transcript


def _divided(sentences: Sequence[Turn], voices: Sequence[Turn]) -> tuple[Turn, ...]:
    """Give each word to the nearest voice, and cut a sentence where the voice changes."""
    borders_s = [(one.end_s + following.start_s) / 2 for one, following in pairwise(spans_of(voices))]

    def voice_of(word: Word) -> str | None:
        return voices[bisect_left(borders_s, ((word.start_s or 0) + (word.end_s or 0)) / 2)].speaker

    turns: list[Turn] = []
    for sentence in sentences:
        runs = [(name, list(words)) for name, words in groupby(sentence.words, voice_of)]
        main, _ = max(runs, key=lambda run: _duration_s(run[1]))
        named = [(name if _duration_s(run) >= _SHORTEST_INTERJECTION_S else main, run) for name, run in runs]
        for name, parts in groupby(named, lambda run: run[0]):
            turns.append(turn_of([word for _, run in parts for word in run], name))
    return tuple(turns)


def _duration_s(words: Sequence[Word]) -> float:
    return (words[-1].end_s or 0) - (words[0].start_s or 0)
