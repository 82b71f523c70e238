"""Where work runs and where it is kept. None of it changes a result."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from phqlab.core.corpus import Source
from phqlab.core.errors import InputError, PhqlabWarning
from phqlab.core.extras import require_extra
from phqlab.core.parallel import N_CORES, parallel_map
from phqlab.extraction.cache import Cache

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
CRASHED = "Its worker crashed, perhaps for want of memory. Check the file."
_CONNECT_S = 15
_ROUND = 16 * N_CORES  # items between reports of progress
_SHORT_S = 30 * 60  # over all its channels
_SLOW_S = 0.02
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

    In this process, items that are small enough to be in memory together run side by side. That starts only
    once the work has proved slow, so a run that finds everything in the cache has not paid for `is_small` or
    for threads.
    """
    if not resources.in_process and items:
        with _pool(resources) as pool:
            yield from _run_on(pool, function, items)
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
    for first in range(0, len(deferred), _ROUND):
        indices = deferred[first : first + _ROUND]
        yield from zip(indices, parallel_map(function, [items[index] for index in indices]), strict=True)


def is_short(recording: Source | None) -> bool:
    """Whether each core can hold such a recording at once. A long one fills the cores by itself.

    An archive's member does not count, since reading its header means unpacking it.
    """
    if recording is None or recording.member:
        return False
    from phqlab.speech.audio import probe

    try:
        found = probe(recording)
    except InputError:  # processing it gives the message
        return False
    return 0 < (found.duration_s or 0) * found.n_channels <= _SHORT_S


def _run_on(
    pool: _Pool, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[int, Result | None]]:
    """A crash takes other items with it, so those that were under way run again, one at a time."""
    waiting = iter(range(len(items)))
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

    threads = str(max(1, N_CORES // resources.workers))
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
