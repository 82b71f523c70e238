"""Packing one person's speech into Whisper's 30 s windows, and mapping times back to the recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.corpus import Span, Word
from phqlab.core.spans import merged, outside, total_s, within
from phqlab.speech.audio import excerpt

WINDOW_S = 30
_FULL_S = WINDOW_S - 0.5
_WORTH_ENDING_S = 20
_MARGIN_S = 0.25  # keeps soft onsets, and enough of each pause for Whisper to find sentence ends
LEVEL_RMS = 0.06
_REACHES_S = 0.06


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of speech, and the same with a small margin, which is what Whisper gets."""

    speech: Span
    padded: Span


@dataclass(frozen=True, slots=True)
class Window:
    """Pieces of speech that are joined into one input for Whisper."""

    pieces: tuple[Piece, ...]

    @property
    def duration_s(self) -> float:
        """The length of the joined pieces."""
        return total_s(piece.padded for piece in self.pieces)

    def samples(self, recording: IntArray) -> FloatArray:
        """The pieces joined, at a fixed level, so that a model cannot learn the microphone's gain."""
        joined = np.concatenate([excerpt(recording, piece.padded) for piece in self.pieces])
        return joined * np.float32(LEVEL_RMS / max(float(joined.std()), 1e-5))

    def speech(self) -> FloatArray:
        """Start and end of each piece's speech on the window's clock, of shape (pieces, 2)."""
        padded = np.array([piece.padded for piece in self.pieces], dtype=float)
        shift = np.cumsum(padded[:, 1] - padded[:, 0]) - padded[:, 1]
        return np.array([piece.speech for piece in self.pieces]) + shift[:, None]

    def own(self, words: Sequence[Word]) -> list[Word]:
        """The words that are timed within this window."""
        start_s, end_s = self.pieces[0].padded.start_s, self.pieces[-1].padded.end_s
        return [word for word in words if start_s <= ((word.start_s or 0) + (word.end_s or 0)) / 2 < end_s]

    def halves(self) -> tuple["Window", "Window"]:
        """Two windows, parted at the pause nearest the middle, or in mid-speech if there is no pause."""
        if len(self.pieces) == 1:
            speech, padded = self.pieces[0].speech, self.pieces[0].padded
            middle_s = sum(speech) / 2
            return (
                Window((Piece(Span(speech.start_s, middle_s), Span(padded.start_s, middle_s)),)),
                Window((Piece(Span(middle_s, speech.end_s), Span(middle_s, padded.end_s)),)),
            )
        n_first = int(np.abs(self.speech()[:-1, 1] - self.duration_s / 2).argmin()) + 1
        return Window(self.pieces[:n_first]), Window(self.pieces[n_first:])

    def part(self, span: Span) -> "Window":
        """What lies within `span`, which is on the window's clock and holds some speech."""
        pieces = []
        for piece, (start_s, _) in zip(self.pieces, self.speech().tolist(), strict=True):
            limit = Span(*(time_s - start_s + piece.speech.start_s for time_s in span))
            if speech := within([piece.speech], [limit]):
                pieces.append(Piece(*speech, *within([piece.padded], [limit])))
        return Window(tuple(pieces))

    def locate(self, spans: FloatArray) -> list[Span]:
        """Words' spans (n, 2) on the recording's clock, each in the last piece that it reaches.

        The alignment gives a pause to the word after it.
        """
        local = self.speech()
        overlap = np.minimum(spans[:, 1:], local[:, 1]) - np.maximum(spans[:, :1], local[:, 0])
        reached = np.where(overlap >= _REACHES_S, np.arange(len(local)), -1).max(axis=1)
        home = np.maximum.accumulate(np.maximum(reached, overlap.argmax(axis=1)))
        starts = np.array([piece.speech.start_s for piece in self.pieces])
        placed = spans.clip(local[home, :1], local[home, 1:]) + (starts - local[:, 0])[home, None]
        return [Span(*span) for span in placed.round(2).tolist()]


def plan_windows(speech: Sequence[Span], avoid: Sequence[Span] = ()) -> list[Window]:
    """Windows that hold all of `speech` and none of `avoid`, each ending at the longest late pause."""
    pieces = _pieces(speech, avoid)
    ends = np.cumsum([0, *(piece.padded.duration_s for piece in pieces)])
    windows, first = [], 0
    while first < len(pieces):
        last = int(np.searchsorted(ends, ends[first] + _FULL_S, side="right")) - 1
        if last < len(pieces):
            earliest = min(int(np.searchsorted(ends, ends[first] + _WORTH_ENDING_S)), last)
            last = max(
                range(last, earliest - 1, -1),
                key=lambda i: min(pieces[i].speech.start_s - pieces[i - 1].speech.end_s, 2 * _MARGIN_S),
            )
        windows.append(Window(tuple(pieces[first:last])))
        first = last
    return windows


def _pieces(speech: Sequence[Span], avoid: Sequence[Span]) -> list[Piece]:
    spans = [part for span in outside(merged(speech), avoid) for part in _short_enough(span)]
    room = outside([Span(0, np.inf)], avoid)
    room_ends = [free.end_s for free in room]
    pieces = []
    for index, span in enumerate(spans):
        free = room[np.searchsorted(room_ends, span.start_s, side="right")]
        earliest = (spans[index - 1].end_s + span.start_s) / 2 if index else 0
        latest = (span.end_s + spans[index + 1].start_s) / 2 if index + 1 < len(spans) else np.inf
        start_s = max(span.start_s - _MARGIN_S, earliest, free.start_s)
        pieces.append(Piece(span, Span(start_s, min(span.end_s + _MARGIN_S, latest, free.end_s))))
    return pieces


def _short_enough(span: Span) -> list[Span]:
    n_parts = ceil(span.duration_s / (_FULL_S - 3 * _MARGIN_S))
    edges = np.linspace(*span, n_parts + 1).tolist()
    return list(map(Span, edges, edges[1:]))
