"""The branch on the text encoder's embedding."""

from typing import ClassVar

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.core.observation import Observation
from phqlab.estimators.contract import Observations
from phqlab.estimators.default.branch import Branch, Features
from phqlab.extraction.extractors.meaning import Meaning


class MeaningBranch(Branch):
    """The embedding, with its projections onto the symptom axes and their sum.

    The projections are far likelier to matter than any one dimension, which helps when people are few.
    """

    name, title, needs, order = "meaning", "What the words mean", "text", 10
    priors: ClassVar = {"symptom_projections": 0.1, "symptom_sum": 0.1}

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """Each is a mean over the visit's answers."""
        embedding, symptoms = observation.mean(Meaning.name), observation.mean(Meaning.name, "symptoms")
        if embedding is None or symptoms is None:
            return None
        return {"embedding": embedding, "symptom_projections": symptoms, "symptom_sum": [symptoms.sum()]}

    def strangeness(self, X: Observations) -> FloatArray:
        """Each embedding's squared distance from the training mean, where 1 is usual. It is 0 for none."""
        present, rows = self._rows(X)
        found = np.zeros(len(X))
        if rows:
            width = len(rows[0]["embedding"])
            found[present] = np.square(self.matrix(rows, self.columns)[:, :width]).sum(axis=1)
        return found
