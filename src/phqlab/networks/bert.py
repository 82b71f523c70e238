"""The graph of the default text encoders: MPNet (Song et al. 2020) and XLM-RoBERTa (Conneau et al. 2020)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from phqlab.core.arrays import IntArray
from phqlab.networks.graph import Graph, Value

_MPNET = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
_ROBERTA = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
_N_BUCKETS = 16  # on each side
_N_EXACT = 8
_FARTHEST = 128


def write_text_encoder(graph: Graph, config: Mapping[str, Any]) -> None:
    """Takes `words`, their embeddings as (texts, tokens, width), and `mask`, which is 0 for padding.

    Gives `sums`: (texts, upper half of the layers, width), each summed over a text's tokens.
    """
    tensors, is_mpnet = graph.tensors, config["model_type"] == "mpnet"
    n_layers, epsilon = config["num_hidden_layers"], config["layer_norm_eps"]
    words, mask = graph.input("words"), graph.input("mask")
    shape, rows = graph.op("Shape", words), np.array([-1, config["hidden_size"]])
    length = graph.op("Shape", words, start=1, end=2)

    positions = tensors["embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
    bias = graph.op("Unsqueeze", graph.op("Log", mask), np.array([1, 2]))
    distances = np.arange(len(positions)) - np.arange(len(positions))[:, None]
    if is_mpnet:
        table = tensors["encoder.relative_attention_bias.weight"].T
    else:
        table = np.zeros((1, 2 * _N_BUCKETS), np.float32)
        positions = positions + tensors["embeddings.token_type_embeddings.weight"][0]
    both = graph.op("Concat", length, length, axis=0)
    buckets = graph.op("Slice", _buckets(distances).astype(np.int32), np.array([0, 0]), both)
    bias = graph.op("Add", bias, graph.op("Gather", table, buckets, axis=1))

    placed = graph.op("Add", words, graph.op("Slice", positions, np.array([0]), length))
    states = graph.norm(graph.op("Reshape", placed, rows), "embeddings.LayerNorm", epsilon)
    sums: list[Value] = []
    for index in range(n_layers):
        layer = f"encoder.layer.{index}."
        *inward, outward, norm = (f"{layer}attention.{part}" for part in (_MPNET if is_mpnet else _ROBERTA))
        parts = [graph.op("Reshape", graph.linear(states, name), shape) for name in inward]
        mixed = graph.op("MultiHeadAttention", *parts, "", "", bias, num_heads=config["num_attention_heads"])
        change = graph.linear(graph.op("Reshape", mixed, rows), outward)
        states = graph.norm(graph.op("Add", states, change), norm, epsilon)
        inner = graph.op("Gelu", graph.linear(states, layer + "intermediate.dense"))
        change = graph.linear(inner, layer + "output.dense")
        states = graph.norm(graph.op("Add", states, change), layer + "output.LayerNorm", epsilon)
        if index >= n_layers // 2:
            weights = graph.op("Unsqueeze", mask, np.array([1]))
            sums.append(graph.op("MatMul", weights, graph.op("Reshape", states, shape)))
    graph.output("sums", graph.op("Concat", *sums, axis=1))


def _buckets(distances: IntArray) -> IntArray:
    """MPNet's classes of distance between two tokens: one each up to 8, and then ever wider ones."""
    size = np.abs(distances)
    octaves = np.log2(size.clip(min=1) / _N_EXACT) / np.log2(_FARTHEST / _N_EXACT)
    far = np.minimum(_N_EXACT + (octaves * (_N_BUCKETS - _N_EXACT)).astype(int), _N_BUCKETS - 1)
    return np.where(size < _N_EXACT, size, far) + _N_BUCKETS * (distances > 0)
