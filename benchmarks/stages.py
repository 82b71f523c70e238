"""Each stage of the speech pass on one core and on all, and its serial share: python -m benchmarks.stages

The serial share is the part of the one-core time that is spent outside `parallel_map`, on one recording of
five minutes. It leaves out what threads lose to the GIL and to shared memory, so it is a lower bound.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks.common import N_RUNS, one_reader, print_table, timed, write_wav
from phqlab.core import parallel
from phqlab.core.corpus import Source
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER, load_whisper
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import decode
from phqlab.speech.diarization.voices import separate_voices
from phqlab.speech.whisper.windows import plan_windows
from phqlab.voice.measures import measure_voice


def on_one_core(stage: Callable[[], object]) -> tuple[float, float]:
    """The seconds in all, and those outside `parallel_map`, which holds a pool for as long as it works."""
    entered: list[float] = []
    shared: list[float] = []

    class Timed(ThreadPoolExecutor):
        def __enter__(self) -> "Timed":
            entered.append(time.perf_counter())
            return self

        def __exit__(self, *_: object) -> None:
            started = entered.pop()
            if not entered:
                shared.append(time.perf_counter() - started)

    with patch.multiple(parallel, N_CORES=1, ThreadPoolExecutor=Timed):
        total_s = timed(stage)
    return total_s, total_s - sum(shared)


def rows(audio: Source) -> Iterator[tuple[str, ...]]:
    samples = decode(audio).samples
    speech, whisper = find_speech(samples), load_whisper(DEFAULT_SPEECH_ENCODER, "cpu")
    stages = {
        "Reading the file": lambda: decode(audio),
        "Finding speech": lambda: find_speech(samples),
        "Telling voices apart": lambda: separate_voices(samples, speech),
        "Whisper": lambda: whisper.run(samples, plan_windows(speech), transcribe=True),
        "Voice measures": lambda: measure_voice(samples, speech),
    }
    totals = [0.0, 0.0, 0.0]
    for name, stage in stages.items():
        stage()
        runs = [(*on_one_core(stage), timed(stage)) for _ in range(N_RUNS)]
        times = [median(column) for column in zip(*runs, strict=True)]
        totals = [sum(pair) for pair in zip(totals, times, strict=True)]
        yield row(name, *times)
    yield row("All", *totals)


def row(name: str, one_s: float, serial_s: float, all_s: float) -> tuple[str, ...]:
    return name, f"{one_s:.2f} s", f"{all_s:.2f} s", f"{serial_s / one_s:.0%}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        audio = Source(write_wav(Path(folder, "long.wav"), one_reader(), 300))
        print_table(("Stage", "One core", f"{parallel.N_CORES} cores", "Serial share"), rows(audio))


if __name__ == "__main__":
    main()
