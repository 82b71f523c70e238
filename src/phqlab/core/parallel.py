"""Work side by side. The networks and kernels each use one core and release the GIL, so threads suffice."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, wraps
from threading import Lock, RLock, local
from typing import Any, ParamSpec, TypeVar

from loky import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
Parameters = ParamSpec("Parameters")

_ASKED = os.environ.get("OMP_NUM_THREADS", "")
N_CORES: int = max(1, int(_ASKED)) if _ASKED.isdecimal() else cpu_count()
_THREAD = local()


@dataclass(slots=True)
class _Cores:
    """What one call of `parallel_map` shares with all the calls inside it."""

    n_busy: int = 1
    stopped: bool = False
    lock: Lock = field(default_factory=Lock)

    def take_if_free(self) -> bool:
        with self.lock:
            self.n_busy += (free := self.n_busy < N_CORES)
        return free

    def change(self, n_busy: int) -> None:
        with self.lock:
            self.n_busy += n_busy


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. The caller works, and is joined by a new thread whenever a core is free.

    Calls inside `function` share the same cores, so many short recordings and one long one both fill them.
    The threads have the caller's priority. After an error or Ctrl-C, no further item is begun at any depth.

    >>> parallel_map(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    outer: _Cores | None = getattr(_THREAD, "cores", None)
    cores, waiting = outer or _Cores(), deque(range(len(items)))
    results: list[Any] = [None] * len(items)
    joined: list[Future[None]] = []

    def work(threads: ThreadPoolExecutor, itself: Callable[..., None]) -> None:
        """Naming itself would make a cycle, which keeps large results until the next collection."""
        _THREAD.cores = cores
        try:
            while (index := _next(waiting)) is not None:
                if cores.stopped:
                    raise CancelledError
                if waiting and cores.take_if_free():
                    joined.append(threads.submit(itself, threads, itself))
                results[index] = function(items[index])
        except BaseException:
            waiting.clear()
            raise
        finally:
            cores.change(-1)

    with ThreadPoolExecutor(N_CORES) as threads:
        try:
            work(threads, work)
            for each in joined:  # it may grow meanwhile
                each.result()
        except BaseException:
            cores.stopped |= outer is None
            raise
        finally:
            _THREAD.cores = outer
            cores.change(1)
    return results


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For work with networks: after each small product, BLAS's idle threads would spin beside ours."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _libraries() -> ThreadpoolController:
    import numpy  # noqa: F401 (only libraries that are loaded can be found)

    return ThreadpoolController()


def loaded_once(load: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """As `functools.cache`, but threads that want the same thing at once wait for the first of them."""
    remembered, lock = cache(load), RLock()

    @wraps(load)
    def wrapper(*args: Any, **kwargs: Any) -> Result:
        with lock:
            return remembered(*args, **kwargs)

    wrapper.cache_clear = remembered.cache_clear  # type: ignore[attr-defined]
    return wrapper


def _next(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
