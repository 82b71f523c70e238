"""Weighted tallies for many resamples at once.

A resample is a count for each person, so the visits are sorted once and never copied. Counts have the shape
(blocks, people, LANES), and each step works on the LANES resamples of a block together. No resample's
arithmetic depends on another's, so results do not depend on threads or batches.

`person` says whose each visit is, in the order that a kernel asks for, and `ends` marks the last visit of
each run of ties. Sorted visits jump about among the people, so their counts are fetched ahead of time.
"""

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.evaluation.inference.lanes import kernel, lanes, load, prefetch, store, where

_AHEAD = 32


@kernel
def add_sums(
    weights: IntArray,
    person: IntArray,
    visits: IntArray,
    values: FloatArray,
    starts: IntArray,
    staged: FloatArray,
    out: FloatArray,
) -> None:
    """Into (blocks, cells x (1 + columns), LANES): each cell's count of visits, then its sums of `values`.

    A row stands for one person's `visits` in one cell, and cell c has the rows from `starts[c]` on.
    `staged` is scratch for a few rows of counts, which are then converted once for all columns.
    """
    n_columns, last = values.shape[1], len(person) - 1
    for block in range(len(weights)):
        counts, totals = weights[block], out[block]
        for cell in range(len(starts) - 1):
            count, at = lanes(0, np.int32), cell * (1 + n_columns)
            for start in range(starts[cell], starts[cell + 1], len(staged)):
                n_rows = min(len(staged), starts[cell + 1] - start)
                for row in range(n_rows):
                    prefetch(counts, person[min(start + row + _AHEAD, last)])
                    weight = lanes(load(counts, person[start + row]), np.int32)
                    count += weight * visits[start + row]
                    if n_columns:
                        store(staged, row, weight)
                for column in range(n_columns):
                    total = lanes(0, np.float64)
                    for row in range(n_rows):
                        total += load(staged, row) * values[start + row, column]
                    store(totals, at + 1 + column, load(totals, at + 1 + column) + total)
            store(totals, at, count)


@kernel
def ordered_pairs(
    weights: IntArray,
    person: IntArray,
    positive: BoolArray,
    ends: BoolArray,
    ties: BoolArray,
    out: FloatArray,
) -> None:
    """Into (blocks, 3, LANES): rightly ordered pairs, with ties as half, then negatives and positives.

    `ties` marks the `ends` of true ties. In any other run, the negatives lie below the positives.
    """
    last = len(person) - 1
    for block in range(len(weights)):
        counts, doubled = weights[block], lanes(0, np.float64)
        negatives = positives = seen = in_run = lanes(0, np.int32)
        for visit in range(len(person)):
            prefetch(counts, person[min(visit + _AHEAD, last)])
            weight = lanes(load(counts, person[visit]), np.int32)
            seen += weight
            in_run += weight * positive[visit]
            if ends[visit]:
                positives += in_run
                before, negatives = negatives, seen - positives
                twice_below = negatives + (before if ties[visit] else negatives)
                doubled += lanes(in_run, np.float64) * lanes(twice_below, np.float64)
                in_run = lanes(0, np.int32)
        tallies = out[block]
        store(tallies, 0, doubled * 0.5)
        store(tallies, 1, negatives)
        store(tallies, 2, positives)


