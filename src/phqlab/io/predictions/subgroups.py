"""Turning a column into subgroups."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from phqlab.core.arrays import BoolArray, FloatArray, IntArray
from phqlab.core.errors import InputError
from phqlab.io.tables.columns import name_key, one_spelling
from phqlab.io.tables.quoting import RARE
from phqlab.io.tables.table import Table

BLANK = "(blank)"
MAX_LEVELS = 60
MAX_COLUMNS = 20
AGE_NAMES = ("age", "ageyears", "ageyrs", "ageinyears", "ageatvisit", "ridageyr", "年龄")

_AGE_EDGES = (18, 26, 36, 46, 66)  # Rutowski et al., Table 4
_MAX_CODES = 12  # so few distinct numbers are codes, such as sites
_MIN_PEOPLE_UNASKED = 5
_NO_VALUE = ("", "na", "n/a", "nan", "<na>", "#n/a", "null")  # "none" can be an answer


def chosen_groups(table: Table, names: Iterable[str]) -> dict[str, dict[str, BoolArray]]:
    """The subgroups of the columns that the user named."""
    found = {}
    for name in names:
        if name_key(name) == "selfharm":
            raise InputError(
                "self_harm is for a person's own care, and stays out of reports. Drop it from --by."
            )
        column = table.find(f"attribute_{name}") or table.find(name)
        if column is None:
            raise InputError(f"--by {name}: {table.name} has no such column. It has: {table.listing()}.")
        levels = _levels(table, column)
        if len(levels.categories) > MAX_LEVELS:
            raise InputError(
                f"--by {name} has {len(levels.categories):,} different values; the limit is {MAX_LEVELS}. "
                "Merge them into broader groups."
            )
        found[column] = _masks(_shown(table, column, levels, _people(table)))
    if len(found) > MAX_COLUMNS:
        raise InputError(f"--by names {len(found)} columns; the limit is {MAX_COLUMNS} in one run.")
    return found


def sensible_groups(table: Table, names: Iterable[str], person: IntArray) -> dict[str, dict[str, BoolArray]]:
    """The subgroups of those columns that divide people into a few groups.

    Nobody asked for these, so values that few people have are shown as one group.
    """
    found = {}
    for column in filter(None, map(table.find, names)):
        levels = _levels(table, column)
        if len(levels.categories) > MAX_LEVELS:
            continue
        groups = {
            level: members
            for level, members in _masks(_shown(table, column, levels, person.tolist())).items()
            if level == BLANK or (len(pd.unique(person[members])) >= _MIN_PEOPLE_UNASKED and level != RARE)
        }
        if 2 <= len(groups.keys() - {BLANK}) <= _MAX_CODES:
            rare = ~np.any(list(groups.values()), axis=0)
            found[column] = groups | ({RARE: rare} if rare.any() else {})
    return dict(list(found.items())[:MAX_COLUMNS])


def read_ages(table: Table) -> FloatArray | None:
    """Each row's age, NaN where unknown, if the table has ages."""
    column = table.find(*AGE_NAMES)
    values = table.try_numbers(column)[0] if column else np.empty(0)
    return values if np.isfinite(values).sum() > len(table) / 2 else None


def read_measurements(table: Table, columns: Iterable[str]) -> dict[str, FloatArray]:
    """The values of those columns that hold ages, or too many different numbers to be codes."""
    numbers = {column: table.try_numbers(column)[0] for column in columns if _is_numeric(table, column)}
    return {
        column: values
        for column, values in numbers.items()
        if len(np.unique(values)) > (len(_AGE_EDGES) + 1 if name_key(column) in AGE_NAMES else _MAX_CODES)
    }


def _people(table: Table) -> Sequence[object]:
    column = table.find_role("speaker")
    return table.text(column) if column else table.rows


def _shown(table: Table, column: str, levels: pd.Categorical, people: Sequence[object]) -> pd.Categorical:
    """The levels, with those that may be somebody's words taken together."""
    if _is_numeric(table, column):
        return levels
    cells = np.array(["" if level == BLANK else level for level in levels.categories], object)[levels.codes]
    shown = table.categories(column, cells.tolist(), people)
    names = [shown[(levels.codes == code).argmax()] or BLANK for code in range(len(levels.categories))]
    return _categorical(names, levels.codes, [*levels.categories, RARE])


def _categorical(names: list[str], codes: IntArray, order: Sequence[str]) -> pd.Categorical:
    """Each row's `names[code]`. The categories are those of `order` that occur."""
    distinct: pd.Categorical = pd.Categorical(np.array(names, object), list(dict.fromkeys(order)))
    return distinct.take(codes).remove_unused_categories()


def _is_numeric(table: Table, column: str) -> bool:
    values, unreadable = table.try_numbers(column)
    n_known = np.isfinite(values).sum()
    return bool(column not in table.value_labels and n_known and unreadable.sum() <= 0.1 * n_known)


def _masks(levels: pd.Categorical) -> dict[str, BoolArray]:
    return {level: levels.codes == code for code, level in enumerate(levels.categories)}


def _levels(table: Table, column: str) -> pd.Categorical:
    """Each row's level. The categories are those that occur, in the order to show them."""
    others = ["(not a number)", BLANK]
    if not _is_numeric(table, column):
        cells = table.labelled(column).str.replace(" +", " ", regex=True)
        codes, spellings = pd.factorize(pd.Series(one_spelling(cells.tolist())))
        names = [BLANK if name.lower() in _NO_VALUE else name for name in spellings]
        return _categorical(names, codes, [*sorted(set(names) - {BLANK}, key=str.lower), *others])
    values, unreadable = table.try_numbers(column)
    known = ~np.isnan(values)
    names, own_codes = _number_levels(values[known], is_age=name_key(column) in AGE_NAMES)
    codes = np.where(unreadable, len(names), len(names) + 1)
    codes[known] = own_codes
    return _categorical([*names, *others], codes, [*names, *others])


def _number_levels(values: FloatArray, *, is_age: bool) -> tuple[list[str], IntArray]:
    """Few values stay as they are. Ages get the usual bands, and other numbers their quartiles."""
    distinct, code = np.unique(values, return_inverse=True)
    if len(distinct) <= _MAX_CODES and not (is_age and len(distinct) > len(_AGE_EDGES) + 1):
        return [f"{value:.12g}" for value in distinct], code
    whole = bool((distinct % 1 == 0).all())
    edges = np.array(_AGE_EDGES)
    if not is_age or len(np.unique(edges.searchsorted(values, "right"))) < 2:
        edges = np.quantile(values, (0.25, 0.5, 0.75), method="higher")
        digits = 0 if whole else 2 - int(np.floor(np.log10(np.ptp(edges) or np.ptp(values))))
        edges = np.unique(np.maximum(edges, distinct[1]).round(digits))
    between = [
        f"{a:.12g} to {b - 1:.12g}" if whole else f"{a:.12g} to under {b:.12g}" for a, b in pairwise(edges)
    ]
    names = [f"under {edges[0]:.12g}", *between, f"{edges[-1]:.12g} or more"]
    return names, edges.searchsorted(values, "right")
