"""A bounded queue before the model, in which short typed answers come first."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, nullcontext

from fastapi import HTTPException, Request

from phqlab.core.observation import AnswerFeatures
from phqlab.core.parallel import N_CORES
from phqlab.server.gate import RETRY_LATER
from phqlab.server.lanes import Batches, Item, Lane, Result
from phqlab.server.uploads import Fields, is_json

SHORT_BYTES = 4_000  # about 700 words
_BATCH_BYTES = 8_000
_LARGE_BYTES = 256_000
_LARGE_AT_ONCE = 8
_AT_ONCE = min(max(2, N_CORES // 4), _LARGE_AT_ONCE)  # each spreads over all cores, but only part of the time


class Queue:
    """Each kind of work has its lane, so that none waits for a slower kind.

    Attributes
    ----------
    short : Lane
        Reads the words of a usual answer. It has the first claim on the cores.
    long : Lane
        Reads long texts and batches, and explains.
    recordings : Lane
        Hears recordings.
    store : Lane
        Waits for the disk.
    """

    def __init__(self, length: int) -> None:
        self.short, self.store = Lane("short"), Lane("store")
        self.long = Lane("long", _AT_ONCE, niceness=5)
        self.recordings = Lane("recordings", _AT_ONCE, niceness=13)
        self._free = length
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)

    def lane_for(self, n_bytes: int) -> Lane:
        """Where so many bytes of words are read."""
        return self.short if n_bytes <= SHORT_BYTES else self.long

    def batched(
        self, work: Callable[[Sequence[Item]], Sequence[Result]]
    ) -> Callable[[Item, int, Request], Awaitable[Result]]:
        """Return `work` for one item of so many bytes. Short ones that wait together are done together."""
        batches = Batches(self.short, work, _BATCH_BYTES)

        async def run(item: Item, n_bytes: int, request: Request) -> Result:
            if n_bytes <= SHORT_BYTES:
                return await batches.run(item, n_bytes, request)
            return await self.long.run(lambda: work([item])[0], request)

        return run

    @asynccontextmanager
    async def place(self, request: Request) -> AsyncIterator[None]:
        """Taken before a body is read. Large forms wait unread, which bounds the memory."""
        if not self._free:
            raise HTTPException(503, "The server is busy with other answers. Try again shortly.", RETRY_LATER)
        length = int(request.headers.get("content-length", 0))
        is_large = not is_json(request) and (length > _LARGE_BYTES or "transfer-encoding" in request.headers)
        self._free -= 1
        try:
            async with self._large if is_large else nullcontext():
                yield
        finally:
            self._free += 1


def bytes_to_read(fields: Fields, heard: Iterable[AnswerFeatures] = ()) -> int:
    """How much text there is in a body, and in answers that have been heard."""
    texts = [value for name, value in fields.items() if name != "audio"]
    texts += [turn.text for each in heard for turn in each.dialogue]
    return sum(len(text if isinstance(text, bytes) else str(text).encode()) for text in texts)
