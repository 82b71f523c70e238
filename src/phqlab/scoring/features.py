"""The features themselves, as a table."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from phqlab.core.corpus import Corpus
from phqlab.core.errors import InputError
from phqlab.core.observation import Observation
from phqlab.extraction.extractors.acoustic import Acoustic
from phqlab.extraction.extractors.contract import AudioExtractor
from phqlab.extraction.extractors.meaning import Meaning, symptom_statements
from phqlab.extraction.extractors.voice import Voice
from phqlab.extraction.pipeline import extract_features, with_text_features
from phqlab.io.problems import warn_all
from phqlab.io.tables.writing import write_csv
from phqlab.scoring import observations as observing
from phqlab.scoring.covarep import covarep_rows


def feature_sets(given: str | Sequence[str]) -> list[str]:
    """The distinct sets that ``--set`` names, checked."""
    parts = given.split(",") if isinstance(given, str) else given
    names = list(dict.fromkeys(part.strip().lower() for part in parts))
    if names != ["covarep"] and not (names and set(names) <= _COLUMNS.keys()):
        raise InputError("--set takes text, acoustic, voice, several of them with commas, or covarep alone.")
    return names


def feature_table(corpus: Corpus, names: list[str], options: observing.FeatureOptions) -> pd.DataFrame:
    """The named sets of features: a row for each visit, or for ``covarep``, each 10 ms."""
    if names == ["covarep"]:
        return covarep_rows(corpus, options.resources)
    settings = options.settings_for(corpus)
    audio: dict[str, AudioExtractor] = {"acoustic": Acoustic(options.acoustic_encoder), "voice": Voice()}
    settings = replace(settings, extractors=tuple(audio[name] for name in names if name in audio))
    X = extract_features(corpus, settings, options.resources)
    observing.refuse_if_all_unreadable(corpus, X)
    warn_all(observing.problems_in(corpus, X))
    if "text" in names:
        X = with_text_features(X, [Meaning(options.text_encoder_for(X))], options.resources)
    who = pd.DataFrame(
        [(o.speaker, o.visit, o.status.value) for o in X], columns=["speaker", "visit", "status"]
    )
    table = pd.concat([who, *(_COLUMNS[name](X) for name in names)], axis=1)
    table.attrs["openings"] = observing.openings_in(X)
    return table


def _text(X: Sequence[Observation]) -> pd.DataFrame:
    symptoms = [f"symptom_{name}".replace(" ", "_").replace("-", "_") for name in symptom_statements()]
    return pd.concat(
        [_vectors(X, Meaning.name, "text"), _named(X, Meaning.name, "symptoms", symptoms)], axis=1
    )


def _acoustic(X: Sequence[Observation]) -> pd.DataFrame:
    return _vectors(X, Acoustic.name, "acoustic")


def _voice(X: Sequence[Observation]) -> pd.DataFrame:
    from phqlab.voice.measures import VOICE_MEASURES

    timing = pd.DataFrame([{**o.timing, "filler_rate": _filler_rate(o)} for o in X])
    return pd.concat([_named(X, Voice.name, "vector", VOICE_MEASURES), timing], axis=1)


def _filler_rate(observation: Observation) -> float:
    """Unknown for words that a machine took down, since it drops most fillers."""
    spoken = [answer for answer in observation.answers if answer.n_words]
    if not spoken or any(r.words_from == "automatic" or r.n_fillers is None for r in spoken):
        return np.nan
    n_fillers = sum(answer.n_fillers or 0 for answer in spoken)
    return n_fillers / (n_fillers + observation.n_words)


def _vectors(X: Sequence[Observation], extractor: str, prefix: str) -> pd.DataFrame:
    width = next((len(part["vector"]) for o in X for part in o.each(extractor)), 0)
    return _named(X, extractor, "vector", [f"{prefix}_{index}" for index in range(width)])


def _named(X: Sequence[Observation], extractor: str, array: str, columns: Sequence[str]) -> pd.DataFrame:
    values = np.full((len(X), len(columns)), np.nan, np.float32)
    for row, observation in enumerate(X):
        if (vector := observation.mean(extractor, array)) is not None:
            values[row] = vector
    return pd.DataFrame(values, columns=list(columns))


def write_features(table: pd.DataFrame, out: Path) -> None:
    """Write the table as Parquet if `out` ends so, and else as CSV."""
    if out.suffix.lower() != ".parquet":
        write_csv(table, out)
        return
    bare = table.copy(deep=False)
    bare.attrs = {}  # Parquet would store them, and they hold people's words
    bare.to_parquet(out, index=False)


_COLUMNS = {"text": _text, "acoustic": _acoustic, "voice": _voice}
