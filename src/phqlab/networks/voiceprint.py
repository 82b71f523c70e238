"""The graph of Resemblyzer's voice encoder, an LSTM with the GE2E loss (Wan et al. 2018)."""

import numpy as np

from phqlab.core.arrays import FloatArray
from phqlab.networks.graph import Graph

_N_LAYERS = 3
_GATES = [0, 3, 1, 2]  # PyTorch's input, forget, cell and output gates, in ONNX's order


def write_voice_encoder(graph: Graph) -> None:
    """Takes `power` (frames, signals, mel bands) and `last` (signals, 2), each signal's last frame and index.

    Gives `prints` (signals, 256), of unit length.
    """

    def gates(name: str) -> FloatArray:
        return np.concatenate([np.split(graph.tensors[f"lstm.{name}"], 4)[gate] for gate in _GATES])[None]

    states = graph.input("power")
    for n in range(_N_LAYERS):
        inward, recurrent = gates(f"weight_ih_l{n}"), gates(f"weight_hh_l{n}")
        biases = np.concatenate([gates(f"bias_ih_l{n}"), gates(f"bias_hh_l{n}")], axis=1)
        directions = graph.op("LSTM", states, inward, recurrent, biases, hidden_size=recurrent.shape[-1])
        states = graph.op("Squeeze", directions, np.array([1]))
    final = graph.op("GatherND", states, graph.input("last", np.int64))
    graph.output("prints", graph.op("LpNormalization", graph.op("Relu", graph.linear(final, "linear"))))
