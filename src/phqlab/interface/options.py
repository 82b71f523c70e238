"""The options that several commands share. One that a single command takes is declared in its signature."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Union

from phqlab.interface.signatures import Option

if TYPE_CHECKING:
    import pandas as pd

    from phqlab.estimators.model import Model

File = str | Path
Table = Union[str, Path, "pd.DataFrame"]

# What to read, and where to write
Corpus = Annotated[
    Table, Option("A corpus table, a table of turns, or the folder of a corpus.", argument=True)
]
Inputs = Annotated[
    Table | Sequence[Table],
    Option("Recordings, transcripts, text files, a folder or a corpus.", argument=True, repeatable=True),
]
OutFolder = Annotated[
    File | None,
    Option("Folder for the results.", "DIR", required=True, in_python="Without it, nothing is written."),
]
SavedModel = Annotated[
    Union[str, Path, "Model", None], Option("A trained model's folder. The starter by default.", "DIR")
]
Params = Annotated[
    Mapping[str, object] | None, Option("The model's settings.", "KEY=VALUE", "--param", repeatable=True)
]

# How to read it
Scale = Annotated[
    str | None, Option("phq8, phq9, phq2, gad7, sds, bdi2, hamd17, binary, or a range such as 0-3.")
]
Cutoff = Annotated[float | None, Option("The lowest score that counts as positive.")]
Labels = Annotated[Table | None, Option("A table of scores to join.", "TABLE")]
Features = Annotated[Table | None, Option("A table of your own numbers for each visit.", "TABLE")]
Covariates = Annotated[
    str | Sequence[str] | None,
    Option("A column for the model to use too, such as age.", "COLUMN", "--covariate", repeatable=True),
]
Columns = Annotated[
    Mapping[str, str] | None,
    Option("The column that has a role, as in speaker=record_id.", "ROLE=NAME", "--column", repeatable=True),
]
DateOrder = Annotated[str | None, Option("How to read dates such as 01/02/2024: dmy or mdy.", "dmy|mdy")]
Coding = Annotated[
    str | None, Option("Where items do not show it: 0-3 or 1-4; for the SDS, reversed or unreversed.")
]
Answers = Annotated[
    Table | None, Option("A table of answer and points, for answers that phqlab does not know.", "FILE")
]
Participant = Annotated[
    str | None, Option("Whose speech to use: a transcript's speaker, 'channel 2' or 'voice 1'.")
]
Speakers = Annotated[int | None, Option("How many people speak in a recording. Detected by default.", "N")]
Language = Annotated[str | None, Option("A code such as en or zh. Detected by default.")]

# Features
SpeechEncoder = Annotated[
    str | None, Option("The Whisper model for the sound, and by default for the words.", "NAME")
]
Recogniser = Annotated[
    str | None, Option("The Whisper model that writes the words: a hub name or a folder.", "NAME")
]
TextEncoder = Annotated[str | None, Option("A text encoder's hub name or folder.", "NAME")]
KeepQuestionnaire = Annotated[bool, Option("Do not cut out a questionnaire that is read aloud.")]

# Evaluation
By = Annotated[
    str | Sequence[str] | None, Option("Report subgroups by this column.", "COLUMN", repeatable=True)
]
Threshold = Annotated[
    float | None, Option("The prediction from which a visit is called positive. The cut-off by default.")
]
Prevalence = Annotated[float | None, Option("The rate of depression among your people, from 0 to 1.")]
Population = Annotated[
    Table | None,
    Option("Whose scores to assume: public, training, or a table of scores. It narrows the interval.", "WHO"),
]
Retest = Annotated[
    Table | None, Option("Test-retest pairs, in two columns such as first and second.", "FILE")
]
Reliability = Annotated[float | None, Option("The labels' test-retest correlation, without pairs.")]
Natural = Annotated[
    Table | None, Option("A population's scores (score, weight), to reweight the MAE to.", "FILE")
]
Width = Annotated[float, Option("Work out how many people a 95% interval this wide needs.")]
Resamples = Annotated[int, Option("Resamples of people behind each interval.")]
Seed = Annotated[int, Option("Seed for everything random.")]
ErrorSd = Annotated[float | None, Option("The SD of the model's error within a person, if known.", "SD")]

# Where the work runs
Cache = Annotated[
    File | bool | None,
    Option("Folder for cached words and features.", "DIR", in_python="False keeps nothing."),
]
Device = Annotated[str, Option("auto, cpu or cuda.")]
Workers = Annotated[int, Option("Local processes to share the work.", "N")]
Cluster = Annotated[str | None, Option("A Dask scheduler to run on.", "ADDRESS")]


def as_tuple(given: Any) -> tuple[Any, ...]:
    """The values of an option that takes none, one or several. A text or a DataFrame is one."""
    if given is None:
        return ()
    is_one = isinstance(given, File) or hasattr(given, "columns")
    return (given,) if is_one else tuple(given)
