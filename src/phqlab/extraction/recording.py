"""One recording, decoded at most once, and only if something about it is not in the cache."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, field
from threading import RLock
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from phqlab.core.arrays import Arrays, IntArray
from phqlab.core.corpus import Answer, Source, Span, Turn, Word
from phqlab.core.parallel import loaded_once
from phqlab.core.spans import merged, outside, spans_of, total_s, within
from phqlab.extraction.cache import CacheEntries
from phqlab.io.weights.encoders import find_weights
from phqlab.speech.activity import find_speech
from phqlab.speech.audio import MAX_HOURS, AudioFormat, Recording, channel_named, decode
from phqlab.speech.diarization import voices
from phqlab.speech.diarization.channels import separate_channels
from phqlab.speech.quality import clipping_fault
from phqlab.speech.whisper.windows import plan_windows

if TYPE_CHECKING:
    from phqlab.speech.whisper.pipeline import WhisperOutput, WhisperPipeline

DEFAULT_SPEECH_ENCODER = "openai/whisper-base"
VERSION = 4  # part of every key: raise it whenever finding speech, words or the embedding changes
_SURE_OF_LANGUAGE = 0.8
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class CachedRecording:
    """A recording whose speech, speakers and words are worked out on first use, and cached.

    Attributes
    ----------
    answer : Answer
        The answer that it belongs to.
    source : Source
        Its file.
    entries : CacheEntries
        Where results for this recording are kept.
    device : str
        Where neural networks run: ``auto``, ``cpu`` or ``cuda``.
    max_s : float
        A longer recording is refused.
    advance : callable
        Is told what share of the speech has just been processed.
    """

    answer: Answer
    source: Source
    entries: CacheEntries
    device: str = "auto"
    max_s: float = MAX_HOURS * 3600
    advance: Callable[[float], object] = lambda share: None
    _languages: dict[object, list[str]] = field(default_factory=dict, init=False, repr=False, compare=False)
    _known: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    _lock: RLock = field(default_factory=RLock, init=False, repr=False, compare=False)

    @property
    def decoded(self) -> Recording:
        """The samples."""
        return self._once("decoded", lambda: decode(self.source, self.max_s))

    @property
    def format(self) -> AudioFormat:
        """The file's format, with the duration that was really decoded."""

        def measure() -> object:
            return [*astuple(self.decoded.format)[:-1], self.decoded.duration_s]

        return self._once("format", lambda: AudioFormat(*self.entries.record(("format", VERSION), measure)))

    @property
    def activity(self) -> list[Span]:
        """Where anyone speaks."""

        def find() -> list[Span]:
            found = self.entries.record(("activity", VERSION), lambda: find_speech(self.decoded.samples))
            return [Span(*span) for span in found]

        return self._once("activity", find)

    def _once(self, name: str, make: Callable[[], _Value]) -> _Value:
        """Before Python 3.12, `cached_property` would make every other recording wait for this one."""
        with self._lock:
            if name not in self._known:
                self._known[name] = make()
        return self._known[name]

    def diarization(self) -> voices.Diarization:
        """Who speaks when, by channel or by voice. A lone speaker has no name."""
        n_speakers = self.answer.n_speakers
        named = (self.answer.participant or "").strip().lower()
        index = channel_named(named, self.format.n_channels) if named else None
        channel = None if index is None else named

        def separate() -> object:
            turns = separate_channels(self.decoded) if n_speakers != 1 or channel else None
            if turns and not channel and n_speakers not in (None, len({turn.speaker for turn in turns})):
                turns = None
            if turns is None and index is not None:
                spans = find_speech(self.decoded.channels[index])
                turns = [Turn("", channel, *span) for span in spans]
            if turns is None:
                return astuple(voices.separate_voices(self.decoded.samples, self.activity, n_speakers))
            return astuple(voices.Diarization(tuple(turns)))

        key = "voices", VERSION, voices.VERSION, channel, n_speakers
        sure, possible, distinct = self.entries.record(key, separate)
        sure, possible = (tuple(Turn(*turn[:4]) for turn in turns) for turns in (sure, possible))
        return voices.Diarization(sure, possible, distinct)

    def language(self) -> str | None:
        """The language at the start of the speech, or None if Whisper is unsure of it."""
        whisper = load_whisper(DEFAULT_SPEECH_ENCODER, self.device)
        languages = whisper.languages(self.decoded.samples, plan_windows(self.activity)[0])
        language, probability = next(iter(languages.items()))
        return language if probability >= _SURE_OF_LANGUAGE else None

    def warnings(self, speech: "Speech | None" = None) -> list[str]:
        """What is amiss with the file, one person's or everyone's sound, and the languages heard."""
        own = speech or Speech(self, None, tuple(self.activity), ())

        def faults() -> list[str]:
            return [*self.decoded.faults, *filter(None, [clipping_fault(own.samples, own.spans)])]

        found: list[str] = self.entries.record(("faults", *own.key), faults)
        heard = list(dict.fromkeys(code for codes in self._languages.values() for code in codes))
        if len(heard) > 1:
            found.append(
                f"More than one language is spoken: {', '.join(heard)}. Each is written as it was spoken. "
                "Check the transcript, since a model reads only the languages that it was trained on."
            )
        elif heard and (listed := self.answer.language) and heard != [listed]:
            found.append(f"It is listed as '{listed}', but '{heard[0]}' is spoken, and is written as spoken.")
        return found

    def speech_of(self, name: str | None, turns: Sequence[Turn], removed: Sequence[Span] = ()) -> "Speech":
        """What `name` says, less the `removed` spans and, within one channel, whatever is said over it."""
        channel = channel_named(name, self.format.n_channels)
        own = spans_of([turn for turn in turns if turn.speaker == name])
        others = spans_of([turn for turn in turns if turn.speaker != name])
        unwanted = [*removed, *self.answer.excluded, *(others if channel is None else ())]
        spans = outside(within(self.activity, own) if channel is None else merged(own), unwanted)
        avoid = merged([*unwanted, *outside(self.activity, spans)])
        return Speech(self, channel, tuple(spans), tuple(avoid))


