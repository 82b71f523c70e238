"""Whether probabilities mean what they say."""

import numpy as np
from scipy.special import expit, logit

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.inference.resampling import Draws, Statistic
from phqlab.evaluation.inference.sums import Sums
from phqlab.evaluation.sample import Sample

_EPSILON = np.finfo(float).eps  # scikit-learn clips log loss here too
_SLOPE_BINS = 24
_NEWTON_STEPS = 30
_MAX_LOG_ODDS = 15


def probability_scores(sample: Sample) -> Statistic:
    """The Brier score and log loss."""
    probability = sample.extras["probability"]
    of_truth = np.clip(np.where(sample.positive, probability, 1 - probability), _EPSILON, 1 - _EPSILON)
    sums = Sums(sample.person, [(probability - sample.positive) ** 2, -np.log(of_truth)])

    def statistic(weights: IntArray) -> Draws:
        n, squares, losses = sums(weights)[:, 0]
        return {"brier": squares / n, "log_loss": losses / n}

    return statistic


def calibration_line(sample: Sample) -> Statistic:
    """The logistic regression of the class on the probability's log odds: slope 1 and intercept 0 are ideal.

    The sample's own line is exact. A resample moves it as far as it moves a fit to binned log odds.
    """
    x = np.clip(logit(sample.extras["probability"]), -_MAX_LOG_ODDS, _MAX_LOG_ODDS)
    y = sample.positive.astype(float)
    cell = quantile_bins(x, _SLOPE_BINS)
    sizes = np.bincount(cell).astype(float)
    centres = np.bincount(cell, x) / sizes
    with np.errstate(all="ignore"):
        exact = _logistic(x, np.ones((len(x), 1)), y[:, None])
        binned = _logistic(centres, sizes[:, None], np.bincount(cell, y).astype(float)[:, None])
    sums = Sums(sample.person, [y], cell, len(sizes))

    def statistic(weights: IntArray) -> Draws:
        counts, positives = sums(weights)
        intercept, slope = _logistic(centres, counts, positives) - binned + exact
        return {"calibration_slope": slope, "calibration_intercept": intercept}

    return statistic


def quantile_bins(values: FloatArray, at_most: int) -> IntArray:
    """Bins of about equal size, numbered from 0 without gaps. Equal values share a bin."""
    edges = np.quantile(values, np.arange(1, at_most) / at_most, method="inverted_cdf")
    return np.unique(np.searchsorted(edges, values), return_inverse=True)[1]


def _logistic(x: FloatArray, counts: FloatArray, positives: FloatArray) -> FloatArray:
    """Intercept and slope for each column of counts, by Newton's method. NaN where no finite fit exists."""
    x = x[:, None]
    line = np.zeros((2, counts.shape[1]))
    moving = np.arange(counts.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = expit(line[0, moving] + line[1, moving] * x)
        expected = counts[:, moving] * fitted
        residual, curvature = positives[:, moving] - expected, expected * (1 - fitted)
        middle = (curvature * x).sum(axis=0) / curvature.sum(axis=0)
        slope_step = (residual * (x - middle)).sum(axis=0) / (curvature * (x - middle) ** 2).sum(axis=0)
        step = np.array([residual.sum(axis=0) / curvature.sum(axis=0) - slope_step * middle, slope_step])
        line[:, moving] += step
        moving = moving[np.abs(step).max(axis=0) > 1e-6]  # what is then left is of the order of 1e-12
        if not len(moving):
            break
    line[:, moving] = np.nan
    return np.where(np.isfinite(line).all(axis=0) & (np.ptp(x) > 0), line, np.nan)
