"""A sentence encoder's upper layers, for text of any length."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Protocol

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from phqlab.core.arrays import FloatArray, IntArray
from phqlab.core.extras import require_extra
from phqlab.core.parallel import N_CORES, loaded_once, parallel_map
from phqlab.io.devices import uses_gpu
from phqlab.io.weights.encoders import Weights
from phqlab.networks.bert import write_text_encoder
from phqlab.networks.session import load_session

MAX_CHUNK_TOKENS = 256
_PAD_TO = 4
_BATCH_TOKENS = 512  # on the CPU, more only spill out of the cache
# By fingerprint, so that a copy in a folder counts. Their tokens and layers are tested against transformers'.
_DEFAULTS = ("95100570d89c75d7-6ed48a90fd5e882d", "b8395a95283be1ed-f258f3000fefb95e")
_WORDS = "embeddings.word_embeddings.weight"


@dataclass(frozen=True, slots=True)
class Encoded:
    """One text in equal chunks. `layers` is (chunks, upper half of the layers, width), in unit vectors."""

    layers: FloatArray
    n_tokens: IntArray


class TextNetwork(Protocol):
    """A pretrained encoder and its tokenizer, in whichever library runs them."""

    max_tokens: int

    def token_ids(self, texts: Sequence[str], *, marked: bool = False) -> list[list[int]]:
        """Each text's token ids, with those that open and close a chunk if `marked`."""

    def sums(self, groups: Sequence[tuple[IntArray, IntArray]]) -> list[FloatArray]:
        """For each group's ids and mask, both (chunks, tokens), the upper layers summed over the tokens."""


class TextEncoder:
    """A pretrained sentence encoder. Several threads may call it at once."""

    def __init__(self, weights: Weights, network: TextNetwork) -> None:
        self.network, self.token_ids = network, network.token_ids
        [marked], [bare] = network.token_ids(["a"], marked=True), network.token_ids(["a"])
        first = marked.index(bare[0])
        self.opening, self.closing = marked[:first], marked[first + len(bare) :]
        settings = weights.folder / "sentence_bert_config.json"
        trained_on = json.loads(settings.read_bytes()).get("max_seq_length") if settings.exists() else None
        longest = min(trained_on or network.max_tokens, MAX_CHUNK_TOKENS)
        self.chunk_tokens = longest - len(self.opening) - len(self.closing)

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Encode each text. A chunk is padded by its own length, so results do not depend on the batch."""
        distinct = list(dict.fromkeys(texts))  # an explanation reads the same passages many times
        parts = [
            np.array_split(np.array(ids, int), ceil(len(ids) / self.chunk_tokens) or 1)
            for ids in self.token_ids(distinct)
        ]
        chunks = [[*self.opening, *part.tolist(), *self.closing] for text in parts for part in text]
        by_length = defaultdict(list)
        for index, chunk in enumerate(chunks):
            by_length[ceil(len(chunk) / _PAD_TO) * _PAD_TO].append(index)
        groups = [_padded([chunks[i] for i in indices], length) for length, indices in by_length.items()]
        vectors: dict[int, FloatArray] = {}
        for indices, sums in zip(by_length.values(), self.network.sums(groups), strict=True):
            vectors.update(zip(indices, sums / np.linalg.norm(sums, axis=2, keepdims=True), strict=True))
        in_order = (vectors[index] for index in range(len(chunks)))
        found = {
            text: Encoded(np.stack([next(in_order) for _ in own]), np.array([len(part) or 1 for part in own]))
            for text, own in zip(distinct, parts, strict=True)
        }
        return [found[text] for text in texts]


class OnnxTextNetwork:
    """A `TextNetwork` for the default encoders, on the CPU. It is in 8-bit integers unless `exact`."""

    max_tokens = MAX_CHUNK_TOKENS

    def __init__(self, weights: Weights, exact: bool) -> None:
        write = partial(write_text_encoder, config=json.loads((weights.folder / "config.json").read_bytes()))
        self.session = load_session(f"text-{weights.fingerprint}", weights.tensor_files, write, exact=exact)
        self.file = safe_open(weights.tensor_files[0], "np")
        self.tokenizer = Tokenizer.from_file(str(weights.folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "<mask>" in an answer is just text

    def token_ids(self, texts: Sequence[str], *, marked: bool = False) -> list[list[int]]:
        """Each text's token ids, with those that open and close a chunk if `marked`."""
        return [self.tokenizer.encode(text, add_special_tokens=marked).ids for text in texts]

    def sums(self, groups: Sequence[tuple[IntArray, IntArray]]) -> list[FloatArray]:
        """For each group's ids and mask, both (chunks, tokens), the upper layers summed over the tokens."""
        n_tokens = min(_BATCH_TOKENS, sum(ids.size for ids, _ in groups) / N_CORES)
        batches = [
            (index, rows)
            for index, (ids, _) in enumerate(groups)
            for rows in np.array_split(np.arange(len(ids)), min(len(ids), ceil(ids.size / n_tokens)))
        ]
        batches.sort(key=lambda batch: -groups[batch[0]][0][batch[1]].size)  # so that the cores end together
        results = parallel_map(lambda batch: self._run(*(a[batch[1]] for a in groups[batch[0]])), batches)
        sums = [np.empty((len(ids), *results[0].shape[1:]), np.float32) for ids, _ in groups]
        for (index, rows), result in zip(batches, results, strict=True):
            sums[index][rows] = result
        return sums

    def _run(self, ids: IntArray, mask: IntArray) -> FloatArray:
        """The table of words is up to 770 MB, so only the rows in use are read."""
        table, (distinct, places) = self.file.get_slice(_WORDS), np.unique(ids, return_inverse=True)
        words = np.concatenate([table[row : row + 1] for row in distinct.tolist()])[places]
        return self.session.run(None, {"words": words, "mask": mask.astype(np.float32)})[0]


def text_encoder(weights: Weights, device: str, exact: bool) -> TextEncoder:
    """The default encoders run in ONNX Runtime on the CPU. Others, and all on a GPU, need transformers."""
    if weights.fingerprint in _DEFAULTS and not uses_gpu(device):
        return _in_onnx(weights, exact)
    return in_transformers(weights, device)


def require_libraries_for(weights: Weights) -> None:
    """Raise `MissingExtraError` unless this encoder can run here. Ask before recordings are transcribed."""
    if weights.fingerprint not in _DEFAULTS:
        require_extra("models", "A text encoder other than the defaults")


@loaded_once
def in_transformers(weights: Weights, device: str) -> TextEncoder:
    """The encoder with a `TorchTextNetwork`."""
    require_libraries_for(weights)
    from phqlab.language.torch_network import TorchTextNetwork

    return TextEncoder(weights, TorchTextNetwork(weights, device))


@loaded_once
def _in_onnx(weights: Weights, exact: bool) -> TextEncoder:
    return TextEncoder(weights, OnnxTextNetwork(weights, exact))


def _padded(chunks: Sequence[Sequence[int]], length: int) -> tuple[IntArray, IntArray]:
    ids = np.array([[*chunk, *[0] * (length - len(chunk))] for chunk in chunks])
    return ids, (np.arange(length) < np.array(list(map(len, chunks)))[:, None]).astype(int)
