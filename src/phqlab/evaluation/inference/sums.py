"""Statistics that follow from sums over visits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.inference.kernels import add_sums
from phqlab.evaluation.inference.lanes import LANES, rows_of_lanes
from phqlab.evaluation.inference.resampling import Draws, by_resample

_STAGED_ROWS = 32


@dataclass(frozen=True, eq=False)
class Sums:
    """A function of the weights that gives counts, then column sums: (1 + columns, cells, resamples).

    `person`, each of `columns`, and `cell` have a value for each visit. Without `cell` there is one cell.
    """

    person: IntArray
    columns: Sequence[FloatArray] = ()
    cell: IntArray | int = 0
    n_cells: int = 1

    def __call__(self, weights: IntArray) -> FloatArray:
        """The sums in each resample."""
        out = np.zeros((len(weights), self.n_cells * (1 + len(self.columns)), LANES))
        add_sums(weights, *self._rows, rows_of_lanes(_STAGED_ROWS), out)
        return by_resample(out).reshape(self.n_cells, 1 + len(self.columns), -1).swapaxes(0, 1)

    @cached_property
    def _rows(self) -> tuple[IntArray, IntArray, FloatArray, IntArray]:
        """A row for each person in each cell, as `add_sums` takes them."""
        pool = self.person.max(initial=0) + 1
        keys = np.asarray(self.cell, np.int64) * pool + self.person
        pairs, row, visits = np.unique(keys, return_inverse=True, return_counts=True)
        values = np.empty((len(pairs), len(self.columns)))
        for place, column in enumerate(self.columns):
            values[:, place] = np.bincount(row, column)
        starts = pairs.searchsorted(np.arange(self.n_cells + 1) * pool)
        return pairs % pool, visits.astype(np.int32), values, starts


@dataclass(frozen=True, slots=True)
class Summed:
    """A statistic that `finish` works out from `sums`, for each position on their last axis alone."""

    sums: Sums
    finish: Callable[[FloatArray], Draws]

    def __call__(self, weights: IntArray) -> Draws:
        """The statistic in each resample."""
        return self.finish(self.sums(weights))

    def by_level(self, level: IntArray, n_levels: int) -> Callable[[IntArray], Draws]:
        """The statistic within each level and outside it, from one pass over the visits.

        Its draws have the shape (2, levels, resamples). A visit whose `level` is `n_levels` is in none.
        """
        n_cells = self.sums.n_cells
        sums = replace(self.sums, cell=level * n_cells + self.sums.cell, n_cells=(n_levels + 1) * n_cells)

        def statistic(weights: IntArray) -> Draws:
            found = sums(weights)
            inside = found.reshape(len(found), n_levels + 1, n_cells, -1).swapaxes(1, 2)
            # Adding up the other levels keeps digits that taking this one from the total would lose.
            outside = inside[:, :, ::-1].cumsum(axis=2)[:, :, -2::-1]
            outside[:, :, 1:] += inside[:, :, :-2].cumsum(axis=2)
            both = np.stack([inside[:, :, :-1], outside], axis=2).reshape(len(found), n_cells, -1)
            return {name: draws.reshape(2, n_levels, -1) for name, draws in self.finish(both).items()}

        return statistic
