"""Which language a text is in."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cache

import numpy as np
from py3langid import langid, modelio

from phqlab.io.weights.derived import derived_folder, file_sha256, making
from phqlab.language.words import count_words

_SAMPLE_CHARACTERS = 1_000
_MIN_LEAD = 1.0  # in log-likelihood per square root of a byte, the classifier's own calibration
_TABLES = ("term_odds", "prior_odds", "languages", "moves", "rows", "outputs")  # as `load_model` returns them
_SAME_WRITING = {"wuu": "zh", "yue": "zh", "pcm": "en"}
_ENGLISH_GRAMMAR = re.compile(  # small words that other languages do not share
    r"\b(?:I(?= [a-z])|(?i:i['’](?:m|ve|d|ll)|\w+n['’]t|the|and|my|it|not|with|been|you|that|this|very))\b"
)
_LEAST_GRAMMAR, _LEAST_GRAMMAR_SHARE = 2, 0.2  # plain English has about a third


def identify_language(text: str, expected: Collection[str] = ()) -> str:
    """The text's ISO 639 code. Short texts are ambiguous, so an expected language wins unless clearly beaten.

    Where English is expected, sentences that are built of its small words are English, whatever they borrow.

    >>> identify_language("Ich habe in letzter Zeit sehr schlecht geschlafen.", expected=["en"])
    'de'
    >>> identify_language("Ay, estoy cansada, I can't sleep and my corazón está triste.", expected=["en"])
    'en'
    """
    sample = text[:_SAMPLE_CHARACTERS].lower()
    ranked = [(_SAME_WRITING.get(code, code), score) for code, score in _identifier().rank(sample)]
    best, best_score = ranked[0]
    margin = _MIN_LEAD * len(sample.encode(errors="replace")) ** 0.5
    otherwise = "en" if "en" in expected and _has_english_grammar(text[:_SAMPLE_CHARACTERS]) else best
    near = (code for code, score in ranked if code in expected and best_score - score <= margin)
    return next(near, otherwise)


@cache
def _identifier() -> langid.LanguageIdentifier:
    """Its model takes half a second to unpack, so that is done once, and the tables are read from disk."""
    packed = langid.MODEL_DIR / langid.MODEL_FILE
    folder = derived_folder() / f"langid-{file_sha256(packed)[:16]}"
    paths = [folder / f"{name}.npy" for name in _TABLES]
    try:
        tables = [np.load(path, "r") for path in paths]
    except (OSError, ValueError, EOFError):  # not there yet, or cut short
        tables = list(modelio.load_model(packed))
        for path, table in zip(paths, tables, strict=True):
            with suppress(OSError), making(path) as made:  # a read-only folder only costs time
                np.save(made, table)
    odds, prior, languages, moves, rows, outputs = map(np.asarray, tables)
    return langid.LanguageIdentifier(
        odds, prior, languages.tolist(), moves.data, outputs.data, tk_row=rows.tolist()
    )


def _has_english_grammar(text: str) -> bool:
    found = [word.lower() for word in _ENGLISH_GRAMMAR.findall(text)]
    return len(set(found)) >= _LEAST_GRAMMAR and len(found) >= _LEAST_GRAMMAR_SHARE * count_words(text)
