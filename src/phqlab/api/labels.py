"""`phqlab labels`."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.recording import recorded
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    import pandas as pd


@documented
@recorded
def labels(
    table: Annotated[
        options.Table | Sequence[options.Table],
        Option(
            "An export of a questionnaire, or recordings, transcripts, a folder or a corpus of calls.",
            argument=True,
            repeatable=True,
        ),
    ],
    out: Annotated[options.File | None, Option("File for the totals.", "FILE.csv", required=True)] = None,
    *,
    scale: options.Scale = None,
    cutoff: options.Cutoff = None,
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
) -> "pd.DataFrame":
    """Score a questionnaire, exported or read aloud: a total and flags for each form.

    An impossible answer raises `InputError`. Whatever else was found comes as a `PhqlabWarning`.

    Returns
    -------
    DataFrame
        A row for each form: `speaker`, `visit`, `date`, the total in a column named for the scale,
        `positive` and `self_harm` (1, 0, or missing where unknown), `flags`, and the attributes.
        From calls it has a row for each visit, and each item's points in place of the attributes.

    Examples
    --------
    >>> import pandas as pd
    >>> form = pd.DataFrame({"id": ["007"], "PHQ2_1": ["Several days"], "PHQ2_2": ["Nearly every day"]})
    >>> labels(form)[["speaker", "phq2", "positive"]].to_numpy().tolist()
    [['007', 4.0, 1]]
    """
    from phqlab.corpora.options import ReadOptions
    from phqlab.extraction.cache import Cache
    from phqlab.extraction.executors import Resources
    from phqlab.scoring.labels import label_inputs

    reading = ReadOptions(
        scale,
        cutoff,
        columns=columns or {},
        date_order=date_order,
        participant=participant,
        language=language,
        coding=coding,
        answers=answers,
        n_speakers=speakers,
    )
    resources = Resources(Cache.at(cache), device, workers)
    require_models = partial(require_extra, "score", "phqlab's labels")
    return label_inputs(options.as_tuple(table), reading, resources, out, require_models, recogniser)
