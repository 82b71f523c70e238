"""From an estimate to its interval, probability and verdict, by how estimates fared on held-out people."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, inf

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.core.scale import Scale

COVERAGE = 0.9  # of the interval; also the sensitivity and specificity behind the verdicts
LIKELY, UNLIKELY, CANNOT_TELL = "likely", "unlikely", "cannot tell"
_FEWEST_PEOPLE = round(COVERAGE / (1 - COVERAGE))  # a new person tops all n of them one time in n + 1


@dataclass(frozen=True, slots=True)
class Calibration:
    """The log odds of reaching the cut-off are `slope` * estimate + `intercept`, at the rate `prevalence`.

    Whatever could not be found for want of people, cases or a cut-off is None.
    """

    half_width: float | None
    slope: float | None = None
    intercept: float | None = None
    prevalence: float | None = None
    unlikely_below: float | None = None
    likely_above: float | None = None

    def interval(self, predicted: FloatArray, scale: Scale) -> tuple[FloatArray, FloatArray]:
        reach = np.nan if scale.is_binary else inf if self.half_width is None else self.half_width
        return np.maximum(predicted - reach, scale.min_score), np.minimum(predicted + reach, scale.max_score)

    def probability(self, predicted: FloatArray, prevalence: float | None) -> FloatArray:
        """Restated by Bayes' rule for people among whom the rate is `prevalence`."""
        if self.slope is None or self.intercept is None or prevalence is None:
            return np.full(len(predicted), np.nan)
        return expit(self.slope * predicted + self.intercept + logit(prevalence) - logit(self.prevalence))

    def verdicts(self, predicted: FloatArray) -> list[str]:
        """A good model's two thresholds cross. An estimate that passes both tells nothing."""
        unlikely = predicted < (-inf if self.unlikely_below is None else self.unlikely_below)
        likely = predicted > (inf if self.likely_above is None else self.likely_above)
        return np.select([likely == unlikely, likely], [CANNOT_TELL, LIKELY], UNLIKELY).tolist()


def calibrate(held_out: FloatArray, y: FloatArray, scale: Scale, *, speakers: Sequence[str]) -> Calibration:
    known = ~np.isnan(held_out)
    predicted, truth, people = held_out[known], y[known], np.array(speakers, dtype=object)[known]
    half_width = _conformal_bound(np.abs(predicted - truth), people)
    if scale.cutoff is None or len(set(positive := scale.is_positive(truth))) < 2:
        return Calibration(half_width)
    below = _conformal_bound(-predicted[positive], people[positive])
    above = _conformal_bound(predicted[~positive], people[~positive])
    slope, intercept = _platt(predicted, positive)
    return Calibration(half_width, slope, intercept, float(positive.mean()), below and -below, above)


def _conformal_bound(values: FloatArray, people: np.ndarray) -> float | None:
    """A bound that new values stay within at the rate `COVERAGE`; None with too few people.

    >>> _conformal_bound(np.arange(1.0, 20), np.arange(19)), _conformal_bound(np.arange(8.0), np.arange(8))
    (18.0, None)
    """
    if len(set(people)) < _FEWEST_PEOPLE:
        return None
    rank = ceil(round((len(values) + 1) * COVERAGE, 9))
    return float(np.sort(values)[rank - 1])


def _platt(predicted: FloatArray, positive: BoolArray) -> tuple[float, float]:
    """Platt's (1999) logistic fit with softened targets. The slope cannot be negative."""
    n_cases, n_controls = positive.sum(), (~positive).sum()
    target = np.where(positive, (n_cases + 1) / (n_cases + 2), 1 / (n_controls + 2))
    mean, spread = predicted.mean(), predicted.std() or 1.0
    design = np.column_stack([(predicted - mean) / spread, np.ones(len(predicted))])

    def loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        odds = design @ parameters
        return np.sum(np.logaddexp(0, odds) - target * odds), design.T @ (expit(odds) - target)

    slope, intercept = minimize(loss, [0, 0], jac=True, bounds=[(0, None), (None, None)]).x
    return float(slope / spread), float(intercept - slope * mean / spread)
