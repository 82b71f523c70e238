"""Reading and checking a table of predictions, a user's or our own, into arrays."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from phqlab.core.arrays import BoolArray, FloatArray
from phqlab.core.corpus import Problem
from phqlab.core.errors import InputError
from phqlab.core.prediction import Status, Verdict
from phqlab.core.scale import Scale
from phqlab.io.predictions.columns import (
    check_roles,
    no_column,
    prediction_column,
    read_scores,
    read_status,
    score_names,
    stated_cutoffs,
)
from phqlab.io.predictions.held_out import held_out_splits, refuse_mixed_models, splits_of, unseen_rows
from phqlab.io.predictions.writing import BRANCH
from phqlab.io.tables.columns import COMMON_NAMES
from phqlab.io.tables.numbers import is_missing
from phqlab.io.tables.quoting import known_categories
from phqlab.io.tables.table import Table

_ROLES = ("speaker", "visit", "date", "truth", "predicted", "probability", "low", "high", "status")
_VERDICTS = {verdict.value: code for code, verdict in enumerate(Verdict, -1)}
_MAX_REASONS = 12


@dataclass(frozen=True, eq=False)
class PredictionColumns:
    """The labelled rows of a table, with a value for each row in every array.

    `columns` says which of the table's columns has which role. `predicted` is NaN unless the `status` is ok.
    `extras` has those of `probability`, `low`, `high`, `would_decline` and `verdict` that hold anything.
    """

    table: Table
    columns: Mapping[str, str]
    truth: FloatArray
    predicted: FloatArray
    extras: dict[str, FloatArray]
    status: pd.Series
    problems: tuple[Problem, ...]

    @property
    def declined(self) -> dict[str, int]:
        """Visits without an estimate, by status."""
        return _commonest(self.status[self.status != "ok"])

    @property
    def would_decline(self) -> dict[str, int]:
        """Visits that training scored although `score` would not, by the status that it would give."""
        if (column := self.table.find("would_decline")) is None:
            return {}
        cells = self.table.cells[column]
        return _commonest(cells[~is_missing(cells) & (self.status == "ok")])

    @property
    def assumed_prevalence(self) -> float | None:
        """The rate that the probabilities assume, on average, if the table says."""
        column = self.table.find("prevalence")
        rates = pd.Series(self.table.try_numbers(column)[0] if column else [], dtype=float).dropna()
        return float(rates.mean()) if len(rates) else None

    def comparators(self, scale: Scale) -> dict[str, dict[str, FloatArray]]:
        """Return the predictions of each ``branch``, and of the ``baseline`` that gives the training mean."""
        table = self.table
        branches = [c for c in table.columns if c.startswith(BRANCH) and not table.try_numbers(c)[1].any()]
        columns = {"branch": branches, "baseline": filter(None, [table.find("training_mean")])}
        return {
            kind: {column.removeprefix(BRANCH): prediction_column(table, column, scale) for column in names}
            for kind, names in columns.items()
        }

    def visit_order(self) -> tuple[FloatArray, str]:
        """Return a number that rises with each person's visits, and what it was taken from."""
        if "date" in self.columns:
            with suppress(InputError):  # unclear dates must not stop an evaluation, which names its order
                if all(dates := self.table.dates(self.columns["date"])):
                    return np.array([date.toordinal() for date in dates if date], dtype=float), "date"
        if "visit" in self.columns:
            digits = self.table.cells[self.columns["visit"]].str.extract(r"^\D*(\d+)\D*$", expand=False)
            if digits.notna().all():
                return pd.to_numeric(digits).to_numpy(dtype=float), "visit number"
        return np.arange(len(self.table), dtype=float), "row"

    def splits(self) -> dict[str, BoolArray]:
        """Return the rows of each split, headline first: test, or else dev. Without either, all under ""."""
        names = splits_of(self.table)
        if not (held_out := held_out_splits(names)):
            return {"": np.ones(len(self.table), bool)}
        rest = ~names.isin(held_out).to_numpy()
        parts = {name: (names == name).to_numpy() for name in held_out}
        return parts | ({"train or other": rest} if rest.any() else {})

    def where(self, keep: BoolArray) -> "PredictionColumns":
        """Return some of the rows."""
        if keep.all():
            return self
        extras = {name: values[keep] for name, values in self.extras.items()}
        arrays = (self.truth[keep], self.predicted[keep], extras, self.status[keep])
        return PredictionColumns(self.table.where(keep), self.columns, *arrays, self.problems)


def _commonest(reasons: pd.Series) -> dict[str, int]:
    """Counts for a report. A reason is shown only if it is one of ours or a category."""
    known = reasons.isin([*Status, "no prediction"]) | known_categories(reasons, reasons.index.tolist())
    named = known & reasons.isin(reasons.value_counts().index[:_MAX_REASONS])
    return {str(reason): n for reason, n in reasons.where(named, "other").value_counts().items()}


