"""The area under the ROC curve and the equal error rate. A higher score always means a higher risk."""

from collections.abc import Callable

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.evaluation.inference.kernels import equal_error_segment, ordered_pairs
from phqlab.evaluation.inference.lanes import LANES
from phqlab.evaluation.inference.resampling import Draws, Statistic, by_resample
from phqlab.evaluation.inference.sums import Sums
from phqlab.evaluation.sample import Sample


def run_ends(ordered: FloatArray | BoolArray) -> BoolArray:
    """Which values are the last of their run of equal values.

    >>> run_ends(np.array([1, 1, 2])).tolist()
    [False, True, True]
    """
    return np.append(ordered[1:] != ordered[:-1], True)


def _in_order(
    person: IntArray, positive: BoolArray, score: FloatArray
) -> tuple[IntArray, BoolArray, BoolArray, BoolArray]:
    """Sort by score, and mark the ends of runs, then of those runs in which both classes tie.

    Neighbouring scores that all belong to one class make one run, which saves work.
    """
    order = np.argsort(score)
    positive, ends = positive[order], run_ends(score[order])
    last, changes, ties = np.flatnonzero(ends), run_ends(positive), np.zeros(len(order), bool)
    ties[last] = np.diff((changes & ~ends).cumsum()[last], prepend=0) > 0
    ends &= changes | ties
    ends[last[:-1]] |= ties[last[1:]]
    return person[order], positive, ends, ties


def area(person: IntArray, positive: BoolArray, score: FloatArray) -> Callable[[IntArray], FloatArray]:
    """A function of the weights that gives the AUC, with ties as half. NaN where a class is missing."""
    person, positive, ends, ties = _in_order(person, positive, score)
    last = np.flatnonzero(ends)
    # Negatives and the positives that follow them can be counted in one step.
    ends[last[:-1]] = positive[last[:-1]] | ties[last[:-1]] | ties[last[1:]]

    def auc(weights: IntArray) -> FloatArray:
        out = np.empty((len(weights), 3, LANES))
        ordered_pairs(weights, person, positive, ends, ties, out)
        pairs, negatives, positives = by_resample(out)
        return pairs / (negatives * positives)

    return auc


def auc_at_cutoff(sample: Sample) -> Statistic:
    """The AUC for reaching the scale's cut-off."""
    auc = area(sample.person, sample.positive, sample.predicted)
    return lambda weights: {"auc": auc(weights)}


def auc_at_bands(sample: Sample) -> Statistic:
    """The AUC for reaching each severity band, and their mean, which needs all of them."""
    band = sample.scale.band_index(sample.truth)
    areas = {
        f"auc_{cutoff:g}": area(sample.person, band > below, sample.predicted)
        for below, cutoff in enumerate(sample.scale.band_cutoffs)
    }

    def statistic(weights: IntArray) -> Draws:
        draws = {name: auc(weights) for name, auc in areas.items()}
        return draws | {"auc_mean": np.mean(list(draws.values()), axis=0)}

    return statistic


def equal_error(sample: Sample) -> Statistic:
    """Where the ROC curve, drawn with straight lines, has sensitivity equal to specificity."""
    person, positive, ends, _ = _in_order(sample.person, sample.positive, sample.predicted)
    class_sizes = Sums(sample.person, cell=sample.positive.astype(int), n_cells=2)

    def statistic(weights: IntArray) -> Draws:
        sizes = class_sizes(weights)[0]
        out = np.empty((len(weights), 4, LANES))
        equal_error_segment(
            weights, person, positive, ends, sizes.reshape(2, -1, LANES).swapaxes(0, 1).copy(), out
        )
        start, end = by_resample(out).reshape(2, 2, -1) / sizes  # the shares cleared and missed
        along = (1 - start.sum(axis=0)) / (end - start).sum(axis=0)
        rate = np.clip(start[1] + along * (end - start)[1], 0, 1).round(12)
        return {"eer": rate, "sensitivity_eer": 1 - rate, "specificity_eer": 1 - rate}

    return statistic
