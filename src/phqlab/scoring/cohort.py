"""From a table of predictions, and what the training knows, to the study's `Cohort`."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.scale import Scale
from phqlab.corpora.checks.same_person import one_id
from phqlab.evaluation.generalization.cohort import Cohort, Part, Stage, table_one
from phqlab.evaluation.options import TrainingRun
from phqlab.evaluation.sample import Groups, Sample
from phqlab.io.predictions.columns import read_scores
from phqlab.io.predictions.reading import PredictionColumns, read_predictions
from phqlab.io.predictions.records import typed_table
from phqlab.io.predictions.subgroups import AGE_NAMES, chosen_groups, read_measurements, sensible_groups
from phqlab.io.tables.columns import name_key
from phqlab.io.tables.table import Table

_USUAL = (*AGE_NAMES, "gender", "sex", "性别")


def cohort_of(
    table: Table, read: PredictionColumns, sample: Sample, by: Sequence[str], run: TrainingRun
) -> Cohort:
    """`read` and `sample` are the labelled rows of `table`. Declined visits are in the flow alone."""
    scale, names = sample.scale, [*_USUAL, *run.attributes]
    everyone = Part(sample.person, sample.truth, _attributes(read.table, sample.person, names, by))
    scored = ~np.isnan(sample.predicted)
    parts = {split or "all": everyone.where(rows & scored) for split, rows in read.splits().items()}
    n_trained, n_people = 0, sample.n_people if len(sample) == len(table) else _count_people(table, read)
    if run.labelled is not None and len(run.labelled) > len(table):
        person = _people(run.labelled["speaker"].tolist())
        attributes = _attributes(typed_table(run.labelled, ""), person, names, by)
        held_out = pd.MultiIndex.from_arrays([table.text("speaker"), table.text("visit")])
        trained = ~pd.MultiIndex.from_frame(run.labelled[["speaker", "visit"]]).isin(held_out)
        labelled = Part(person, run.labelled["truth"].to_numpy(float), attributes)
        parts = {"train": labelled.where(trained), **parts}
        n_trained, n_people = int(trained.sum()), len(np.unique(person))
    if run.other is not None:
        other = read_predictions(typed_table(run.other, run.other_name), scale)
        person = _people(other.table.text("speaker"))
        known = [name for name in by if other.table.find(name)]
        part = Part(person, other.truth, _attributes(other.table, person, names, known))
        parts[f"external ({run.other_name})"] = part.where(~np.isnan(other.predicted))
    n_unlabelled = int(np.isnan(read_scores(table, read.columns["truth"], scale)).sum())
    first = Stage("Read", len(table) + n_trained + run.n_unlabelled, n_people + run.n_people_unlabelled, {})
    reasons = {
        "no label": n_unlabelled + run.n_unlabelled,
        "not held out from training": n_trained + len(table) - len(sample) - n_unlabelled,
    }
    skipped = sum(problem.severity == "left out" for problem in run.problems) - bool(run.n_unlabelled)
    return Cohort(table_one(parts, scale), [first, *_later_stages(read, sample, reasons, scale)], skipped)


def _later_stages(
    read: PredictionColumns, sample: Sample, reasons: dict[str, int], scale: Scale
) -> Iterator[Stage]:
    def stage(name: str, part: Sample, left_out: dict[str, int]) -> Stage:
        return Stage(name, len(part), part.n_people, {reason: int(n) for reason, n in left_out.items() if n})

    (split, rows), *others = read.splits().items()
    apart = {f"in the {name} split, reported apart": int(each.sum()) for name, each in others}
    main = sample.where(rows)
    yield stage(f"Labelled, in the {split} split" if split else "Labelled", main, reasons | apart)
    yield stage("Evaluated", main.scored, {f"declined: {s}": n for s, n in read.where(rows).declined.items()})
    if scale.cutoff is not None:
        yield stage("Negative", main.scored.where(~main.scored.positive), {})
        yield stage("Positive", main.scored.where(main.scored.positive), {})


def _people(speakers: Sequence[str]) -> IntArray:
    return pd.factorize(pd.Series(one_id(speakers)))[0].astype(np.int64)


def _count_people(table: Table, read: PredictionColumns) -> int:
    speaker = read.columns.get("speaker")
    return len(set(one_id([each for each in set(table.text(speaker)) if each]))) if speaker else len(table)


def _attributes(
    table: Table, person: IntArray, names: Iterable[str], by: Sequence[str]
) -> dict[str, FloatArray | Groups]:
    found = dict.fromkeys(filter(None, map(table.find, names)))
    columns = [column for column in found if "selfharm" not in name_key(column)]
    groups = sensible_groups(table, columns, person) | chosen_groups(table, by)
    return {**groups, **read_measurements(table, dict.fromkeys([*columns, *groups]))}
