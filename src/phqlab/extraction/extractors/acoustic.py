"""The speech encoder's embedding of a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from phqlab.core.arrays import Arrays
from phqlab.extraction.extractors.contract import Extractor
from phqlab.extraction.recording import Speech
from phqlab.io.weights.encoders import find_weights


@dataclass(frozen=True, slots=True)
class Acoustic(Extractor[Speech]):
    """The mean and SD of Whisper's middle layers over frames of speech.

    Transcribing with the same model caches it too, unless it is to be `exact`: not made in 8-bit integers.
    """

    name: ClassVar[str] = "acoustic"
    encoder: str
    exact: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return find_weights(self.encoder).fingerprint, self.exact

    def extract(self, inputs: Sequence[Speech], device: str) -> list[Arrays]:
        """Each recording's `vector`, with its seconds of speech as `weight`."""
        return [speech.embedding(self.encoder, exact=self.exact) for speech in inputs]
