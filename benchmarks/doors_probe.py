"""One job in a process of its own, which writes down its time and peak memory.

python -m benchmarks.doors_probe REPORT command ARGUMENT...
python -m benchmarks.doors_probe REPORT function NAME GIVEN_AS_JSON KEYWORDS_AS_JSON
"""

import json
import re
import sys
import time
from pathlib import Path

import phqlab


def peak_gb(process: int | str = "self") -> float:
    """Linux only. `ru_maxrss` would not do, since it starts at the peak of the process that spawned this."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 2**20


def command(*arguments: str) -> None:
    from phqlab.cli.main import app

    if status := app(arguments, standalone_mode=False):
        sys.exit(status)


def function(name: str, given: str, keywords: str) -> None:
    getattr(phqlab, name)(json.loads(given), **json.loads(keywords))


if __name__ == "__main__":
    report, door, *job = sys.argv[1:]
    started = time.perf_counter()
    {"command": command, "function": function}[door](*job)
    Path(report).write_text(json.dumps([time.perf_counter() - started, peak_gb()]))
