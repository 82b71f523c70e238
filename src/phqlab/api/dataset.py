"""`phqlab.dataset`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from phqlab.core.arrays import FloatArray
    from phqlab.core.observation import Observation
    from phqlab.estimators.contract import Estimator


@documented
def dataset(
    corpus: options.Corpus,
    estimator: Annotated["Estimator", Option("The model whose features to extract, from `estimator()`.")],
    *,
    scale: options.Scale = None,
    cutoff: options.Cutoff = None,
    labels: options.Labels = None,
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
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> "tuple[list[Observation], FloatArray]":
    """Extract a corpus's features and labels, for use with scikit-learn's own tools.

    Returns
    -------
    X : list of Observation
        The labelled visits that have any input. Split them with `PersonFolds`.
    y : ndarray
        Their scores.

    Examples
    --------
    >>> X, y = dataset("corpus.csv", phqlab.estimator(scale="phq9"))  # doctest: +SKIP
    """
    require_extra("score", "phqlab's dataset")
    from phqlab.corpora.options import ReadOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.observations import FeatureOptions
    from phqlab.training.dataset import labelled_observations

    reading = ReadOptions(
        scale, cutoff, labels, columns or {}, date_order, participant, language, coding, answers, speakers
    )
    resources = Resources(Cache.at(cache), device, workers, cluster)
    features = FeatureOptions(resources, speech_encoder, text_encoder, keep_questionnaire, recogniser)
    return labelled_observations(corpus, estimator, reading, features)
