"""Who is in a study, in counts and summaries alone: its Table 1, and the flow of who was left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.core.scale import Scale
from phqlab.evaluation.sample import Groups, count_people

MIN_PEOPLE = 5  # the mean age of fewer would say too much of each


@dataclass(frozen=True, eq=False)
class Part:
    """The analysed visits of one split or population. `attributes` are numbers, or else groups."""

    person: IntArray
    truth: FloatArray
    attributes: Mapping[str, FloatArray | Groups]

    def where(self, keep: BoolArray) -> "Part":
        """Some of the visits."""
        attributes = {
            name: {level: has[keep] for level, has in each.items()} if isinstance(each, dict) else each[keep]
            for name, each in self.attributes.items()
        }
        return Part(self.person[keep], self.truth[keep], attributes)


@dataclass(frozen=True, slots=True)
class Stage:
    """A box of the flow, and the visits that were left out on the way to it, by reason."""

    name: str
    visits: int
    people: int
    left_out: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Cohort:
    """`table` is Table 1, header first. `skipped` counts the notices of rows or files that were not read."""

    table: Sequence[Sequence[str]]
    flow: Sequence[Stage]
    skipped: int


def table_one(parts: Mapping[str, Part], scale: Scale) -> list[list[str]]:
    """A column for each part, and for each class within it. A row for each characteristic."""
    columns = {}
    for name, part in parts.items():
        columns[name] = part
        if scale.cutoff is not None:
            positive, at = scale.is_positive(part.truth), f"{scale.title} {{}} {scale.cutoff:g}"
            labels = ("negative", "positive") if scale.is_binary else (at.format("<"), at.format("≥"))
            columns[f"{name}: {labels[0]}"] = part.where(~positive)
            columns[f"{name}: {labels[1]}"] = part.where(positive)
    cells = [dict(_describe(part, scale)) for part in columns.values()]
    rows = list(dict.fromkeys(row for column in cells for row in column))
    order = list(dict.fromkeys(characteristic for characteristic, _ in rows))
    rows.sort(key=lambda row: order.index(row[0]))
    return [
        ["Characteristic", "Level", *columns],
        *([*row, *(c.get(row, "") for c in cells)] for row in rows),
    ]


def _describe(part: Part, scale: Scale) -> Iterator[tuple[tuple[str, str], str]]:
    yield ("People", "n"), str(count_people(part.person))
    yield ("Visits", "n"), str(len(part.person))
    described: list[tuple[str, FloatArray | Groups]] = [] if scale.is_binary else [(scale.title, part.truth)]
    if scale.bands:
        index = scale.band_index(part.truth)
        described.append(("Severity", {band.name: index == n for n, band in enumerate(scale.bands)}))
    for name, values in (*described, *part.attributes.items()):
        if isinstance(values, dict):
            yield from (((name, f"{level}, n (%)"), _share(has)) for level, has in values.items())
            continue
        known = np.isfinite(values)
        mean = median = ""
        if count_people(part.person[known]) >= MIN_PEOPLE:
            low, middle, high = np.quantile(values[known], (0.25, 0.5, 0.75))
            spread = values[known].std(ddof=1)
            digits = 1 if spread >= 1 or spread == 0 else 3
            mean = f"{values[known].mean():.{digits}f} ({spread:.{digits}f})".replace("-", "−")
            median = f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})".replace("-", "−")
        yield (name, "mean (SD)"), mean
        yield (name, "median (quartiles)"), median
        if values is not part.truth:
            yield (name, "missing, n (%)"), _share(~known)


def _share(has: BoolArray) -> str:
    return f"{has.sum()} ({100 * has.mean():.1f})" if len(has) else "0"
