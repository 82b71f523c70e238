"""`phqlab features`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    import pandas as pd


@documented
@recorded
def features(
    inputs: options.Inputs,
    out: Annotated[options.File | None, Option("A .csv or .parquet file.", "FILE", required=True)] = None,
    *,
    set: Annotated[
        str | Sequence[str], Option("text, acoustic, voice, several with commas, or covarep.", "NAME")
    ] = "text,acoustic,voice",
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
) -> "pd.DataFrame":
    """Write the features of the participant's words and speech.

    Returns
    -------
    DataFrame
        For ``text``, ``acoustic`` and ``voice``, a row for each visit, empty where it lacks that input. For
        ``covarep``, a row for each 10 ms: the 74 columns alone for one recording, and for several, after
        `speaker`, `visit`, `answer` and `time_s`.

    Examples
    --------
    >>> features("answer.wav", set="voice")["pitch_median_st"]  # doctest: +SKIP
    """
    require_extra("score", "phqlab's features")
    from phqlab.corpora.read import ReadOptions, read_inputs
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.io.outputs import Outputs
    from phqlab.scoring.features import feature_sets, feature_table, write_features
    from phqlab.scoring.observations import FeatureOptions

    names, sources = feature_sets(set), options.as_tuple(inputs)
    reading = ReadOptions(
        scale, cutoff, labels, columns or {}, date_order, participant, language, coding, answers, speakers
    )
    resources = Resources(Cache.at(cache), device, workers, cluster)
    outputs = Outputs("features", [out], inputs=[*sources, labels, answers])
    corpus = read_inputs(sources, reading)
    outputs.protect(corpus)
    table = feature_table(
        corpus, names, FeatureOptions(resources, speech_encoder, text_encoder, keep_questionnaire, recogniser)
    )
    outputs.write_file(out, lambda path: write_features(table, path))
    return table
