"""`phqlab adapt`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from phqlab.sites.adaptation import Adaptation


@documented
@recorded
def adapt(
    corpus: options.Corpus,
    out: options.OutFolder = None,
    *,
    model: options.SavedModel = None,
    folds: Annotated[int, Option("Folds of people.")] = 5,
    question: Annotated[str, Option("What people were asked, for the card and the page.")] = "",
    data_note: Annotated[str, Option("The data's source and terms, for the card.")] = "",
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
    by: options.By = None,
    prevalence: options.Prevalence = None,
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
) -> "Adaptation":
    """Fit a saved model to a new site's labelled people, of whom it needs 20.

    Their scale may be the model's or another. It is judged on held-out people, beside the model as it was and
    one that is trained from scratch.

    Returns
    -------
    Adaptation
        The new `model`, its held-out `predictions`, its `metrics`, and the `comparison` of the three.

    Examples
    --------
    >>> adapt("clinic.csv", "ours").model  # doctest: +SKIP
    """
    require_extra("score", "phqlab's adapt")
    from phqlab.corpora.options import ReadOptions
    from phqlab.evaluation.options import EvaluationOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.observations import FeatureOptions, with_recogniser
    from phqlab.sites.adaptation import adapt_model
    from phqlab.training.folds import Design
    from phqlab.training.options import TrainingOptions
    from phqlab.zoo.saving import as_model

    training = TrainingOptions(
        models=(),
        params={},
        task=None,
        test=None,
        unlabelled=None,
        question=question,
        data_note=data_note,
        reading=ReadOptions(
            scale, cutoff, labels, columns or {}, date_order, participant, language, coding, answers, speakers
        ),
        features=FeatureOptions(Resources(Cache.at(cache), device, workers, cluster), recogniser=recogniser),
        design=Design(folds, seed, learning_curve=False),
        judging=EvaluationOptions(
            options.as_tuple(by), resamples, seed, prevalence, None, retest, reliability, natural
        ),
    )
    return adapt_model(with_recogniser(as_model(model), recogniser), corpus, training, out)
