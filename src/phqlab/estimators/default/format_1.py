"""The `symptoms` branch as models of format 1 have it. It is only loaded, and never fitted."""

from collections.abc import Sequence

import numpy as np

from phqlab.core.observation import Observation
from phqlab.estimators.contract import State
from phqlab.estimators.default.branch import Branch, Features
from phqlab.estimators.ridge import Matrix
from phqlab.extraction.extractors.meaning import Meaning


class SymptomAxesBranch(Branch):
    """Two sums of the projections onto the symptom axes: over weighted passages, and over all alike."""

    name, title, needs, order = "symptoms", "What is said about symptoms", "text", 20

    @classmethod
    def saved(cls, name: str, state: State) -> bool:
        """Whether a saved branch is of this kind."""
        return name == cls.name and "axis" in state["columns"]

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """The first sum, and the last layer's even mean over the passages."""
        if (projections := observation.mean(Meaning.name, "symptoms")) is None:
            return None
        answers = observation.each(Meaning.name)
        means = [answer["chunks"].mean(axis=0, dtype=np.float32) for answer in answers]
        return {"sum": projections.sum(), "even": np.average(means, 0, [each["weight"] for each in answers])}

    @classmethod
    def matrix(cls, rows: Sequence[Features], columns: State) -> Matrix:
        """The two sums, standardised."""
        sums = [{"weighted": [row["sum"]], "even": [row["even"] @ columns["axis"]]} for row in rows]
        return super().matrix(sums, columns)
