"""How close predicted scores come to true ones. Each function makes a statistic for a scored sample."""

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.inference.kernels import rank_tallies
from phqlab.evaluation.inference.lanes import LANES, rows_of_lanes
from phqlab.evaluation.inference.resampling import Draws, Statistic, by_resample
from phqlab.evaluation.inference.sums import Summed, Sums
from phqlab.evaluation.metrics.roc import run_ends
from phqlab.evaluation.sample import Sample

_ROUNDING = 1e-10  # a variance below this share of the mean square is a constant's rounding error


def moments(sample: Sample) -> Summed:
    """MAE, MSE, RMSE, bias (predicted minus true), Pearson's r and Lin's (1989) concordance."""
    error = sample.predicted - sample.truth
    y, p = sample.truth - np.median(sample.truth), sample.predicted - np.median(sample.predicted)
    sums = Sums(sample.person, (np.abs(error), error, error**2, y, p, y * y, p * p, y * p))

    def finish(found: FloatArray) -> Draws:
        totals = found[:, 0]
        mae, bias, mse, mean_y, mean_p, yy, pp, yp = totals[1:] / totals[0]
        var_y, var_p = _variance(mean_y, yy), _variance(mean_p, pp)
        covariance = (yp - mean_y * mean_p) * (var_y * var_p > 0)
        return {
            "mae": mae,
            "mse": mse,
            "rmse": np.sqrt(mse),
            "bias": bias,
            "pearson": np.clip(covariance / np.sqrt(var_y * var_p), -1, 1),
            "ccc": np.clip(2 * covariance / (var_y + var_p + bias**2), -1, 1),
        }

    return Summed(sums, finish)


def _variance(mean: FloatArray, mean_square: FloatArray) -> FloatArray:
    variance = mean_square - mean**2
    return variance * (variance > _ROUNDING * mean_square)


def rank_correlations(sample: Sample) -> Statistic:
    """Spearman's rho and Kendall's tau-b."""
    order = np.lexsort((sample.truth, sample.predicted))
    person, truth = sample.person[order], sample.truth[order]
    levels, level = np.unique(-truth, return_inverse=True)
    same_prediction = run_ends(sample.predicted[order])
    same_both = same_prediction | run_ends(truth)

    def statistic(weights: IntArray) -> Draws:
        out = np.empty((len(weights), 8, LANES))
        ranks, tree = rows_of_lanes(2, len(levels) + 1, dtype=np.int32)
        rank_tallies(weights, person, level, same_prediction, same_both, ranks, tree, out)
        n, discordant, products, y2, y3, p2, p3, both2 = by_resample(out)
        untied_pairs = (n * n - y2 - p2 + both2) / 2
        return {
            "spearman": np.clip(12 * products / np.sqrt((n * n * n - y3) * (n * n * n - p3)), -1, 1),
            "kendall": 2 * (untied_pairs - 2 * discordant) / np.sqrt((n * n - y2) * (n * n - p2)),
        }

    return statistic


def reweighted_mae(sample: Sample, shares: FloatArray, level: IntArray) -> Statistic:
    """The MAE at each true score, averaged with `shares`. Scores that nobody has are left out."""
    sums = Sums(sample.person, [np.abs(sample.predicted - sample.truth)], level, len(shares))

    def statistic(weights: IntArray) -> Draws:
        counts, errors = sums(weights)
        present = shares[:, None] * (counts > 0)
        return {"mae_natural": (present * errors / np.maximum(counts, 1)).sum(axis=0) / present.sum(axis=0)}

    return statistic
