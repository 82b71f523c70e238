"""A weighted mean of branches, which copes with a branch that is missing."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.estimators.ridge import plausibility

OBJECTIVES = ("mae", "ccc")
_MAX_STEPS, _MAX_CANDIDATES = 20, 2000
_CANDIDATES_AT_ONCE = 128


def fuse(branches: FloatArray, weights: FloatArray) -> FloatArray:
    """Each row's weighted mean over the branches that it has; NaN where it has none.

    >>> fuse(np.array([[2.0, 6.0], [np.nan, 6.0]]), np.array([0.75, 0.25])).tolist()
    [3.0, 6.0]
    """
    with np.errstate(invalid="ignore"):
        return (np.nan_to_num(branches) @ weights) / (~np.isnan(branches) @ weights)


def fit_weights(held_out: FloatArray, y: FloatArray, *, objective: str, n_people: int) -> FloatArray:
    """Weights for the columns of `held_out`, averaged over a grid by how well each point of it predicts `y`.

    With few people the single best point is mostly noise; the average then stays near equal weights.
    """
    usable = ~np.isnan(held_out).all(axis=1)
    held_out, truth = held_out[usable], y[usable, None]
    grid = _simplex(held_out.shape[1])
    errors = []
    for start in range(0, len(grid), _CANDIDATES_AT_ONCE):
        fused = fuse(held_out, grid[start : start + _CANDIDATES_AT_ONCE].T)
        if objective == "mae":
            errors.append(np.abs(fused - truth).mean(axis=0))
        else:
            spread = fused.var(axis=0) + truth.var() + (fused.mean(axis=0) - truth.mean()) ** 2
            errors.append(np.sqrt(np.square(fused - truth).mean(axis=0) / spread))  # the root of 1 - CCC
    return plausibility(np.concatenate(errors), n_people) @ grid


@cache
def _simplex(n_branches: int) -> FloatArray:
    """No weight is quite 0, since a visit may have that branch alone."""
    slots = max(n for n in range(_MAX_STEPS + n_branches) if comb(n, n_branches - 1) <= _MAX_CANDIDATES)
    counts = np.array(
        [np.diff([-1, *bars, slots]) - 1 for bars in combinations(range(slots), n_branches - 1)]
    )
    weights = counts + 0.01
    return weights / weights.sum(axis=1, keepdims=True)
