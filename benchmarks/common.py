"""What the benchmarks of the default model share: the data, whole-process timing and tables."""

import os
import subprocess
import sys
import time
import wave
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import pandas as pd

from phqlab.core.arrays import SAMPLE_RATE_HZ, IntArray
from phqlab.core.corpus import Source
from phqlab.speech.audio import decode

DATA = Path(os.environ.get("PHQLAB_DATA", "")).resolve()
PHQLAB = (sys.executable, "-m", "phqlab")
N_RUNS = 3
# ONNX Runtime cannot be told to ignore instructions, so it gets the weights that it would get without VNNI.
OLDER_PROCESSOR = "import phqlab.networks.session as session; session._integer_type = lambda: 'uint8'"
OLDER_PHQLAB = (sys.executable, "-c", f"{OLDER_PROCESSOR}; from phqlab.cli.main import main; main()")
# A bare process starts each job, since on Linux a child's peak memory begins at its parent's.
_STOPWATCH = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    peak_gb: float


def corpus(name: str) -> pd.DataFrame:
    """A corpus table whose recordings can be found from anywhere."""
    path = DATA / name
    table = pd.read_csv(path, dtype={"speaker": str})
    if "audio" in table:
        table["audio"] = table["audio"].map(lambda audio: str(path.parent / audio), na_action="ignore")
    return table


def run(*command: object) -> Cost:
    """Run a whole process, on every core."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    done = subprocess.run(
        [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)],
        capture_output=True,
        text=True,
        env=environment,
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
    return Cost(*map(float, done.stdout.split()))


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def race(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[str, str, str, str]:
    """A row with the median seconds of each, over runs in which they take turns."""
    ours_s, theirs_s = map(median, zip(*((ours(), theirs()) for _ in range(N_RUNS)), strict=True))
    return name, f"{ours_s:.1f} s", f"{theirs_s:.1f} s", f"{theirs_s / ours_s:.1f} times as fast"


def older_processor() -> AbstractContextManager[object]:
    """In processes started meanwhile, PyTorch and CTranslate2 use neither bfloat16 instructions nor VNNI."""
    return patch.dict(os.environ, ONEDNN_MAX_CPU_ISA="AVX512_CORE")


def joined(paths: Iterable[str]) -> IntArray:
    return np.concatenate([decode(Source(Path(path))).samples for path in paths])


def one_reader() -> IntArray:
    """All the clips of the LibriSpeech reader who has the most."""
    readers = corpus("librispeech/corpus.csv").groupby("speaker")["audio"]
    return max((joined(paths) for _, paths in readers), key=len)


def write_wav(path: Path, samples: IntArray, duration_s: float | None = None) -> Path:
    """With `duration_s`, the samples repeat until it is reached."""
    n_left = len(samples) if duration_s is None else round(duration_s * SAMPLE_RATE_HZ)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
        for start in range(0, n_left, len(samples)):
            file.writeframes(samples[: n_left - start].tobytes())
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows appear as they are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
