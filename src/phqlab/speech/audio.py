"""Any recording or video to 16 kHz samples."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from phqlab.core.arrays import FULL_SCALE, MAX_FLOAT_PEAK, SAMPLE_RATE_HZ, FloatArray, IntArray
from phqlab.core.corpus import Source, Span
from phqlab.core.errors import InputError
from phqlab.core.spans import total_s
from phqlab.io.sources import open_source
from phqlab.speech.containers import MAX_PARTS, Part, breaks_off, outruns_header, share_present, split_joined
from phqlab.speech.tracks import Track, laid_out

if TYPE_CHECKING:  # PyAV is slow to import, and typed answers do without it
    import av
    from av.container import InputContainer

MAX_HOURS = 6
MAX_GAP_S = 3600
_CHANNELS_AT_FULL_LENGTH = 4  # with more, a recording must be shorter in proportion
# Playlists and scripts are media to FFmpeg too, and would have it open other files or addresses.
_ONLY_MEDIA = {
    "format_whitelist": "wav,w64,flac,mp3,aac,mov,ogg,matroska,aiff,caf,au,asf,avi,amr,nistsphere,wv,"
    "mpeg,mpegts,flv",
    "protocol_whitelist": "none",
}
_LOWEST_RATE_HZ, _HIGHEST_RATE_HZ = 2_000, 768_000  # far beyond these, resampling takes minutes
_TICKS_PER_S = 1_000_000  # FFmpeg's AV_TIME_BASE
_MAX_LOST_SHARE = 0.02
_MAX_LOST_S = 0.5
_TIMED_FROM_ZERO = ("mov", "matroska")
_TIMED = (
    *_TIMED_FROM_ZERO,
    "ogg",
    "asf",
    "avi",
    "mpeg",
    "mpegts",
    "flv",
)  # FFmpeg makes up the others' times
_EXACT_LENGTH = ("flac", "mov", "aiff", "au", "wv")
_WHOLE_LENGTH = ("matroska", "flv")  # these give a length for the file, not for each track
_BARE_SAMPLES = ("aiff", "au", "caf", "w64")
_STRAY_MP3_BYTES = 1_000
_SAME_CHANNELS_SHARE = 0.1
_COPY_AGAIN = "Copy it again, or export what there is as a new file."


@dataclass(frozen=True, slots=True)
class AudioFormat:
    """What a file's header says. `duration_s` is None where it gives none, as in a browser's WebM."""

    container: str
    codec: str
    sample_rate_hz: int
    n_channels: int
    duration_s: float | None


@dataclass(frozen=True)
class Recording:
    """A decoded recording.

    Attributes
    ----------
    channels : ndarray
        Every track's channels as int16 at 16 kHz, of shape (channels, n): half the memory of floats.
    format : AudioFormat
        The first track's format, with the number of `channels`.
    faults : tuple of str
        Where sound is missing, though not enough of it to refuse the file.
    """

    channels: IntArray
    format: AudioFormat
    faults: tuple[str, ...] = ()

    @property
    def duration_s(self) -> float:
        """Its length in seconds."""
        return self.channels.shape[1] / SAMPLE_RATE_HZ

    @cached_property
    def samples(self) -> IntArray:
        """The mono mix. Channels of opposite polarity are subtracted, since their sum would be silence."""
        first, *others = self.channels
        if not others:
            return first
        step = max(1, len(first) // 1_000_000)
        halvings = len(others).bit_length()  # so that the sum cannot overflow
        mix, outline = first >> halvings, first[::step].astype(float)
        for channel in others:
            combine = np.subtract if outline @ channel[::step] < -0.25 * (outline @ outline) else np.add
            outline = combine(outline, channel[::step])
            combine(mix, channel >> halvings, out=mix)
        return mix


def excerpt(samples: IntArray, span: Span) -> FloatArray:
    """One span of int16 samples as float32 from -1 to 1."""
    start, end = (round(time_s * SAMPLE_RATE_HZ) for time_s in span)
    return samples[start:end].astype(np.float32) / FULL_SCALE


def channel_named(name: str | None, n_channels: int) -> int | None:
    """The index of a speaker such as "channel 2", if the recording has several channels and that is one."""
    names = [f"channel {number}" for number in range(1, n_channels + 1)]
    return names.index(name) if name in names and n_channels > 1 else None


def probe(source: Source) -> AudioFormat:
    """Read the headers alone, and refuse a file whose structure shows that it is cut short."""
    with _parts(source) as parts:
        headers = []
        for part in parts:
            with _open(source, part) as container:
                headers.append(_format(container))
    durations_s = [header.duration_s or 0 for header in headers]
    return replace(headers[0], duration_s=sum(durations_s) if all(durations_s) else None)


def decode(source: Source, max_s: float = MAX_HOURS * 3600) -> Recording:
    """Decode every audio track by its timestamps. Files that were joined into one follow each other."""
    placed, faults, headers, n_samples = [], [], [], 0
    with _parts(source) as parts:
        for part in parts:
            with _open(source, part) as container:
                headers.append(_format(container))
                tracks, found = _read_tracks(source, part, container, n_samples / SAMPLE_RATE_HZ, max_s)
            placed.append((n_samples, _side_by_side([track.channels() for track in tracks])))
            n_samples += placed[-1][1].shape[1]
            faults += found
            n_channels = max(len(samples) for _, samples in placed)
            _refuse_if_long(source, n_samples / SAMPLE_RATE_HZ, max_s, n_channels)
    channels = laid_out(placed)
    return Recording(channels, replace(headers[0], n_channels=len(channels)), tuple(dict.fromkeys(faults)))


@contextmanager
def _parts(source: Source) -> Iterator[list[Part]]:
    import av

    try:
        with open_source(source) as file:
            if len(parts := split_joined(file)) > MAX_PARTS:
                raise InputError(f"{source} joins more than {MAX_PARTS:,} files. Export it as one.")
            yield parts
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{source} cannot be read as a recording ({error.strerror}). "
            "It may be empty, cut short or another kind of file: export it again."
        ) from None


@contextmanager
def _open(source: Source, part: Part) -> Iterator[InputContainer]:
    import av

    part.name = str(source)  # FFmpeg settles a doubtful format by the name's ending
    options = dict(_ONLY_MEDIA)
    if part.name.lower().endswith(".wav"):
        # FFmpeg would search the samples for a hidden codec, which takes thirty times as long as the header.
        options["max_probe_packets"] = "1"
    if overfull := outruns_header(part):
        options["ignore_length"] = "1"
    with av.open(part, "r", container_options=options, metadata_errors="ignore") as container:
        if not _readable(container):
            raise InputError(f"{source} has no sound track that can be read.")
        if not overfull:
            present_s = _format(container).duration_s or 0
            _shortfall(source, present_s, present_s / share_present(part))
        if breaks_off(part):
            raise InputError(f"{source} is cut short: it breaks off before its end. {_COPY_AGAIN}")
        yield container


def _readable(container: InputContainer) -> list[av.AudioStream]:
    return [stream for stream in container.streams.audio if stream.codec_context]


def _kind(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def _format(container: InputContainer) -> AudioFormat:
    codecs = [stream.codec_context for stream in _readable(container)]
    duration_s = container.duration / _TICKS_PER_S if container.duration else None
    n_channels = sum(codec.channels for codec in codecs)
    return AudioFormat(container.format.name, codecs[0].name, codecs[0].sample_rate, n_channels, duration_s)


def _read_tracks(
    source: Source, part: Part, container: InputContainer, before_s: float, max_s: float
) -> tuple[list[Track], list[str]]:
    """The tracks and their faults. A stray bad packet, such as a tag at an MP3's end, is passed over."""
    import av

    streams = _readable(container)
    tracks = {stream.index: Track() for stream in streams}
    floats = {stream.index for stream in streams if stream.codec_context.name.startswith("pcm_f")}
    origin_s = _origin_s(container)
    _refuse_if_long(source, before_s + _length_s(container), max_s)
    n_packets = n_lost = n_bytes = last_byte = 0
    lost_s = 0.0
    for packet in container.demux(streams):
        n_packets, n_bytes = n_packets + 1, n_bytes + packet.size
        last_byte = max(last_byte, (packet.pos or 0) + packet.size)
        try:
            frames = cast(list[av.AudioFrame], packet.decode())
        except av.InvalidDataError:
            n_lost += 1
            lost_s += float((packet.duration or 0) * (packet.time_base or 0))
            continue
        track = tracks[packet.stream.index]
        for frame in frames:
            if packet.stream.index in floats and np.abs(frame.to_ndarray()).max(initial=0) > MAX_FLOAT_PEAK:
                raise InputError(f"{source} holds floats far outside -1 to 1. Scale them, and save it again.")
            if not _LOWEST_RATE_HZ <= frame.sample_rate <= _HIGHEST_RATE_HZ:
                raise InputError(
                    f"{source} gives a sample rate of {frame.sample_rate:,} Hz, which may be damage. "
                    "Export it again."
                )
            time_s = None if origin_s is None or frame.time is None else frame.time - origin_s
            if (gap_s := track.add(frame, time_s)) > MAX_GAP_S:
                raise InputError(
                    f"{source} jumps {gap_s / 3600:.1f} hours ahead in its timestamps, which may be damaged. "
                    "Export it again, or split it there."
                )
            _refuse_if_long(source, before_s + track.end_s, max_s, sum(t.n_channels for t in tracks.values()))
    reached_s = max(track.end_s for track in tracks.values())
    if n_lost > max(1, _MAX_LOST_SHARE * n_packets):
        raise InputError(f"{source} is damaged: only {reached_s:.1f} s can be read. Copy it again.")
    for stream in streams:
        own_s = reached_s if _kind(container) in _WHOLE_LENGTH else tracks[stream.index].end_s
        lost_s = max(lost_s, _shortfall(source, own_s, _promised_s(container, stream, n_bytes)))
    lost_s = max(lost_s, reached_s / share_present(part) - reached_s)
    if _kind(container) in _BARE_SAMPLES and len(container.streams) == 1:
        lost_s = max(lost_s, reached_s * (part.size - last_byte) / max(last_byte, 1))
    faults = [f"About {lost_s:.1f} s of its sound cannot be read. Copy or export it again."]
    faults *= lost_s > _MAX_LOST_S
    if n_unread := len(container.streams.audio) - len(streams):
        faults.append(
            f"Sound tracks that cannot be read: {n_unread}. If they hold speech, export them as WAV."
        )
    gaps = max((track.gaps for track in tracks.values()), key=total_s)
    if total_s(gaps) > _MAX_LOST_S:
        faults.append(
            f"It has no sound data for {total_s(gaps):.1f} s in all, first at "
            f"{before_s + gaps[0].start_s:.1f} s. That counts as silence. Check that no speech was lost."
        )
    return list(tracks.values()), faults


