"""`phqlab symptoms`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    import pandas as pd


@documented
@recorded
def symptoms(
    inputs: options.Inputs,
    out: Annotated[
        options.File | None, Option("Write a row for each visit and symptom.", "FILE.csv", required=True)
    ] = None,
    *,
    quotes: Annotated[bool, Option("Add the person's words behind each finding.")] = False,
    columns: options.Columns = None,
    date_order: options.DateOrder = None,
    participant: options.Participant = None,
    speakers: options.Speakers = None,
    language: options.Language = None,
    recogniser: options.Recogniser = None,
    speech_encoder: options.SpeechEncoder = None,
    text_encoder: options.TextEncoder = None,
    cache: options.Cache = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
    cluster: options.Cluster = None,
) -> "pd.DataFrame":
    """List which of the PHQ's nine symptoms each person reports or denies.

    Only what they say of themselves, for now, counts. It reads English and Chinese.

    Returns
    -------
    DataFrame
        `speaker`, `visit`, `symptom` and `finding`: ``reported``, ``denied`` or ``not mentioned``. It is
        missing where a visit has no words in those languages, or no clear participant. With `quotes`, there
        are also `quotes` and `set_aside`, which has other people's, past and supposed symptoms.

    Examples
    --------
    >>> symptoms("interview.vtt").query("finding == 'reported'")  # doctest: +SKIP
    """
    require_extra("score", "phqlab's symptoms")
    from phqlab.corpora.options import ReadOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.observations import FeatureOptions
    from phqlab.scoring.symptoms import symptom_table

    reading = ReadOptions(
        columns=columns or {},
        date_order=date_order,
        participant=participant,
        language=language,
        n_speakers=speakers,
    )
    resources = Resources(Cache.at(cache), device, workers, cluster)
    features = FeatureOptions(resources, speech_encoder, text_encoder, recogniser=recogniser)
    return symptom_table(options.as_tuple(inputs), reading, features, out, quotes)
