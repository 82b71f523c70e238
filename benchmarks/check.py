"""How long `phqlab check` takes as a corpus grows. The corpus is invented, so this needs no data."""

import datetime
import os
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import PHQLAB
from phqlab.core.arrays import SAMPLE_RATE_HZ

SIZES = (2_500, 5_000, 10_000)
VISITS_PER_PERSON = 4
WORDS = "This week I went to work as usual and saw my sister on Sunday, but the evenings were long. " * 5


def write_recording(path: Path, rng: np.random.Generator) -> None:
    """A WAV file of 30 to 90 s with a little noise in its middle. The silence takes no disk."""
    n_bytes = 2 * SAMPLE_RATE_HZ * int(rng.integers(30, 91))
    layout = struct.pack("<IHHIIHH", 16, 1, 1, SAMPLE_RATE_HZ, 2 * SAMPLE_RATE_HZ, 2, 16)
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", 36 + n_bytes) + b"WAVEfmt " + layout)
        file.write(b"data" + struct.pack("<I", n_bytes))
        file.seek(n_bytes // 2)
        file.write(rng.bytes(2048))
        file.truncate(44 + n_bytes)


def write_tables(folder: Path, n_visits: int, rng: np.random.Generator) -> list[str]:
    """A table of recordings, and PHQ-9 items to be joined to it by date. Returns check's arguments."""
    people = [f"P{n // VISITS_PER_PERSON:05}" for n in range(n_visits)]
    days = pd.Series([datetime.date(2024, 1 + n % VISITS_PER_PERSON, 10) for n in range(n_visits)])
    audio = [f"{n}.wav" for n in range(n_visits)]
    texts = [f"{WORDS}Visit {n}." for n in range(n_visits)]
    corpus = pd.DataFrame({"speaker": people, "date": days, "audio": audio, "text": texts})
    items = pd.DataFrame(rng.integers(0, 4, (n_visits, 9)), columns=[f"phq9_{n}" for n in range(1, 10)])
    corpus.to_csv(folder / "corpus.csv", index=False)
    items.assign(id=people, date=days - datetime.timedelta(days=3)).to_csv(folder / "labels.csv", index=False)
    return [str(folder / "corpus.csv"), "--labels", str(folder / "labels.csv")]


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Visits | Seconds | CPU seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for n in range(max(SIZES)):
            write_recording(Path(scratch, f"{n}.wav"), rng)
        for n_visits in SIZES:
            command = [*PHQLAB, "check", *write_tables(Path(scratch), n_visits, rng)]
            before = os.times()
            run = subprocess.run(command, capture_output=True, text=True, check=True)
            *_, user_s, system_s, elapsed_s = np.subtract(os.times(), before)
            assert f"minutes in {n_visits:,} recordings" in run.stdout
            print(f"| {n_visits:,} | {elapsed_s:.1f} | {user_s + system_s:.1f} |", flush=True)


if __name__ == "__main__":
    main()
