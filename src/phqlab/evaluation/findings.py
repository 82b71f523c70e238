"""The whole evaluation of one model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from phqlab.core.corpus import Problem
from phqlab.core.scale import Scale
from phqlab.evaluation.change.agreement import ChangeAgreement, change_agreement
from phqlab.evaluation.comparators import against_model, comparator_samples, on_scored
from phqlab.evaluation.generalization import transfer
from phqlab.evaluation.generalization.cohort import Cohort
from phqlab.evaluation.generalization.subgroups import Subgroups, subgroups
from phqlab.evaluation.inference.resampling import Resampler
from phqlab.evaluation.label_noise.bounds import Bounds, label_noise_bounds
from phqlab.evaluation.metrics import curves
from phqlab.evaluation.metrics.catalogue import BRIEF, all_names
from phqlab.evaluation.metrics.curves import Curve, Plots
from phqlab.evaluation.metrics.measuring import MetricRequest, MetricSet, draw, measure, measure_together
from phqlab.evaluation.metrics.reference_population import ReferencePopulation
from phqlab.evaluation.options import EvaluationOptions, TrainingRun
from phqlab.evaluation.prediction_set import EvaluationData, PredictionSet
from phqlab.evaluation.sample import Sample

_CALIBRATION = ("bias", "coverage")


@dataclass(frozen=True, slots=True)
class Population:
    """What is found for each population: the one held out, and any other that the model was tried on.

    `by_abstention` parts the visits that the model would decline in use from the rest, if there are any.
    `by_band` has each true severity band, if the predictions have intervals.
    """

    predictions: PredictionSet
    overall: MetricSet
    roc: Curve | None
    subgroups: Subgroups
    by_age: Mapping[str, Mapping[int, MetricSet]]
    stability: Mapping[str, MetricSet]
    change: ChangeAgreement | None
    by_abstention: Mapping[str, MetricSet]
    by_band: Mapping[str, MetricSet]


@dataclass(frozen=True, slots=True)
class Findings:
    """`main` is the split named `split`, or everything. `rivals` maps a kind, then a name, to figures.

    The kinds are ``branch``, ``baseline`` and ``shortcut``, each tested against the model on shared visits.
    `doubts` are those of the `problems` that bear on whether the figures can be trusted.
    """

    options: EvaluationOptions
    run: TrainingRun | None
    split: str
    main: Population
    other: Population | None
    other_splits: Mapping[str, MetricSet]
    rivals: Mapping[str, Mapping[str, MetricSet]]
    branch_subgroups: Mapping[str, Subgroups]
    learning_curve: Mapping[int, MetricSet]
    bounds: list[Bounds]
    precision: transfer.Precision
    plots: Plots
    problems: tuple[Problem, ...]
    doubts: tuple[Problem, ...]
    cohort: Cohort | None = None

    @property
    def scale(self) -> Scale:
        """The scale that was predicted."""
        return self.main.predictions.sample.scale

    @property
    def other_name(self) -> str:
        """The name of the other population, or ""."""
        return self.other.predictions.name if self.other else ""

    @property
    def flagged_shortcuts(self) -> dict[str, MetricSet]:
        """The shortcuts whose AUC or correlation has an interval above chance."""
        shortcuts = self.rivals.get("shortcut", {})
        return {name: f for name, f in shortcuts.items() if f["auc"].low > 0.5 or f["pearson"].low > 0}


def examine(data: EvaluationData, options: EvaluationOptions, run: TrainingRun | None = None) -> Findings:
    """Work out everything that the tables and the report show."""
    known, sample, groups = run or TrainingRun(), data.main.sample, data.main.groups
    resampler = _resampler(sample, options)
    main = _population(data.main, data.reference, options)
    rivals = comparator_samples(data.main, known)
    smaller = {n: on_scored(sample, values[data.main.rows]) for n, values in known.learning_curve.items()}
    return Findings(
        options=options,
        run=run,
        split=data.split,
        main=main,
        other=_population(data.other, data.reference, options) if data.other else None,
        other_splits={name: _overall(s, data.reference, options) for name, s in data.other_splits.items()},
        rivals={kind: against_model(sample, models, resampler) for kind, models in rivals.items() if models},
        branch_subgroups={
            name: subgroups(branch, groups, resampler, ("auc", "mae"), ())
            for name, branch in rivals["branch"].items()
            if groups
        },
        learning_curve=measure(dict(sorted(smaller.items())), BRIEF, resampler),
        bounds=label_noise_bounds(sample.scored, resampler, data.retest_pairs, options.reliability),
        precision=transfer.precision(sample, main.overall, resampler, options.width, options.prevalence),
        plots=replace(
            curves.plots_of(sample.scored, main.overall, resampler), distributions=_distributions(data)
        ),
        problems=(*known.problems, *data.problems),
        doubts=tuple(problem for problem in data.problems if problem.severity == "warning"),
    )


def _resampler(sample: Sample, options: EvaluationOptions) -> Resampler:
    return Resampler(sample.n_people, options.resamples, options.seed)


def _everything(
    sample: Sample, reference: ReferencePopulation | None, options: EvaluationOptions
) -> MetricRequest:
    return MetricRequest(sample, all_names(sample.scale), reference, options.prevalence)


def _overall(sample: Sample, reference: ReferencePopulation | None, options: EvaluationOptions) -> MetricSet:
    return draw({0: _everything(sample, reference, options)}, _resampler(sample, options))[0].figures()


def _population(
    predictions: PredictionSet, reference: ReferencePopulation | None, options: EvaluationOptions
) -> Population:
    sample, age = predictions.sample, predictions.age
    resampler = _resampler(sample, options)
    by_age = {} if age is None else transfer.age_requests(sample, age)
    found = measure_together(
        {
            "overall": {0: _everything(sample, reference, options)},
            "abstention": _by_abstention(sample.scored),
            "band": _by_band(sample.scored),
            **by_age,
        },
        resampler,
    )
    overall, stability = found["overall"][0], {}
    if stable := transfer.stability_groups(sample):
        repeated = stable["stable"] | stable["changing"]
        within = {"": {name: members[repeated] for name, members in stable.items()}}
        stability = subgroups(sample.where(repeated), within, resampler, BRIEF, ("prevalence",))[""]
    return Population(
        predictions,
        overall,
        roc=curves.roc_curve(sample.scored.positive, sample.scored.predicted) if "auc" in overall else None,
        subgroups=subgroups(sample, predictions.groups, resampler),
        by_age={side: found[side] for side in by_age},
        stability=stability,
        change=change_agreement(sample, predictions.time, predictions.ordered_by, resampler),
        by_abstention=found["abstention"],
        by_band=found["band"],
    )


def _by_abstention(sample: Sample) -> dict[str, MetricRequest]:
    declined = sample.extras.get("would_decline", np.zeros(0)) > 0
    parts = {"would be scored": ~declined, "would be declined": declined} if declined.any() else {}
    names = (*BRIEF, *_CALIBRATION)
    return {name: MetricRequest(sample.where(rows), names) for name, rows in parts.items() if rows.any()}


def _by_band(sample: Sample) -> dict[str, MetricRequest]:
    if not {"low", "high"} <= sample.extras.keys() or not sample.scale.bands:
        return {}
    band, names = sample.scale.band_index(sample.truth), ("mae", *_CALIBRATION)
    return {
        sample.scale.bands[i].name: MetricRequest(sample.where(band == i), names) for i in np.unique(band)
    }


def _distributions(data: EvaluationData) -> dict[str, dict[str, Curve]]:
    """Scores and ages in the training corpus and in the other population."""
    if data.other is None:
        return {}
    found = {"score": curves.histograms({"home": data.home_scores, "other": data.other.sample.truth})}
    ages = {"home": data.home_ages, "other": data.other.age}
    if known := {name: values for name, values in ages.items() if values is not None}:
        found["age"] = curves.histograms(known)
    return found
