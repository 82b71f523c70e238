"""The branch on what the participant reports and denies."""

from typing import ClassVar

from phqlab.core.observation import Observation
from phqlab.core.statement import SYMPTOMS
from phqlab.estimators.default.branch import Branch, Features
from phqlab.language.symptoms.tally import tally


class EvidenceBranch(Branch):
    """How far each symptom is reported or denied, of the speaker and for now.

    A questionnaire's score is the sum of its symptoms, so their sum has most of the prior.
    """

    name, title, needs, order = "evidence", "Which symptoms are reported or denied", "text", 25
    priors: ClassVar = {"topics": 0.1, "sum": 0.5, "balance": 0.5}

    @classmethod
    def features(cls, observation: Observation) -> Features | None:
        """Each topic, the symptoms' sum, and all topics as one."""
        if not observation.n_words:
            return None
        topics, balance = tally(observation.statements)
        return {"topics": topics, "sum": [topics[: len(SYMPTOMS)].sum()], "balance": [balance]}
