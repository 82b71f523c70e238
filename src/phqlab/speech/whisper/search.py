"""The three things that Whisper's decoder network does, whichever library runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.parallel import N_CORES

MEDIAN_FILTER_FRAMES = 3  # the usual 7 is slower, and moves few words by more than a frame


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """The best text found for one window.

    Attributes
    ----------
    tokens : list of int
        What follows the prompt, without the token that ends the text.
    log_probability : float
        The mean over `tokens`.
    no_speech_probability : float
        Of the token for silence, right after the token that starts the transcript.
    """

    tokens: list[int]
    log_probability: float
    no_speech_probability: float


@dataclass(frozen=True, slots=True)
class Alignment:
    """When each token of a text is said.

    Attributes
    ----------
    start_frames : ndarray
        The encoder's frame at which each token starts, then that at which the last one ends.
    probabilities : ndarray
        Of each token, given those before it.
    """

    start_frames: IntArray
    probabilities: FloatArray


class Search(Protocol):
    """Whisper's decoder network. Several threads may call it at once.

    `encoded` is the encoder's output: float32, of shape (windows, frames, width). `batch_windows` is how
    many windows a call should bring.
    """

    vocabulary: Tokenizer
    is_multilingual: bool
    batch_windows: int

    def languages(self, encoded: FloatArray) -> list[dict[str, float]]:
        """For each window, every language's probability by its code, best first."""

    def generate(
        self, encoded: FloatArray, prompt: Sequence[int], n_tokens: int, n_beams: int, banned_repeat: int = 0
    ) -> list[Hypothesis]:
        """At most `n_tokens` after `prompt` for each window. No `banned_repeat` tokens in a row recur."""

    def align(
        self, encoded: FloatArray, prompt: Sequence[int], tokens: Sequence[int], n_frames: int
    ) -> Alignment:
        """Time `tokens` within the first `n_frames` of one window. `prompt` ends with the task's token."""


class CpuSearch:
    """A `Search` in CTranslate2, from a folder in its format."""

    batch_windows = 5  # with more, the decoder's buffers pass 32 MB, and glibc maps fresh pages for each one

    def __init__(self, folder: Path) -> None:
        # A step of decoding is too small to share well among threads, so windows run side by side instead.
        self.model = ctranslate2.models.Whisper(
            str(folder), device="cpu", compute_type="auto", inter_threads=N_CORES, intra_threads=1
        )
        self.vocabulary = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.is_multilingual: bool = self.model.is_multilingual

    def languages(self, encoded: FloatArray) -> list[dict[str, float]]:
        """For each window, every language's probability by its code, best first."""
        found = self.model.detect_language(ctranslate2.StorageView.from_array(encoded))
        return [{token.strip("<|>"): probability for token, probability in window} for window in found]

    def generate(
        self, encoded: FloatArray, prompt: Sequence[int], n_tokens: int, n_beams: int, banned_repeat: int = 0
    ) -> list[Hypothesis]:
        """At most `n_tokens` after `prompt` for each window. No `banned_repeat` tokens in a row recur."""
        results = self.model.generate(
            ctranslate2.StorageView.from_array(encoded),
            [list(prompt)] * len(encoded),
            max_length=2 * n_tokens,  # CTranslate2 generates at most half of it
            beam_size=n_beams,
            no_repeat_ngram_size=banned_repeat,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [Hypothesis(one.sequences_ids[0], one.scores[0], one.no_speech_prob) for one in results]

    def align(
        self, encoded: FloatArray, prompt: Sequence[int], tokens: Sequence[int], n_frames: int
    ) -> Alignment:
        """Time `tokens` within the first `n_frames` of one window. `prompt` ends with the task's token."""
        [found] = self.model.align(
            ctranslate2.StorageView.from_array(encoded),
            list(prompt),
            [list(tokens)],
            2 * n_frames,  # it counts the spectrogram's frames
            median_filter_width=MEDIAN_FILTER_FRAMES,
        )
        token_index, frame = np.array(found.alignments).T
        reached = np.searchsorted(token_index, np.arange(len(tokens) + 1)).clip(max=len(frame) - 1)
        return Alignment(frame[reached], np.array(found.text_token_probs))
