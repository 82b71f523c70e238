"""The threads that run the model, and the order in which work reaches them."""

import asyncio
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

from fastapi import HTTPException, Request

Item = TypeVar("Item")
Result = TypeVar("Result")
_LEFT = 408, "The caller left before its turn."


class Lane:
    """Threads, and those who wait for one. Those with more `niceness` get less of a busy core."""

    def __init__(self, name: str, n_threads: int = 1, niceness: int = 0) -> None:
        self.workers = ThreadPoolExecutor(n_threads, f"phqlab-{name}", _give_way, (niceness,))
        self.turn = asyncio.Semaphore(n_threads)

    async def run(self, job: Callable[[], Result], unless_gone: Request | None = None) -> Result:
        """First come, first served. The job is dropped if the caller of `unless_gone` has left."""
        async with self.turn:
            if unless_gone is not None and await unless_gone.is_disconnected():
                raise HTTPException(*_LEFT)
            return await asyncio.wrap_future(self.workers.submit(job))


def _give_way(niceness: int) -> None:
    """Linux gives it to this thread and to those that it starts. Elsewhere it would slow the whole server."""
    if sys.platform == "linux":
        os.nice(niceness)


@dataclass(frozen=True, slots=True, repr=False)
class _Waiting(Generic[Item, Result]):
    item: Item
    size: int
    caller: Request
    reply: asyncio.Future[Result]


class Batches(Generic[Item, Result]):
    """Does the `work` for all who are waiting in one call. Nobody waits for a batch to fill.

    Parameters
    ----------
    lane
        Where it runs. Each batch takes its turn among the lane's other jobs.
    work
        Gives a result for each item. It must be safe to repeat: if it raises, each item is tried alone.
    max_size
        How large the items of one batch may be together.
    """

    def __init__(self, lane: Lane, work: Callable[[Sequence[Item]], Sequence[Result]], max_size: int) -> None:
        self._lane, self._work, self._max_size = lane, work, max_size
        self._waiting: deque[_Waiting[Item, Result]] = deque()
        self._serving: asyncio.Task[None] | None = None

    async def run(self, item: Item, size: int, unless_gone: Request) -> Result:
        """The item's own result or error, as in `Lane.run`."""
        reply: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(item, size, unless_gone, reply))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await reply

    async def _serve(self) -> None:
        while self._waiting:
            async with self._lane.turn:
                if batch := await self._next_batch():
                    await self._answer(batch)

    async def _next_batch(self) -> list[_Waiting[Item, Result]]:
        batch: list[_Waiting[Item, Result]] = []
        room = self._max_size
        while self._waiting and (not batch or self._waiting[0].size <= room):
            each = self._waiting.popleft()
            if not await each.caller.is_disconnected():
                batch.append(each)
                room -= each.size
            elif not each.reply.cancelled():
                each.reply.set_exception(HTTPException(*_LEFT))
        return batch

    async def _answer(self, batch: list[_Waiting[Item, Result]]) -> None:
        items = [each.item for each in batch]
        try:
            results = await asyncio.wrap_future(self._lane.workers.submit(self._work, items))
        except Exception as error:
            if len(batch) > 1:
                for each in batch:
                    await self._answer([each])
            elif not batch[0].reply.cancelled():
                batch[0].reply.set_exception(error)
        else:
            for each, result in zip(batch, results, strict=True):
                if not each.reply.cancelled():
                    each.reply.set_result(result)
