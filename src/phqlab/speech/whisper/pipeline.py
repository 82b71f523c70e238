"""One pass over one person's speech, giving the words and the acoustic embedding."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from math import ceil

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.corpus import Word
from phqlab.core.parallel import N_CORES, loaded_once, parallel_map
from phqlab.io.devices import uses_gpu
from phqlab.io.weights.encoders import Weights
from phqlab.speech.whisper.converting import converted
from phqlab.speech.whisper.decoder import WhisperDecoder
from phqlab.speech.whisper.encoder import FRAMES_PER_S, WhisperEncoder
from phqlab.speech.whisper.search import CpuSearch, Search
from phqlab.speech.whisper.skipping import with_skipped
from phqlab.speech.whisper.switching import mean_probability, split_by_language
from phqlab.speech.whisper.windows import Window

_LANGUAGE_WINDOWS = 3
_CLEARLY_SURER = 0.1  # in the words' mean probability
_SURE = 0.8
_MOST_REREAD = 0.9  # of a window: more would be skipped in the same way again


@dataclass(frozen=True, slots=True)
class WhisperOutput:
    """What one pass of Whisper gives.

    Attributes
    ----------
    embedding : ndarray
        The mean, then the SD, of the encoder's middle layers over frames of speech.
    words : tuple of Word
        The words, if they were asked for.
    languages : dict
        The likeliest languages, best first, with their probabilities.
    other_languages : tuple of str
        The languages that some of the speech is surely in, besides the first of `languages`.
    """

    embedding: FloatArray
    words: tuple[Word, ...]
    languages: dict[str, float]
    other_languages: tuple[str, ...] = ()


class WhisperPipeline:
    """Whisper's encoder and decoder, sharing one pass over the audio. Threads may share it."""

    def __init__(self, weights: Weights, device: str, *, exact: bool = False) -> None:
        self.encoder = _encoder(weights, device, exact)
        self._decoder = loaded_once(lambda: WhisperDecoder(_search(weights, device)))

    @property
    def decoder(self) -> WhisperDecoder:
        """The decoder, which is loaded only if words or a language are wanted."""
        return self._decoder()

    def run(
        self,
        samples: IntArray,
        windows: Sequence[Window],
        *,
        transcribe: bool,
        language: str | None = None,
        advance: Callable[[float], object] = lambda share: None,
    ) -> WhisperOutput:
        """Encode each of the windows (at least one) once. Only `transcribe` needs the upper layers.

        Speech that is surely not in `language`, or in the one detected, is written in its own language.
        """
        moments: dict[Window, FloatArray] = {}
        unread: dict[Window, FloatArray] = {}

        def encode(window: Window) -> None:
            layers = self.encoder.encode(
                window.samples(samples), self.encoder.middle_layers, output=transcribe
            )
            if transcribe:
                unread[window] = layers.pop()
            middle = np.hstack(layers)[_speech_frames(window)]
            moments[window] = np.stack(
                [np.full(middle.shape[1], len(middle)), middle.sum(0), (middle**2).sum(0)]
            )

        def hear(batch: Sequence[Window]) -> tuple[list[Word], Counter[str]]:
            parallel_map(encode, [window for window in batch if window not in moments])
            found: tuple[list[Word], Counter[str]] = [], Counter()
            if transcribe:
                encoded = np.stack([unread.pop(window) for window in batch])
                found = self._transcribe(encoded, samples, batch, next(iter(languages)))
            advance(len(batch) / len(windows))
            return found

        languages = {language: 1.0} if language else {}
        if transcribe and not language:
            first = windows[: max(_LANGUAGE_WINDOWS, N_CORES)]
            jobs: list[Callable[[], object]] = [self._decoder, *(partial(encode, window) for window in first)]
            parallel_map(lambda job: job(), jobs)
            languages = self.decoder.languages(np.stack([unread[w] for w in first[:_LANGUAGE_WINDOWS]]))
        heard = parallel_map(hear, _batches(windows, self.decoder.search.batch_windows if transcribe else 1))

        n_frames, sums, squares = np.sum([moments[window] for window in windows], axis=0)
        mean = sums / n_frames
        embedding = np.concatenate([mean, np.sqrt(np.maximum(squares / n_frames - mean**2, 0))])
        spoken_s = sum((seconds for _, seconds in heard), Counter[str]())
        codes = [code for code, _ in spoken_s.most_common()]
        if codes != list(languages)[:1] and transcribe:
            languages = {code: spoken_s[code] / spoken_s.total() for code in codes}
        words = tuple(sorted((word for own, _ in heard for word in own), key=lambda word: word.start_s or 0))
        return WhisperOutput(embedding.astype(np.float32), words, languages, tuple(codes[1:]))

    def languages(self, samples: IntArray, window: Window) -> dict[str, float]:
        """The likeliest languages of one window, best first, with their probabilities."""
        return self.decoder.languages(self._encoded(samples, [window]))

    def _transcribe(
        self, encoded: FloatArray, samples: IntArray, windows: Sequence[Window], main: str
    ) -> tuple[list[Word], Counter[str]]:
        """The words, and the seconds that are spoken in each language."""
        words = self._words(encoded, samples, windows, main)
        spoken_s: Counter[str] = Counter()
        split = partial(split_by_language, self.decoder, partial(self._encoded, samples))
        found = parallel_map(lambda row: split(encoded[row], windows[row], main), range(len(windows)))
        for window, runs in zip(windows, found, strict=True):
            if respoken := self._as_spoken(samples, runs, words, main):
                replaced = set(window.own(words))
                words = [word for word in words if word not in replaced] + respoken
            for run, code in runs if respoken else [(window, main)]:
                spoken_s.update({code: run.duration_s})
        return words, spoken_s

    def _words(
        self, encoded: FloatArray, samples: IntArray, windows: Sequence[Window], language: str
    ) -> list[Word]:
        """Each window's words in turn. Parts that are left unread are decoded on their own."""
        words = []
        for window, reading in zip(windows, self.decoder.read(encoded, windows, language), strict=True):
            own = reading.words
            for part in reading.unread:
                if not reading.words or part.duration_s <= _MOST_REREAD * window.duration_s:
                    found = self._words(self._encoded(samples, [part]), samples, [part], language)
                    own = with_skipped(own, part, found)
            words += own
        return words

    def _as_spoken(
        self, samples: IntArray, runs: Sequence[tuple[Window, str]], words: Sequence[Word], language: str
    ) -> list[Word]:
        """Each run's words in its own language. Empty if `words` fit as well, since an accent can mislead."""
        found = [self._words(self._encoded(samples, [run]), samples, [run], code) for run, code in runs]
        foreign = [index for index, (_, code) in enumerate(runs) if code != language]
        before = mean_probability([word for index in foreign for word in runs[index][0].own(words)])
        after = mean_probability([word for index in foreign for word in found[index]])
        return [word for own in found for word in own] if after > min(before + _CLEARLY_SURER, _SURE) else []

    def _encoded(self, samples: IntArray, windows: Sequence[Window]) -> FloatArray:
        return np.stack([self.encoder.encode(w.samples(samples), (), output=True)[0] for w in windows])


def _encoder(weights: Weights, device: str, exact: bool) -> WhisperEncoder:
    if not uses_gpu(device):
        return WhisperEncoder(weights, exact=exact)
    from phqlab.speech.whisper.gpu_encoder import GpuEncoder  # imports torch

    return GpuEncoder(weights, device)


def _search(weights: Weights, device: str) -> Search:
    if not uses_gpu(device):
        return CpuSearch(converted(weights))
    from phqlab.speech.whisper.gpu_search import GpuSearch

    return GpuSearch(weights, device)


def _batches(windows: Sequence[Window], size: int) -> list[list[Window]]:
    """As many for each core, each of at most `size` windows. They are dealt to and fro, longest first."""
    n_batches = min(len(windows), N_CORES * ceil(len(windows) / (N_CORES * size)))
    batches: list[list[Window]] = [[] for _ in range(n_batches)]
    longest_first = sorted(windows, key=lambda window: -window.duration_s)
    for window, batch in zip(longest_first, cycle([*batches, *reversed(batches)])):
        batch.append(window)
    return batches


def _speech_frames(window: Window) -> IntArray:
    spans = (window.speech() * FRAMES_PER_S).astype(int)
    return np.unique(np.concatenate([np.arange(start, end + 1) for start, end in spans]))
