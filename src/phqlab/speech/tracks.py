"""One audio track's frames, resampled and laid out on the recording's clock."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from phqlab.core.arrays import SAMPLE_RATE_HZ, IntArray
from phqlab.core.corpus import Span

if TYPE_CHECKING:  # PyAV is slow to import, and typed answers do without it
    import av

JITTER_S = 0.1  # browsers and phones stamp frames this unevenly when no sound is missing
_OFFSET_BLOCK = SAMPLE_RATE_HZ // 10
_OFFSET_CHUNK = 600
_MAX_OFFSET_POWER = 0.25  # of the sound's own power


@dataclass(slots=True)
class _Run:
    """Frames of one format with no gap between them."""

    start_s: float
    form: tuple[str, str, int]
    n_channels: int
    resampler: av.AudioResampler | None
    pcm: bytearray = field(default_factory=bytearray)

    def add(self, frame: av.AudioFrame | None) -> None:
        """None ends the run."""
        if self.resampler:
            for block in self.resampler.resample(frame):
                self.pcm += block.to_ndarray().tobytes()
        if frame is None:
            self.resampler = None


@dataclass(slots=True)
class Track:
    """Collects a track's frames. A gap in their times becomes silence, and no frame is ever dropped.

    Attributes
    ----------
    end_s : float
        Where the sound so far ends.
    n_channels : int
        The most channels that any frame had.
    gaps : list of Span
        Where the track has no frames, between its first and its last.
    """

    end_s: float = 0.0
    n_channels: int = 0
    gaps: list[Span] = field(default_factory=list)
    _runs: list[_Run] = field(default_factory=list)
    _last_time_s: float = -np.inf
    _shift_s: float = 0.0

    def add(self, frame: av.AudioFrame, time_s: float | None) -> float:
        """Append a frame that is stamped `time_s`, and return the seconds of silence put before it."""
        gap_s = 0.0
        if time_s is not None:
            if time_s < self._last_time_s - JITTER_S:  # the clock restarts where streams were joined
                self._shift_s = self.end_s - time_s
            self._last_time_s = time_s
            if (late_s := time_s + self._shift_s - self.end_s) > JITTER_S:
                gap_s = late_s
                self.gaps += [Span(self.end_s, self.end_s + gap_s)] if self._runs else []
        form = frame.format.name, frame.layout.name, frame.sample_rate
        if gap_s or not self._runs or form != self._runs[-1].form:
            self._end_run()
            from av import AudioResampler

            resampler = AudioResampler("s16", frame.layout, SAMPLE_RATE_HZ, frame_size=SAMPLE_RATE_HZ)
            self._runs.append(_Run(self.end_s + gap_s, form, frame.layout.nb_channels, resampler))
            self.n_channels = max(self.n_channels, frame.layout.nb_channels)
        self.end_s += gap_s + frame.samples / frame.sample_rate
        frame.pts = None  # the resampler refuses uneven times
        self._runs[-1].add(frame)
        return gap_s

    def channels(self) -> IntArray:
        """The int16 samples, of shape (channels, n). A mono stretch of a wider track fills every channel."""
        self._end_run()
        placed = [
            (
                round(run.start_s * SAMPLE_RATE_HZ),
                np.frombuffer(run.pcm, np.int16).reshape(-1, run.n_channels).T,
            )
            for run in self._runs
        ]
        self._runs.clear()
        for _, samples in placed:
            for channel in samples:
                _remove_offset(channel)
        return laid_out(placed)

    def _end_run(self) -> None:
        if self._runs:
            self._runs[-1].add(None)


def laid_out(placed: Sequence[tuple[int, IntArray]]) -> IntArray:
    """Stretches of shape (channels, n), each from its own first sample, with silence between them."""
    if len(placed) == 1 and not placed[0][0]:
        return placed[0][1]
    n_channels = max((len(samples) for _, samples in placed), default=1)
    n_samples = max((start + samples.shape[1] for start, samples in placed), default=0)
    whole = np.zeros((n_channels, n_samples), np.int16)
    for start, samples in placed:
        whole[: len(samples) if len(samples) > 1 else None, start : start + samples.shape[1]] = samples
    return whole


def _remove_offset(channel: IntArray) -> None:
    """Take out a steady or drifting offset that rivals the sound, since levels are set by the peak."""
    blocks = channel[: len(channel) // _OFFSET_BLOCK * _OFFSET_BLOCK].reshape(-1, _OFFSET_BLOCK)
    if not len(blocks):
        return
    sampled = blocks[:: len(blocks) // _OFFSET_CHUNK + 1].astype(np.float32)
    if np.square(sampled.mean(axis=1)).mean() <= _MAX_OFFSET_POWER * sampled.var(axis=1).mean():
        return
    means, middles = blocks.mean(axis=1), (np.arange(len(blocks)) + 0.5) * _OFFSET_BLOCK
    for start in range(0, len(channel), _OFFSET_CHUNK * _OFFSET_BLOCK):
        chunk = channel[start : start + _OFFSET_CHUNK * _OFFSET_BLOCK]
        offset = np.interp(np.arange(start, start + len(chunk)), middles, means)
        chunk[:] = (chunk - offset).round().clip(-32768, 32767)
