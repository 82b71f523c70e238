"""Whisper on a GPU beside transformers' batched pipeline: python -m benchmarks.gpu [--help]

LibriSpeech, as one recording and as clips of 5 to 15 s, with an empty cache. Each time is a median, of whole
processes and again with the libraries and weights already loaded.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import gpu_peer
from benchmarks.common import PHQLAB, corpus, joined, print_table, run, write_wav
from phqlab.cli.main import app
from phqlab.core.arrays import SAMPLE_RATE_HZ
from phqlab.io.weights.encoders import find_weights

PEER = (sys.executable, "-m", "benchmarks.gpu_peer")


def write_speech(folder: Path, minutes: float) -> tuple[Path, list[Path]]:
    """The same speech whole and in clips. No two clips are alike, or the cache would answer."""
    samples = np.resize(joined(corpus("librispeech/corpus.csv")["audio"]), int(60 * minutes * SAMPLE_RATE_HZ))
    ends = (
        np.random.default_rng(0).integers(5 * SAMPLE_RATE_HZ, 15 * SAMPLE_RATE_HZ, int(12 * minutes)).cumsum()
    )
    clips = np.split(samples, ends[ends < len(samples) - 5 * SAMPLE_RATE_HZ])
    return (
        write_wav(folder / "whole.wav", samples),
        [write_wav(folder / f"clip-{index}.wav", clip) for index, clip in enumerate(clips)],
    )


def phqlab(arguments: list[str]) -> None:
    app(arguments, standalone_mode=False)


def loaded_s(main: Callable[[list[str]], object], arguments: list[object]) -> float:
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        main(list(map(str, arguments)))
    return time.perf_counter() - started


def rows(folder: Path, options: argparse.Namespace) -> Iterator[tuple[str, ...]]:
    whole, clips = write_speech(folder, options.minutes)
    features = ["features", "--set", "acoustic,voice", "--out", folder / "features.csv"]
    jobs = {
        "`transcribe`, one recording": (["transcribe", "--out", folder / "words.json"], [whole]),
        "`features`, one recording": (features, [whole]),
        f"`features`, {len(clips)} clips": (features, clips),
    }

    def ours(command: list[object], files: list[Path]) -> list[object]:
        settings = "--device", options.device, "--speech-encoder", options.whisper
        return [*command, *files, *settings, "--cache", tempfile.mkdtemp(dir=folder)]

    def theirs(files: list[Path]) -> list[object]:
        return [
            find_weights(options.whisper).folder,
            options.device,
            options.batch_size,
            options.beams,
            *files,
        ]

    loaded_s(phqlab, ours(features, clips[:1]))  # downloads, conversions and compiling happen only once
    loaded_s(gpu_peer.main, theirs(clips[:1]))
    for name, job in jobs.items():
        times = [
            (
                run(*PHQLAB, *ours(*job)).seconds,
                run(*PEER, *theirs(job[1])).seconds,
                loaded_s(phqlab, ours(*job)),
                loaded_s(gpu_peer.main, theirs(job[1])),
            )
            for _ in range(options.runs)
        ]
        medians = [median(column) for column in zip(*times, strict=True)]
        for timed, (own_s, peer_s) in ("whole process", medians[:2]), ("loaded", medians[2:]):
            yield name, timed, f"{own_s:.1f} s", f"{peer_s:.1f} s", f"{peer_s / own_s:.1f} times as fast"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--whisper", default="openai/whisper-tiny")
    parser.add_argument("--minutes", type=float, default=29)
    parser.add_argument("--batch-size", type=int, default=32, help="of transformers' pipeline")
    parser.add_argument("--beams", type=int, default=5, help="of transformers' pipeline; 5 is its default")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print_table(("Job", "Timed", "phqlab", "transformers", "Difference"), rows(Path(folder), options))


if __name__ == "__main__":
    main()
