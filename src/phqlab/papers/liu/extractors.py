"""Liu's frozen front ends, and their stand-ins.

`steps` is the answer's part of a recurrent network's input. `source` says which weights made it.
"""

import json
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch

from phqlab.core.arrays import Arrays, FloatArray
from phqlab.core.corpus import Source
from phqlab.core.errors import SetupError
from phqlab.extraction.extractors.contract import Extractor, Input
from phqlab.extraction.recording import Speech
from phqlab.io.devices import choose_device
from phqlab.io.digest import content_digest, text_digest
from phqlab.io.sources import is_litter
from phqlab.io.weights.encoders import find_weights
from phqlab.papers.liu.elmo import Elmo
from phqlab.papers.liu.vggish import Vggish
from phqlab.papers.shared.inputs.excerpts import exact_whisper, own_samples, whisper_frames
from phqlab.papers.shared.inputs.log_mel import log_mel_patches
from phqlab.papers.shared.inputs.vocabulary import SENTENCE_END, words_and_marks
from phqlab.speech.whisper.encoder import FRAMES_PER_S

_PATCH_S = 0.96
_ELMO_ENDINGS = ("options.json", "weights.hdf5")
_MAX_SENTENCE_TOKENS = 100  # speech comes without full stops
_BATCH_SENTENCES = 32


@dataclass(frozen=True, slots=True)
class Origin:
    """Frozen weights: their full path or hub name, and their fingerprint."""

    name: str
    fingerprint: str

    @classmethod
    def of(cls, arrays: Arrays) -> "Origin":
        """The weights that made an extractor's arrays."""
        return cls(**json.loads(arrays["source"].tobytes()))

    def as_arrays(self) -> Arrays:
        """The inverse of `of`."""
        return {"source": np.frombuffer(json.dumps(asdict(self)).encode(), np.uint8)}


class _Pretrained(Extractor[Input]):
    """An extractor whose results say which weights made them."""

    @property
    @abstractmethod
    def _origin(self) -> Origin: ...

    @property
    def key(self) -> tuple[object, ...]:
        return self.version, self._origin.fingerprint

    @property
    def metadata(self) -> Arrays:
        return self._origin.as_arrays()


@dataclass(frozen=True, slots=True)
class ElmoSteps(_Pretrained[str]):
    """One step for each answer: the mean of ELMo's three layers over its words."""

    name: ClassVar[str] = "elmo"
    folder: Path

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return self.version, self._origin

    @property
    def _origin(self) -> Origin:
        return Origin(str(self.folder), _fingerprint(*_elmo_files(self.folder)))

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """Each text's one step."""
        elmo = _load_elmo(self.folder, device)
        sentences = [(row, words) for row, text in enumerate(inputs) for words in elmo_sentences(text)]
        sentences.sort(key=lambda sentence: len(sentence[1]))
        sums: dict[int, FloatArray] = {}
        counts = [0] * len(inputs)
        for start in range(0, len(sentences), _BATCH_SENTENCES):
            rows, batch = zip(*sentences[start : start + _BATCH_SENTENCES], strict=True)
            for row, layers in zip(rows, elmo.layers(batch), strict=True):
                sums[row] = sums.get(row, 0) + layers.mean(0).sum(0).cpu().numpy()
                counts[row] += layers.shape[1]
        return [{"steps": sums[row][None] / n} for row, n in enumerate(counts)]


@dataclass(frozen=True, slots=True)
class MeaningSource(_Pretrained[str]):
    """The stand-in for ELMo is `Meaning`, which every answer has already. This adds the encoder's name."""

    name: ClassVar[str] = "meaning-source"
    encoder: str

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return (self._origin,)

    @property
    def _origin(self) -> Origin:
        return Origin(self.encoder, find_weights(self.encoder).fingerprint)

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """The encoder's name and fingerprint, for each text."""
        return [self.metadata] * len(inputs)


@dataclass(frozen=True, slots=True)
class VggishSteps(_Pretrained[Speech]):
    """One step for each 0.96 s of speech."""

    name: ClassVar[str] = "vggish"
    path: Path

    @property
    def _origin(self) -> Origin:
        if not self.path.is_file():
            raise SetupError(f"{self.path} is no file. For vggish, give the file of VGGish's weights.")
        return Origin(str(self.path), _fingerprint(self.path))

    def extract(self, inputs: Sequence[Speech], device: str) -> list[Arrays]:
        """Each recording's steps."""
        vggish = _load_vggish(self.path, device)
        return [{"steps": vggish.embed(log_mel_patches(own_samples(speech)))} for speech in inputs]


@dataclass(frozen=True, slots=True)
class WhisperSteps(_Pretrained[Speech]):
    """The stand-in for VGGish: the mean of Whisper's middle layer over about each 0.96 s of speech."""

    name: ClassVar[str] = "whisper-steps"
    encoder: str

    @property
    def _origin(self) -> Origin:
        return Origin(self.encoder, find_weights(self.encoder).fingerprint)

    def extract(self, inputs: Sequence[Speech], device: str) -> list[Arrays]:
        """Each recording's steps."""
        return [{"steps": self._steps(speech)} for speech in inputs]

    @torch.inference_mode()
    def _steps(self, speech: Speech) -> FloatArray:
        encoder = exact_whisper(self.encoder)
        steps = []
        for frames in whisper_frames(encoder, speech, encoder.n_layers // 2):
            n_steps = max(1, round(len(frames) / FRAMES_PER_S / _PATCH_S))
            steps += [part.mean(0) for part in frames.tensor_split(n_steps)]
        return torch.stack(steps).cpu().numpy()


def elmo_sentences(text: str) -> list[list[str]]:
    """Sentences of tokens, split as in the text that ELMo learned from.

    >>> elmo_sentences("I don't sleep. It's late!")
    [['I', 'do', "n't", 'sleep', '.'], ['It', "'s", 'late', '!']]
    """
    sentences = []
    for sentence in SENTENCE_END.split(text):
        tokens = words_and_marks(sentence)
        starts = range(0, len(tokens), _MAX_SENTENCE_TOKENS)
        sentences += [tokens[start : start + _MAX_SENTENCE_TOKENS] for start in starts]
    return sentences


@cache
def _elmo_files(folder: Path) -> tuple[Path, Path]:
    options, weights = (
        [path for path in folder.glob(f"*{ending}") if not is_litter(Path(path.name))]
        for ending in _ELMO_ENDINGS
    )
    if len(options) != 1 or len(weights) != 1:
        raise SetupError(
            f"{folder} is no folder with one ELMo in it. It needs one file whose name ends in "
            f"{' and one that ends in '.join(_ELMO_ENDINGS)}."
        )
    return options[0], weights[0]


@cache
def _fingerprint(*files: Path) -> str:
    return text_digest(*(content_digest(Source(file)) for file in files))[:16]


@cache
def _load_elmo(folder: Path, device: str) -> Elmo:
    return Elmo(*_elmo_files(folder), choose_device(device))


@cache
def _load_vggish(path: Path, device: str) -> Vggish:
    return Vggish(path, choose_device(device))
