"""Metrics of severity bands."""

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.inference.estimates import Estimate, mean_f1_interval
from phqlab.evaluation.inference.resampling import Draws, Statistic
from phqlab.evaluation.inference.sums import Sums
from phqlab.evaluation.metrics.roc import area
from phqlab.evaluation.sample import Sample


def band_pairs(sample: Sample) -> tuple[IntArray, int]:
    """Each visit's cell (true band x predicted band), and the number of bands.

    Where each level is a band, as on 0-3, a prediction goes to the nearest. Without bands, the classes serve.
    """
    scale = sample.scale
    if not scale.bands:
        return 2 * sample.positive + sample.called_positive, 2
    band_is_one_level = len(scale.bands) == scale.max_score - scale.min_score + 1
    predicted = scale.band_index(sample.predicted + 0.5 * band_is_one_level)
    return scale.band_index(sample.truth) * len(scale.bands) + predicted, len(scale.bands)


def confusion(sample: Sample) -> IntArray:
    """Visits by true band (rows) and predicted band (columns)."""
    cell, n = band_pairs(sample)
    return np.bincount(cell, minlength=n * n).reshape(n, n)


def band_agreement(sample: Sample) -> Statistic:
    """Cohen's kappa with quadratic weights, and F1 averaged over the bands that are true or predicted.

    `f1_macro/0` and so on are each band's overlap, for `macro_f1`.
    """
    cell, n = band_pairs(sample)
    sums = Sums(sample.person, cell=cell, n_cells=n * n)
    penalty = np.subtract.outer(np.arange(n), np.arange(n))[..., None] ** 2

    def statistic(weights: IntArray) -> Draws:
        table = sums(weights)[0].reshape(n, n, -1)
        true, predicted, total = table.sum(axis=1), table.sum(axis=0), table.sum(axis=(0, 1))
        by_chance = (penalty * true[:, None] * predicted).sum(axis=(0, 1)) / total
        right = table[np.arange(n), np.arange(n)]
        return {
            "kappa": 1 - (penalty * table).sum(axis=(0, 1)) / by_chance,
            "f1_macro": _mean_of_defined(2 * right / (true + predicted)),
            "accuracy_bands": right.sum(axis=0) / total,
            **{f"f1_macro/{band}": each for band, each in enumerate(right / (true + predicted - right))},
        }

    return statistic


def macro_f1(sample: Sample, draws: Draws) -> Estimate:
    """Macro F1 and its interval, from the draws of `band_agreement`."""
    cell, n = band_pairs(sample)
    true, predicted = np.divmod(cell, n)
    seen = np.union1d(true, predicted)
    people = [sample.effective_people((true == band) | (predicted == band)) for band in seen]
    return mean_f1_interval(np.array([draws[f"f1_macro/{band}"] for band in seen]), people)


def band_scores(sample: Sample) -> FloatArray:
    """(visits, bands): minus the distance from the prediction to each band's middle score."""
    scale = sample.scale
    starts = np.array([band.start for band in scale.bands])
    middles = (starts + np.append(starts[1:] - 1, scale.max_score)) / 2
    return -np.abs(np.clip(sample.predicted, middles[0], middles[-1])[:, None] - middles)


def band_roc(sample: Sample) -> Statistic:
    """One-against-the-rest AUC, averaged over the bands that occur (macro) and pooled (micro)."""
    scores = band_scores(sample)
    member = sample.scale.band_index(sample.truth)[:, None] == np.arange(scores.shape[1])
    each = [area(sample.person, inside, score) for inside, score in zip(member.T, scores.T, strict=True)]
    pooled = area(np.repeat(sample.person, scores.shape[1]), member.ravel(), scores.ravel())
    return lambda weights: {
        "auc_macro": _mean_of_defined(np.array([auc(weights) for auc in each])),
        "auc_micro": pooled(weights),
    }


def _mean_of_defined(values: FloatArray) -> FloatArray:
    return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)