def read_predictions(
    table: Table, scale: Scale, chosen: Mapping[str, str] | None = None
) -> PredictionColumns:
    """Check `table` and take its labelled rows. `chosen` maps roles to columns with unusual names."""
    columns = _find_columns(table, scale, chosen or {})
    problems = list(table.problems)
    truth = read_scores(table, columns["truth"], scale)
    if (unlabelled := np.isnan(truth)).any():
        problems.append(Problem("left out", table.place_of(unlabelled), "no true score."))
        table, truth = table.where(~unlabelled), truth[~unlabelled]
    refuse_mixed_models(table)
    unseen, of_training = unseen_rows(table)
    table, truth, problems = table.where(unseen), truth[unseen], problems + of_training
    predicted = prediction_column(table, columns["predicted"], scale)
    status = read_status(table, columns.get("status"))
    status = status.mask((status == "ok") & np.isnan(predicted), "no prediction")
    if (unused := (status != "ok").to_numpy() & ~np.isnan(predicted)).any():
        problems.append(
            Problem("left out", table.place_of(unused), "a prediction, but a status other than ok.")
        )
        predicted[unused] = np.nan
    if np.isnan(predicted).all():
        raise InputError(f"{table.name} has no row with a true score, a prediction and the status ok.")
    extras = _extras(table, columns, scale, ~np.isnan(predicted), problems)
    if "speaker" in columns and (blank := np.array(table.words(columns["speaker"]), object) == "").any():
        raise InputError(
            f"{table.place_of(blank)}: {columns['speaker']} is empty or NA. Say whose visit it is."
        )
    doubts = _doubts(table, columns, scale, truth, predicted)
    problems += (Problem("warning", table.name, doubt) for doubt in doubts)
    return PredictionColumns(table, columns, truth, predicted, extras, status, tuple(problems))


def _doubts(
    table: Table, columns: Mapping[str, str], scale: Scale, truth: FloatArray, predicted: FloatArray
) -> Iterator[str]:
    if "speaker" not in columns:
        yield (
            "no speaker column, so each row is taken for a person. If people repeat, the intervals are too "
            "narrow: name the column with --column speaker=NAME."
        )
    elif "visit" in columns:
        occasion = [columns[role] for role in ("speaker", "visit", "date") if role in columns]
        repeats = table.cells.duplicated(occasion) & (table.cells[columns["visit"]] != "")
        if repeats.any():
            yield f"{repeats.sum():,} of its rows repeat a speaker and visit. Each counts as a visit."
    if set(splits_of(table).dropna()) == {"train"}:
        yield (
            "its split column marks rows as train and none as test or dev, so all rows are judged together. "
            "If the model was trained on some of them, these figures are too good: mark the others test."
        )
    if truth.max() > 3 and np.nanmin(predicted) >= 0 and np.nanmax(predicted) <= 1:
        yield (
            f"every prediction is between 0 and 1, but is read on the {scale.title} scale. For "
            "probabilities, make truth 0 or 1 and give --scale binary."
        )


def _find_columns(table: Table, scale: Scale, chosen: Mapping[str, str]) -> dict[str, str]:
    check_roles(chosen, _ROLES)
    found = {role: table.find_role(role, chosen) for role in _ROLES}
    found["truth"] = found["truth"] or table.find("true_score", *score_names(scale.name), "label")
    found["predicted"] = found["predicted"] or table.find("predicted_score", f"predicted_{scale.name}")
    found["predicted"] = found["predicted"] or (found["probability"] if scale.is_binary else None)
    for role in ("truth", "predicted"):
        if found[role] is None:
            raise no_column(table, role)
    if found["speaker"] and "speaker" not in chosen and not table.find("speaker"):
        _refuse_two_speaker_columns(table, found["speaker"])
    return {role: column for role, column in found.items() if column}


def _refuse_two_speaker_columns(table: Table, taken: str) -> None:
    """An `id` may number rows while `patient` names people. Taking it would narrow every interval."""
    people = table.cells[taken].nunique()
    for other in filter(None, map(table.find, COMMON_NAMES["speaker"])):
        if 2 < table.cells[other].nunique() < people:
            raise InputError(
                f"In {table.name}, both {taken} and {other} could name the person, and they disagree. "
                f"Choose one, as in --column speaker={other}."
            )


def _extras(
    table: Table, columns: Mapping[str, str], scale: Scale, scored: BoolArray, problems: list[Problem]
) -> dict[str, FloatArray]:
    """The optional columns that hold anything. Why one goes unused is added to `problems`."""
    extras = {"probability": table.numbers(columns["probability"])} if "probability" in columns else {}
    for role in (role for role in ("low", "high") if role in columns):
        extras[role] = prediction_column(table, columns[role], scale, interval=True)
    if column := table.find("would_decline"):
        extras["would_decline"] = (~is_missing(table.cells[column])).astype(float)
    if column := table.find("verdict"):
        extras["verdict"] = np.array(
            [_VERDICTS.get(cell.lower(), np.nan) for cell in table.text(column)], float
        )
    extras = {role: values for role, values in extras.items() if not np.isnan(values[scored]).all()}
    spoken = table.find("spoken_scale")
    if spoken and "verdict" in extras and (heeded := scored & ~is_missing(table.cells[spoken])).any():
        message = "the verdict heeds a questionnaire that was read aloud, so no verdict is judged."
        problems.append(Problem("warning", table.place_of(np.asarray(heeded)), message))
        del extras["verdict"]
    if "low" in extras and "high" in extras and (crossed := extras["low"] > extras["high"]).any():
        raise InputError(f"{table.place_of(crossed)}: low is above high. Are the columns swapped?")
    if "probability" in extras:
        if (off := (extras["probability"] < 0) | (extras["probability"] > 1)).any():
            raise InputError(f"{table.place_of(off)}: probability must be from 0 to 1. For 9%, write 0.09.")
        if (gaps := scored & np.isnan(extras["probability"])).any():
            problems.append(Problem("warning", table.place_of(gaps), "no probability, so none is judged."))
            del extras["probability"]
    of_class = extras.keys() & {"probability", "verdict"}
    if of_class and (others := [cutoff for cutoff in stated_cutoffs(table) if cutoff != scale.cutoff]):
        message = (
            f"its probabilities and verdicts are for a cut-off of {others[0]:g}, so they are not judged."
        )
        problems.append(Problem("warning", table.name, message))
        return {role: values for role, values in extras.items() if role not in of_class}
    return extras
