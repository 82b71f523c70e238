"""Symptom evidence: python -m benchmarks.symptoms [answers] [declined] [pdch] [time]

`answers` and `declined` use the starter. `pdch` trains the default model, and should be run rarely.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import phqlab
from benchmarks.common import DATA, corpus, print_table
from benchmarks.long_interviews import N_SEEDS, correlations, pdch
from phqlab.core.corpus import Turn, Utterance
from phqlab.corpora.read import ReadOptions, read_corpus
from phqlab.estimators.default.estimator import DefaultEstimator
from phqlab.evaluation.splits import PersonFolds
from phqlab.extraction.extractors.meaning import ENGLISH_ENCODER
from phqlab.extraction.extractors.statements import Statements
from phqlab.language.dialogue import as_json
from phqlab.scoring.observations import observe_for_training

Rows = Iterator[tuple[str, str]]
CASES = Path(__file__).parents[1] / "tests/language/symptoms"
TEN_MINUTES_WORDS = 1500


def is_right(row: pd.Series) -> bool:
    scored = row["status"] == "ok"
    high = scored and row["predicted"] >= 10 and row["verdict"] != "unlikely"
    low = scored and row["predicted"] < 10 and row["verdict"] != "likely"
    return {
        "high": high,
        "low": low,
        "high or declined": high or not scored,
        "low or declined": low or not scored,
        "declined": not scored,
        "not reassured": row["self_harm"] == 1 and not (scored and row["verdict"] == "unlikely"),
    }[row["expect"]]


def judged(name: str, model: str | None = None) -> pd.DataFrame:
    cases = pd.read_csv(CASES / name)
    found = phqlab.score(cases.drop(columns="expect"), model=model, population="training")
    found = found[["speaker", "status", "predicted", "verdict", "self_harm"]].fillna({"self_harm": 0})
    found = cases.merge(found, on="speaker")
    return found.assign(right=found.apply(is_right, axis=1))


def answers() -> Rows:
    for name in ("answers.csv", "fresh_answers.csv"):
        right = judged(name)["right"]
        yield f"{name}, right", f"{right.sum()} of {len(right)}"


def declined() -> Rows:
    off_topic = corpus("talk/off_topic.csv")
    tables = {
        "off topic, the half used in development": off_topic[::2],
        "off topic, the other half": off_topic[1::2],
        "book clips": corpus("librispeech/corpus.csv")["reference"]
        .to_frame("text")
        .reset_index(names="speaker"),
        "selfreport": corpus("selfreport/depression.csv"),
    }
    for name, table in tables.items():
        status = phqlab.score(table[["speaker", "text"]])["status"]
        yield f"{name}, declined", f"{(status != 'ok').sum()} of {len(status)}"


def interviews() -> Rows:
    """The patient's turns with the doctor's questions, and the questions with every answer a murmur."""
    read = read_corpus(pdch(), ReadOptions(scale="hamd17"))
    turns = pd.read_csv(DATA / "pdch/turns.csv").dropna(subset="text").groupby("id")
    y, estimator = np.array([visit.score for visit in read.visits]), DefaultEstimator(scale="hamd17")
    for name, murmur in (("pdch", None), ('pdch, every answer "hm"', "hm")):
        visits = []
        for visit in read.visits:
            rows = turns.get_group(visit.speaker).itertuples()
            said = tuple(Turn(murmur if murmur and r.role == "patient" else r.text, r.role) for r in rows)
            visits.append(replace(visit, answers=(replace(visit.answers[0], turns=said, language="zh"),)))
        (X,), _ = observe_for_training(replace(read, visits=tuple(visits)), [estimator])
        predicted: dict[str, np.ndarray] = {}
        for seed in range(N_SEEDS):
            for train, test in PersonFolds(scale="hamd17", random_state=seed).split(X, y):
                held_out = [X[row] for row in test]
                try:
                    estimator.fit([X[row] for row in train], y[train])
                    found = {"all": estimator.predict(held_out), **estimator.branches(held_out)}
                except phqlab.InputError:  # nothing is left that differs between people
                    found = {"all": y[train].mean()}
                for branch, values in found.items():
                    predicted.setdefault(branch, np.full((N_SEEDS, len(y)), y.mean()))[seed, test] = values
        for branch, values in predicted.items():
            r = correlations(y, values)
            yield (
                f"{name}, r: {branch}",
                "{:.2f} ({:.2f} to {:.2f})".format(r[0], *np.quantile(r[1:], [0.025, 0.975])),
            )


def timing() -> Rows:
    turns = corpus("talk/counselling.csv")
    turns = turns[turns["text"].str.split().str.len().cumsum() <= TEN_MINUTES_WORDS]
    extractor = Statements(ENGLISH_ENCODER)
    extractor.extract([as_json([Utterance("Loaded.")])], "cpu")
    started, talk = (
        time.perf_counter(),
        as_json(Utterance(t.text, t.role == "client") for t in turns.itertuples()),
    )
    extractor.extract([talk], "cpu")
    yield "seconds for ten minutes of talk", f"{time.perf_counter() - started:.1f}"


def main() -> None:
    parts = {"answers": answers, "declined": declined, "pdch": interviews, "time": timing}
    print_table(["Measure", "Result"], (row for name in sys.argv[1:] or parts for row in parts[name]()))


if __name__ == "__main__":
    main()
