"""Fitting the model of words, and an encoder's head, to the model-written sentences in `examples`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.language.self_harm.model import Embed, Head, by_meaning, kernel, language_rows, word_features
from phqlab.language.self_harm.spelling import plain
from phqlab.language.words import WORD

if TYPE_CHECKING:  # scoring reads the examples, and must not import scikit-learn
    from sklearn.linear_model import LogisticRegression

_N_FOLDS = 5
_WORDS_C = 30.0
_MEANING_C = 5.0
_N_AXES = 256
_RUN_ON_EVERY = 3


@dataclass(frozen=True, slots=True)
class Example:
    """A training sentence, whether it should raise the flag, and its cross-validation fold."""

    text: str
    flag: bool
    fold: int


def examples() -> list[Example]:
    """The written sentences, and some again as they stand in talk: among other words, with no punctuation."""
    found: list[Example] = []
    random = np.random.default_rng(0)
    for language in ("en", "zh"):
        written = [
            Example(text, name == "flag", index % _N_FOLDS)
            for name in ("flag", "pass")
            for index, text in enumerate(_lines(f"{language}-{name}.txt"))
        ]
        around = [[e.text for e in written if not e.flag and e.fold == fold] for fold in range(_N_FOLDS)]
        found += written
        for each in written[::_RUN_ON_EVERY]:
            parts = random.permutation([each.text, random.choice(around[each.fold])])
            run_on = (" " if language == "en" else "").join(WORD.findall(" ".join(parts)))
            found.append(Example(run_on, each.flag, each.fold))
    return found


def fit_words(examples: Sequence[Example]) -> "LogisticRegression":
    """The model of words, fitted to all of the examples."""
    return _word_classifier().fit(word_features([e.text for e in examples]), [e.flag for e in examples])


def fit_head(examples: Sequence[Example], embed: Embed) -> Head:
    """The two models are weighed against each other on sentences that neither was fitted to."""
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.utils.extmath import randomized_svd

    texts, flags = [e.text for e in examples], np.array([e.flag for e in examples])
    folds = PredefinedSplit([e.fold for e in examples])
    embeddings = embed(texts)
    axes = randomized_svd(embeddings, _N_AXES, random_state=0)[2].T.astype(np.float16)
    kept = (embeddings @ axes).astype(np.float16)
    likeness = kept.astype(np.float32) @ kept.astype(np.float32).T
    meaning = np.zeros(len(texts))
    for train, test in folds.split():
        machine = _machine(likeness[np.ix_(train, train)], flags[train])
        meaning[test] = by_meaning(likeness[np.ix_(test, train)], flags[train], *machine)
    features = word_features(texts)
    words = cross_val_predict(_word_classifier(), features, flags, cv=folds, method="decision_function")
    held_out, rows = np.column_stack([words, meaning]), language_rows(texts)
    mix = np.stack([_mix(held_out[rows == row], flags[rows == row]) for row in (0, 1)])
    return Head(np.ascontiguousarray(axes), kept, flags, *_machine(likeness, flags), mix)


def _machine(likeness: FloatArray, flags: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each example's weight, and the intercept."""
    from sklearn.svm import SVC

    fitted = SVC(C=_MEANING_C, kernel="precomputed").fit(kernel(likeness), flags)
    weights = np.zeros(len(flags), np.float32)
    weights[fitted.support_] = fitted.dual_coef_[0]
    return weights, fitted.intercept_


def _mix(log_odds: FloatArray, flags: FloatArray) -> FloatArray:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression().fit(log_odds, flags)
    return np.append(fitted.coef_[0], fitted.intercept_)


def _word_classifier() -> "LogisticRegression":
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=_WORDS_C, solver="liblinear", random_state=0)


def _lines(name: str) -> list[str]:
    lines = files(__package__).joinpath("examples", name).read_text("utf-8").splitlines()
    return [plain(line) for line in lines if not line.startswith("#")]
