"""The 10 ms grid, and reading a long recording a block at a time. Frame i is centred at 5 + 10i ms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from phqlab.core.arrays import FULL_SCALE, SAMPLE_RATE_HZ, BoolArray, FloatArray, IntArray
from phqlab.core.parallel import parallel_map

Samples = NDArray[Any]  # mono at 16 kHz: int16, or floats in -1..1
T = TypeVar("T")

FRAMES_PER_S = 100
HOP = SAMPLE_RATE_HZ // FRAMES_PER_S
BLOCK_FRAMES = 500


def count_frames(samples: Samples) -> int:
    """The number of frames whose centre lies in the recording.

    >>> count_frames(np.zeros(16_000))
    100
    """
    return (len(samples) + HOP // 2) // HOP


@dataclass(frozen=True, slots=True)
class Block:
    """Frames `first` to `stop` of a recording, read with `margin` frames of context on either side."""

    first: int
    stop: int
    margin: int

    @property
    def frames(self) -> slice:
        """The block's own frames in the recording."""
        return slice(self.first, self.stop)

    @property
    def inner(self) -> slice:
        """The same frames, counted from the start of the margin."""
        return slice(self.margin, self.margin + self.stop - self.first)

    @property
    def centres(self) -> IntArray:
        """Where the block's own frames lie in what `read` returns."""
        return np.arange(self.inner.start, self.inner.stop) * HOP + HOP // 2

    def holds(self, positions: IntArray) -> BoolArray:
        """Which positions in what `read` returns lie in the block's own frames."""
        return (positions >= self.inner.start * HOP) & (positions < self.inner.stop * HOP)

    def read(self, samples: Samples) -> FloatArray:
        """Float32 samples with their margins, less any constant offset, and zero outside the recording."""
        start, stop = (self.first - self.margin) * HOP, (self.stop + self.margin) * HOP
        part = samples[max(start, 0) : stop].astype(np.float32)
        if samples.dtype == np.int16:
            part /= FULL_SCALE
        signal = np.zeros(stop - start, np.float32)
        signal[max(-start, 0) :][: len(part)] = part - part.mean()
        return signal

    def cut(self, track: NDArray[Any], outside: bool | None = None) -> NDArray[Any]:
        """A track's frames that match `read`. Past the recording they are `outside`, or repeat its ends."""
        frames = np.arange(self.first - self.margin, self.stop + self.margin)
        part = track.take(frames, mode="clip")
        if outside is not None:
            part[(frames < 0) | (frames >= len(track))] = outside
        return part


def blocks(samples: Samples, margin: int) -> Iterator[Block]:
    """Cut a recording into blocks of `BLOCK_FRAMES`, each read with `margin` frames of context."""
    n_frames = count_frames(samples)
    for first in range(0, n_frames, BLOCK_FRAMES):
        yield Block(first, min(first + BLOCK_FRAMES, n_frames), margin)


def for_each_block(work: Callable[[Block], T], samples: Samples, margin: int) -> list[T]:
    """The results of `work` on every block, in order. The blocks are the same for any number of threads."""
    return parallel_map(work, list(blocks(samples, margin)))


def digital_silence(samples: Samples) -> BoolArray:
    """Frames whose samples are all the same: a scrubbed name, a muted line or padding, never a room."""
    whole = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    silent = np.empty(count_frames(samples), bool)
    silent[: len(whole)] = whole.min(axis=1) == whole.max(axis=1)
    if len(silent) > len(whole):
        rest = samples[whole.size :]
        silent[-1] = rest.min() == rest.max()
    return silent


def live_borders(silent: BoolArray) -> BoolArray:
    """Which borders of the frames, from the first one's start to the last one's end, touch any sound."""
    return np.append(~silent, False) | np.append(False, ~silent)
