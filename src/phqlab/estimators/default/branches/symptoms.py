"""The branch on the answers to questions about symptoms, for long interviews."""

from typing import Self

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.observation import Observation
from phqlab.estimators.contract import Observations
from phqlab.estimators.default.branch import Branch, Features
from phqlab.language.symptoms.tally import tally

_LONG_WORDS = 300
_UNPROMPTED = 0.15


class SymptomsBranch(Branch):
    """The symptom evidence, with the answers to questions about symptoms counting most.

    In a long talk they are few, and the person's story, which tells mostly of the worst times, drowns them.
    It has two features, since such corpora are too small to weigh each symptom.
    """

    name, title, needs, order = "symptoms", "How questions about symptoms are answered", "text", 20

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """The sum of the topics, and all of them as one."""
        if not observation.n_words:
            return None
        topics, balance = tally(observation.statements, _UNPROMPTED)
        return {"sum": [topics.sum()], "balance": [balance]}

    @classmethod
    def fit(cls, X: Observations, y: FloatArray, folds: IntArray) -> tuple[Self, FloatArray] | None:
        """As for any branch, but None where the typical visit is short."""
        is_short = np.median([observation.n_words for observation in X]) < _LONG_WORDS
        return None if is_short else super().fit(X, y, folds)
