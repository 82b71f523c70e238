"""Small heads that judge one clause by its embedding and its words: its topics, its stance and its frame."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.core.statement import TOPICS, Frame
from phqlab.language.hashing import term_presence
from phqlab.language.symptoms.cues import has
from phqlab.language.words import WORD

STANCES = ("reported", "denied", "open")
TOPIC_COLUMNS = slice(0, len(TOPICS))
ANY_COLUMN = len(TOPICS)
STANCE_COLUMNS = slice(ANY_COLUMN + 1, ANY_COLUMN + 1 + len(STANCES))
FRAME_COLUMNS = slice(STANCE_COLUMNS.stop, STANCE_COLUMNS.stop + len(Frame))
CUES = ("negation", "me", "someone", "you", "long_ago", "now", "supposing", "would", "asking", "past_tense")

_SHARPNESS = 2.0
_N_HASHES = 2**14
_STEM = 5
_LOG_ODDS_PER_MARGIN = 4.0
_OWN_LEAD = 0.3  # in doubt a clause is the speaker's own, since to drop a symptom is the worse mistake
_UNLIKELY = -2.8  # log-odds
_FAR = 1.0  # SDs
_PER_SD = 0.3
_BATCH = 1024


@dataclass(frozen=True, slots=True)
class Judgement:
    """One clause on its own.

    Attributes
    ----------
    topics : the probability of each of `TOPICS`.
    stance : from -1 (denied) to 1 (reported). For a question, that of a "yes", and 0 if it is open.
    frame : how it is meant.
    """

    topics: FloatArray
    stance: float
    frame: Frame


@dataclass(frozen=True, slots=True)
class Heads:
    """Support vector machines on one encoder's embeddings, with a column of weights for each label.

    Attributes
    ----------
    axes : project an embedding to the few dimensions in which `examples` are kept.
    examples, by_example : the training sentences, and their weights in the Gaussian kernel.
    by_term, by_cue, intercept : the linear part.
    topical, usual : which examples have a topic, and the mean and SD of their likeness to the nearest other.
    """

    axes: FloatArray
    examples: FloatArray
    by_example: FloatArray
    by_term: FloatArray
    by_cue: FloatArray
    intercept: FloatArray
    topical: BoolArray
    usual: FloatArray

    def judge(self, texts: Sequence[str], embeddings: FloatArray) -> list[Judgement]:
        """Judge each text, which is in `plain` spelling."""
        axes, examples, weights = (a.astype(np.float32) for a in (self.axes, self.examples, self.by_example))
        batches = np.split(embeddings, range(_BATCH, len(texts), _BATCH))
        margins = np.vstack([self._by_meaning(batch @ axes @ examples.T, weights) for batch in batches])
        margins += term_features(texts) @ self.by_term.astype(np.float32)
        return judgements(margins + cue_features(texts) @ self.by_cue + self.intercept)

    def _by_meaning(self, likeness: FloatArray, weights: FloatArray) -> FloatArray:
        """Far from all examples a machine only guesses, so distance counts against having a topic."""
        margins, (mean, spread) = kernel(likeness) @ weights, self.usual
        nearness = (likeness[:, self.topical].max(axis=1) - mean) / spread
        margins[:, ANY_COLUMN] += _PER_SD * np.minimum(nearness + _FAR, 0)
        return margins


def judgements(margins: FloatArray) -> list[Judgement]:
    """A clause that is about any topic is about its likeliest one, or about wellbeing if none is likely."""
    log_odds = _LOG_ODDS_PER_MARGIN * margins
    each = log_odds[:, TOPIC_COLUMNS]
    guesses = np.where(np.array(TOPICS) == "wellbeing", np.maximum(each, _UNLIKELY), each)
    guesses[(np.array(TOPICS) == "death") & (each < _UNLIKELY / 2)] = -np.inf  # too grave to guess at
    likeliest = guesses == guesses.max(axis=1, keepdims=True)
    about_any = expit(log_odds[:, [ANY_COLUMN]])
    topics = np.where(likeliest, about_any, np.minimum(expit(each), about_any))
    stances = softmax(log_odds[:, STANCE_COLUMNS], axis=1) @ np.array([1, -1, 0])
    frames = (margins[:, FRAME_COLUMNS] + _OWN_LEAD * (np.array(Frame) == Frame.OWN)).argmax(axis=1)
    return [Judgement(t, float(s), list(Frame)[f]) for t, s, f in zip(topics, stances, frames, strict=True)]


def kernel(likeness: FloatArray) -> FloatArray:
    """The Gaussian kernel of unit vectors, from their cosines."""
    return np.exp(_SHARPNESS * (likeness - 1))


def term_features(texts: Sequence[str]) -> csr_array:
    """Stems and pairs of them, each marked if a negation comes before it."""
    return term_presence(map(_terms, texts), _N_HASHES, np.float32)


def cue_features(texts: Sequence[str]) -> FloatArray:
    """Which of `CUES` each text has, whether it ends as a question, and two telling mixes of cues."""
    cues = np.array([[*(has(kind, text) for kind in CUES), text.endswith("?")] for text in texts])
    me, someone, long_ago, now = (cues[:, CUES.index(kind)] for kind in ("me", "someone", "long_ago", "now"))
    return np.column_stack([cues, someone & ~me, long_ago & ~now]).astype(np.float32)


def _terms(text: str) -> list[str]:
    stems, mark = [], ""
    for word in WORD.findall(text):
        stems.append(mark + word[:_STEM])
        mark = "!" if has("negation", word) and (word != "no" or "no," not in text) else mark
    return [*stems, *map(" ".join, zip(["^", *stems], stems, strict=False))]
