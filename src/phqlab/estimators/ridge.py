"""Ridge regression for every inner fold and every penalty at once.

All ridge solutions lie close to one small Krylov subspace, so a few dozen passes over the data serve the
whole path, dense or sparse, and time grows in step with the data.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from phqlab.core.arrays import BoolArray, FloatArray, IntArray

Matrix: TypeAlias = FloatArray | csr_array

PENALTIES = np.logspace(-1.5, 2, 15)  # for rows whose mean squared length is about 1
_MAX_STEPS = 64
_CHECK_EVERY = 4
_SETTLED = 5e-4  # the change in held-out predictions, in standard deviations of the labels
_EXHAUSTED = 1e-5


@dataclass(frozen=True, slots=True)
class RidgeFit:
    """`held_out` has each row's prediction from the other folds."""

    coef: FloatArray
    intercept: float
    held_out: FloatArray


def fit_ridge(x: Matrix, y: FloatArray, *, folds: IntArray, n_people: int) -> RidgeFit:
    """Average the path by how well each penalty predicts held-out rows, as picking one is noisy."""
    fold = np.unique(folds, return_inverse=True)[1]
    trained = fold[:, None] != np.arange(fold.max() + 2)  # the last column trains on every row
    held_out = np.full(len(y), np.inf)
    for coefs, fitted in ridge_paths(x, y, trained, PENALTIES):
        path = fitted[:, np.arange(len(y)), fold]
        weights = plausibility(np.mean((path - y) ** 2, axis=1) ** 0.5, n_people)
        coef, held_out, before = (weights @ coefs).astype(np.float32), weights @ path, held_out
        if np.mean((held_out - before) ** 2) ** 0.5 <= _SETTLED * y.std():
            break
    return RidgeFit(coef, float(y.mean() - np.mean(x @ coef)), held_out)


def plausibility(errors: FloatArray, n_people: int) -> FloatArray:
    """Weights for candidates by the likelihood of their held-out errors (RMSE or MAE). They sum to 1.

    >>> plausibility(np.array([1.0, 2.0]), n_people=2).round(1).tolist()
    [0.8, 0.2]
    """
    logs = -n_people * np.log(np.maximum(errors, 1e-12))
    likelihood = np.exp(logs - logs.max())
    return likelihood / likelihood.sum()


def ridge_paths(
    x: Matrix, y: FloatArray, trained: BoolArray, penalties: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """Fit once for each column of `trained` (rows, fits), on the rows that it marks.

    Yields ever closer approximations to the last fit's coefficients (penalties, features) and to all fitted
    values (penalties, rows, fits).
    """
    mask = trained.astype(np.float32)
    share = mask / mask.sum(axis=0)
    n_fits, n_steps = mask.shape[1], min(_MAX_STEPS, *x.shape)
    means = y @ share
    basis = np.zeros((n_fits, n_steps, x.shape[1]), np.float32)
    images = np.zeros((n_fits, n_steps, len(y)), np.float32)  # the centred rows' products with the basis
    direction = ((y[:, None] - means) * mask).astype(np.float32).T @ x
    for step in range(n_steps):
        before = np.linalg.norm(direction, axis=1, keepdims=True)
        for _ in range(2):  # once leaves float32 vectors short of orthogonal
            known = basis[:, :step]
            direction -= ((known @ direction[..., None]).transpose(0, 2, 1) @ known)[:, 0]
        length = np.linalg.norm(direction, axis=1, keepdims=True)
        np.divide(direction, length, out=basis[:, step], where=length > _EXHAUSTED * before)
        image = x @ np.ascontiguousarray(basis[:, step].T)
        image -= (image * share).sum(axis=0)
        images[:, step] = image.T
        if (step + 1) % _CHECK_EVERY == 0 or step + 1 == n_steps:
            solutions = _solve(images[:, : step + 1] * mask.T[:, None], y, penalties)
            fitted = means + (solutions @ images[:, : step + 1]).transpose(1, 2, 0)
            yield solutions[-1] @ basis[-1, : step + 1], fitted
        direction = (image * mask).T @ x


def _solve(images: FloatArray, y: FloatArray, penalties: FloatArray) -> FloatArray:
    """Ridge within the subspace: the training rows' (fits, steps, rows) to (fits, penalties, steps)."""
    seen = images.astype(float)
    spectrum, axes = np.linalg.eigh(seen @ seen.transpose(0, 2, 1))
    projected = np.einsum("fsk,fs->fk", axes, seen @ (y - y.mean()))
    return np.einsum("fsk,pfk->fps", axes, projected / (spectrum + penalties[:, None, None]))
