"""From a table of dated predictions to each person's course."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phqlab.core.corpus import Problem
from phqlab.core.errors import InputError
from phqlab.core.scale import Scale
from phqlab.corpora.occasions import Occasions, read_occasions
from phqlab.corpora.options import ReadOptions
from phqlab.evaluation.change import Course
from phqlab.evaluation.columns import check_roles, no_column, prediction_column, read_status
from phqlab.evaluation.scores import find_scale, read_scores, score_names
from phqlab.files.numbers import is_missing
from phqlab.files.tables import Table
from phqlab.workflows.problems import refuse_errors

_WHOSE_AND_WHEN = ("speaker", "date")
_NUMBERS = ("predicted", "truth", "low", "high")  # in the order of a course's fields


@dataclass(frozen=True, slots=True)
class Visits:
    """`rows` has `speaker`, `day` and the numbers, sorted, with a row for each person and day."""

    rows: pd.DataFrame
    scale: Scale
    problems: tuple[Problem, ...]

    def courses(self) -> list[Course]:
        arrays = [self.rows[name].to_numpy() for name in ("day", *_NUMBERS)]
        people = self.rows.groupby("speaker").indices
        return [Course(str(name), *(array[own] for array in arrays)) for name, own in people.items()]


def read_visits(
    table: Table, scale: str | None, columns: dict[str, str], date_order: str | None = None
) -> Visits:
    """A person's rows of one day become one visit, since their errors are hardly independent."""
    check_roles(columns, (*_WHOSE_AND_WHEN, *_NUMBERS, "status"))
    table, problems = _of_one_model(table, columns)
    found = find_scale(table, scale, None)
    occasions = _occasions(table, columns, date_order)
    rows = _numbers(table, found, columns, problems)
    rows["speaker"] = occasions.speakers
    rows["day"] = [date.toordinal() if date else 0 for date in occasions.dates]
    problems += [*table.problems, *occasions.problems]
    if (undated := (rows["day"] == 0).to_numpy()).any():
        problems.append(Problem("left out", table.place_of(undated), "no date."))
    rows = rows[~undated & (rows["speaker"] != "")]
    if rows["predicted"].isna().all():
        raise InputError(f"{table.name} has no row with a speaker, a date, an estimate and the status ok.")
    daily = rows.groupby(["speaker", "day"], as_index=False).mean()
    if n_merged := len(rows) - len(daily):
        message = f"{n_merged:,} rows share a speaker and date with another, and are averaged with it."
        problems.append(Problem("warning", table.name, message))
    return Visits(daily, found, tuple(problems))


def _of_one_model(table: Table, chosen: dict[str, str]) -> tuple[Table, list[Problem]]:
    """A step from one model's estimates to another's would pass for a change in the person."""
    column, predicted = table.find("model_id"), table.find_role("predicted", chosen)
    if column is None or predicted is None or (unnamed := is_missing(table.cells[column])).all():
        return table, []
    last = table.cells[column][~unnamed].iloc[-1]
    questionnaire_only = unnamed & is_missing(table.cells[predicted])
    if (kept := (table.cells[column] == last).to_numpy() | questionnaire_only).all():
        return table, []
    message = "scored by another model than the last rows were. To compare them, score them with that one."
    return table.where(kept), [Problem("left out", table.place_of(~kept), message)]


def _occasions(table: Table, columns: dict[str, str], date_order: str | None) -> Occasions:
    chosen = {role: name for role, name in columns.items() if role in _WHOSE_AND_WHEN}
    occasions = read_occasions(table, ReadOptions(columns=chosen, date_order=date_order))
    refuse_errors(occasions.problems)
    if not any(occasions.dates):
        raise InputError(
            f"{table.name} has no dates. Add a column named date, or name yours with --column date=NAME."
        )
    return occasions


def _numbers(table: Table, scale: Scale, chosen: dict[str, str], problems: list[Problem]) -> pd.DataFrame:
    columns = {role: table.find_role(role, chosen) for role in (*_NUMBERS, "status")}
    if columns["predicted"] is None:
        raise no_column(table, "predicted")
    rows = pd.DataFrame(np.nan, range(len(table)), _NUMBERS)
    for role in ("predicted", "low", "high"):
        if column := columns[role]:
            rows[role] = prediction_column(table, column)
    declined = (read_status(table, columns["status"]) != "ok").to_numpy()
    if (unused := declined & rows["predicted"].notna().to_numpy()).any():
        problems.append(
            Problem("warning", table.place_of(unused), "status is not ok, so no estimate is used.")
        )
    rows.loc[declined] = np.nan
    if column := columns["truth"] or table.find(*score_names(scale.name)):
        rows["truth"] = read_scores(table, column, scale)
    return rows
