"""Work side by side. The networks and kernels each use one core and release the GIL, so threads suffice."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from loky import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_ASKED = os.environ.get("OMP_NUM_THREADS", "")
N_CORES: int = max(1, int(_ASKED)) if _ASKED.isdecimal() else cpu_count()


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The results in order. The threads are started by the caller, so they have its priority.

    >>> parallel_map(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if min(len(items), N_CORES) <= 1:
        return list(map(function, items))
    with ThreadPoolExecutor(N_CORES) as threads:
        return list(threads.map(function, items))
