"""Labels from a questionnaire's export, or from calls in which it is read aloud."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from phqlab.core.corpus import Visit
from phqlab.core.errors import InputError
from phqlab.core.observation import Observation
from phqlab.core.prediction import Status
from phqlab.core.scale import Scale, get_scale
from phqlab.core.spoken import N_ITEMS, SpokenForm
from phqlab.corpora.labels import score_forms, write_forms
from phqlab.corpora.loose_files import MEDIA_SUFFIXES
from phqlab.corpora.options import ReadOptions, TableSource
from phqlab.corpora.questionnaires.choosing import questionnaires_in
from phqlab.corpora.read import read_inputs
from phqlab.corpora.tables.kinds import is_one_conversation
from phqlab.corpora.transcripts.read import TRANSCRIPT_SUFFIXES
from phqlab.extraction.executors import Resources
from phqlab.io.outputs import Destination, Outputs
from phqlab.io.problems import warn_all
from phqlab.io.tables.read import TABLE_SUFFIXES, read_table
from phqlab.io.tables.table import Table

_TRANSCRIPT_ONLY = TRANSCRIPT_SUFFIXES - set(TABLE_SUFFIXES) | {".txt"}


def label_inputs(
    inputs: Sequence[TableSource],
    reading: ReadOptions,
    resources: Resources,
    out: Destination,
    require_models: Callable[[], object],
    recogniser: str | None = None,
) -> pd.DataFrame:
    """A row for each form, which is also written to `out`. See `phqlab.labels`.

    `require_models` is called before any talk is read. An export needs none.
    """
    if len(reading.outcomes) > 1:
        raise InputError("labels scores one scale at a time. Give --scale one name.")
    outputs = Outputs("labels", [out], inputs=[*inputs, reading.answers])
    export = _export(inputs[0], reading) if len(inputs) == 1 else None
    if export is None:
        require_models()
    forms = (
        _spoken(inputs, reading, resources, outputs, recogniser)
        if export is None
        else score_forms(export, reading)
    )
    outputs.write_file(out, lambda path: write_forms(forms, path))
    return forms


def _export(given: TableSource, reading: ReadOptions) -> Table | None:
    """The table, unless what is given holds talk and no scores."""
    suffix = "" if isinstance(given, pd.DataFrame) else Path(given).suffix.lower()
    if suffix in MEDIA_SUFFIXES or (
        not isinstance(given, pd.DataFrame) and Path(given).expanduser().is_dir()
    ):
        return None
    try:
        table = read_table(given)
    except InputError:
        if suffix in _TRANSCRIPT_ONLY or str(given).endswith("_TRANSCRIPT.csv"):
            return None
        raise
    if "items" in reading.columns or table.find_role("score", reading.columns) or questionnaires_in(table):
        return table
    talk = any(table.find_role(role, reading.columns) for role in ("audio", "text", "transcript"))
    return None if talk or suffix in _TRANSCRIPT_ONLY or is_one_conversation(table, reading) else table


def _spoken(
    inputs: Sequence[TableSource],
    reading: ReadOptions,
    resources: Resources,
    outputs: Outputs,
    recogniser: str | None,
) -> pd.DataFrame:
    from phqlab.extraction.answers import ExtractionSettings
    from phqlab.extraction.pipeline import extract_features
    from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER
    from phqlab.io.weights.encoders import located
    from phqlab.scoring.observations import problems_in, refuse_if_all_unreadable
    from phqlab.scoring.spoken import forms_in

    if reading.label_scale and reading.label_scale.name not in N_ITEMS:
        raise InputError(f"A questionnaire that is read aloud can be scored as {', '.join(N_ITEMS)} only.")
    corpus = read_inputs(inputs, replace(reading, scale=None, cutoff=None))
    outputs.protect(corpus)
    X = extract_features(corpus, ExtractionSettings(located(recogniser or DEFAULT_SPEECH_ENCODER)), resources)
    refuse_if_all_unreadable(corpus, X)
    found = [forms_in(observation) for observation in X]
    # A total needs no choice of speaker, and nothing here is cut for a model.
    heard = {
        a.answer.place for o, forms in zip(X, found, strict=True) for a in o.answers if forms and a.dialogue
    }
    warn_all(
        [
            p
            for p in problems_in(corpus, X)
            if p.severity != "note" and not (p.severity == "left out" and p.place in heard)
        ]
    )
    scale = reading.label_scale or get_scale(_commonest(found, corpus.name), reading.cutoff)
    table = pd.DataFrame([_row(*each, scale) for each in zip(corpus.visits, X, found, strict=True)])
    whole = [
        "positive",
        "self_harm",
        *(column for column in table if str(column).startswith(f"{scale.name}_")),
    ]
    table = table.astype({scale.name: float} | dict.fromkeys(whole, "Int64"))
    table.attrs["scale"] = scale
    return table


def _commonest(found: Sequence[Sequence[SpokenForm]], name: str) -> str:
    counts = Counter(forms[0].name for forms in found if forms)
    if not counts:
        raise InputError(
            f"{name} holds no questionnaire that phqlab knows: no scores, and no PHQ or GAD-7 read aloud. "
            "For a table of scores, give it alone, with --scale and --column score=NAME."
        )
    return counts.most_common(1)[0][0]


def _row(
    visit: Visit, observation: Observation, forms: Sequence[SpokenForm], scale: Scale
) -> dict[str, object]:
    form = next(filter(None, (each.on(scale.name) for each in forms)), None)
    self_harm = forms[0].self_harm if forms else None
    flags = ["self-harm"] if self_harm else []
    flags += [f"{each.scale.title} read aloud" for each in forms if each.name != scale.name]
    if form and form.unclear:
        flags.append(f"unclear items {' '.join(map(str, form.unclear))}")
    if not forms:
        flags.append("unreadable" if observation.status == Status.UNREADABLE else "not read aloud")
    items = form.items if form else [None] * N_ITEMS[scale.name]
    return {
        "speaker": visit.speaker,
        "visit": visit.visit,
        "date": visit.date.isoformat() if visit.date else "",
        scale.name: form and form.total,
        "positive": form and form.reaches(scale),
        "self_harm": self_harm,
        "flags": "; ".join(flags),
    } | {f"{scale.name}_{number}": points for number, points in enumerate(items, 1)}
