"""The evaluation's speed beside pROC's bootstrap (Debian: r-cran-proc), and on large tables.

python -m benchmarks.evaluation_speed [proc] [plain] [subgroups] [repeated] [--visits N] [--runs N]

Each figure is the median of the runs. Without the name of a part, all of them run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from phqlab.evaluation.inference.resampling import Resampler
from phqlab.evaluation.metrics.measuring import measure
from phqlab.testing.predictions import as_sample, simulate

VISITS, RESAMPLES = 3_078, 10_000
BY = ("--by", "gender", "--by", "age", "--by", "site")
PROC = f"""
suppressMessages(library(pROC))
table <- read.csv(commandArgs(TRUE)[1])
curve <- roc(table$truth >= 10, table$predicted, direction = "<", quiet = TRUE)
took <- system.time(ends <- ci.auc(curve, method = "bootstrap", boot.n = {RESAMPLES}, progress = "none"))
cat(took[["elapsed"]], took[["user.self"]], ends[1], ends[3])
"""


def repeated_visits(visits):
    """People with 1 to 6 visits, with dates, verdicts and rounded estimates."""
    table = simulate(visits // 3, max_visits=6).head(visits)
    return table.assign(
        date=pd.Timestamp("2025-01-06") + pd.to_timedelta(14 * table.visit, "D"),
        verdict=np.select([table.low >= 10, table.high < 10], ["likely", "unlikely"], "cannot tell"),
        predicted=table.predicted.round(1),
    )


SHAPES = {
    "plain": ("one a person", simulate, ()),
    "subgroups": ("one a person, three subgroup columns", simulate, BY),
    "repeated": ("1 to 6 a person, three subgroup columns", repeated_visits, BY),
}


def one_interval(table):
    sample, times = as_sample(table), []
    for _ in range(6):
        start = time.perf_counter()
        auc = measure({0: sample}, ["auc"], Resampler(len(table), RESAMPLES, 0))[0]["auc"]
        times.append(time.perf_counter() - start)
    return np.median(times[1:]), auc  # the first loads the compiled code


def whole_command(path, options, *, compiling=False):
    """Seconds, CPU seconds and peak megabytes of a fresh process."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "phqlab", "evaluate", path, "--out", Path(folder, "out"), *options]
        environment = os.environ | ({"NUMBA_CACHE_DIR": folder} if compiling else {})
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("phqlab evaluate failed")
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def show(job, runs):
    seconds, cpu, peak = np.median(runs, axis=0)
    print(f"| {job} | {seconds:.1f} | {cpu:.1f} | {peak:,.0f} |", flush=True)


def beside_proc(path, runs):
    table = simulate(VISITS)
    table.to_csv(path, index=False)
    outputs = [subprocess.check_output(["Rscript", "-e", PROC, path]).split() for _ in range(runs)]
    proc, cpu, low, high = np.median([list(map(float, output)) for output in outputs], axis=0)
    print(f"| pROC: one AUC interval ({low:.3f} to {high:.3f}) | {proc:.1f} | {cpu:.1f} | |")
    seconds, auc = one_interval(table)
    print(f"| One interval ({auc.low:.3f} to {auc.high:.3f}) | {seconds:.3f} | | |")
    for name, compiling in (("", False), (", first run, which compiles", True)):
        show(f"The whole command{name}", [whole_command(path, BY, compiling=compiling) for _ in range(runs)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["proc", *SHAPES])
    parser.add_argument("--visits", type=int, default=300_000)
    parser.add_argument("--runs", type=int, default=3)
    chosen = parser.parse_args()
    print("| Job | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        simulate(100).to_csv(path, index=False)
        whole_command(path, BY)  # compiles, if nothing has yet
        for part in chosen.parts:
            if part == "proc":
                beside_proc(path, chosen.runs)
                continue
            name, make, options = SHAPES[part]
            make(chosen.visits).to_csv(path, index=False)
            show(
                f"{chosen.visits:,} visits, {name}",
                [whole_command(path, options) for _ in range(chosen.runs)],
            )


if __name__ == "__main__":
    main()
