"""Each feature through the command, the Python function and HTTP, on a small input and a large one.

python -m benchmarks.interfaces [FEATURE...] [--size small|large]

The command is timed as a whole process. The function is timed as the first call in a fresh process, with the
imports and models that it loads. HTTP is timed on a warm server, one request after another. Memory is the
peak of that process, and each time is the median of runs that start with an empty feature cache.
"""

import argparse
import io
import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

import httpx
import pandas as pd

import phqlab
from benchmarks import interfaces_inputs as inputs
from benchmarks.common import N_RUNS, PHQLAB, Cost, print_table, run
from benchmarks.interfaces_inputs import Input
from benchmarks.server import server

SIZES = ("small", "large")
SUBGROUPS = {"by": ["gender", "age"]}
TIMED_CALL = """
import json, pathlib, sys, time, phqlab
name, given, keywords = json.loads(sys.argv[1])
started = time.perf_counter()
getattr(phqlab, name)(given, **keywords)
pathlib.Path(sys.argv[2]).write_text(str(time.perf_counter() - started))
"""
Counter = Callable[[Path], int]


@dataclass(frozen=True, slots=True)
class Feature:
    """`function` also names the command. `count` finds the good results in the folder that was written to.

    `small` and `large` are a builder and its size. `writes` maps options to file names in that folder.
    `check` writes nothing to count, but its command fails on any error in the corpus.
    """

    function: str
    small: tuple[Callable[..., Input], object]
    large: tuple[Callable[..., Input], object]
    writes: dict[str, str]
    count: Counter | None = None
    options: dict[str, object] = field(default_factory=dict)
    route: str | None = None


def filled(file: str, column: str) -> Counter:
    return lambda folder: pd.read_csv(folder / file, usecols=[column])[column].count()


def words(folder: Path) -> int:
    return sum(len(each["words"]) for each in json.loads((folder / "out.json").read_text())["segments"])


TABLE, RESULTS = {"out": "out.csv"}, {"out": ""}
SCORE = Feature(
    "score",
    (inputs.typed_answers, 1),
    (inputs.typed_answers, 100),
    TABLE,
    filled("out.csv", "predicted"),
    route="/v1/score",
)
EXPLAIN = replace(SCORE, writes=TABLE | {"report": "why.html"}, route="/v1/explain")
SPOKEN = {"small": (inputs.spoken_answer, 15), "large": (inputs.spoken_answer, 180)}
FEATURES = {
    "score-text": SCORE,
    "score-audio": replace(SCORE, **SPOKEN),
    "explain-text": replace(EXPLAIN, small=(inputs.typed_essay, 1), large=(inputs.typed_essay, 40)),
    "explain-audio": replace(EXPLAIN, **SPOKEN),
    "transcribe": Feature(
        "transcribe", (inputs.meeting, 30), (inputs.mandarin_talk, 5), {"out": "out.json"}, words
    ),
    "features": Feature(
        "features",
        (inputs.mandarin_clips, 1),
        (inputs.mandarin_clips, 20),
        TABLE,
        filled("out.csv", "acoustic_0"),
    ),
    "covarep": Feature(
        "features",
        (inputs.meeting, 30),
        (inputs.mandarin_talk, 10),
        TABLE,
        filled("out.csv", "NAQ"),
        {"set": "covarep"},
    ),
    "train": Feature(
        "train",
        (inputs.typed_study, 50),
        (inputs.typed_study, 400),
        RESULTS,
        filled("predictions.csv", "predicted"),
    ),
    "evaluate": Feature(
        "evaluate",
        (inputs.predictions, 100),
        (inputs.predictions, 8000),
        RESULTS,
        filled("metrics.csv", "low"),
        SUBGROUPS,
    ),
    "compare": Feature(
        "compare",
        (inputs.rival_predictions, 100),
        (inputs.rival_predictions, 8000),
        RESULTS,
        filled("comparison.csv", "low"),
        SUBGROUPS,
    ),
    "check": Feature("check", (inputs.interviews, 3), (inputs.interviews, 85), {}),
    "check-audio": Feature(
        "check", (inputs.mandarin_study, 3), (inputs.mandarin_study, 60), {}, options={"audio": True}
    ),
    "labels": Feature(
        "labels",
        (inputs.forms, "studentlife_phq9"),
        (inputs.forms, "nhanes_dpq"),
        TABLE,
        filled("out.csv", "phq9"),
    ),
    "track": Feature(
        "track", (inputs.courses, 20), (inputs.courses, 2000), RESULTS, filled("changes.csv", "change")
    ),
    "history": Feature(
        "track",
        (inputs.stored_course, 4),
        (inputs.stored_course, 365),
        RESULTS,
        filled("changes.csv", "change"),
        route="/v1/people",
    ),
}