@dataclass(frozen=True, slots=True)
class Speech:
    """One person's speech in a recording, which is what an audio extractor gets.

    Attributes
    ----------
    recording : CachedRecording
        The whole recording.
    channel : int or None
        The person's own channel, if they have one.
    spans : tuple of Span
        When they speak.
    avoid : tuple of Span
        What no model may get, even as a margin around `spans`: other people, or a questionnaire.
    """

    recording: CachedRecording = field(repr=False)
    channel: int | None
    spans: tuple[Span, ...]
    avoid: tuple[Span, ...]

    @property
    def samples(self) -> IntArray:
        """The whole recording, or this person's channel of it, as int16 at 16 kHz."""
        recording = self.recording.decoded
        return recording.samples if self.channel is None else recording.channels[self.channel]

    @property
    def key(self) -> tuple[object, ...]:
        """What identifies this speech in a cache key, among others of the same recording."""
        spans, avoid = (np.array(part, dtype=float).round(3).tobytes() for part in (self.spans, self.avoid))
        return VERSION, self.channel, spans, avoid

    def words(self, recogniser: str, language: str | None) -> tuple[list[Word], dict[str, float]]:
        """The words, and the likeliest languages. The same pass caches the recogniser's embedding."""

        def transcribe() -> object:
            whisper = load_whisper(recogniser, self.recording.device)
            output = self._run_whisper(whisper, transcribe=True, language=language)
            self.recording.entries.put(self._embedding_key(recogniser), self._embedding_arrays(output))
            return [astuple(word) for word in output.words], output.languages, *output.other_languages

        key = ("words", find_weights(recogniser).fingerprint, language, *self.key)
        words, languages, *others = self.recording.entries.record(key, transcribe)
        self.recording._languages[self.key] = [next(iter(languages)), *others] if words else []
        return [Word(*word) for word in words], languages

    def embedding(self, encoder: str, *, exact: bool = False) -> Arrays:
        """Whisper's acoustic embedding as `vector`, and the seconds of speech as `weight`."""

        def encode() -> Arrays:
            device = self.recording.device
            whisper = load_whisper(encoder, device, exact=True) if exact else load_whisper(encoder, device)
            return self._embedding_arrays(self._run_whisper(whisper, transcribe=False))

        return self.recording.entries.arrays(self._embedding_key(encoder, exact), encode)

    def _embedding_key(self, encoder: str, exact: bool = False) -> tuple[object, ...]:
        return "acoustic", find_weights(encoder).fingerprint, exact, *self.key

    def _embedding_arrays(self, output: "WhisperOutput") -> Arrays:
        return {"vector": output.embedding, "weight": np.array(total_s(self.spans))}

    def _run_whisper(
        self, whisper: "WhisperPipeline", *, transcribe: bool, language: str | None = None
    ) -> "WhisperOutput":
        share = total_s(self.spans) / max(total_s(self.recording.activity), total_s(self.spans))
        return whisper.run(
            self.samples,
            plan_windows(self.spans, self.avoid),
            transcribe=transcribe,
            language=language,
            advance=lambda done: self.recording.advance(done * share),
        )


@loaded_once
def load_whisper(encoder: str, device: str, *, exact: bool = False) -> "WhisperPipeline":
    """Loaded once in each process, and not at all while the cache has every answer."""
    from phqlab.speech.whisper.pipeline import WhisperPipeline

    return WhisperPipeline(find_weights(encoder), device, exact=exact)
