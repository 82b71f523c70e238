"""Long talk: python -m benchmarks.long_interviews [buried] [grouped] [pdch]

`buried` hides answers about worry among unrelated forum posts, and `grouped` joins posts that are all to the
point. The methods were developed on other texts of these kinds. The default model was designed with
earlier results on `pdch` known.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

from benchmarks.common import DATA, corpus, print_table
from phqlab.core.arrays import Arrays, FloatArray
from phqlab.core.observation import Observation
from phqlab.corpora.read import ReadOptions, read_corpus
from phqlab.estimators.default.estimator import DefaultEstimator
from phqlab.evaluation.splits import PersonFolds
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources
from phqlab.extraction.extractors.contract import Extractor
from phqlab.extraction.extractors.meaning import Meaning, load_symptoms, load_text_encoder
from phqlab.extraction.pipeline import with_text_features
from phqlab.scoring.observations import observe_for_training

N_SEEDS = 5
N_RESAMPLES = 10_000
N_DEVELOPMENT = 300  # the first people of worry.csv
N_DEVELOPMENT_POSTS = 900
N_GROUPS, POSTS_PER_GROUP = 100, 4
GROUPING_NOISE = 1.5  # the SD of the error in sorting posts by their level
UNRELATED_FORUMS = ["relationships", "assistance", "food_pantry", "almosthomeless", "homeless"]
EVEN_MEANING = "Even chunks, `meaning` branch"


@dataclass(frozen=True, slots=True)
class EvenMeaning(Extractor[str]):
    """The baseline: equal chunks, each of which counts by its length alone."""

    name: ClassVar[str] = Meaning.name
    meaning: Meaning

    @property
    def key(self) -> tuple[object, ...]:
        return "even", *self.meaning.key

    def extract(self, texts: Sequence[str], device: str) -> list[Arrays]:
        directions = load_symptoms(self.meaning, device).directions
        encoded = load_text_encoder(self.meaning.encoder, device).encode(texts)
        vectors = [np.average(text.layers, 0, text.n_tokens).ravel().astype(np.float32) for text in encoded]
        return [
            {"vector": vector, "symptoms": directions @ vector, "weight": np.array(text.n_tokens.sum())}
            for vector, text in zip(vectors, encoded, strict=True)
        ]


def buried() -> pd.DataFrame:
    """People whom the development did not use, each with three to six posts of other people around them."""
    random = np.random.default_rng(0)
    answers = corpus("selfreport/worry.csv").dropna(subset=["text", "gad7"]).drop_duplicates("speaker")
    posts = corpus("depseverity/corpus.csv").query("score == 0 and forum in @UNRELATED_FORUMS")["text"]
    table = answers.iloc[N_DEVELOPMENT:][["speaker", "text", "gad7"]]
    return table.assign(
        text=[
            " ".join(
                random.permutation([answer, *random.choice(posts, random.integers(3, 7), replace=False)])
            )
            for answer in table["text"]
        ]
    )


def grouped() -> pd.DataFrame:
    """Posts on distress that the development did not use, grouped loosely by level and given their mean."""
    posts = corpus("depseverity/corpus.csv").drop_duplicates("speaker")
    posts = posts.query("forum not in @UNRELATED_FORUMS")
    unused = posts.drop(posts.sample(N_DEVELOPMENT_POSTS, random_state=0).index)
    chosen = unused.sample(N_GROUPS * POSTS_PER_GROUP, random_state=0)
    order = (chosen["score"] + np.random.default_rng(0).normal(0, GROUPING_NOISE, len(chosen))).rank()
    groups = chosen.groupby((order.astype(int) - 1).rename("speaker") // POSTS_PER_GROUP)
    return groups.agg({"text": " ".join, "score": "mean"}).reset_index()


def variants(table: pd.DataFrame, options: ReadOptions) -> dict[str, tuple[FloatArray, FloatArray]]:
    """Name -> the labels, and a row of predictions for each seed."""
    read = read_corpus(table, options)
    read = replace(read, visits=tuple(visit for visit in read.visits if visit.score is not None))
    y = np.array([visit.score for visit in read.visits])
    (weighted,), inputs = observe_for_training(read, [DefaultEstimator(scale=read.scale.name)])
    even = with_text_features(weighted, [EvenMeaning(Meaning(inputs.text_encoder))], Resources(Cache.at()))

    def unfitted(X: Sequence[Observation]) -> FloatArray:
        return np.array([[observation.mean(Meaning.name, "symptoms").sum() for observation in X]])

    def fitted(use: str, X: Sequence[Observation]) -> FloatArray:
        estimator = DefaultEstimator(scale=read.scale.name, use=use)
        folds = (PersonFolds(scale=read.scale.name, random_state=seed) for seed in range(N_SEEDS))
        return np.stack([cross_val_predict(estimator, X, y, cv=cv) for cv in folds])

    predicted = {
        "Even chunks, sum of symptoms, nothing fitted": unfitted(even),
        EVEN_MEANING: fitted("meaning", even),
        "Weighted passages, sum of symptoms, nothing fitted": unfitted(weighted),
        "Weighted passages, `meaning` branch": fitted("meaning", weighted),
        "Weighted passages, `meaning` and `words`": fitted("meaning,words", weighted),
        "The default model": fitted("evidence,meaning,symptoms,words", weighted),
    }
    return {name: (y, rows) for name, rows in predicted.items()}


def correlations(y: FloatArray, predicted: FloatArray) -> FloatArray:
    """The mean r over the seeds, for the people themselves and then for each resample of them."""
    drawn = np.random.default_rng(0).integers(len(y), size=(N_RESAMPLES, len(y)))
    people = np.vstack([np.arange(len(y)), drawn])

    def standardised(values: FloatArray) -> FloatArray:
        return (values - values.mean(axis=-1, keepdims=True)) / values.std(axis=-1, keepdims=True)

    return (standardised(y[people]) * standardised(predicted[:, people])).mean(axis=(0, 2))


def rows(table: pd.DataFrame, options: ReadOptions) -> Iterator[tuple[str, ...]]:
    def with_interval(r: FloatArray) -> str:
        return "{:.2f} ({:.2f} to {:.2f})".format(r[0], *np.quantile(r[1:], [0.025, 0.975]))

    found = {name: correlations(*pair) for name, pair in variants(table, options).items()}
    for name, r in found.items():
        yield name, with_interval(r), "" if name == EVEN_MEANING else with_interval(r - found[EVEN_MEANING])


def pdch() -> pd.DataFrame:
    turns = pd.read_csv(DATA / "pdch/turns.csv").dropna(subset="text").query("role == 'patient'")
    labels = pd.read_csv(DATA / "pdch/labels.csv", index_col="id")["hamd17_total"].rename("hamd17")
    table = turns.groupby("id")["text"].agg(" ".join).to_frame().join(labels).dropna()
    return table.reset_index(names="speaker")


def main() -> None:
    corpora = {"buried": (buried, "gad7"), "grouped": (grouped, "0-3"), "pdch": (pdch, "hamd17")}
    for name in sys.argv[1:] or corpora:
        make, scale = corpora[name]
        table = make()
        header = [f"{name}, {len(table)} people", "r (95% interval)", "Gain over row 2"]
        print_table(header, rows(table, ReadOptions(scale=scale)))


if __name__ == "__main__":
    main()
