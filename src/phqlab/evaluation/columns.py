"""The columns that `evaluate` and `track` read alike."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from phqlab.core.arrays import FloatArray
from phqlab.core.errors import InputError
from phqlab.files.columns import name_key
from phqlab.files.numbers import is_missing
from phqlab.files.tables import Table

_LARGEST_PREDICTION = 1e15


def check_roles(chosen: Iterable[str], roles: Sequence[str]) -> None:
    if unknown := set(chosen) - set(roles):
        raise InputError(f"--column knows no role '{min(unknown)}'. Use one of {', '.join(roles)}.")


def no_column(table: Table, role: str) -> InputError:
    return InputError(
        f"{table.name} has no column named {role}. It has: {table.listing()}. "
        f"Rename one, or give --column {role}=NAME."
    )


def prediction_column(table: Table, column: str) -> FloatArray:
    values = table.numbers(column)
    if (huge := np.abs(values) > _LARGEST_PREDICTION).any():
        raise InputError(f"{table.place_of(huge)}: {column} is past the limit of 1e15. Rescale or remove it.")
    return values


def read_status(table: Table, column: str | None) -> pd.Series:
    """Each row's status in lower case. It is ``ok`` however that is spelled, and where none is given."""
    if column is None:
        return pd.Series("ok", index=table.cells.index)
    cells = table.cells[column]
    ok = [cell for cell in cells.unique() if name_key(cell) == "ok"]
    return cells.str.lower().mask(is_missing(cells) | cells.isin(ok), "ok")
