"""Where work runs and where it is kept. None of it changes a result."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from phqlab.core.errors import InputError, PhqlabWarning, require
from phqlab.extraction.cache import Cache

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 256
CRASHED = "Its worker crashed, perhaps for want of memory. Check the file."
_CONNECT_S = 15


@dataclass(frozen=True, slots=True)
class Resources:
    """`workers` local processes, or the Dask scheduler at `cluster`; with neither, this process."""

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
        return self.workers == 1 and not self.cluster


@dataclass(frozen=True, slots=True)
class _Pool:
    submit: Callable[..., Future[Any]]
    width: Callable[[], int]
    crash: type[BaseException]


def run_all(
    function: Callable[[Item], Result], items: Sequence[Item], resources: Resources
) -> Iterator[tuple[int, Result | None]]:
    """Yield each item's index and result as it finishes. The result is None if the item crashes its worker.

    A crash takes other items with it, so those that were under way run again, one at a time.
    """
    if resources.in_process or not items:
        yield from enumerate(map(function, items))
        return
    with _pool(resources) as pool:
        waiting = iter(range(len(items)))
        running: dict[Future[Result], int] = {}
        suspects = []
        while True:
            for index in islice(waiting, max(0, 2 * pool.width() - len(running))):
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
        require("distributed", needed_for="--cluster", extra="cluster")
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
            yield _Pool(submit, lambda: max(1, sum(client.nthreads().values())), KilledWorker)
        return

    import loky

    threads = str(max(1, loky.cpu_count() // resources.workers))
    limits = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
    limits["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e12"  # or it takes a loaded model for a leak, and restarts

    def executor() -> loky.ProcessPoolExecutor:
        """The same processes, with their models loaded, until one of them dies."""
        return loky.get_reusable_executor(resources.workers, timeout=60, env=limits)

    try:
        yield _Pool(lambda *job: executor().submit(*job), lambda: resources.workers, loky.BrokenProcessPool)
    except BaseException:
        executor().shutdown(kill_workers=True)
        raise
