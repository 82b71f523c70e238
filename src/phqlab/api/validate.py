"""`phqlab validate`."""

from typing import TYPE_CHECKING

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import documented

if TYPE_CHECKING:
    from phqlab.sites.validation import Validation


@documented
@recorded
def validate(
    corpus: options.Corpus,
    out: options.OutFolder = None,
    *,
    model: options.SavedModel = None,
    population: options.Population = None,
    prevalence: options.Prevalence = None,
    scale: options.Scale = None,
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
    by: options.By = None,
    retest: options.Retest = None,
    reliability: options.Reliability = None,
    natural: options.Natural = None,
    resamples: options.Resamples = 10_000,
    seed: options.Seed = 0,
    recogniser: options.Recogniser = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> "Validation":
    """Judge a saved model on new people. Without labels, report how they differ from its own.

    Everyone is evaluated, and those whom the model would decline are also shown apart. People that it was
    trained on are refused.

    Returns
    -------
    Validation
        The `verdict`, and the tables `predictions`, `metrics` and `drift`.

    Examples
    --------
    >>> validate("clinic.csv", "validation", model="results").verdict  # doctest: +SKIP
    """
    require_extra("score", "phqlab's validate")
    from phqlab.corpora.options import ReadOptions
    from phqlab.evaluation.options import EvaluationOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.observations import with_recogniser
    from phqlab.sites.validation import validate_model
    from phqlab.zoo.saving import as_model

    reading = ReadOptions(
        scale,
        None,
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
    judging = EvaluationOptions(
        options.as_tuple(by), resamples, seed, prevalence, None, retest, reliability, natural
    )
    resources = Resources(Cache.at(cache), device, workers, cluster)
    return validate_model(
        with_recogniser(as_model(model), recogniser),
        corpus,
        out,
        population=population,
        reading=reading,
        judging=judging,
        resources=resources,
    )
