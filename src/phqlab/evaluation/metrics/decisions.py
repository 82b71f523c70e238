"""Metrics of yes/no decisions, at a threshold that was fixed beforehand."""

from collections.abc import Mapping

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.evaluation.inference.resampling import Draws, Statistic
from phqlab.evaluation.inference.sums import Summed, Sums
from phqlab.evaluation.metrics.catalogue import RISKS_PERCENT
from phqlab.evaluation.sample import Sample

Share = tuple[BoolArray, BoolArray]
"""Which visits count as a hit, and which visits are looked at."""


def defined_shares(sample: Sample) -> dict[str, Share]:
    """Every metric that is a share of visits, as far as the scored sample has what it takes."""
    everyone, extras = np.ones(len(sample), bool), sample.extras
    found = {}
    if "low" in extras and "high" in extras:
        inside = (extras["low"] <= sample.truth) & (sample.truth <= extras["high"])
        found["coverage"] = (inside, ~np.isnan(extras["low"] + extras["high"]))
    if "would_decline" in extras:
        found["would_decline"] = (extras["would_decline"] > 0, everyone)
    if sample.scale.cutoff is None:
        return found
    positive, called = sample.positive, sample.called_positive
    found["prevalence"] = (positive, everyone)
    if sample.threshold is not None:
        found["sensitivity"], found["specificity"] = (called, positive), (~called, ~positive)
        found["ppv"] = found["precision"] = (positive, called)
        found["npv"], found["accuracy"] = (~positive, ~called), (called == positive, everyone)
    if "verdict" in extras:
        verdict, given = extras["verdict"], ~np.isnan(extras["verdict"])
        found["verdict_sensitivity"] = (verdict >= 0, positive & given)
        found["verdict_specificity"] = (verdict <= 0, ~positive & given)
        found["cannot_tell"] = (verdict == 0, given)
    return found


def shares(person: IntArray, wanted: Mapping[str, Share]) -> Summed:
    """The share of hits among the visits looked at, for up to 31 shares in one pass."""
    masks = [mask for hit, among in wanted.values() for mask in (hit & among, among)]
    patterns, cell = np.unique(sum(mask * 2**bit for bit, mask in enumerate(masks)), return_inverse=True)
    counted = [patterns & 2**bit > 0 for bit in range(len(masks))]

    def finish(found: FloatArray) -> Draws:
        totals = [found[0, mask].sum(axis=0) for mask in counted]
        return {name: totals[2 * i] / totals[2 * i + 1] for i, name in enumerate(wanted)}

    return Summed(Sums(person, cell=cell, n_cells=len(patterns)), finish)


def ratios(sample: Sample, prevalence: float | None = None) -> Summed:
    """F1, balanced accuracy, both likelihood ratios, and PPV and NPV at a stated `prevalence`."""
    sums = Sums(sample.person, cell=2 * sample.positive + sample.called_positive, n_cells=4)

    def finish(found: FloatArray) -> Draws:
        tn, fp, fn, tp = found[0]
        hit, miss, false_alarm, cleared = tp / (tp + fn), fn / (tp + fn), fp / (tn + fp), tn / (tn + fp)
        draws = {
            "f1": 2 * tp / (2 * tp + fp + fn),
            "balanced_accuracy": (hit + cleared) / 2,
            "lr_positive": hit / false_alarm,
            "lr_negative": miss / cleared,
        }
        if prevalence is not None:
            odds = prevalence / (1 - prevalence)
            draws["ppv_at_prevalence"] = odds * hit / (odds * hit + false_alarm)
            draws["npv_at_prevalence"] = cleared / (cleared + odds * miss)
        return draws

    return Summed(sums, finish)


def net_benefit(sample: Sample, risks_percent: tuple[int, ...] = RISKS_PERCENT) -> Statistic:
    """Vickers and Elkin's (2006) true positives per visit, less false positives at each risk's odds.

    A visit is referred when its probability reaches the risk or, without probabilities, at the threshold.
    """
    risks = np.array(risks_percent) / 100
    if "probability" in sample.extras:
        reached = np.searchsorted(risks, sample.extras["probability"], side="right")
    else:
        reached = len(risks) * sample.called_positive
    sums = Sums(sample.person, [sample.positive.astype(float)], reached, len(risks) + 1)

    def statistic(weights: IntArray) -> Draws:
        referred, found = sums(weights)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return {
            f"net_benefit_{percent}": (found[i] - (referred[i] - found[i]) * percent / (100 - percent))
            / referred[0]
            for i, percent in enumerate(risks_percent, 1)
        }

    return statistic
