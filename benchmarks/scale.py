"""Start-up, and training on cached features: python -m benchmarks.scale [PART...]"""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors.numpy import load_file

import phqlab
from benchmarks.common import DATA, PHQLAB, corpus, one_reader, print_table, run, write_wav
from phqlab.core.arrays import Arrays
from phqlab.core.corpus import Source
from phqlab.corpora.read import read_corpus
from phqlab.extraction.answers import ExtractionSettings
from phqlab.extraction.cache import Cache, sealed
from phqlab.extraction.executors import Resources
from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER, Meaning
from phqlab.extraction.extractors.terms import Terms
from phqlab.extraction.pipeline import extract_features, with_text_features

Rows = Iterator[tuple[str, str]]
PASSAGES_PER_VISIT = 4


def start(folder: Path) -> Rows:
    for name, command in {
        "`phqlab --help`": (*PHQLAB, "--help"),
        "`import phqlab`": (sys.executable, "-c", "import phqlab"),
    }.items():
        yield name, f"{np.median([run(*command).seconds for _ in range(5)]):.2f} s"


def again(folder: Path) -> Rows:
    for name, options in {"its own split": (), "5 folds": ("--folds", 5)}.items():
        command = (*PHQLAB, "train", DATA / "eatd/corpus.csv", "--out", folder, *options)
        run(*command)
        cost = run(*command)
        yield f"`train` again on eatd, {name}", f"{cost.seconds:.1f} s, {cost.peak_gb:.1f} GB"


def large(folder: Path) -> Rows:
    table = invented_study(folder, 16_000)
    for n_visits in (1600, 16_000):
        table.head(n_visits).to_csv(folder / "corpus.csv", index=False)
        cost = run(*PHQLAB, "train", folder / "corpus.csv", "--out", folder / "out", "--cache", folder)
        yield f"`train` on {n_visits:,} cached visits", f"{cost.seconds:.0f} s, {cost.peak_gb:.1f} GB"


def invented_study(folder: Path, n_visits: int) -> pd.DataFrame:
    """Visits with about 340 words and a recording each. Their cached vectors are a real one plus noise."""
    random, cache = np.random.default_rng(0), Cache.at(folder)
    scores = random.integers(0, 25, n_visits)

    def varied(arrays: Arrays, score: int) -> Arrays:
        noisy = {name: arrays[name] for name in arrays.keys() & {"vector", "symptoms"}}
        noise = {name: random.normal(0.002 * score, 1, part.shape) for name, part in noisy.items()}
        return {
            **arrays,
            **{name: (part * (1 + 0.1 * noise[name])).astype(np.float32) for name, part in noisy.items()},
        }

    passages, samples = corpus("depseverity/corpus.csv")["text"].to_numpy(), one_reader()[:32_000].copy()
    table = pd.DataFrame({"speaker": np.arange(n_visits) * 2 // 3, "visit": range(n_visits), "phq8": scores})
    table["age"] = 18 + table["speaker"] % 60
    table["text"] = [" ".join(random.choice(passages, PASSAGES_PER_VISIT)) for _ in range(n_visits)]
    table["audio"] = [str(folder / f"{visit}.wav") for visit in range(n_visits)]

    phqlab.features(
        table[:1].assign(audio=str(write_wav(folder / "real.wav", samples))),
        set="acoustic,voice",
        cache=folder,
    )
    cached = {path.name: load_file(path) for path in folder.rglob("*.safetensors")}
    for visit, path in enumerate(map(Path, table["audio"])):
        samples[-1] = visit
        (entries := cache.root / "entries" / cache.digest(Source(write_wav(path, samples)))).mkdir()
        for name, arrays in cached.items():
            (entries / name).write_bytes(sealed(varied(arrays, scores[visit]), name))

    [real] = Meaning(ENGLISH_ENCODER).extract([table["text"][0]], "auto")
    score_of = iter(scores)

    class Invented(Meaning):
        def extract(self, texts: Sequence[str], device: str) -> list[Arrays]:
            return [varied(real, next(score_of)) for _ in texts]

    resources = Resources(cache)
    observations = extract_features(read_corpus(table), ExtractionSettings(), resources)
    with_text_features(observations, [Invented(ENGLISH_ENCODER), Terms()], resources)
    return table


def main() -> None:
    def rows() -> Rows:
        parts = {part.__name__: part for part in (start, again, large)}
        for name in sys.argv[1:] or parts:
            with tempfile.TemporaryDirectory() as folder:
                yield from parts[name](Path(folder))

    print_table(("Job", "Result"), rows())


if __name__ == "__main__":
    main()
