"""The graph of Whisper's encoder (Radford et al. 2023), for the start of a window."""

import numpy as np

from phqlab.networks.graph import Graph


def write_whisper_encoder(graph: Graph, n_heads: int, depth: int) -> None:
    """The first `depth` layers.

    Takes `levels` (signals, mel bands, 2 x frames), and for each layer n from 1 the `later_keys{n}` and
    `later_values{n}` (signals, frames, width) of the frames that follow, which are attended to and not
    computed. Gives each layer's `states{n}`, `keys{n}` and `values{n}`, and `output`, the last states normed.
    """
    tensors, sound = graph.tensors, graph.input("levels")
    for name, stride in (("conv1", 1), ("conv2", 2)):
        kernel = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        sound = graph.op("Gelu", graph.op("Conv", sound, *kernel, strides=[stride], pads=[1, 1]))
    sound, positions = graph.op("Transpose", sound, perm=[0, 2, 1]), tensors["embed_positions.weight"]
    shape, rows = graph.op("Shape", sound), np.array([-1, positions.shape[1]])
    placed = graph.op("Slice", positions, np.array([0]), graph.op("Shape", sound, start=1, end=2))
    states = graph.op("Reshape", graph.op("Add", sound, placed), rows)

    for n in range(1, depth + 1):
        layer = f"layers.{n - 1}."
        normed = graph.norm(states, layer + "self_attn_layer_norm")
        queries, keys, values = (
            graph.op("Reshape", graph.linear(normed, f"{layer}self_attn.{part}_proj"), shape)
            for part in "qkv"
        )
        graph.output(f"keys{n}", keys)
        graph.output(f"values{n}", values)
        keys = graph.op("Concat", keys, graph.input(f"later_keys{n}"), axis=1)
        values = graph.op("Concat", values, graph.input(f"later_values{n}"), axis=1)
        mixed = graph.op("MultiHeadAttention", queries, keys, values, num_heads=n_heads)
        change = graph.linear(graph.op("Reshape", mixed, rows), layer + "self_attn.out_proj")
        states = graph.op("Add", states, change)
        inner = graph.op("Gelu", graph.linear(graph.norm(states, layer + "final_layer_norm"), layer + "fc1"))
        states = graph.op("Add", states, graph.linear(inner, layer + "fc2"))
        graph.output(f"states{n}", graph.op("Reshape", states, shape))
    graph.output("output", graph.op("Reshape", graph.norm(states, "layer_norm"), shape))
