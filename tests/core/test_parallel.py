import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phqlab.core import parallel
from phqlab.core.parallel import loaded_once, parallel_map


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(parallel, "N_CORES", 4)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(), max_size=6), max_size=8))
def test_nested_calls_keep_their_order(rows):
    assert parallel_map(lambda row: parallel_map(str, row), rows) == [list(map(str, row)) for row in rows]


@pytest.mark.parametrize("sizes", [[4], [2, 2], [1, 1, 1, 1], [8, 8, 8]])
def test_every_core_is_used_however_the_work_is_nested(sizes):
    met = threading.Event()
    all_four = threading.Barrier(4, met.set, timeout=20)

    def meet(_):
        if not met.is_set():
            all_four.wait()
        return threading.get_ident()

    threads = parallel_map(lambda size: parallel_map(meet, range(size)), sizes)
    assert len({each for row in threads for each in row}) >= 4


def test_no_more_run_at_once_than_there_are_cores():
    room = threading.Semaphore(4)

    def fits(_):
        if not room.acquire(blocking=False):
            return False
        threading.Event().wait(0.001)
        room.release()
        return True

    assert all(map(all, parallel_map(lambda _: parallel_map(fits, range(4)), range(4))))


def test_ctrl_c_stops_the_work_inside_other_items():
    under_way, done = threading.Event(), []

    def step(index):
        under_way.set()
        threading.Event().wait(0.01)
        done.append(index)

    def item(index):
        if index == 0:
            under_way.wait(20)
            raise KeyboardInterrupt
        parallel_map(step, range(5000))

    with pytest.raises(KeyboardInterrupt):
        parallel_map(item, range(2))
    assert len(done) < 5000


def test_an_error_that_an_item_handles_stops_no_other():
    def item(divisor):
        try:
            return parallel_map(lambda n: n // divisor, [6, 12])
        except ZeroDivisionError:
            return None

    assert parallel_map(item, [0, 2, 0, 3, 6]) == [None, [3, 6], None, [2, 4], [1, 2]]


def test_threads_share_one_load():
    load = loaded_once(lambda name: threading.Event().wait(0.02) or object())
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(load, "aaaa"))) == 1
