"""Embeddings of single sentences, which the symptom evidence and the self-harm flag share."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from threading import Lock

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.extraction.extractors.meaning import load_text_encoder
from phqlab.io.digest import text_digest

_REMEMBERED = 10_000  # sentences, or 30 MB
_LOCK = Lock()


def sentence_embedder(encoder: str, device: str) -> Callable[[Sequence[str]], FloatArray]:
    """A function from sentences to a unit vector for each: an upper layer of the encoder's, and its last.

    The latest sentences are remembered by their digests, so that none is encoded twice.
    """

    def embed(sentences: Sequence[str]) -> FloatArray:
        keys = [text_digest(sentence) for sentence in sentences]
        with _LOCK:
            known = _remembered(encoder, device)
            found = {key: known[key] for key in keys if key in known}
        if new := {key: text for key, text in zip(keys, sentences, strict=True) if key not in found}:
            encoded = load_text_encoder(encoder, device).encode(list(new.values()))
            found.update(zip(new, (_vector(each.layers.mean(axis=0)) for each in encoded), strict=True))
            with _LOCK:
                known.update(found)
                for key in list(islice(known, max(0, len(known) - _REMEMBERED))):
                    del known[key]
        return np.array([found[key] for key in keys], np.float32)

    return embed


def _vector(layers: FloatArray) -> FloatArray:
    return (np.concatenate([layers[len(layers) // 3], layers[-1]]) / 2**0.5).astype(np.float16)


@cache
def _remembered(encoder: str, device: str) -> dict[str, FloatArray]:
    return {}