@kernel
def equal_error_segment(
    weights: IntArray,
    person: IntArray,
    positive: BoolArray,
    ends: BoolArray,
    sizes: FloatArray,
    out: FloatArray,
) -> None:
    """The straight piece of the ROC curve on which misses and false alarms are as common.

    `sizes` is (blocks, 2, LANES), the negatives and the positives. Into (blocks, 4, LANES): how many of each
    lie below the piece's start, then below its end.
    """
    last = len(person) - 1
    for block in range(len(weights)):
        counts, n_negatives, n_positives = weights[block], load(sizes[block], 0), load(sizes[block], 1)
        seen = positives = seen_at_start = positives_at_start = lanes(0, np.int32)
        seen_at_end = positives_at_end = seen
        short = seen < 1
        for visit in range(len(person)):
            prefetch(counts, person[min(visit + _AHEAD, last)])
            weight = lanes(load(counts, person[visit]), np.int32)
            seen += weight
            positives += weight * positive[visit]
            if ends[visit]:
                seen_at_end = where(short, seen, seen_at_end)
                positives_at_end = where(short, positives, positives_at_end)
                false_alarms = n_negatives - lanes(seen - positives, np.float64)
                short = lanes(positives, np.float64) * n_negatives < false_alarms * n_positives
                seen_at_start = where(short, seen, seen_at_start)
                positives_at_start = where(short, positives, positives_at_start)
        tallies = out[block]
        store(tallies, 0, seen_at_start - positives_at_start)
        store(tallies, 1, positives_at_start)
        store(tallies, 2, seen_at_end - positives_at_end)
        store(tallies, 3, positives_at_end)


@kernel
def rank_tallies(
    weights: IntArray,
    person: IntArray,
    level: IntArray,
    ends: BoolArray,
    ends_of_both: BoolArray,
    ranks: IntArray,
    tree: IntArray,
    out: FloatArray,
) -> None:
    """For visits sorted by prediction, then by truth. `level` counts down from the top truth.

    Into (blocks, 8, LANES): the total weight; discordant pairs; the sum of products of centred midranks; the
    sums of the squares and cubes of the ties in truth; the same for predictions; and the squares for both.
    `ranks` and `tree` are scratch, (levels + 1, LANES). `tree` is a Fenwick tree of the weight seen so far.
    """
    last, none, zero = len(person) - 1, lanes(0, np.int32), lanes(0, np.float64)
    for block in range(len(weights)):
        counts, tallies, n = weights[block], out[block], none
        for node in range(len(tree)):
            store(ranks, node, none)
            store(tree, node, none)
        for visit in range(len(person)):
            prefetch(counts, person[min(visit + _AHEAD, last)])
            weight = lanes(load(counts, person[visit]), np.int32)
            store(ranks, level[visit], load(ranks, level[visit]) + weight)
            n += weight
        above, squares, cubes = none, zero, zero
        for node in range(len(ranks)):  # from each level's size to twice its centred midrank
            tied = load(ranks, node)
            store(ranks, node, n - above - above - tied)
            above, size = above + tied, lanes(tied, np.float64)
            squares, cubes = squares + size * size, cubes + size * size * size
        store(tallies, 0, n)
        store(tallies, 3, squares)
        store(tallies, 4, cubes)
        discordant = products = tied_ranks = squares = cubes = squares_of_both = zero
        below = tied = tied_in_both = none
        for visit in range(len(person)):
            prefetch(counts, person[min(visit + _AHEAD, last)])
            weight, higher, node = lanes(load(counts, person[visit]), np.int32), none, level[visit]
            while node > 0:
                higher += load(tree, node)
                node &= node - 1
            node = level[visit] + 1
            while node < len(tree):
                store(tree, node, load(tree, node) + weight)
                node += node & -node
            discordant += lanes(weight, np.float64) * lanes(higher, np.float64)
            tied_ranks += lanes(weight, np.float64) * lanes(load(ranks, level[visit]), np.float64)
            tied, tied_in_both = tied + weight, tied_in_both + weight
            if ends_of_both[visit]:
                size, tied_in_both = lanes(tied_in_both, np.float64), none
                squares_of_both += size * size
            if ends[visit]:
                size = lanes(tied, np.float64)
                products += tied_ranks * lanes(below + below + tied, np.float64)
                squares, cubes = squares + size * size, cubes + size * size * size
                below, tied, tied_ranks = below + tied, none, zero
        store(tallies, 1, discordant)
        store(tallies, 2, products * 0.25)
        store(tallies, 5, squares)
        store(tallies, 6, cubes)
        store(tallies, 7, squares_of_both)
