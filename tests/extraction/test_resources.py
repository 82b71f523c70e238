import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from scipy.io import wavfile

import phqlab
from phqlab.core.corpus import Source
from phqlab.demo_data import CORPUS, FOLDER
from phqlab.extraction.cache import Cache
from phqlab.extraction.executors import Resources, is_short, run_all


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"allowed_failures": 0}, **options
    ) as dask:
        yield dask.scheduler_address


@pytest.fixture(params=["workers", "cluster"])
def elsewhere(request):
    return {"workers": 2} if request.param == "workers" else {"cluster": request.getfixturevalue("cluster")}


def recordings(n):
    table = pd.read_csv(CORPUS)[["speaker", "audio", "text"]].head(n)
    return table.assign(audio=[str(FOLDER / name) for name in table["audio"]])


def test_an_item_that_kills_its_worker_fails_alone(elsewhere):
    def square(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 3 else number**2

    results = dict(run_all(square, range(8), Resources(Cache(None), **elsewhere)))
    assert results == {number: None if number == 3 else number**2 for number in range(8)}


def test_small_items_run_side_by_side_once_two_slow_ones_have_run_alone(monkeypatch):
    pair = threading.Barrier(2, timeout=30)

    def work(item):
        if item in ("slow", "large"):
            time.sleep(0.2)
        if item == "paired":
            pair.wait()
        return item

    items = ["cached", "slow", "slow", "paired", "large", "paired"]
    monkeypatch.setattr("phqlab.core.parallel.N_CORES", 2)
    finished = list(run_all(work, items, Resources(Cache(None)), lambda item: item != "large"))
    assert finished == [(index, items[index]) for index in (0, 1, 2, 4, 3, 5)]


def test_clips_on_two_threads_give_what_each_gives_alone(monkeypatch):
    monkeypatch.setattr("phqlab.extraction.executors._SLOW_S", 0)
    table = recordings(4).drop(columns="text")
    together = phqlab.features(table, set="acoustic,voice", cache=False)
    alone = [phqlab.features(table[row : row + 1], set="acoustic,voice", cache=False) for row in range(4)]
    pd.testing.assert_frame_equal(together, pd.concat(alone, ignore_index=True), check_exact=True)


def test_only_a_short_readable_file_counts_as_short(tmp_path):
    for name, n_seconds in (("short.wav", 1799), ("long.wav", 1801)):
        wavfile.write(tmp_path / name, 8000, np.zeros(8000 * n_seconds, np.int16))
    (tmp_path / "damaged.wav").write_bytes(b"no sound")
    clips = [path.name for path in tmp_path.iterdir() if is_short(Source(path))]
    assert clips == ["short.wav"]


def test_workers_give_the_local_result_and_fill_the_shared_cache(elsewhere, tmp_path):
    table = recordings(3)
    theirs = phqlab.features(table, set="acoustic,voice", cache=tmp_path, **elsewhere)
    assert len(list(tmp_path.rglob("acoustic-*"))) == 3
    pd.testing.assert_frame_equal(
        theirs, phqlab.features(table, set="acoustic,voice", cache=False), atol=0.01
    )


def test_a_killed_client_loses_no_finished_work(cluster, tmp_path):
    recordings(12).to_csv(tmp_path / "corpus.csv", index=False)
    options = ["--set", "acoustic", "--cluster", cluster, "--cache", tmp_path, "--out", tmp_path / "out.csv"]
    client = subprocess.Popen([sys.executable, "-m", "phqlab", "features", tmp_path / "corpus.csv", *options])
    while client.poll() is None and not list(tmp_path.rglob("acoustic-*")):
        time.sleep(0.02)
    client.kill()
    client.wait()
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("acoustic-*")}
    table = phqlab.features(tmp_path / "corpus.csv", set="acoustic", cache=tmp_path, cluster=cluster)
    assert finished and finished == {path: path.stat().st_mtime_ns for path in finished}
    assert (table["status"] == "ok").sum() == 12


def test_workers_check_recordings_as_one_process_does(elsewhere):
    table = recordings(3).assign(phq9=[3, 12, 20])
    theirs, ours = (phqlab.check(table, audio=True, **where) for where in (elsewhere, {}))
    assert theirs.problems == ours.problems
    pd.testing.assert_frame_equal(theirs.quality, ours.quality)


def test_a_scheduler_without_workers_is_named_and_waited_for():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
        "processes": False,
    }
    with LocalCluster(n_workers=0, protocol="tcp", **options) as dask:
        dask.adapt(maximum=1, interval="100ms")
        with pytest.warns(phqlab.PhqlabWarning, match="no worker yet"):
            assert list(run_all(abs, [-2], Resources(Cache(None), cluster=dask.scheduler_address))) == [
                (0, 2)
            ]