@contextmanager
def fresh_folder() -> Iterator[Path]:
    """An empty folder, which is also the feature cache of whatever runs meanwhile."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PHQLAB_CACHE=folder):
        yield Path(folder)


def keywords(feature: Feature, source: Input, folder: Path) -> dict[str, object]:
    return feature.options | source.options | {key: folder / name for key, name in feature.writes.items()}


def checked(feature: Feature, source: Input, folder: Path, *command: object) -> Cost:
    cost = run(*command)
    if feature.count:
        require(feature.count(folder), source)
    return cost


def require(n_results: int, source: Input) -> None:
    if n_results < source.n_results:
        raise RuntimeError(f"{source.description}: {n_results} results, where {source.n_results} are due.")


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def by_command(feature: Feature, source: Input, folder: Path) -> Cost:
    flags = [
        f"--{key}" if each is True else f"--{key}={each}"
        for key, value in keywords(feature, source, folder).items()
        for each in listed(value)
    ]
    return checked(feature, source, folder, *PHQLAB, feature.function, *listed(source.given), *flags)


def by_function(feature: Feature, source: Input, folder: Path) -> Cost:
    call = json.dumps([feature.function, source.given, keywords(feature, source, folder)], default=str)
    cost = checked(feature, source, folder, sys.executable, "-c", TIMED_CALL, call, folder / "seconds")
    return replace(cost, seconds=float((folder / "seconds").read_text()))


def by_http(feature: Feature, source: Input, folder: Path) -> Cost | None:
    if feature.route is None:
        return None
    stored = ("--store", source.given) if feature.route == "/v1/people" else ()
    with server(*stored) as (process, client):
        started = time.perf_counter()
        n_results = sum(answered(client, feature.route, file) for file in listed(source.given))
        seconds, status = time.perf_counter() - started, Path(f"/proc/{process.pid}/status").read_text()
    require(n_results, source)
    return Cost(seconds, int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) / 2**20)


def answered(client: httpx.Client, route: str, file: Path) -> bool:
    """Whether one request gave what its route is for."""
    if route == "/v1/people":
        return client.get(f"{route}/{inputs.PERSON}").raise_for_status().json()["change"] is not None
    part = {"text" if file.suffix == ".txt" else "audio": file.read_bytes()}
    last = json.loads(client.post(route, files=part).raise_for_status().content.splitlines()[-1])
    return last["status"] == "ok" if route == "/v1/score" else last["complete"] and bool(last["passages"])


def cell(interface: Callable[..., Cost | None], feature: Feature, source: Input) -> str:
    costs = []
    for _ in range(N_RUNS):
        with fresh_folder() as folder:
            if not (cost := interface(feature, source, folder)):
                return ""
        costs.append(cost)
    return f"{median(cost.seconds for cost in costs):.2f} s, {max(cost.peak_gb for cost in costs):.1f} GB"


def rehearse(feature: Feature) -> None:
    """So that no row pays for a download, a conversion or compiling."""
    build, amount = feature.small
    with fresh_folder() as folder, redirect_stderr(io.StringIO()):
        source = build(folder, amount)
        getattr(phqlab, feature.function)(source.given, **keywords(feature, source, folder))


def rows(name: str, sizes: Sequence[str]) -> Iterator[list[str]]:
    rehearse(feature := FEATURES[name])
    for size in sizes:
        build, amount = getattr(feature, size)
        with fresh_folder() as folder:
            source = build(folder, amount)
            yield [
                name,
                source.description,
                *(cell(interface, feature, source) for interface in INTERFACES.values()),
            ]


INTERFACES = {"Command": by_command, "Python": by_function, "HTTP": by_http}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--size", choices=SIZES)
    asked = parser.parse_args()
    if unknown := set(asked.features) - FEATURES.keys():
        parser.error(f"there is no feature {min(unknown)}. Choose from {', '.join(FEATURES)}.")
    sizes = [asked.size] if asked.size else SIZES
    measured = (row for name in asked.features or FEATURES for row in rows(name, sizes))
    print_table(("Feature", "Input", *INTERFACES), measured)


if __name__ == "__main__":
    main()
