"""The branch on the sum of the symptoms, for long interviews."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.observation import Observation
from phqlab.estimators.contract import Observations, State
from phqlab.estimators.default.branch import Branch, Features
from phqlab.estimators.ridge import Matrix
from phqlab.extraction.extractors.meaning import Meaning

_LONG_WORDS = 300
_PENALTY = 0.1  # as a share of a row's mean squared distance from the centre


class SymptomsBranch(Branch):
    """Two sums of the symptom projections: over the passages about symptoms, and over all passages alike.

    The first finds a remark among unrelated talk. The second is steadier where all talk is to the point.
    It is fitted on long talk only, where a small corpus cannot pick the symptoms out of the embedding.
    """

    name, title, needs, order = "symptoms", "What is said about symptoms", "text", 20

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """The first sum, and the last layer's weighted and even means over the passages."""
        vector, projections = observation.mean(Meaning.name), observation.mean(Meaning.name, "symptoms")
        if vector is None or projections is None:
            return None
        answers = observation.each(Meaning.name)
        means = [answer["chunks"].mean(axis=0, dtype=np.float32) for answer in answers]
        even = np.average(means, 0, [answer["weight"] for answer in answers])
        last_layer = vector.reshape(-1, len(even))[-1]
        return {"sum": projections.sum(), "weighted_embedding": last_layer, "even_embedding": even}

    @classmethod
    def fit(cls, X: Observations, y: FloatArray, folds: IntArray) -> tuple[Self, FloatArray] | None:
        """As for any branch, but None where the typical visit is short."""
        is_short = np.median([observation.n_words for observation in X]) < _LONG_WORDS
        return None if is_short else super().fit(X, y, folds)

    @classmethod
    def fit_columns(cls, rows: Sequence[Features], person: IntArray) -> State:
        """The axis that gives the second sum, and how to standardise both."""
        from sklearn.linear_model import Ridge

        # An estimator has no encoder to get the sum's axis from, but the sum is nearly linear in this layer.
        x = np.stack([row["weighted_embedding"] for row in rows])
        ridge = Ridge(_PENALTY * float(x.var(axis=0).sum()) or 1.0).fit(x, [row["sum"] for row in rows])
        axis = ridge.coef_.astype(np.float32)
        return super().fit_columns(_sums(rows, axis), person) | {"axis": axis}

    @classmethod
    def matrix(cls, rows: Sequence[Features], columns: State) -> Matrix:
        """The two sums, standardised."""
        return super().matrix(_sums(rows, columns["axis"]), columns)


def _sums(rows: Sequence[Features], axis: FloatArray) -> list[Features]:
    return [{"weighted": [row["sum"]], "even": [row["even_embedding"] @ axis]} for row in rows]
