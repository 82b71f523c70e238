"""Whose scores an estimate assumes: the share of people at each score, before anything is known of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError
from phqlab.core.scale import Scale
from phqlab.evaluation.bisection import bisect
from phqlab.evaluation.metrics.reference_population import reference_population, scale_levels
from phqlab.io.predictions.references import read_distribution

_FLOOR = 1e-6  # no score is impossible, so evidence can always reach it
_STEEPEST_TILT = 500
_TILT_STEPS = 64  # to within 1e-14


@dataclass(frozen=True, slots=True)
class Population:
    """The share of people at each score of a scale.

    Attributes
    ----------
    name : str
        ``training``, ``screening``, ``public``, ``file`` or ``prevalence``: the column `population`.
    scores, shares : tuple of float
        The scale's levels in rising order, and their shares, which are above 0 and sum to 1.
    n_people : int or None
        How many people the shares were estimated from, if they are a sample's.
    """

    name: str
    scores: tuple[float, ...]
    shares: tuple[float, ...]
    n_people: int | None = None

    @classmethod
    def of(cls, name: str, scores: ArrayLike, weights: ArrayLike) -> "Population":
        """Make one from weights that need not sum to 1."""
        shares = np.maximum(np.divide(weights, np.sum(weights)), _FLOOR)
        return cls(name, tuple(np.asarray(scores, float).tolist()), tuple((shares / shares.sum()).tolist()))

    def rate(self, scale: Scale) -> float | None:
        """The share who reach the cut-off, if the scale has one."""
        return None if scale.cutoff is None else float(np.dot(self.shares, scale.is_positive(self.scores)))

    def at_rate(self, prevalence: float, scale: Scale) -> "Population":
        """The nearest population in which `prevalence` reach the cut-off.

        Each point of score multiplies a share by one factor, so where cases are rarer they are milder too.
        """
        positive, logs = scale.is_positive(self.scores), np.log(self.shares)
        position = np.linspace(0, 1, len(logs))

        def minus_rate(tilt: float) -> float:
            return -softmax(logs + tilt * position) @ positive

        steepest = _STEEPEST_TILT * len(logs)
        tilt = bisect(minus_rate, -prevalence, -steepest, steepest, _TILT_STEPS)
        shares = softmax(logs + tilt * position).clip(np.finfo(float).tiny)
        return replace(self, name="prevalence", shares=tuple(shares.tolist()))

    def mixed_with(self, other: "Population", share: float, name: str) -> "Population":
        """The population in which `share` of the people come from `other`."""
        return self.of(name, self.scores, np.average([self.shares, other.shares], 0, [1 - share, share]))


def person_weights(people: ArrayLike) -> FloatArray:
    """Weights for rows, which sum to 1 for each person.

    >>> person_weights(["a", "b", "a"]).tolist()
    [0.5, 1.0, 0.5]
    """
    _, person, n_rows = np.unique(people, return_inverse=True, return_counts=True)
    return 1 / n_rows[person]


def fit_population(y: FloatArray, scale: Scale, *, speakers: Sequence[str]) -> Population:
    """The population that these people are a sample of. Each person counts once.

    Their scores are smoothed, the more the fewer they are, and the share of cases is kept.
    """
    levels, weights = scale_levels(scale, y), person_weights(speakers)
    shares = _smoothed(levels, y, weights, weights.sum())
    if scale.cutoff is not None and 0 < (rate := np.average(scale.is_positive(y), weights=weights)) < 1:
        positive = scale.is_positive(levels)
        shares *= np.where(positive, rate / shares[positive].sum(), (1 - rate) / shares[~positive].sum())
    return replace(Population.of("training", levels, shares), n_people=len(set(speakers)))


def public_population(scale: Scale, levels: Sequence[float]) -> Population | None:
    """NHANES's adults, on the scales that it has."""
    public = reference_population(None, scale)
    if public is None:
        return None
    return Population.of("public", levels, np.interp(levels, public.scores, public.shares))


def choose_population(
    source: str | Path | pd.DataFrame, scale: Scale, training: Population | None
) -> Population | None:
    """The population that ``--population`` names, on the levels of a model's `training` population.

    A table has a row for each person's `score`, or a `weight` for each score.
    """
    levels = training.scores if training else tuple(scale_levels(scale, np.zeros(0)).tolist())
    name = None if isinstance(source, pd.DataFrame) else str(source)  # the command line gives a Path
    if name == "training":
        return training
    if name == "public":
        if public := public_population(scale, levels):
            return public
        raise InputError(
            f"The public's scores are known for the PHQ only, and not for the {scale.title} scale. "
            "Give --population a table of your people's scores, or give --prevalence."
        )
    if name is not None and not Path(name).expanduser().exists():
        raise InputError(f"--population is '{source}'. Give public, training, or a table of scores.")
    scores, weights = read_distribution(source, scale)
    are_counts = (weights % 1 == 0).all()
    shares = _smoothed(np.array(levels), scores, weights, weights.sum() if are_counts else np.inf)
    return Population.of("file", levels, shares)


def _smoothed(levels: FloatArray, scores: FloatArray, weights: FloatArray, n_people: float) -> FloatArray:
    """A kernel estimate, with one more person spread over the whole scale."""
    nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, scores)
    shares = np.bincount(nearest, weights, len(levels)) / weights.sum()
    spread = np.sqrt(shares @ (levels - shares @ levels) ** 2)
    width = max(spread / n_people ** (1 / 3), 1e-9)
    kernel = softmax(-0.5 * ((levels - levels[:, None]) / width) ** 2, axis=1)
    unseen = 1 / (n_people + 1)
    return (1 - unseen) * shares @ kernel + unseen / len(levels)
