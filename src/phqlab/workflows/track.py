"""`phqlab track`: each person's course over time, and whether they have reliably changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from phqlab.core.errors import InputError
from phqlab.evaluation.change import Change, Result, day_name, find_change
from phqlab.evaluation.change_error import estimate_error
from phqlab.evaluation.predictions import read_predictions
from phqlab.files.atomic import staged_folder
from phqlab.files.spreadsheet import write_csv
from phqlab.files.tables import Table, read_table
from phqlab.report.course import Followed, courses_page, courses_snippet, details, headline
from phqlab.workflows.outputs import output_path, protect_inputs
from phqlab.workflows.problems import warn_of
from phqlab.workflows.serve_store import Store, is_sqlite
from phqlab.workflows.track_reading import Visits, read_visits

if TYPE_CHECKING:
    from phqlab.evaluation.repeats import ChangeAgreement

RESULT_FILES = ("changes.csv", "report.html")
_COLUMNS = (
    *("speaker", "result", "reliable", "change", "smallest_detectable", "before", "after", "true_change"),
    *("before_from", "before_to", "after_from", "after_to", "n_visits", "n_declined", "error_sd", "scale"),
)
_RESAMPLES = 2_000


@dataclass(frozen=True, repr=False)
class Tracking:
    """The result of `track`: a row for each person, and everything behind the report."""

    changes: pd.DataFrame
    followed: Followed = field(compare=False)

    def summary(self) -> str:
        return "\n".join([headline(self.followed), "", *details(self.followed)])

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return courses_snippet(self.followed)


def track(
    predictions: str | Path | pd.DataFrame,
    out: str | Path | None = None,
    *,
    scale: str | None = None,
    error: float | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Tracking:
    """Find each person's reliable change, and write changes.csv and report.html into `out`.

    Parameters
    ----------
    predictions : a table with `speaker`, `date` and `predicted`, or the store of `phqlab serve`.
    error : the SD of an estimate's error within a person. By default it is worked out from the table.
    columns : role -> name, for columns with unusual names.

    >>> table = pd.DataFrame({"speaker": "a", "date": ["2025-01-06", "2025-02-03"], "predicted": [4, 13]})
    >>> track(table, scale="phq9", error=2).changes[["result", "smallest_detectable"]].values.tolist()
    [['reliably worse', 5.544]]
    """
    out = output_path(out)
    protect_inputs(out, RESULT_FILES, predictions)
    tracking = follow(read_visits(_table(predictions), scale, dict(columns or {}), date_order), error)
    warn_of(tracking.followed.problems)
    if out is not None:
        with staged_folder(out) as stage:
            changes, report = (stage / name for name in RESULT_FILES)
            write_csv(tracking.changes, changes)
            report.write_text(courses_page(tracking.followed), encoding="utf-8")
    return tracking


def follow(visits: Visits, error_sd: float | None) -> Tracking:
    courses = visits.courses()
    error = estimate_error(courses, error_sd)
    changes = sorted((find_change(course, error) for course in courses), key=_urgency)
    table = pd.DataFrame(map(_row, changes), columns=_COLUMNS)
    table = table.assign(error_sd=error.sd, scale=visits.scale.name).round(3)
    return Tracking(table, Followed(changes, error, visits.scale, _agreement(visits), visits.problems))


def _table(predictions: str | Path | pd.DataFrame) -> Table:
    if isinstance(predictions, pd.DataFrame) or not is_sqlite(Path(predictions).expanduser()):
        return read_table(predictions)
    if not (rows := Store.at(predictions).results()):
        raise InputError(f"{predictions} holds no results yet.")
    return replace(read_table(pd.DataFrame(rows)), name=str(predictions))


def _urgency(change: Change) -> tuple[int, float]:
    points = change.points if change.compared else 0.0
    return list(Result).index(change.result), points if change.result == Result.BETTER else -points


def _row(change: Change) -> dict[str, object]:
    course, result = change.course, change.result
    row: dict[str, object] = {
        "speaker": course.speaker,
        "result": result.value,
        "reliable": result in (Result.WORSE, Result.BETTER),
        "change": change.points,
        "smallest_detectable": change.smallest_detectable,
        "true_change": change.true_points,
        "n_visits": len(course.scored),
        "n_declined": len(course.days) - len(course.scored),
    }
    for name, level in zip(("before", "after"), change.compared, strict=False):
        first, last = map(day_name, course.days[level.visits[[0, -1]]])
        row |= {name: level.mean, f"{name}_from": first, f"{name}_to": last}
    return row


def _agreement(visits: Visits) -> "ChangeAgreement | None":
    labelled = visits.rows.dropna(subset=["truth", "predicted"])
    if labelled["speaker"].is_unique:
        return None
    from phqlab.evaluation.repeats import change_agreement  # these two import numba
    from phqlab.evaluation.resampling import Resampler

    table = labelled[["speaker", "truth", "predicted"]].assign(date=labelled["day"].map(day_name))
    predictions = read_predictions(read_table(table), visits.scale)
    return change_agreement(predictions, Resampler(predictions.pool, _RESAMPLES, seed=0))
