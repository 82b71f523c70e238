"""Dividing speech between two voices, and measuring how far apart the two are."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phqlab.core.arrays import BoolArray, FloatArray, IntArray

MIN_BLOCKS = 6  # of each voice
_N_DIRECTIONS = 3
_START_SHARES = (0.5, 0.1, 0.9)
_MEANS_ROUNDS = 15
_PATH_ROUNDS = 5
_N_CANDIDATES = 3
_MAX_EVIDENCE = 5.0  # of one block, in log odds
_CHANGE_IN_PAUSE = 2.0  # what a change of voice costs, in the same unit
_CHANGE_IN_SPEECH = 8.0
_ODDS_PER_COSINE = 10.0
_PURE = 0.85  # the share of a window's blocks that makes it one voice's
_SAME_SOUND = 0.9  # a cosine that two windows seldom reach unless one is a copy
_NEIGHBOURS = 25  # windows that are judged together, since a copy is not cut at quite the same places
_ONE_ROUND = 0.25  # a quantile of the distances back to the latest copy, since some copies are missed
_ROWS_AT_ONCE = 512


@dataclass(frozen=True, slots=True)
class Blocks:
    """Speech in blocks of about 0.2 s, which lie in windows of up to 1.6 s. Each array has a row a block.

    Attributes
    ----------
    sound : ndarray
        An embedding in which one person's voice varies equally in all directions.
    voiceprint : ndarray
        The speaker embedding of the block's window.
    window : ndarray
        That window's number.
    arousal, pitch : ndarray
        In standard deviations, and in semitones (NaN if unvoiced).
    after_pause : ndarray
        Whether the block opens a stretch of speech.
    """

    sound: FloatArray
    voiceprint: FloatArray
    window: IntArray
    arousal: FloatArray
    pitch: FloatArray
    after_pause: BoolArray

    def __len__(self) -> int:
        return len(self.window)

    def only(self, chosen: BoolArray) -> "Blocks":
        """The chosen blocks. Where some are left out, there is a pause."""
        kept = Blocks(*(getattr(self, field.name)[chosen] for field in fields(self)))
        kept.after_pause[np.diff(np.flatnonzero(chosen), prepend=-1) > 1] = True
        return kept

    def windows(self) -> tuple[FloatArray, IntArray, IntArray]:
        """Each window's voiceprint, first block and number of blocks."""
        _, firsts, sizes = np.unique(self.window, return_index=True, return_counts=True)
        return self.voiceprint[firsts], firsts, sizes


def candidate_splits(blocks: Blocks) -> Iterator[BoolArray]:
    """Ways to mark a second voice's blocks: k-means on the voiceprints, then refined block by block."""
    if len(blocks) < 2 * MIN_BLOCKS:
        return
    prints, firsts, sizes = blocks.windows()
    costs = np.where(blocks.after_pause, _CHANGE_IN_PAUSE, _CHANGE_IN_SPEECH).tolist()
    sound = blocks.sound - blocks.sound.mean(axis=0)
    lengths = np.square(sound).sum(axis=1)
    for start in _two_means(prints, np.square(sizes, dtype=np.float32))[:_N_CANDIDATES]:
        second = np.repeat(start, sizes)
        for _ in range(_PATH_ROUNDS):
            if not is_divided(second):
                break
            nearer = _nearer(prints, sizes, np.add.reduceat(second, firsts, dtype=int))
            evidence = _evidence(sound, lengths, second) + _ODDS_PER_COSINE * np.repeat(nearer, sizes)
            second, before = best_path(evidence, costs), second
            if np.array_equal(second, before):
                break
        yield second if is_divided(second) else np.repeat(start, sizes)


def is_divided(second: BoolArray) -> bool:
    """Whether both voices have enough blocks to be compared."""
    return bool(MIN_BLOCKS <= second.sum() <= len(second) - MIN_BLOCKS)


def likeness(blocks: Blocks, second: BoolArray) -> float:
    """The cosine between voiceprints of different voices, over that within a voice: 1 for one person."""
    prints, firsts, sizes = blocks.windows()
    share = np.add.reduceat(second, firsts, dtype=int) / sizes
    weights = np.stack([share < 1 - _PURE, share > _PURE]) * np.square(sizes, dtype=float)
    sums, totals, own = weights @ prints, weights.sum(axis=1), np.square(weights).sum(axis=1)
    several = np.count_nonzero(weights, axis=1) > 1
    if not totals.all() or not several.any():
        return 1.0
    within = (np.square(sums).sum(axis=1) - own)[several] / (totals**2 - own)[several]
    return float(sums[0] @ sums[1] / totals.prod() / within.mean())


