"""From the output of Whisper's encoder to timed words."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from opencc import OpenCC

from phqlab.core.arrays import FloatArray
from phqlab.core.corpus import Word
from phqlab.core.errors import SetupError
from phqlab.core.languages import PLAUSIBLE_LANGUAGE
from phqlab.core.parallel import parallel_map
from phqlab.speech.whisper.encoder import FRAMES_PER_S
from phqlab.speech.whisper.search import Alignment, Search
from phqlab.speech.whisper.skipping import skipped_speech
from phqlab.speech.whisper.windows import Window

_BEAM_SIZE = 5  # greedy search gets one more word in a hundred wrong
_MAX_TOKENS = 224  # the most that Whisper was trained to write for one window
_TOKENS_PER_S = 14  # enough for most speech, so that a decoder stuck in a loop stops early
_SHORTEST_HALVED_S = 6
_FIRST_WIDE_CHARACTER = 0x1100  # Korean, Chinese and Japanese come after the alphabets
# The three limits that Whisper's authors use for silence and for loops.
_NO_SPEECH_ABOVE = 0.6
_UNSURE_BELOW = -1.0
_LOOP_COMPRESSION = 2.4
_SURE_LANGUAGE = 0.5
_PUNCTUATION = re.compile(r"\W+")


@dataclass(frozen=True, slots=True)
class Reading:
    """What one decoding of a window gives.

    Attributes
    ----------
    words : list of Word
        They are on the recording's clock, and each keeps the space before it, if any.
    unread : sequence of Window
        Parts to decode on their own: speech that was skipped, or the halves of a window that holds more
        than Whisper can write at once.
    """

    words: list[Word]
    unread: Sequence[Window] = ()


class WhisperDecoder:
    """What to ask of the decoder network, and what to make of its answers. Threads may share it."""

    def __init__(self, search: Search) -> None:
        self.search = search

    def languages(self, encoded: FloatArray) -> dict[str, float]:
        """The five likeliest languages over these windows, best first, with their probabilities.

        An accent can fool the detector. Where it is unsure, the language that decodes best comes first.
        """
        found: Counter[str] = Counter()
        for [window] in parallel_map(self.languages_of_each, np.split(encoded, len(encoded))):
            found.update({code: probability / len(encoded) for code, probability in window.items()})
        likeliest: dict[str, float] = dict(found.most_common(5))
        candidates = [code for code, probability in likeliest.items() if probability > PLAUSIBLE_LANGUAGE]
        if len(candidates) < 2 or max(likeliest.values()) > _SURE_LANGUAGE:
            return likeliest
        best = max(candidates, key=lambda code: self._log_probability(encoded[:1], code))
        return {best: likeliest[best]} | likeliest

    def languages_of_each(self, encoded: FloatArray) -> list[dict[str, float]]:
        """For each window, every language's probability, best first."""
        return (
            self.search.languages(encoded) if self.search.is_multilingual else [{"en": 1.0} for _ in encoded]
        )

    def _log_probability(self, encoded: FloatArray, language: str) -> float:
        """The mean log probability of the first tokens."""
        tokenizer = Tokenizer(self.search.vocabulary, True, "transcribe", language)
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        return self.search.generate(encoded, prompt, 32, 1)[0].log_probability

    def read(self, encoded: FloatArray, windows: Sequence[Window], language: str) -> list[Reading]:
        """The words of each of these windows, which are decoded as one batch."""
        try:
            tokenizer = Tokenizer(self.search.vocabulary, self.search.is_multilingual, "transcribe", language)
        except ValueError:
            raise SetupError(f"Whisper has no language '{language}'. Give a code such as en or zh.") from None
        limit = _token_limit(max(window.duration_s for window in windows))
        texts = self._generate(encoded, tokenizer, limit)

        def finish(index: int) -> Reading:
            alone, window, tokens = encoded[index : index + 1], windows[index], texts[index]
            if limit < _MAX_TOKENS and len(tokens) >= limit - 1 and not _loops(tokenizer.decode(tokens)):
                [tokens] = self._generate(alone, tokenizer, _MAX_TOKENS)
            if _loops(tokenizer.decode(tokens)):
                [tokens] = self._generate(alone, tokenizer, _token_limit(window.duration_s), banned_repeat=4)
            if len(tokens) >= _MAX_TOKENS - 1 and window.duration_s >= _SHORTEST_HALVED_S:
                return Reading([], window.halves())
            return self._align(alone, tokenizer, tokens, window) if tokens else Reading([])

        return parallel_map(finish, range(len(windows)))

    def _align(self, encoded: FloatArray, tokenizer: Tokenizer, tokens: list[int], window: Window) -> Reading:
        """One window at a time: a batch would be padded, and its buffers too large to be reused."""
        n_frames = max(8, int(window.duration_s * FRAMES_PER_S))
        alignment = self.search.align(encoded, tokenizer.sot_sequence, tokens, n_frames)
        found = _timed_words(tokenizer, tokens, alignment, window)
        if tokenizer.language_code == "zh":  # Whisper mixes traditional and simplified characters at random
            return replace(found, words=[replace(w, text=self._simplified(w.text)) for w in found.words])
        return found

    @cached_property
    def _simplified(self) -> Callable[[str], str]:
        return OpenCC("t2s").convert

    def _generate(
        self, encoded: FloatArray, tokenizer: Tokenizer, n_tokens: int, banned_repeat: int = 0
    ) -> list[list[int]]:
        prompt = [*tokenizer.sot_sequence, tokenizer.no_timestamps]
        return [
            []
            if found.no_speech_probability > _NO_SPEECH_ABOVE and found.log_probability < _UNSURE_BELOW
            else [token for token in found.tokens if token < tokenizer.eot]
            for found in self.search.generate(encoded, prompt, n_tokens, _BEAM_SIZE, banned_repeat)
        ]


def _token_limit(duration_s: float) -> int:
    return min(_MAX_TOKENS, 14 + int(duration_s * _TOKENS_PER_S))


def _loops(text: str) -> bool:
    """A letter counts as one byte in any alphabet: in UTF-8, plain Hindi compresses as well as a loop."""
    packed = b"".join(bytes([ord(c) % 256]) if ord(c) < _FIRST_WIDE_CHARACTER else c.encode() for c in text)
    return len(packed) > _LOOP_COMPRESSION * len(zlib.compress(packed))


def _timed_words(tokenizer: Tokenizer, tokens: list[int], alignment: Alignment, window: Window) -> Reading:
    """A word starts where the alignment reaches its first token. Punctuation joins the word before."""
    starts_s = alignment.start_frames / FRAMES_PER_S
    texts: list[str] = []
    ranges: list[list[int]] = []
    position = 0
    for text, part in zip(*tokenizer.split_to_word_tokens(tokens), strict=True):
        is_mark = _PUNCTUATION.fullmatch(text)
        if texts and (is_mark or text[:1] in "'’-" or (texts[-1][-1:] in ".,:" and text[:1].isdigit())):
            texts[-1] += text
            ranges[-1][1] = ranges[-1][1] if is_mark else position + len(part)
        elif not is_mark:
            texts.append(text)
            ranges.append([position, position + len(part)])
        position += len(part)
    if not texts:
        return Reading([])
    probabilities = [round(float(np.mean(alignment.probabilities[start:end])), 3) for start, end in ranges]
    spans = starts_s[np.array(ranges)]
    timed = zip(texts, window.locate(spans), probabilities, strict=True)
    words = [Word(text, *span, probability) for text, span, probability in timed]
    return Reading(words, skipped_speech(window, spans, np.diff(ranges).ravel()))
