"""Drawing people with replacement, as a count for each person in each resample.

Everyone first gets a Poisson count, with a mean that leaves the total a little short. Given their total, such
counts are exactly those of that many draws with replacement. The few that are missing are drawn one by one.
"""

import numpy as np
from scipy.special import pdtrc

from phqlab.core.arrays import IntArray
from phqlab.evaluation.inference.lanes import LANES, any_lane, kernel, lanes, load, rows_of_lanes, store

_SHORT_BY_SDS = 3.5  # about one block in 70 still gets too many, and starts again
_USUAL_COUNT, _MAX_COUNT = 5, 12  # a Poisson count with a mean of 1 exceeds 12 with a chance below 2^-32
_GOLDEN, _MIX_1, _MIX_2 = (np.uint64(n) for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_27, _30, _31, _32 = (np.uint64(n) for n in (27, 30, 31, 32))


def draw_people(n_people: int, size: int, seed: int, first: int, blocks: int) -> IntArray:
    """Counts of shape (blocks, people, LANES) that sum to `size`, for the resamples from number `first` on.

    Resample r reads the generator's one stream from position r * 2^32, so none overlap.
    """
    resample = np.arange(first, first + blocks * LANES, dtype=np.uint64).reshape(blocks, LANES)
    states = np.random.SeedSequence(seed).generate_state(1, np.uint64) + (resample << _32) * _GOLDEN
    mean = np.clip((size - _SHORT_BY_SDS * size**0.5) / n_people, 0, 1)
    tails = (pdtrc(np.arange(_MAX_COUNT), mean) * 2**32).round().astype(np.uint32)
    out = rows_of_lanes(blocks, n_people, dtype=np.uint8)
    _draw(states, size, tails, rows_of_lanes(1, dtype=np.int32), out)
    return out


@kernel
def _random_bits(state: np.uint64) -> np.uint64:
    """SplitMix64, of one state or of lanes. Each step adds `_GOLDEN` to the state."""
    bits = (state ^ (state >> _30)) * _MIX_1
    bits = (bits ^ (bits >> _27)) * _MIX_2
    return bits ^ (bits >> _31)


@kernel
def _draw(states: IntArray, size: int, tails: IntArray, totals: IntArray, out: IntArray) -> None:
    """A Poisson count exceeds k with the chance `tails[k]` / 2^32. `totals` is scratch."""
    n_people = out.shape[1]
    for block in range(len(out)):
        counts, state = out[block], load(states, block)
        while True:
            total, bits = lanes(0, np.int32), state
            for person in range(n_people):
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
        store(totals, 0, total)
        store(states, block, state)
        for lane in range(LANES):
            own = states[block, lane]
            for _ in range(size - totals[0, lane]):
                own += _GOLDEN
                counts[((_random_bits(own) >> _32) * np.uint64(n_people)) >> _32, lane] += 1
