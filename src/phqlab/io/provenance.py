"""Which command wrote a file, and whether it has changed since.

The record lies in the user's state folder, so that results need no file beside them. It is all in the names:

contents/<digest>.<command>    a result, which is thus known wherever it is moved or copied
paths/<digest>                 a place where a result was written, so that other content there is an edit

A result from another machine or an earlier release is not in the record, and is known by its form.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from phqlab.core.corpus import Source
from phqlab.io.digest import content_digest, text_digest
from phqlab.io.predictions.writing import LEADING
from phqlab.io.run_record import OPENING, STUDY

REPORT = "report.html"
_HEAD_BYTES = 2**18
_ALSO_OF_A_TRAINING = ("predictions.csv", "metrics.csv", "bounds.csv", STUDY, REPORT)
_COMMANDS = (
    "score",
    "train",
    "validate",
    "adapt",
    "evaluate",
    "compare",
    "track",
    "features",
    "labels",
    "transcribe",
    "symptoms",
    "export",
)
_PAGE = r"<!doctype html>\n(?:.*\n){{1,9}}<title>{}</title>\n<style>"
_PREDICTIONS = (
    r"(?!.*,(text|audio|transcript),)"  # with one of these it would be someone's corpus
    f"{','.join(LEADING)},"
)
_SCORES = _PREDICTIONS + r"(?!.*,would_decline[,\n]).*,model_id(,split|,in_training)*\n"
_RECORD = re.escape(OPENING) + ".*\n "
_EVALUATION = (
    _RECORD + '"cohort": ',
    "group,level,metric,value,low,high,n_visits,n_speakers,p,p_adjusted,note\n",
    "noise,bound,metric,value,low,high\n",
    _PAGE.format("How well the model works"),
)
_COMPARISON = (
    "a,b,metric,difference,low,high,p,p_adjusted,method,group,level,note\n",
    _PAGE.format("Models compared"),
)
# How each command's results begin. Transcripts have no form here: a corrected one would look the same.
_FORMS = {
    "score": (
        _SCORES,
        "speaker,visit,symptom,rating,position,passage\n",
        _PAGE.format("Estimates and their reasons"),
    ),
    "train": (
        _SCORES,
        _PREDICTIONS + r".*,would_decline[,\n]",
        *_EVALUATION,
        *_COMPARISON,
        r'\{\n "format_version": ',
        "# Model card: ",
        r'\{"training_digest":',
        "speaker,visit,self_harm\n",
        "family,feature,level,r,low,high,p,q,",
        "measure,outcome,against,r,low,high,n_speakers\n",
    ),
    "evaluate": _EVALUATION,
    "compare": _COMPARISON,
    "track": ("speaker,result,reliable,change,smallest_detectable,", _PAGE.format("Change over time")),
    "features": (
        "speaker,visit,status(,(text_0|acoustic_0|pitch_median_st).*)?\n",
        "(speaker,visit,answer,time_s,)?F0,VUV,.*,HMPDD_12\n",
    ),
    "labels": (r"speaker,visit,date,[^,]+,positive,self_harm,flags[,\n]",),
}


def record(finished: Path, command: str) -> None:
    """Note that this file's content is a result of `command`."""
    _note(_content_note(content_digest(Source(finished)), command))


def record_place(path: Path) -> None:
    """Note that a result now lies at `path`."""
    _note(_path_note(path))


def forget(path: Path) -> None:
    """Note that the result at `path` is gone."""
    with suppress(OSError):
        _path_note(path).unlink()


def writers(path: Path) -> set[str]:
    """The commands of which this file is an unchanged result. It is empty for a user's own or edited file."""
    if recorded := _recorded(path):
        return recorded
    if was_written(path) or _in_a_recorded_result(path):
        return set()
    return _by_form(path)


def was_written(path: Path) -> bool:
    """Whether a result was put at this place, whatever is there now."""
    return os.path.exists(_path_note(path))  # noqa: PTH110  (Path.exists raises in a closed folder)


def _recorded(path: Path) -> set[str]:
    content = content_digest(Source(path))
    return {each for each in _COMMANDS if os.path.exists(_content_note(content, each))}  # noqa: PTH110


def _in_a_recorded_result(path: Path) -> bool:
    """A folder's files are recorded together, so one that is not was edited, as in a copy.

    A training is known by its model, since another release may write the very same report.
    """
    folder = path.parents[1] if path.parent.name == "model" else path.parent
    main = next(filter(Path.is_file, (folder / "model" / "model.json", folder / REPORT)), None)
    return main is not None and bool(_recorded(main) & _by_form(path))


def _by_form(path: Path) -> set[str]:
    if path.name == "weights.safetensors":
        manifest = path.with_name("model.json")
        return _by_form(manifest) if manifest.is_file() else set()
    head = _head(path)
    if record := re.match(_RECORD + r'"command": "(\w+)"', head):
        return {record[1]}
    found = {command for command, forms in _FORMS.items() if any(re.match(form, head) for form in forms)}
    if (path.parent / "model" / "model.json").is_file() and path.name in _ALSO_OF_A_TRAINING:
        return found & {"train"}
    return found - {"train"} if found & {"score", "evaluate"} else found


def _head(path: Path) -> str:
    import pyarrow.parquet as pq

    if path.suffix.lower() == ".parquet":
        with suppress(ValueError, OSError):
            return ",".join(pq.read_schema(path).names) + "\n"
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_HEAD_BYTES)


def _note(note: Path) -> None:
    with suppress(OSError):  # without a home to write in, results are still known by their form
        note.parent.mkdir(0o700, parents=True, exist_ok=True)
        note.touch()


def _content_note(content: str, command: str) -> Path:
    return user_state_path("phqlab") / "results" / "contents" / f"{content}.{command}"


def _path_note(path: Path) -> Path:
    return user_state_path("phqlab") / "results" / "paths" / text_digest(str(path.resolve()))