def _side_by_side(tracks: list[IntArray]) -> IntArray:
    """Among several tracks, one whose channels are alike counts as one channel: track 2 is channel 2."""
    if len(tracks) == 1:
        return tracks[0]
    channels = [channel for track in tracks for channel in (track[:1] if _alike(track) else track)]
    whole = np.zeros((len(channels), max(map(len, channels))), np.int16)
    for row, channel in zip(whole, channels, strict=True):
        row[: len(channel)] = channel
    return whole


def _alike(track: IntArray) -> bool:
    sampled = track[:, :: track.shape[1] // 1_000_000 + 1].astype(np.float32)
    return bool(np.abs(sampled - sampled[0]).sum() <= _SAME_CHANNELS_SHARE * np.abs(sampled).sum())


def _origin_s(container: InputContainer) -> float | None:
    """The timestamp at which a player shows 0:00. A broadcast's clock starts anywhere."""
    if _kind(container) not in _TIMED:
        return None
    start_s = (container.start_time or 0) / _TICKS_PER_S
    return 0 if _kind(container) in _TIMED_FROM_ZERO and start_s < MAX_GAP_S else start_s


def _length_s(container: InputContainer) -> float:
    """Matroska's duration is really the time of its end."""
    origin_s = (_origin_s(container) or 0) if _kind(container) == "matroska" else 0
    return (_format(container).duration_s or 0) - origin_s


def _promised_s(container: InputContainer, stream: av.AudioStream, n_bytes: int) -> float:
    """0 where the header's duration may be an estimate, or that of a longer video."""
    kind = _kind(container)
    if kind in _WHOLE_LENGTH and len(container.streams) == len(_readable(container)):
        return _length_s(container)
    length_s = float((stream.duration or 0) * (stream.time_base or 0))
    # An MP3 starts late only if it has the encoder's tag, which also counts its frames. Where files were
    # joined, FFmpeg distrusts that count, and divides all the bytes by the first bit rate.
    counted = stream.start_time and length_s * (stream.bit_rate or 0) / 8 > n_bytes + _STRAY_MP3_BYTES
    return length_s if kind in _EXACT_LENGTH or (kind == "mp3" and counted) else 0


def _shortfall(source: Source, present_s: float, promised_s: float) -> float:
    """The seconds that are missing, or a refusal if they are many."""
    if promised_s - present_s > max(_MAX_LOST_S, _MAX_LOST_SHARE * promised_s):
        raise InputError(
            f"{source} is cut short: only {present_s:.1f} s of {promised_s:.1f} s can be read. {_COPY_AGAIN}"
        )
    return promised_s - present_s


def _refuse_if_long(source: Source, duration_s: float, max_s: float, n_channels: int = 1) -> None:
    limit_s = max_s * _CHANNELS_AT_FULL_LENGTH / max(n_channels, _CHANNELS_AT_FULL_LENGTH)
    if duration_s > limit_s:
        which = f" for {n_channels} channels" if limit_s < max_s else ""
        raise InputError(
            f"{source} is longer than the limit of {limit_s / 60:g} minutes{which}. Split it into parts."
        )
