"""From files to an estimate for each visit, or the reason why there is none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from phqlab.core.corpus import Corpus
from phqlab.core.errors import InputError
from phqlab.corpora.options import ReadOptions, TableSource
from phqlab.corpora.read import read_inputs
from phqlab.estimators.contract import Estimator
from phqlab.estimators.model import Model
from phqlab.evaluation.options import check_share
from phqlab.extraction.executors import Resources
from phqlab.interview.patterns import Items
from phqlab.io.outputs import Destination, Outputs, output_path
from phqlab.io.predictions.writing import SCORED, to_frame
from phqlab.io.problems import warn_all
from phqlab.io.tables.writing import write_csv
from phqlab.scoring import observations as observing
from phqlab.scoring.predicting import reading_for, restated, score_visits
from phqlab.scoring.roster import with_membership
from phqlab.scoring.zero_shot import check_params, names_a_recipe, zero_shot_model
from phqlab.zoo.saving import as_model


@dataclass(frozen=True, slots=True)
class ScoringOptions:
    """How to score: the options of `phqlab.score`. Making one checks it."""

    model: str | Path | Model | None
    params: Mapping[str, object]
    prevalence: float | None
    reading: ReadOptions
    resources: Resources
    population: TableSource | None = None
    items: TableSource | None = None
    recogniser: str | None = None

    def __post_init__(self) -> None:
        check_params(self.params)
        check_share("prevalence", self.prevalence)


def score_inputs(
    inputs: Sequence[TableSource],
    options: ScoringOptions,
    out: Destination,
    report: Destination,
    passages: Destination,
) -> pd.DataFrame:
    """Score every visit, and write the table, the report and the passages where they are asked for."""
    reading, resources = options.reading, options.resources
    named = [
        *inputs,
        reading.labels,
        reading.answers,
        reading.features,
        options.population,
        options.items,
        *options.params.values(),
    ]
    outputs = Outputs("score", [out, report, passages], inputs=named)
    saved = None if names_a_recipe(options.model) else _saved_model(options, bool(passages))
    corpus = read_inputs(inputs, reading_for(saved, reading))
    outputs.protect(corpus)
    corpus, answered = _with_answered_items(corpus, saved, options, report)
    if report := output_path(report):
        if not (saved and saved.calibrations):
            raise InputError("--report needs a model that was trained on labels. Use --passages instead.")
        from phqlab.scoring.explanations import check_report

        check_report(report, corpus)
    if saved:
        saved.estimator.on(resources.device)
        model, X = saved, observing.observe_for(saved, corpus, resources)
    else:
        if options.population is not None:
            raise InputError("--population needs a model that was trained on labels. Leave it out.")
        features = observing.FeatureOptions(resources, recogniser=options.recogniser)
        model, X = zero_shot_model(str(options.model), corpus, options.params, reading, features)
    observing.refuse_if_all_unreadable(corpus, X)
    warn_all(observing.problems_in(corpus, X))
    predictions = score_visits(model, corpus, X, None)
    if answered:
        from phqlab.interview.evidence import with_items

        rows = zip(predictions, model.distributions(X), answered, strict=True)
        predictions = [with_items(model, *row) for row in rows]
    predictions = with_membership(predictions, model, corpus, resources)
    table = to_frame(predictions, SCORED)
    outputs.write_file(out, lambda path: write_csv(table, path))
    if report or passages:
        from phqlab.scoring.explanations import write_passages, write_report

        outputs.write_file(
            report, lambda path: write_report(path, model, X, predictions, resources.device), private=True
        )
        outputs.write_file(passages, lambda path: write_passages(path, model, X, predictions), private=True)
    table.attrs["openings"] = observing.openings_in(X)
    return table


def _with_answered_items(
    corpus: Corpus, model: Model | None, options: ScoringOptions, report: Destination
) -> tuple[Corpus, list[Items]]:
    if options.items is None:
        return corpus, []
    from phqlab.interview.evidence import check_items
    from phqlab.scoring.answered import join_items

    if model is None:
        raise InputError("--items needs a model that was trained on labels. Leave it out.")
    if report:
        raise InputError(
            "--report explains an estimate by its words, not its items. Leave out one of the two."
        )
    corpus, answered = join_items(corpus, options.items, options.reading)
    for items in answered:
        check_items(items, model.scale)
    return corpus, answered


def _saved_model(options: ScoringOptions, with_passages: bool) -> Model:
    model = observing.with_recogniser(as_model(options.model), options.recogniser)
    model = restated(model, options.reading.scale, options.population, options.prevalence)
    if (cutoff := options.reading.cutoff) not in (None, model.scale.cutoff):
        raise InputError(f"This model is not calibrated for --cutoff {cutoff:g}. Train one with it.")
    if options.params:
        raise InputError("A saved model keeps the parameters that it was trained with. Leave out --param.")
    if with_passages and type(model.estimator).evidence is Estimator.evidence:
        raise InputError(f"--passages needs a model that rates symptoms, which {model.name} does not.")
    return model
