"""Mending the short replies that suffer when each voice is transcribed apart.

Whisper gets a voice's turns joined end to end. It may then time a turn's first words in a breath at the end
of the turn before, or write nothing for a "no" among many.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from phqlab.core.corpus import Span, Turn
from phqlab.core.spans import spans_of, total_s, within
from phqlab.extraction.recording import CachedRecording
from phqlab.extraction.transcription import Transcript, turn_of
from phqlab.language.turn_taking import asks

_STRAY_WORDS = 2
_SHORTEST_REPLY_S = 0.3
_SLACK_S = 0.05  # words' times are rounded
_SURE = 0.3  # the least probability of words that are heard without any others


def with_lost_replies(transcript: Transcript, recording: CachedRecording, encoder: str) -> Transcript:
    """The transcript with stray words back in their sentence, and with each wordless reply heard again."""
    turns = rejoined(transcript.turns)
    for name, span in wordless_replies(turns, transcript.speakers):
        speech = recording.speech_of(name, transcript.speakers)
        reply = replace(speech, spans=tuple(within(speech.spans, [span])))
        if total_s(reply.spans) >= _SHORTEST_REPLY_S and name in transcript.languages:
            words, _ = reply.words(encoder, transcript.languages[name])
            if words and np.mean([word.probability or 0 for word in words]) >= _SURE:
                turns.append(turn_of(words, name))
    return replace(transcript, turns=tuple(sorted(turns, key=lambda turn: turn.start_s or 0)))


def rejoined(sentences: Sequence[Turn]) -> list[Turn]:
    """A word or two that end a turn in mid-sentence go to the rest of that sentence, after the question."""
    runs = [list(run) for _, run in groupby(sentences, lambda turn: turn.speaker)]
    for before, between, after in zip(runs, runs[1:], runs[2:], strict=False):
        stray, rest = before[-1], after[0]
        unfinished = len(before) > 1 and stray.text[-1:].isalnum() and len(stray.words) <= _STRAY_WORDS
        if unfinished and rest.speaker == stray.speaker and rest.words and asks(between[-1].text):
            moved = [replace(word, start_s=rest.start_s, end_s=rest.start_s) for word in before.pop().words]
            after[0] = turn_of([*moved, *rest.words], rest.speaker)
    return [turn for run in runs for turn in run]


def wordless_replies(
    sentences: Sequence[Turn], speakers: Sequence[Turn]
) -> Iterator[tuple[str | None, Span]]:
    """Who speaks when, for each turn that follows another person's question and got no words."""
    runs = [(name, spans_of(list(run))) for name, run in groupby(speakers, lambda turn: turn.speaker)]
    starts_s = np.array([turn.start_s or 0 for turn in sentences])
    reached_s = np.maximum.accumulate([turn.end_s or 0 for turn in sentences])
    for (asker, _), (name, spans) in pairwise(runs):
        span = Span(spans[0].start_s, spans[-1].end_s)
        last = int(starts_s.searchsorted(span.end_s - _SLACK_S)) - 1
        wordless = last >= 0 and reached_s[last] <= span.start_s + _SLACK_S
        if wordless and sentences[last].speaker == asker and asks(sentences[last].text):
            yield name, span
