"""One thread does Whisper's work on the GPU, and joins what other threads ask of it into batches."""

import gc
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Condition
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUIET_S = 0.02
_LONGEST_WAIT_S = 0.5


@dataclass(frozen=True, slots=True)
class _Kind:
    function: Callable[..., Iterable[Any]]
    settings: tuple[Hashable, ...]
    size: int
    slow: bool


@dataclass(frozen=True, slots=True)
class _Job:
    item: Any
    result: Future[Any] = field(default_factory=Future)
    since_s: float = field(default_factory=time.monotonic)


class BatchQueue:
    """Runs one batch at a time, so that memory does not grow with the number of callers."""

    def __init__(self) -> None:
        self._waiting: dict[_Kind, list[_Job]] = {}
        self._arrived = Condition()
        self._thread = ThreadPoolExecutor(1)

    def map(
        self,
        function: Callable[..., Iterable[Result]],
        items: Sequence[Item],
        *settings: Hashable,
        size: int,
        slow: bool = False,
    ) -> list[Result]:
        """Each item's result from `function(batch, *settings)`, with up to `size` of anyone's items a batch.

        A `slow` batch that is not full lets other work go first, and waits for calls to stop arriving.

        >>> BatchQueue().map(lambda batch, factor: [factor * n for n in batch], [1, 2, 3], 10, size=2)
        [10, 20, 30]
        """
        kind, jobs = _Kind(function, settings, size, slow), [_Job(item) for item in items]
        with self._arrived:
            for job in jobs:  # a turn for each job is always enough, and a spare turn does nothing
                self._thread.submit(self._take_turn)
                self._waiting.setdefault(kind, []).append(job)
            self._arrived.notify()
        try:
            return [job.result.result() for job in jobs]
        finally:
            for job in jobs:  # what is left after an error or Ctrl-C
                job.result.cancel()

    def _take_turn(self) -> None:
        with self._arrived:
            if not self._waiting:
                return
            kind = self._next_kind()
            jobs = self._waiting.pop(kind)
            if later := jobs[kind.size :]:
                self._waiting[kind] = later
        if wanted := [job for job in jobs[: kind.size] if job.result.set_running_or_notify_cancel()]:
            _run(kind, wanted)

    def _next_kind(self) -> _Kind:
        while True:
            for kind, jobs in self._waiting.items():
                overdue = time.monotonic() - jobs[0].since_s > _LONGEST_WAIT_S
                if not kind.slow or len(jobs) >= kind.size or overdue:
                    return kind
            if not self._arrived.wait(_QUIET_S):
                return next(iter(self._waiting))


def _run(kind: _Kind, jobs: Sequence[_Job]) -> None:
    """A batch that fails is tried in halves: they may fit in memory, and only a bad item's caller fails."""
    try:
        results = list(zip(jobs, kind.function([job.item for job in jobs], *kind.settings), strict=True))
    except BaseException as error:
        if len(jobs) == 1:
            jobs[0].result.set_exception(error)
            return
    else:
        for job, result in results:
            job.result.set_result(result)
        return
    gc.collect()  # the error's traceback holds the batch's tensors
    for half in jobs[: len(jobs) // 2], jobs[len(jobs) // 2 :]:
        _run(kind, half)


GPU_QUEUE = BatchQueue()
