"""The text encoder beside sentence-transformers, and what 8-bit integers do to results.

python -m benchmarks.text_encoder [speed older precision]
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numpy as np

import phqlab
from benchmarks.common import OLDER_PROCESSOR, corpus, older_processor, print_table, race, run, timed
from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER, Meaning

Rows = Iterator[tuple[str, ...]]


def speed() -> Rows:
    from sentence_transformers import SentenceTransformer

    encoders = (
        partial(Meaning(ENGLISH_ENCODER).extract, device="cpu"),
        SentenceTransformer(ENGLISH_ENCODER).encode,
    )
    for encode in encoders:
        encode(["The models are loaded."])
    for name, table in {"answers": "selfreport/depression.csv", "passages": "depseverity/corpus.csv"}.items():
        texts = corpus(table)["text"][:100].tolist()
        yield race(f"100 {name}", *(partial(timed, encode, texts) for encode in encoders))


def older() -> Rows:
    """In a process of its own, since the libraries read their limits when they load."""
    with older_processor(), tempfile.NamedTemporaryFile("r") as table:
        script = f"{OLDER_PROCESSOR}; from benchmarks.text_encoder import speed; "
        script += f"print(*map('|'.join, speed()), sep='\\n', file=open({table.name!r}, 'w'), flush=True)"
        run(sys.executable, "-c", script)
        for name, *cells in (line.split("|") for line in table.read().splitlines()):
            yield f"{name}, without bfloat16 or VNNI", *cells


def precision() -> Rows:
    from phqlab.extraction.recording import load_whisper
    from phqlab.speech.whisper.encoder import WhisperEncoder

    def change(name: str, one: np.ndarray, other: np.ndarray) -> tuple[str, ...]:
        gaps = abs(one - other).dropna()
        return (
            f"{name}, against float32",
            f"mean {gaps.mean():.3f}",
            f"largest {gaps.max():.3f}",
            f"{len(gaps)} people",
        )

    table, starter = corpus("selfreport/depression.csv")[["speaker", "text"]], phqlab.load_model()
    exact = replace(starter, inputs=replace(starter.inputs, exact=True))
    yield change("the starter", *(phqlab.score(table, model=m)["predicted"] for m in (starter, exact)))

    table = corpus("eatd/corpus.csv")
    model = phqlab.train(table, resamples=100, learning_curve=False).model
    unseen = table.query("split != 'train'")[:90]
    fast = phqlab.score(unseen, model=model)["predicted"]
    load_whisper.cache_clear()
    with patch(
        "phqlab.speech.whisper.pipeline.WhisperEncoder", lambda w, exact: WhisperEncoder(w, exact=True)
    ):
        yield change(
            "an eatd model's speech", fast, phqlab.score(unseen, model=model, cache=False)["predicted"]
        )
    load_whisper.cache_clear()


def main() -> None:
    parts = {part.__name__: part for part in (speed, older, precision)}
    rows = (row for name in sys.argv[1:] or parts for row in parts[name]())
    print_table(("Job", "phqlab", "Peer", "Difference"), rows)


if __name__ == "__main__":
    main()
