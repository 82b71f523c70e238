"""Each subgroup's figures, tested against everyone else's."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from phqlab.evaluation.inference.differences import adjusted, differences
from phqlab.evaluation.inference.resampling import Resampler, Statistic
from phqlab.evaluation.metrics.measuring import MetricRequest, MetricSet, Resampled
from phqlab.evaluation.sample import Groups, Sample

TESTED = (
    "auc",
    "mae",
    "rmse",
    "bias",
    "ccc",
    "pearson",
    "sensitivity",
    "specificity",
    "declined",
    "would_decline",
)
DESCRIBED = ("eer", "mse", "accuracy", "f1", "ppv", "npv", "coverage", "prevalence")

_AT_ONCE = 4_000_000  # bounds the memory: levels x (visits + draws)
_DRAWS_PER_RESAMPLE = 10

Subgroups = dict[str, dict[str, MetricSet]]
"""Column, then level."""


def subgroups(
    sample: Sample,
    columns: Mapping[str, Groups],
    resampler: Resampler,
    tested: tuple[str, ...] = TESTED,
    described: tuple[str, ...] = DESCRIBED,
) -> Subgroups:
    """Figures for every level. Holm's family is one metric over all columns; two levels are one test."""
    keys = [(column, level) for column, groups in columns.items() for level in groups]
    figures, tests = {}, {}
    step = max(1, _AT_ONCE // (len(sample) + _DRAWS_PER_RESAMPLE * resampler.resamples))
    for some in (keys[start : start + step] for start in range(0, len(keys), step)):
        chosen: dict[str, Groups] = {}
        for column, level in some:
            chosen.setdefault(column, {})[level] = columns[column][level]
        for key, (inside, outside) in _both_sides(sample, chosen, resampler, tested, described).items():
            figures[key] = inside.figures()
            names = [name for name in tested if name in figures[key]]
            tests[key] = differences(inside, outside, names, paired=False)
    pairs = [[(column, level) for level in groups] for column, groups in columns.items() if len(groups) == 2]
    twins = {second: first for first, second in pairs}
    result = adjusted({key: of_key for key, of_key in tests.items() if key not in twins})
    for key, twin in twins.items():
        result[key] = {
            name: replace(test, p_adjusted=result[twin].get(name, test).p_adjusted)
            for name, test in tests[key].items()
        }
    return {
        column: {level: replace(figures[column, level], tests=result[column, level]) for level in groups}
        for column, groups in columns.items()
    }


def _both_sides(
    sample: Sample,
    columns: Mapping[str, Groups],
    resampler: Resampler,
    tested: tuple[str, ...],
    described: tuple[str, ...],
) -> dict[tuple[str, str], list[Resampled]]:
    """Each level's draws, then everyone else's. A column's levels must not overlap: they share a pass."""
    whole = MetricRequest(sample, (*tested, *described))
    statistics: dict[object, Statistic] = {}
    requests = {}
    for column, groups in columns.items():
        codes = np.full(len(sample), len(groups))
        for code, (level, members) in enumerate(groups.items()):
            codes[members] = code
            sides = (
                MetricRequest(sample.where(members), whole.names),
                MetricRequest(sample.where(~members), tested),
            )
            requests[column, level, code] = sides
            statistics |= {(column, level, side): each.own_statistic() for side, each in enumerate(sides)}
        statistics[column] = whole.by_level(codes, len(groups))
    found = resampler.run(statistics)
    drawn: dict[tuple[str, str], list[Resampled]] = {}
    for (column, level, code), sides in requests.items():
        for side, request in enumerate(sides):
            shared = request.wanted({name: draws[side, code] for name, draws in found[column].items()})
            drawn.setdefault((column, level), []).append(
                Resampled(request, found[column, level, side] | shared)
            )
    return drawn
