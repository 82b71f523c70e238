"""The text encoder's embedding of an answer, and its projections onto the symptoms."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from phqlab.core.arrays import Arrays, FloatArray
from phqlab.extraction.cache import Cache
from phqlab.extraction.extractors.contract import Extractor
from phqlab.io.digest import text_digest
from phqlab.io.weights.derived import derived_folder
from phqlab.io.weights.encoders import find_weights
from phqlab.language.evidence import Symptoms
from phqlab.language.passages import passages_of

if TYPE_CHECKING:
    from phqlab.language.encoder import TextEncoder

ENGLISH_ENCODER = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"


@dataclass(frozen=True, slots=True)
class Meaning(Extractor[str]):
    """A sentence encoder's view of a text.

    `vector` holds its upper layers. `symptoms` is their projection onto each symptom's axis, which runs from
    denying the symptom to reporting it. A text that is too long to read at once is read in passages, and
    those about symptoms weigh most. `chunks` has the last layer of the whole text, or of each passage.
    With `exact`, a default encoder runs in float32 on the CPU, and not in 8-bit integers.
    """

    name: ClassVar[str] = "meaning"
    encoder: str
    exact: bool = False

    @property
    def key(self) -> tuple[object, ...]:
        """What decides the result besides the input."""
        return self.version, find_weights(self.encoder).fingerprint, self.exact

    def extract(self, inputs: Sequence[str], device: str) -> list[Arrays]:
        """Each text's arrays, with its number of tokens as `weight`."""
        symptoms, encoder = load_symptoms(self, device), load_text_encoder(self.encoder, device, self.exact)
        parts = parts_of(inputs, encoder)
        in_order = iter(encoder.encode([part for text in parts for part in text]))
        found: list[Arrays] = []
        for text in parts:
            encoded = [next(in_order) for _ in text]
            layers = np.stack([part.layers.mean(axis=0) for part in encoded])
            n_tokens = np.array([part.n_tokens.sum() for part in encoded])
            vector, projections = symptoms.pool(layers, n_tokens)
            found.append(
                {
                    "vector": vector,
                    "symptoms": projections,
                    "chunks": layers[:, -1].astype(np.float16),
                    "weight": np.array(n_tokens.sum()),
                }
            )
        return found


def parts_of(texts: Sequence[str], encoder: "TextEncoder") -> list[list[str]]:
    """Each text whole if the encoder can read it at once, or else its passages."""
    return [
        [text] if len(ids) <= encoder.chunk_tokens else passages_of(text)
        for text, ids in zip(texts, encoder.token_ids(texts), strict=True)
    ]


def load_text_encoder(encoder: str, device: str, exact: bool = False) -> "TextEncoder":
    """Loaded once in each process, and not at all while the cache has every text."""
    from phqlab.language.encoder import text_encoder

    return text_encoder(find_weights(encoder), device, exact)


@cache
def symptom_statements() -> dict[str, dict[str, list[str]]]:
    """For each symptom, statements that say it is `present` and statements that say it is `absent`."""
    return json.loads(files("phqlab.language").joinpath("symptoms.json").read_text("utf-8"))["symptoms"]


@cache
def load_symptoms(meaning: Meaning, device: str) -> Symptoms:
    """The symptoms' axes in this encoder's space. They are computed once and kept on disk."""

    def layers(statements: list[str]) -> FloatArray:
        encoded = load_text_encoder(meaning.encoder, device, meaning.exact).encode(statements)
        return np.stack([statement.layers[0] for statement in encoded])

    def encode() -> Arrays:
        sides = [(layers(side["present"]), layers(side["absent"])) for side in symptom_statements().values()]
        groups = [np.concatenate(pair)[:, -1] for pair in sides]
        return {
            "directions": np.stack([(yes.mean(axis=0) - no.mean(axis=0)).ravel() for yes, no in sides]),
            "statements": np.concatenate(groups),
            "starts": np.cumsum([0, *map(len, groups[:-1])]),
        }

    entries = Cache(derived_folder() / "symptoms").entries(text_digest(symptom_statements()), speaker="")
    return Symptoms(**entries.arrays(("statements", *meaning.key), encode))
