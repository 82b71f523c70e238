"""Where work runs and where it is kept. None of it changes a result."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from phqlab.core.errors import InputError, PhqlabWarning
from phqlab.core.extras import require_extra
from phqlab.extraction.cache import Cache

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
CRASHED = "Its worker crashed, perhaps for want of memory. Check the file."
_CONNECT_S = 15
_N_THREADS = 2
_SLOW_S = 0.15
_SLOW_IN_A_ROW = 2  # one may only have loaded a library


@dataclass(frozen=True, slots=True)
class Resources:
    """Where work runs and is cached.

    Attributes
    ----------
    cache : Cache
        The feature cache.
    device : str
        ``auto``, ``cpu`` or ``cuda``.
    workers : int
        How many local processes share the work. With 1 and no `cluster`, it runs in this process.
    cluster : str or None
        The address of a Dask scheduler.
    """

    cache: Cache
    device: str = "auto"
    workers: int = 1
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise InputError(f"Unknown device '{self.device}'. Use auto, cpu or cuda.")
        if not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"--workers must be from 1 to {MAX_WORKERS}.")
        if self.cluster and self.workers > 1:
            raise InputError("Give --workers or --cluster, not both.")

    @property
    def in_process(self) -> bool:
        """Whether the work runs in this process."""
        return self.workers == 1 and not self.cluster


@dataclass(frozen=True, slots=True)
class _Pool:
    submit: Callable[..., Future[Any]]
    capacity: Callable[[], int]  # items to keep under way; a worker elsewhere gets its next one early
    crash: type[BaseException]


def run_all(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    resources: Resources,
    is_small: Callable[[Item], bool] = lambda item: False,
) -> Iterator[tuple[int, Result | None]]:
    """Yield each item's index and result as it finishes. The result is None if the item crashes its worker.

    An item that `is_small` cannot fill the cores alone, so in this process such items go to two threads.
    That starts only once the work has proved slow: by then the models are loaded, and a run that finds
    everything in the cache has not paid for `is_small` or for threads.
    """
    if not resources.in_process and items:
        with _pool(resources) as pool:
            yield from _run_on(pool, function, items, range(len(items)))
        return
    deferred, n_slow = [], 0
    for index, item in enumerate(items):
        if n_slow >= _SLOW_IN_A_ROW and is_small(item):
            deferred.append(index)
            continue
        started = time.perf_counter()
        result = function(item)
        n_slow = n_slow + 1 if time.perf_counter() - started > _SLOW_S else 0
        yield index, result
    with ThreadPoolExecutor(_N_THREADS) as threads:
        pool = _Pool(threads.submit, lambda: _N_THREADS, BrokenExecutor)
        yield from _run_on(pool, function, items, deferred)


def _run_on(
    pool: _Pool, function: Callable[[Item], Result], items: Sequence[Item], indices: Iterable[int]
) -> Iterator[tuple[int, Result | None]]:
    """A crash takes other items with it, so those that were under way run again, one at a time."""
    waiting = iter(indices)
    running: dict[Future[Result], int] = {}
    suspects = []
    while True:
        for index in islice(waiting, max(0, pool.capacity() - len(running))):
            running[pool.submit(function, items[index])] = index
        if not running:
            break
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            index = running.pop(future)
            if isinstance(future.exception(), pool.crash):
                suspects.append(index)
            else:
                yield index, future.result()
    for index in suspects:
        future = pool.submit(function, items[index])
        yield index, None if isinstance(future.exception(), pool.crash) else future.result()


@contextmanager
def _pool(resources: Resources) -> Iterator[_Pool]:
    if resources.cluster:
        require_extra("cluster", "--cluster")
        from distributed import Client, KilledWorker

        try:
            client = Client(resources.cluster, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(
                f"No Dask scheduler answers at {resources.cluster}. Start one with: dask scheduler"
            ) from None
        with client:
            if not client.nthreads():
                message = f"The scheduler at {resources.cluster} has no worker yet. phqlab waits for one."
                warnings.warn(message, PhqlabWarning, stacklevel=2)
            submit = client.get_executor(pure=False).submit
            yield _Pool(submit, lambda: 2 * max(1, sum(client.nthreads().values())), KilledWorker)
        return

    import loky

    threads = str(max(1, loky.cpu_count() // resources.workers))
    limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    limits["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e12"  # or it takes a loaded model for a leak, and restarts

    def executor() -> loky.ProcessPoolExecutor:
        """The same processes, with their models loaded, until one of them dies."""
        return loky.get_reusable_executor(resources.workers, timeout=60, env=limits)

    try:
        yield _Pool(
            lambda *job: executor().submit(*job), lambda: 2 * resources.workers, loky.BrokenProcessPool
        )
    except BaseException:
        executor().shutdown(kill_workers=True)
        raise
