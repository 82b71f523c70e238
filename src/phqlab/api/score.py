"""`phqlab score`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    import pandas as pd


@documented
@recorded
def score(
    inputs: options.Inputs,
    out: Annotated[options.File | None, Option("Write a row for each visit.", "FILE.csv")] = None,
    *,
    model: options.SavedModel = None,
    report: Annotated[
        options.File | None, Option("Write each estimate's reasons, with the person's words.", "FILE.html")
    ] = None,
    passages: Annotated[
        options.File | None, Option("Write the words behind each of llm-rater's ratings.", "FILE.csv")
    ] = None,
    items: Annotated[
        options.Table | None, Option("Answered PHQ items (phq9_1 to phq9_9), to use as evidence.", "TABLE")
    ] = None,
    params: options.Params = None,
    population: options.Population = None,
    prevalence: options.Prevalence = None,
    scale: options.Scale = None,
    cutoff: options.Cutoff = None,
    labels: options.Labels = None,
    features: options.Features = None,
    covariates: options.Covariates = None,
    columns: options.Columns = None,
    date_order: options.DateOrder = None,
    coding: options.Coding = None,
    answers: options.Answers = None,
    participant: options.Participant = None,
    speakers: options.Speakers = None,
    language: options.Language = None,
    recogniser: options.Recogniser = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> "pd.DataFrame":
    """Estimate a score for each visit, or say why not.

    `model` may also be ``llm-rater``, which needs no training and is the only one to take `params`. `scale`
    chooses among a model's outcomes.

    Returns
    -------
    DataFrame
        A row for each visit. A declined visit has its reason in `status`, and no numbers. The numbers
        assume the model's own population, unless `population` or `prevalence` names another. Where it is
        unclear who the participant is, ``attrs["openings"]`` says how each speaker begins.

    Examples
    --------
    >>> score("answer.wav")[["predicted", "low", "high", "status"]]  # doctest: +SKIP
    """
    require_extra("score", "phqlab's score")
    from phqlab.corpora.options import ReadOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.score import ScoringOptions, score_inputs

    reading = ReadOptions(
        scale,
        cutoff,
        labels,
        columns or {},
        date_order,
        participant,
        language,
        coding,
        answers,
        speakers,
        features,
        options.as_tuple(covariates),
    )
    resources = Resources(Cache.at(cache), device, workers, cluster)
    scoring = ScoringOptions(
        model, params or {}, prevalence, reading, resources, population, items, recogniser
    )
    return score_inputs(options.as_tuple(inputs), scoring, out, report, passages)
