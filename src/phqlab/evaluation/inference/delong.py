"""DeLong, DeLong and Clarke-Pearson's (1988) tests of AUCs, as pROC does them. Rows must be independent."""

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.evaluation.inference.estimates import Difference, t_test, welch_degrees


def _placements(positive: BoolArray, score: FloatArray) -> tuple[FloatArray, FloatArray]:
    """For each positive the share of negatives below it, and for each negative that of positives above."""

    def share_below(these: FloatArray, others: FloatArray) -> FloatArray:
        others, order, below = np.sort(others), these.argsort(), np.empty(len(these))
        below[order] = sum(others.searchsorted(these[order], side) for side in ("left", "right"))
        return below / (2 * len(others))

    cases, controls = score[positive], score[~positive]
    return share_below(cases, controls), 1 - share_below(controls, cases)


def _variance(cases: FloatArray, controls: FloatArray) -> float:
    return float(cases.var(ddof=1) / len(cases) + controls.var(ddof=1) / len(controls))


def auc_and_variance(positive: BoolArray, score: FloatArray) -> tuple[float, float]:
    """Needs at least two rows of each class."""
    cases, controls = _placements(positive, score)
    return float(cases.mean()), _variance(cases, controls)


def paired(positive: BoolArray, a: FloatArray, b: FloatArray) -> Difference:
    """Two scores for the same people."""
    (cases_a, controls_a), (cases_b, controls_b) = _placements(positive, a), _placements(positive, b)
    cases, controls = cases_a - cases_b, controls_a - controls_b
    return t_test(float(cases.mean()), _variance(cases, controls), np.inf, "delong")


def unpaired(positive_a: BoolArray, a: FloatArray, positive_b: BoolArray, b: FloatArray) -> Difference:
    """Scores for two separate sets of people."""
    (auc_a, var_a), (auc_b, var_b) = auc_and_variance(positive_a, a), auc_and_variance(positive_b, b)
    return t_test(
        auc_a - auc_b, var_a + var_b, welch_degrees((var_a, var_b), (len(a) - 1, len(b) - 1)), "delong"
    )
