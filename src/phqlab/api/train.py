"""`phqlab train`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Union

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from phqlab.training.results import Training


@documented
@recorded
def train(
    corpus: options.Corpus,
    out: options.OutFolder = None,
    *,
    model: Annotated[
        Union[str, "BaseEstimator", Sequence[Union[str, "BaseEstimator"]]],
        Option("A model, or several with commas.", "NAME", in_python="Also a scikit-learn estimator."),
    ] = "default",
    params: options.Params = None,
    task: Annotated[str | None, Option("score, bands or binary. By default the model's own.")] = None,
    folds: Annotated[int | None, Option("Folds of people. By default the corpus's own split, or 5.")] = None,
    test: Annotated[options.Table | None, Option("Also score another population.", "CORPUS")] = None,
    unlabelled: Annotated[options.Table | None, Option("More data to pretrain on.", "CORPUS")] = None,
    repeats_in_training: Annotated[bool, Option("Hold out only people with one visit.")] = False,
    learning_curve: Annotated[
        bool | None, Option("Also train on fewer people. By default, only for quick models.")
    ] = None,
    question: Annotated[str, Option("What people were asked, for the card and the page.")] = "",
    data_note: Annotated[str, Option("The data's source and terms, for the card.")] = "",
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
    speech_encoder: options.SpeechEncoder = None,
    text_encoder: options.TextEncoder = None,
    keep_questionnaire: options.KeepQuestionnaire = False,
    threshold: options.Threshold = None,
    by: options.By = None,
    prevalence: options.Prevalence = None,
    retest: options.Retest = None,
    reliability: options.Reliability = None,
    natural: options.Natural = None,
    width: options.Width = 0.1,
    resamples: options.Resamples = 10_000,
    seed: options.Seed = 0,
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> "Training":
    """Train a model on a labelled corpus, and judge it on held-out people.

    `models` lists the names. Several models share the folds and are compared, and each of the `params` goes
    to those that have it.

    Returns
    -------
    Training
        The `model`, its held-out `predictions` and its `metrics`. With several models, these are the first
        one's, `runs` has them all by name, and `comparison` has their differences.

    Examples
    --------
    >>> train("corpus.csv", "results", by="gender").metrics  # doctest: +SKIP
    """
    require_extra("score", "phqlab's train")
    from phqlab.corpora.options import ReadOptions
    from phqlab.evaluation.options import EvaluationOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.observations import FeatureOptions
    from phqlab.training.folds import Design
    from phqlab.training.options import TrainingOptions, name_models
    from phqlab.training.train import train_models

    resources = Resources(Cache.at(cache), device, workers, cluster)
    named = name_models(model)
    training = TrainingOptions(
        models=tuple(named),
        own_models={name: each for name, each in named.items() if not isinstance(each, str)},
        params=params or {},
        task=task,
        test=test,
        unlabelled=unlabelled,
        question=question,
        data_note=data_note,
        reading=ReadOptions(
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
        ),
        features=FeatureOptions(resources, speech_encoder, text_encoder, keep_questionnaire, recogniser),
        design=Design(folds, seed, repeats_in_training, learning_curve),
        judging=EvaluationOptions(
            options.as_tuple(by), resamples, seed, prevalence, threshold, retest, reliability, natural, width
        ),
    )
    return train_models(corpus, training, out)
