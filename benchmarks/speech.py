"""The speech pass beside its peers: python -m benchmarks.speech [long short score older memory]

phqlab and its peer take turns, each as a whole process with an empty cache, and each time is a median.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import (
    OLDER_PHQLAB,
    PHQLAB,
    corpus,
    joined,
    older_processor,
    one_reader,
    print_table,
    race,
    run,
    write_wav,
)
from phqlab.core.arrays import SAMPLE_RATE_HZ, IntArray
from phqlab.extraction.recording import DEFAULT_SPEECH_ENCODER
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.whisper.converting import converted

Rows = Iterator[tuple[str, str, str, str]]
PEERS = (sys.executable, "-m", "benchmarks.peers")


def peer(job: str, *files: Path) -> Callable[[], float]:
    return lambda: run(*PEERS, job, converted(find_weights(DEFAULT_SPEECH_ENCODER)), *files).seconds


def ours(*commands: tuple[object, ...], program: tuple[str, ...] = PHQLAB) -> Callable[[], float]:
    """The commands share one cache, which starts empty."""

    def seconds() -> float:
        with tempfile.TemporaryDirectory() as cache:
            return sum(run(*program, *command, "--cache", cache).seconds for command in commands)

    return seconds


def features(source: Path, folder: Path) -> tuple[object, ...]:
    return "features", source, "--set", "acoustic,voice", "--out", folder / "features.csv"


def all_readers() -> IntArray:
    return joined(corpus("librispeech/corpus.csv")["audio"])


def long(folder: Path) -> Rows:
    audio = write_wav(folder / "long.wav", all_readers())
    both = ours(features(audio, folder), ("transcribe", audio, "--out", folder / "words.json"))
    yield race("7 minutes of five readers: `features`, then `transcribe`", both, peer("stack", audio))


def short(folder: Path) -> Rows:
    (clips := folder / "clips").mkdir()
    for index, path in enumerate(corpus("librispeech/corpus.csv")["audio"]):
        if 2 <= len(samples := joined([path])) / SAMPLE_RATE_HZ <= 10:
            write_wav(clips / f"{index}.wav", samples)
    files = sorted(clips.iterdir())
    name = f"{len(files)} clips of 2 to 10 s: `features`"
    yield race(name, ours(features(clips, folder)), peer("stack", *files))


def score(folder: Path) -> Rows:
    audio = write_wav(folder / "minute.wav", one_reader(), 60)
    yield race("one minute: `score`", ours(("score", audio)), peer("score", audio))


def older(folder: Path) -> Rows:
    audio = write_wav(folder / "long.wav", all_readers(), 180)
    with older_processor():
        own = ours(features(audio, folder), program=OLDER_PHQLAB)
        yield race("3 minutes without bfloat16 or VNNI: `features`", own, peer("stack", audio))


def memory(folder: Path) -> Rows:
    for minutes in (40, 240):
        audio = write_wav(folder / "long.wav", one_reader(), 60 * minutes)
        cost = run(*PHQLAB, *features(audio, folder), "--cache", folder)
        yield f"{minutes} minutes: `features`", f"{cost.seconds:.0f} s, {cost.peak_gb:.2f} GB", "", ""


def main() -> None:
    def rows() -> Rows:
        parts = {part.__name__: part for part in (long, short, score, older, memory)}
        for name in sys.argv[1:] or parts:
            with tempfile.TemporaryDirectory() as folder:
                yield from parts[name](Path(folder))

    with tempfile.TemporaryDirectory() as folder:  # downloads, conversions and compiling happen only once
        audio = write_wav(Path(folder, "warm.wav"), one_reader(), 12)
        ours(features(audio, Path(folder)), ("score", audio))()
        find_weights("facebook/wav2vec2-base-960h")
    print_table(("Job", "phqlab", "Peer", "Difference"), rows())


if __name__ == "__main__":
    main()
