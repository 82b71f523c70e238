"""Speech that Whisper passed over. It often drops a sentence, above all where the voice changes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.corpus import Span, Word
from phqlab.core.spans import merged, total_s, within
from phqlab.speech.whisper.windows import Window

_SLOWEST_WORD_S = 0.6  # and the time of its tokens
_SLOWEST_TOKEN_S = 0.2
_BRIDGED_S = 0.3
_LEAST_SKIPPED_S = 1.5


def skipped_speech(window: Window, spans: FloatArray, n_tokens: IntArray) -> list[Window]:
    """The parts of a window that hold far more speech than their words would take to say.

    The alignment must pass through all the sound. So it either leaves a gap where speech was skipped, or
    stretches the next few words over it. Such words lie inside the part.

    Parameters
    ----------
    spans : ndarray of shape (words, 2)
        When each word is said, on the window's clock.
    n_tokens : ndarray of shape (words,)
        How many tokens each word has.
    """
    speech = [Span(*span) for span in window.speech().tolist()]
    edges = [0, *spans.ravel().tolist(), window.duration_s]  # a gap, a word, a gap, and so on
    allowed_s = np.full(len(edges) - 1, _SLOWEST_WORD_S)
    allowed_s[1::2] += _SLOWEST_TOKEN_S * n_tokens

    def speech_s(span: Span) -> float:
        return total_s(within(speech, [span]))

    stretches = zip(map(Span, edges, edges[1:]), allowed_s, strict=True)
    slow = merged((span for span, limit_s in stretches if speech_s(span) > limit_s), _BRIDGED_S)
    return [window.part(span) for span in slow if speech_s(span) >= _LEAST_SKIPPED_S]


def with_skipped(words: Sequence[Word], part: Window, found: Sequence[Word]) -> list[Word]:
    """`words` with those `found` in a skipped part, if these are far more than the part had.

    Words that were stretched over the part are said at its very end. They begin the next sentence, so
    Whisper often leaves them out of the part, and they are then kept.
    """
    stretched = part.own(words)
    if len(found) <= 2 * len(stretched):
        return list(words)
    n_outer = len(stretched) + 1
    is_said = _plain(stretched) & _plain([*found[:n_outer], *found[-n_outer:]])
    end_s = found[-1].end_s or 0
    kept = [
        replace(word, start_s=max(word.start_s or 0, end_s), end_s=max(word.end_s or 0, end_s))
        for word in ([] if is_said else stretched)
    ]
    others = [word for word in words if word not in stretched]
    n_before = sum((word.start_s or 0) < part.pieces[0].speech.start_s for word in others)
    return [*others[:n_before], *found, *kept, *others[n_before:]]


def _plain(words: Sequence[Word]) -> set[str]:
    return {re.sub(r"\W", "", word.text).lower() for word in words}
