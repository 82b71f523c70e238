"""The cluster bootstrap: computing statistics on resamples of people."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil
from typing import TypeVar

import numba
import numpy as np

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.evaluation.inference.drawing import draw_people
from phqlab.evaluation.inference.lanes import LANES

Key = TypeVar("Key")
Draws = dict[str, FloatArray]
"""Each metric's value in every resample, along the last axis."""
Statistic = Callable[[IntArray], Draws]
"""Takes counts of people, shaped (blocks, people, LANES)."""

_MAX_THREADS = 16  # each holds a batch in memory
_MAX_BLOCKS = 20
_BATCH_BYTES = 2**23


@dataclass(frozen=True, slots=True)
class Resampler:
    """Draws people with replacement. Equal resamplers draw the same people, so their results are paired."""

    n_people: int
    resamples: int
    seed: int

    def run(self, statistics: Mapping[Key, Statistic], *, size: int | None = None) -> dict[Key, Draws]:
        """Each statistic on the sample itself (at position 0), then on each resample of `size` people."""

        def counts(first: int, blocks: int) -> IntArray:
            out = draw_people(self.n_people, size or self.n_people, self.seed, first, blocks)
            if first == 0:
                out[0, :, 0] = 1
            return out

        blocks = min(_MAX_BLOCKS, max(1, _BATCH_BYTES // (self.n_people * LANES)))
        return in_batches(statistics, counts, self.resamples + 1, blocks)


def in_batches(
    statistics: Mapping[Key, Statistic], weights: Callable[[int, int], IntArray], total: int, blocks: int
) -> dict[Key, Draws]:
    """Apply `statistics` to `total` weightings, which `weights(first, blocks)` makes a batch at a time."""

    def batch(first: int) -> dict[Key, Draws]:
        made = weights(first, min(blocks, ceil((total - first) / LANES)))
        with np.errstate(all="ignore"):  # 0 / 0 is how a metric becomes undefined
            return {key: statistic(made) for key, statistic in statistics.items()}

    threads = min(_MAX_THREADS, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    with ThreadPoolExecutor(threads) as pool:
        parts = list(pool.map(batch, range(0, total, blocks * LANES)))
    return {
        key: {
            name: np.concatenate([part[key].pop(name) for part in parts], axis=-1)[..., :total]
            for name in list(first)
        }
        for key, first in parts[0].items()
    }


def observed(statistic: Statistic, n_people: int) -> dict[str, float]:
    """A statistic's values on the sample itself."""
    draws = Resampler(n_people, 0, 0).run({0: statistic})[0]
    return {name: float(values[0]) for name, values in draws.items()}


def by_resample(tallies: FloatArray) -> FloatArray:
    """From a kernel's (blocks, ..., LANES) to (..., resamples)."""
    return np.moveaxis(tallies, 0, -2).reshape(*tallies.shape[1:-1], -1)
