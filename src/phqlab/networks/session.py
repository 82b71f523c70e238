"""Running a graph. It is written on first use, and kept beside the other converted weights."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from phqlab.core.errors import SetupError
from phqlab.io.weights.derived import made_once
from phqlab.io.weights.tensors import read_tensors
from phqlab.networks.graph import Graph, WeightType

VERSION = 1  # part of each graph's name: raise it whenever a graph changes


def load_session(
    name: str, files: Sequence[Path], write: Callable[[Graph], None], *, exact: bool, prefix: str = ""
) -> onnxruntime.InferenceSession:
    """The graph that `write` makes of the tensors in `files` whose names begin with the pattern `prefix`.

    `name` identifies both. The dense layers are in float32 if `exact`, and else in 8-bit integers. A run uses
    one core: several runs side by side use many cores better than one shared run does.
    """
    weight_type = "float32" if exact else _integer_type()

    def make(folder: Path) -> None:
        graph = Graph(read_tensors(files, prefix), weight_type)
        try:
            write(graph)
        except KeyError as error:
            raise SetupError(f"{files[0]} is damaged: it lacks {error}. Get it again.") from error
        folder.mkdir()
        graph.save(folder / "graph.onnx")

    onnxruntime.disable_telemetry_events()  # for Windows' tracing, or if it was imported before phqlab
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it keeps a plan for each shape of input
    folder = made_once(f"{name}-{weight_type}-{VERSION}", make)
    try:
        return onnxruntime.InferenceSession(folder / "graph.onnx", options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no class of their own
        raise SetupError(f"{folder} is damaged. Delete it, and it is made again.") from error


@cache
def _integer_type() -> WeightType:
    """Signed weights are twice as fast, but their products overflow on x86 processors without VNNI."""

    def write(graph: Graph) -> None:
        largest, one = np.full((64, 64), 127, np.int8), np.ones((), np.float32)
        graph.output(
            "product", graph.op("MatMulIntegerToFloat", graph.input("rows", np.uint8), largest, one, one)
        )

    session = load_session("overflow", [], write, exact=True)
    [product] = session.run(None, {"rows": np.full((16, 64), 255, np.uint8)})
    return "int8" if (product == 64 * 255 * 127).all() else "uint8"
