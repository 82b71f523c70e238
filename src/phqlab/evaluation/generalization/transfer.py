"""Whether a result will carry over: by age and label stability (Rutowski et al. 2021), and by test size."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.evaluation.generalization.sample_size import HIGHEST_AUC, LOWEST_AUC, SampleSize, plan_size
from phqlab.evaluation.inference.estimates import ALPHA, Estimate
from phqlab.evaluation.inference.resampling import Resampler
from phqlab.evaluation.metrics.catalogue import HEADLINE
from phqlab.evaluation.metrics.measuring import MetricRequest, MetricSet
from phqlab.evaluation.sample import Groups, Sample

_AGE_THRESHOLDS = 9
_MIN_CLASS = 5
_TEST_SIZES = (25, 50, 100, 200, 500, 1_000, 2_000, 5_000)
_SPREAD_RESAMPLES = 2_000
_UNITLESS = ("auc", "ccc", "pearson", "sensitivity", "specificity", "accuracy")


def age_requests(sample: Sample, age: FloatArray) -> dict[str, dict[int, MetricRequest]]:
    """The AUC ``below`` and ``beyond`` (from) each threshold, where both classes have a few people."""
    if sample.scale.cutoff is None:
        return {}
    thresholds = np.unique(np.nanquantile(age, np.linspace(0.1, 0.9, _AGE_THRESHOLDS)).round()).astype(int)
    found: dict[str, dict[int, MetricRequest]] = {}
    for threshold in thresholds.tolist():
        for side, members in (("below", age < threshold), ("beyond", age >= threshold)):
            part = sample.where(members).scored
            if min(part.effective_people(part.positive), part.effective_people(~part.positive)) >= _MIN_CLASS:
                found.setdefault(side, {})[threshold] = MetricRequest(part, ("auc",))
    return found


def stability_groups(sample: Sample) -> Groups:
    """Among people with several visits: those who stay on one side of the cut-off, and those who cross it."""
    if sample.scale.cutoff is None:
        return {}
    visits = np.bincount(sample.person)[sample.person]
    positives = np.bincount(sample.person, sample.positive)[sample.person]
    changing = (positives > 0) & (positives < visits)
    groups = {"stable": (visits > 1) & ~changing, "changing": changing}
    return groups if all(members.any() for members in groups.values()) else {}


@dataclass(frozen=True, slots=True)
class Precision:
    """Each metric's middle 95% at each test size, and the people needed for an interval of `width`.

    `planned` has Riley et al.'s sizes, if the AUC is above chance and below 1.
    """

    spread: Mapping[int, Mapping[str, Estimate]]
    width: float
    people_needed: Mapping[str, int]
    planned: SampleSize | None


def precision(
    sample: Sample, overall: MetricSet, resampler: Resampler, width: float, prevalence: float | None
) -> Precision:
    """Draw smaller test sets from these people. For larger ones, widths shrink with the root of the size."""
    statistic = MetricRequest(sample, HEADLINE).statistic()
    fewer = replace(resampler, resamples=min(resampler.resamples, _SPREAD_RESAMPLES))
    names = [name for name in HEADLINE if name in overall]
    spread = {}
    for size in (size for size in _TEST_SIZES if size < 0.8 * resampler.n_people):
        draws = fewer.run({0: statistic}, size=size)[0]
        spread[size] = {name: _middle(draws[name]) for name in names}
    spread[resampler.n_people] = {name: overall[name] for name in names}
    widths = {name: overall[name].high - overall[name].low for name in _UNITLESS}
    needed = {name: overall.n_speakers * (now / width) ** 2 for name, now in widths.items() if now > 0}
    planned, here = None, overall["prevalence"].value
    if prevalence is not None and 0 < here < 1:
        # Sensitivity rests on the cases, specificity on the others, and the AUC on both (Newcombe 2006).
        cases, others = here / prevalence, (1 - here) / (1 - prevalence)
        factors = {"auc": cases * others, "sensitivity": cases, "specificity": others}
        needed = {name: n * factors.get(name, 1) for name, n in needed.items()}
    if LOWEST_AUC <= (auc := overall["auc"].value) <= HIGHEST_AUC:
        planned = plan_size(prevalence or here, auc, width)
    return Precision(spread, width, {name: math.ceil(n) for name, n in needed.items()}, planned)


def _middle(draws: FloatArray) -> Estimate:
    defined = draws[1:][np.isfinite(draws[1:])]
    if len(defined) < len(draws) / 2:
        return Estimate(note="undefined in most test sets of this size")
    return Estimate(*np.quantile(defined, (0.5, ALPHA / 2, 1 - ALPHA / 2)).tolist())
