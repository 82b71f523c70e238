"""Drawing people with replacement, as a count for each person in each resample.

Everyone first gets a Poisson count, with a mean that leaves the total a little short. Given their total, such
counts are exactly those of that many draws with replacement. The few that are missing are drawn one by one.
"""

import numpy as np
from scipy.special import pdtrc

from phqlab.core.arrays import IntArray
from phqlab.evaluation.inference.lanes import LANES, any_lane, kernel, lanes, load, rows_of_lanes, store

_SHORT_BY_SDS = 3.5  # about one block in 70 still gets too many, and starts again
_LOWEST_MEAN = 0.05  # below this, drawing everyone one by one is quicker
_USUAL_COUNT, _MAX_COUNT = 5, 12  # a Poisson count with a mean of 1 exceeds 12 with a chance below 2^-32
_GOLDEN, _MIX_1, _MIX_2 = (np.uint64(n) for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_27, _30, _31, _32 = (np.uint64(n) for n in (27, 30, 31, 32))


def draw_people(n_people: int, size: int, seed: int, first: int, blocks: int) -> IntArray:
    """Counts of shape (blocks, people, LANES) that sum to `size`, for the resamples from number `first` on.

    Resample r reads the generator's one stream from position r * 2^32, so none overlap.
    """
    resample = np.arange(first, first + blocks * LANES, dtype=np.uint64).reshape(blocks, LANES)
    states = np.random.SeedSequence(seed).generate_state(1, np.uint64) + (resample << _32) * _GOLDEN
    out, totals = rows_of_lanes(blocks, n_people, dtype=np.uint8), np.zeros((blocks, LANES), np.int32)
    if (mean := min(1, (size - _SHORT_BY_SDS * size**0.5) / n_people)) < _LOWEST_MEAN:
        out[:] = 0
    else:
        tails = (pdtrc(np.arange(_MAX_COUNT), mean) * 2**32).round().astype(np.uint32)
        _poisson_counts(states, size, tails, totals, out)
    _add_draws(states, size - totals, out)
    return out


@kernel
def _random_bits(state: np.uint64) -> np.uint64:
    """SplitMix64, of one state or of lanes. Each step adds `_GOLDEN` to the state."""
    bits = (state ^ (state >> _30)) * _MIX_1
    bits = (bits ^ (bits >> _27)) * _MIX_2
    return bits ^ (bits >> _31)


@kernel
def _poisson_counts(states: IntArray, size: int, tails: IntArray, totals: IntArray, out: IntArray) -> None:
    """Counts that exceed k with the chance `tails[k]` / 2^32, and their `totals`, at most `size`."""
    for block in range(len(out)):
        counts, state = out[block], load(states, block)
        while True:
            total, bits = lanes(0, np.int32), state
            for person in range(out.shape[1]):
                if person % 2:
                    bits = bits >> _32
                else:
                    state += _GOLDEN
                    bits = _random_bits(state)
                chance, count = lanes(bits, np.uint32), lanes(0, np.uint8)
                for k in range(_USUAL_COUNT):
                    count += lanes(chance < tails[k], np.uint8)
                if any_lane(chance < tails[_USUAL_COUNT]):
                    for k in range(_USUAL_COUNT, _MAX_COUNT):
                        count += lanes(chance < tails[k], np.uint8)
                store(counts, person, count)
                total += lanes(count, np.int32)
            if not any_lane(lanes(size, np.int32) < total):
                break
        store(totals, block, total)
        store(states, block, state)


@kernel
def _add_draws(states: IntArray, missing: IntArray, out: IntArray) -> None:
    n_people = np.uint64(out.shape[1])
    for block in range(len(out)):
        for lane in range(LANES):
            state = states[block, lane]
            for _ in range(missing[block, lane]):
                state += _GOLDEN
                out[block, ((_random_bits(state) >> _32) * n_people) >> _32, lane] += 1
