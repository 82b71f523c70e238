"""The learned part: a model of words and a head on the encoder judge each sentence together."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.language.hashing import term_presence
from phqlab.language.self_harm.rules import touches_on_it
from phqlab.language.symptoms.clauses import clauses_of
from phqlab.language.words import WORD

Embed = Callable[[Sequence[str]], FloatArray]

FITTED = Path(str(files(__package__))) / "fitted"
AS_GOOD_AS_A_CUE = np.array([0.0, 2.5])  # the words' log-odds, in English and in Chinese
FLAG_FROM = -0.45  # log-odds by the words and the encoder together
FLAG_WITHOUT_CUE_FROM = np.array([1.25, np.inf])  # no real Chinese sentences were at hand to set it by
_SHARPNESS = 3.0
_N_NEAREST = 3
_NEAREST_WEIGHT = 3.0
_N_HASHES = 2**17
_LETTERS = 4
_BATCH = 256
_CHINESE = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True, slots=True)
class Head:
    """A support vector machine on one encoder's embeddings, and how far to trust it beside the words.

    Attributes
    ----------
    axes : project an embedding to the few dimensions in which `examples` are kept.
    examples, flags, weights, intercept : the training sentences, which of them are flagged, and the machine.
    mix : for English, then Chinese, the weights of the words' log-odds and of `by_meaning`, and an
        intercept. An encoder that cannot read a language gets little weight in it.
    """

    axes: FloatArray
    examples: FloatArray
    flags: NDArray[np.bool_]
    weights: FloatArray
    intercept: FloatArray
    mix: FloatArray

    def log_odds(self, sentences: Sequence[str], embed: Embed) -> FloatArray:
        """Each sentence's log-odds of speaking of it, by its words and its meaning together."""
        likeness = embed(sentences) @ self.axes @ self.examples.T
        meaning = by_meaning(likeness, self.flags, self.weights, self.intercept)
        parts = np.column_stack([word_log_odds(sentences), meaning, np.ones(len(sentences))])
        return (parts * self.mix[language_rows(sentences)]).sum(axis=1)


def kernel(likeness: FloatArray) -> FloatArray:
    """The Gaussian kernel of unit vectors, from their cosines."""
    return np.exp(_SHARPNESS * (likeness - 1))


def by_meaning(
    likeness: FloatArray, flags: NDArray[np.bool_], weights: FloatArray, intercept: FloatArray
) -> FloatArray:
    """The machine's margin plus the likeness to the nearest flagged examples, to hold down other topics."""
    nearest = np.sort(likeness[:, flags], axis=1)[:, -_N_NEAREST:].mean(axis=1)
    return kernel(likeness) @ weights + intercept + _NEAREST_WEIGHT * nearest


def which_speak_of_it(
    answers: Sequence[Sequence[str]], load_head: Callable[[], Head], embed: Embed
) -> NDArray[np.bool_]:
    """Whether each answer has a flagged sentence. One without a cue must be surer. The likeliest go first."""
    found = np.zeros(len(answers), bool)
    sentences = [sentence for answer in answers for sentence in answer]
    if not sentences:
        return found
    owners = np.repeat(np.arange(len(answers)), list(map(len, answers)))
    by_words, rows = word_log_odds(sentences), language_rows(sentences)
    cued = (by_words >= AS_GOOD_AS_A_CUE[rows]) | np.array(list(map(touches_on_it, sentences)))
    needed = np.where(cued, FLAG_FROM, FLAG_WITHOUT_CUE_FROM[rows])
    waiting = np.array([at for at in np.argsort(-by_words) if needed[at] < np.inf], int)
    while len(waiting := waiting[~found[owners[waiting]]]):
        batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
        # Most sentences have no cue. They are read in the symptom evidence's clauses, and so encoded once.
        parts = [[sentences[at]] if cued[at] else clauses_of(sentences[at]) for at in batch]
        log_odds = load_head().log_odds([part for each in parts for part in each], embed)
        sources = np.repeat(batch, list(map(len, parts)))
        found[owners[sources[log_odds >= needed[sources]]]] = True
    return found


def word_log_odds(sentences: Sequence[str]) -> FloatArray:
    """Each sentence's log-odds by the model of words alone."""
    fitted = _word_model()
    return word_features(sentences) @ fitted["weights"] + fitted["intercept"]


def word_features(sentences: Sequence[str]) -> csr_array:
    """Which words, runs of words and runs of letters each sentence has. The letters see through typos."""
    return term_presence(map(_terms, sentences), _N_HASHES)


def language_rows(sentences: Sequence[str]) -> IntArray:
    """Each sentence's row in `Head.mix`."""
    return np.array([bool(_CHINESE.search(sentence)) for sentence in sentences], int)


def _terms(sentence: str) -> list[str]:
    words = WORD.findall(sentence)
    runs = [" ".join(words[at : at + n]) for n in (1, 2, 3) for at in range(len(words) - n + 1)]
    marked = [f"<{word}>" for word in words]
    return runs + [
        "#" + word[at : at + _LETTERS] for word in marked for at in range(len(word) - _LETTERS + 1)
    ]


@cache
def _word_model() -> dict[str, FloatArray]:
    return {name: array.astype(np.float32) for name, array in load_file(FITTED / "words.safetensors").items()}
