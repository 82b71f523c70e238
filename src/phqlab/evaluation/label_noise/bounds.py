"""What chance would score, and what a perfect model would score against noisy labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.bisection import bisect
from phqlab.evaluation.inference.estimates import ALPHA, Estimate
from phqlab.evaluation.inference.lanes import LANES
from phqlab.evaluation.inference.resampling import Draws, Resampler, in_batches
from phqlab.evaluation.label_noise.models import LabelMix, correlation, noise_models
from phqlab.evaluation.metrics.catalogue import HEADLINE
from phqlab.evaluation.metrics.measuring import MetricRequest
from phqlab.evaluation.sample import Sample

_NEGLIGIBLE = 1e-6  # a pair of scores this unlikely is not simulated
_BLOCKS = 8
_DENSITY_BINS = 24


@dataclass(frozen=True, slots=True)
class Bound:
    """One metric over simulated test sets: its mean and middle 95%, and its histogram."""

    estimate: Estimate
    edges: FloatArray
    density: FloatArray


@dataclass(frozen=True, slots=True)
class Bounds:
    """Bound (``chance``, ``retest``, ``ceiling``), then metric, under one noise model or under ``none``."""

    noise: str
    source: str
    reliability: float
    of: Mapping[str, Mapping[str, Bound]]


def label_noise_bounds(
    sample: Sample, resampler: Resampler, pairs: FloatArray | None, reliability: float | None
) -> list[Bounds]:
    """Simulate test sets with the label mix of a scored sample, and as many labels as it has people."""
    mix = LabelMix.of(sample.truth, sample.scale)
    first, second = np.meshgrid(mix.levels, mix.levels, indexing="ij")
    chance = _simulate(sample, np.outer(mix.shares, mix.shares), second, {"chance": first}, resampler)
    found = []
    for noise in noise_models(mix, sample.scale, pairs, reliability):
        joint = mix.shares[:, None] * noise.transitions
        r = mix.retest_correlation(noise.transitions)
        predictors = {"retest": first, "ceiling": _true_score(first, second, joint, r)}
        upper = _simulate(sample, joint, second, predictors, resampler)
        found.append(Bounds(noise.name, noise.source, r, chance | upper))
    return found or [Bounds("none", "no noise model", np.nan, chance)]


def _true_score(first: FloatArray, second: FloatArray, joint: FloatArray, reliability: float) -> FloatArray:
    """A stand-in for the true score, which classical test theory correlates sqrt(reliability) with a label.

    It is the blend of the two scores that has this correlation with the second, rescaled to predict it. For
    normal scores, that has exactly the joint distribution of a true score and its label.
    """
    goal = np.sqrt(max(reliability, 0))
    kept = bisect(lambda kept: correlation(second + kept * (first - second), second, joint), goal, 0, 1)
    blend = second + kept * (first - second)
    blend -= (joint * blend).sum()
    slope = (joint * blend * second).sum() / max((joint * blend**2).sum(), 1e-12)
    return np.clip((joint * second).sum() + slope * blend, second.min(), second.max()).round(6)


def _simulate(
    like: Sample,
    joint: FloatArray,
    labels: FloatArray,
    predictors: Mapping[str, FloatArray],
    resampler: Resampler,
) -> dict[str, dict[str, Bound]]:
    """A simulated test set is a count for each cell of `joint`, so its cost does not grow with its size."""
    cells = np.argsort(-joint, axis=None, kind="stable")[: np.count_nonzero(joint > _NEGLIGIBLE)]
    chances = joint.flat[cells] / joint.flat[cells].sum()

    def counts(first: int, blocks: int) -> IntArray:
        drawn = np.random.default_rng([resampler.seed, first]).multinomial(
            like.n_people, chances, (blocks, LANES)
        )
        return np.ascontiguousarray(drawn.swapaxes(1, 2), dtype=np.int32)

    scale = like.scale
    threshold = 0.5 if scale.is_binary else like.threshold
    statistics = {}
    for name, predicted in predictors.items():
        # A true score is continuous, and rounds to a whole cut-off from half a point below it.
        early = 0.5 if name == "ceiling" and not scale.is_binary and (labels % 1 == 0).all() else 0.0
        own = None if threshold is None else threshold - early
        cell_sample = Sample(scale, own, np.arange(len(cells)), labels.flat[cells], predicted.flat[cells])
        statistics[name] = MetricRequest(cell_sample, HEADLINE).statistic()
    drawn = in_batches(statistics, counts, resampler.resamples, _BLOCKS)
    return {name: _summaries(draws) for name, draws in drawn.items()}


def _summaries(draws: Draws) -> dict[str, Bound]:
    found = {}
    for name in HEADLINE:
        if name in draws and len(values := draws[name][np.isfinite(draws[name])]):
            start, low, high, end = np.quantile(values, (0.001, ALPHA / 2, 1 - ALPHA / 2, 0.999)).tolist()
            counts, edges = np.histogram(values, _DENSITY_BINS, (start - 1e-9, end + 1e-9))
            density = np.convolve(counts, (1, 4, 6, 4, 1), "same")  # shares take few values, and look jagged
            found[name] = Bound(Estimate(float(values.mean()), low, high), edges, density / density.max())
    return found