def heard_first(blocks: Blocks) -> BoolArray:
    """The blocks that repeat no earlier stretch of sound. A repeat is no further evidence of anything."""
    prints, firsts, sizes = blocks.windows()
    nearest, original = np.zeros(len(prints)), np.zeros(len(prints), int)
    for first in range(0, len(prints), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        earlier = np.tril(prints[rows] @ prints[: rows.stop].T, first - 1)
        nearest[rows] = earlier.max(axis=1)
        original[rows] = np.where(earlier >= _SAME_SOUND, np.arange(earlier.shape[1]), 0).max(axis=1)
    around = sliding_window_view(np.pad(nearest, _NEIGHBOURS // 2), _NEIGHBOURS)
    fresh = np.median(around, axis=1) < _SAME_SOUND
    if fresh.mean() < 0.5:
        # Most is a repeat, so whatever seems new after the first round is a copy that was missed.
        lags = (firsts - firsts[original])[nearest >= _SAME_SOUND]
        fresh = np.logical_and.accumulate(fresh) & (firsts + sizes // 2 < np.quantile(lags, _ONE_ROUND))
    return np.repeat(fresh, sizes)


def best_path(evidence: FloatArray, costs: list[float]) -> BoolArray:
    """Viterbi for two states: where to say True, given log odds and the cost of changing before each step.

    >>> best_path(np.array([3.0, -1, 3, -4, -4]), [2.0] * 5).tolist()
    [True, True, True, False, False]
    """
    leads, lead = [], 0.0
    for odds, cost in zip(evidence.tolist(), costs, strict=True):
        lead = odds + (cost if lead > cost else -cost if lead < -cost else lead)
        leads.append(lead)
    path, state, cost = [], False, 0.0
    for lead, next_cost in zip(reversed(leads), reversed(costs), strict=True):
        if abs(lead) > cost:
            state = lead > 0
        path.append(state)
        cost = next_cost
    return np.array(path[::-1], dtype=bool)


def _two_means(prints: FloatArray, weights: FloatArray) -> list[BoolArray]:
    """Where k-means ends from cuts across the main axes, the division that explains most variance first."""
    centred = prints - np.average(prints, axis=0, weights=weights)
    axes = np.linalg.eigh((centred.T * weights) @ centred).eigenvectors[:, -_N_DIRECTIONS:]
    found: dict[bytes, tuple[float, BoolArray]] = {}
    for position in (centred @ axes).T:
        for share in _START_SHARES:
            second = position > np.quantile(position, share)
            for _ in range(_MEANS_ROUNDS):
                member = np.stack([~second, second]) * weights
                if not (totals := member.sum(axis=1)).all():
                    break
                one, two = member @ centred / totals[:, None]
                second, before = centred @ (two - one) > (one + two) @ (two - one) / 2, second
                if np.array_equal(second, before):
                    found[(second ^ second[0]).tobytes()] = totals.prod() * np.square(two - one).sum(), second
                    break
            else:
                found[(before ^ before[0]).tobytes()] = totals.prod() * np.square(two - one).sum(), before
    return [second for _, second in sorted(found.values(), key=lambda each: -each[0])]


def _nearer(prints: FloatArray, sizes: IntArray, n_second: IntArray) -> FloatArray:
    """Each window's cosine with the second voice less that with the first, leaving the window itself out."""
    weights = np.stack([sizes - n_second, n_second])
    sums = weights @ prints
    products = sums @ prints.T
    squares = np.square(sums).sum(axis=1, keepdims=True) - 2 * weights * products + weights**2
    first, second = (products - weights) / np.sqrt(squares.clip(min=1e-6))
    return (second - first).clip(-0.3, 0.3)


def _evidence(blocks: FloatArray, lengths: FloatArray, second: BoolArray) -> FloatArray:
    """Each block's log odds for the second voice. `lengths` holds the blocks' squared lengths."""
    member = np.stack([~second, second])
    counts = member.sum(axis=1, keepdims=True)
    means = (member / counts).astype(blocks.dtype) @ blocks
    squares = lengths - 2 * (blocks @ means.T).T + np.square(means).sum(axis=1, keepdims=True)
    # The distance to a mean of few blocks is longer by chance, and shorter for one of those blocks.
    squares = squares * np.where(member, counts / (counts - 1), counts / (counts + 1))
    nearer = squares[0] - squares[1]
    low, high = nearer[~second].mean(), nearer[second].mean()
    variance = np.mean(np.square(nearer - np.where(second, high, low)))
    odds = (nearer - (low + high) / 2) * (high - low) / max(variance, 1e-9)
    return odds.clip(-_MAX_EVIDENCE, _MAX_EVIDENCE)


def distance(blocks: FloatArray, second: BoolArray) -> float:
    """How far apart two voices' blocks are, in standard deviations of one block (d').

    The direction is found on the earlier half of each voice and the distance is measured on the later, and
    the other way round, so that a difference counts only if it lasts.
    """
    early, late = zip(*(np.array_split(blocks[voice], 2) for voice in (~second, second)), strict=True)
    distances = []
    for (known_1, known_2), (new_1, new_2) in ((early, late), (late, early)):
        direction = known_2.mean(axis=0) - known_1.mean(axis=0)
        one, two = new_1 @ direction, new_2 @ direction
        distances.append((two.mean() - one.mean()) / np.sqrt((one.var() + two.var()) / 2 + 1e-9))
    return float(np.mean(distances))
