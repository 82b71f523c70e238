"""Who waits for whom. Events hold the work still, so nothing here depends on how fast it runs."""

import asyncio
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from fastapi import HTTPException

from phqlab.server.lanes import Batches, Lane
from phqlab.server.queue import Queue


@dataclass
class Caller:
    gone: bool = False

    async def is_disconnected(self):
        return self.gone


def after_a_first(items, max_size=100, gone=(), cancelled=(), job_before=None):
    """Send the items, each as large as it is long, while a first one is at work. Gives replies and calls."""
    calls, started, go = [], threading.Event(), threading.Event()

    def work(batch):
        calls.append(list(batch))
        started.set()
        assert go.wait(30)
        if "bad" in batch:
            raise KeyError("bad")
        return [item.upper() for item in batch]

    async def main():
        lane = Lane("test")
        batches = Batches(lane, work, max_size)
        first = asyncio.create_task(batches.run("first", 1, Caller()))
        assert await asyncio.to_thread(started.wait, 30)  # it began with nobody else in sight
        others = [asyncio.create_task(lane.run(lambda: calls.append(job_before)))] if job_before else []
        tasks = {i: asyncio.create_task(batches.run(i, len(i), Caller(i in gone))) for i in items}
        await asyncio.sleep(0)
        for item in cancelled:
            tasks[item].cancel()
        go.set()
        await asyncio.gather(first, *others)
        return await asyncio.gather(*tasks.values(), return_exceptions=True)

    return asyncio.run(main()), calls


def test_one_alone_starts_at_once_and_those_who_wait_go_together():
    assert after_a_first(["a", "b", "c"]) == (["A", "B", "C"], [["first"], ["a", "b", "c"]])


def test_batches_keep_their_order_and_their_size():
    replies, calls = after_a_first(["aa", "bb", "c", "too large", "d"], max_size=4)
    assert replies == ["AA", "BB", "C", "TOO LARGE", "D"]
    assert calls[1:] == [["aa", "bb"], ["c"], ["too large"], ["d"]]


def test_an_item_that_breaks_the_work_fails_alone():
    (a, bad, c), _ = after_a_first(["a", "bad", "c"])
    assert (a, type(bad), c) == ("A", KeyError, "C")


def test_callers_who_leave_cost_the_others_nothing():
    (a, b, _, d), calls = after_a_first(["a", "b", "c", "d"], gone=["b"], cancelled=["c"])
    assert (a, type(b), d) == ("A", HTTPException, "D")
    assert "b" not in calls[1]


def test_another_job_of_the_lane_gets_its_turn_between_batches():
    assert after_a_first(["a", "b"], max_size=1, job_before="job")[1] == [["first"], "job", ["a"], ["b"]]


def test_two_recordings_are_heard_at_once():
    both = threading.Barrier(2, timeout=30)

    async def main():
        lane = Queue(8).recordings
        return await asyncio.gather(lane.run(both.wait), lane.run(both.wait))

    assert sorted(asyncio.run(main())) == [0, 1]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux gives a thread its own priority.")
def test_slow_work_and_the_threads_that_it_starts_give_way():
    def of_a_new_thread():
        with ThreadPoolExecutor(1) as threads:
            return threads.submit(os.nice, 0).result()

    own, queue = os.nice(0), Queue(8)
    lanes = queue.short, queue.long, queue.recordings
    found = [lane.workers.submit(of_a_new_thread).result() for lane in lanes]
    assert found == [min(own + more, 19) for more in (0, 5, 13)]
    assert os.nice(0) == own
