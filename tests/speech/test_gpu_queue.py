import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from phqlab.speech.whisper.gpu_queue import BatchQueue


@contextmanager
def held(queue, n_items):
    """Threads to call from. The queue is busy until their `n_items` all wait."""
    busy, free = Event(), Event()
    with ThreadPoolExecutor(n_items + 1) as threads:
        threads.submit(queue.map, lambda batch: [busy.set() or free.wait(10)], [None], size=1)
        busy.wait(10)
        yield threads
        for _ in range(1000):
            if sum(map(len, list(queue._waiting.values()))) == n_items:
                break
            time.sleep(0.01)
        free.set()


def test_callers_with_the_same_settings_share_batches_and_get_their_own_results():
    queue, batches = BatchQueue(), []

    def times(batch, factor):
        batches.append((factor, len(batch)))
        return [factor * n for n in batch]

    with held(queue, 12) as threads:
        calls = [threads.submit(queue.map, times, [n, -n], 10 + (n == 6), size=4) for n in range(1, 7)]
    assert [call.result() for call in calls] == [[n, -n] for n in (10, 20, 30, 40, 50, 66)]
    assert sorted(batches) == [(10, 2), (10, 4), (10, 4), (11, 2)]


def test_a_bad_item_fails_only_its_own_caller():
    queue = BatchQueue()

    def inverses(batch):
        return [1 / n for n in batch]

    with held(queue, 4) as threads:
        calls = {n: threads.submit(queue.map, inverses, [n], size=8) for n in (1, 2, 0, 4)}
    with pytest.raises(ZeroDivisionError):
        calls.pop(0).result()
    assert [call.result() for call in calls.values()] == [[1], [0.5], [0.25]]
    assert queue.map(inverses, [5], size=8) == [0.2]


def test_a_batch_that_does_not_fit_in_memory_runs_in_parts():
    def at_most_two(batch):
        if len(batch) > 2:
            raise MemoryError
        return batch

    assert BatchQueue().map(at_most_two, range(7), size=8) == list(range(7))


def test_a_slow_batch_waits_for_callers_who_still_have_quick_work(monkeypatch):
    monkeypatch.setattr("phqlab.speech.whisper.gpu_queue._QUIET_S", 10)
    monkeypatch.setattr("phqlab.speech.whisper.gpu_queue._LONGEST_WAIT_S", 10)
    queue = BatchQueue()

    def sizes(batch):
        return [len(batch)] * len(batch)

    def call(n_quick):
        for _ in range(n_quick):
            queue.map(sizes, [None], size=1)
        return queue.map(sizes, [None], size=3, slow=True)

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(call, [0, 5, 20])) == [[3]] * 3
