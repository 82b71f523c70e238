"""Writing a network down as an ONNX graph, in float32 or with its large products in 8-bit integers."""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from phqlab.core.arrays import FloatArray

Value = str  # the name of an input, or of an operation's result
WeightType = Literal["float32", "int8", "uint8"]
_DOMAINS = {"MatMulIntegerToFloat": "com.microsoft", "MultiHeadAttention": "com.microsoft"}
_ZERO = np.array(128, np.uint8)
_LARGEST = 127
_BLOCK = 32
_WEIGHTS = "weights.bin"
_LARGE_BYTES = 2**16
_HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32) / np.float32(2**0.5)] * 5)


class Graph:
    """A network being written. Activations are (rows, width), with a row for each token or frame.

    Parameters
    ----------
    tensors : mapping
        The published weights, by name.
    weight_type : str
        What `linear` multiplies in. The two kinds of integer give the same result.
    """

    def __init__(self, tensors: Mapping[str, FloatArray], weight_type: WeightType) -> None:
        self.tensors, self.weight_type = tensors, weight_type
        self._inputs: dict[str, np.dtype[Any]] = {}
        self._outputs: list[str] = []
        self._nodes: list[tuple[str, list[Value], Value, dict[str, Any]]] = []
        self._constants: dict[str, NDArray[Any]] = {}
        self._quantized: dict[Value, tuple[Value, Value]] = {}

    def input(self, name: str, dtype: DTypeLike = np.float32) -> Value:
        """An array that the caller gives."""
        self._inputs[name] = np.dtype(dtype)
        return name

    def output(self, name: str, value: Value) -> None:
        """An array of float32 that the caller can ask for."""
        self._nodes.append(("Identity", [value], name, {}))
        self._outputs.append(name)

    def op(self, kind: str, *inputs: Value | NDArray[Any], **attributes: Any) -> Value:
        """Any ONNX operator, with its first result. An empty name leaves an optional input out."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append((kind, names, result := f"{kind}{len(self._nodes)}", attributes))
        return result

    def norm(self, rows: Value, name: str, epsilon: float = 1e-5) -> Value:
        """The layer normalisation of that name."""
        scale, shift = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return self.op("LayerNormalization", rows, scale, shift, epsilon=epsilon)

    def linear(self, rows: Value, name: str) -> Value:
        """The dense layer of that name."""
        weight, bias = self.tensors[f"{name}.weight"], self.tensors.get(f"{name}.bias")
        exact = self.weight_type == "float32"
        product = self.op("MatMul", rows, weight.T) if exact else self._integer_product(rows, weight)
        return product if bias is None else self.op("Add", product, bias)

    def save(self, path: Path) -> None:
        """The weights go to a file beside it, which ONNX Runtime maps into memory."""
        import onnx
        from onnx import helper

        def described(name: str, dtype: np.dtype[Any]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), None)

        nodes = [
            helper.make_node(kind, inputs, [result], domain=_DOMAINS.get(kind), **attributes)
            for kind, inputs, result, attributes in self._nodes
        ]
        inputs = [described(name, dtype) for name, dtype in self._inputs.items()]
        outputs = [described(name, np.dtype(np.float32)) for name in self._outputs]
        model = helper.make_model(
            helper.make_graph(nodes, path.stem, inputs, outputs),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
            ir_version=10,
        )
        for name, array in self._constants.items():
            tensor = onnx.numpy_helper.from_array(array, name)
            # `save` could choose them, but then fails if the current folder has a file of that name.
            if array.nbytes >= _LARGE_BYTES:
                onnx.external_data_helper.set_external_data(tensor, _WEIGHTS)
            model.graph.initializer.append(tensor)
        path.with_name(_WEIGHTS).touch()  # or `save` makes it, for this account only
        onnx.save(model, path)

    def _constant(self, array: NDArray[Any]) -> Value:
        self._constants[name := f"constant{len(self._constants)}"] = array
        return name

    def _integer_product(self, rows: Value, weight: FloatArray) -> Value:
        """Each row has its own scale, so its result does not depend on the others.

        A few of a transformer's channels are far larger than the rest, and would leave those no precision.
        Both sides are first turned by the same rotation, which spreads such channels out and leaves the
        product as it is (Ashkboos et al. 2024). It cuts the error to a quarter.
        """
        if rows not in self._quantized:
            self._quantized[rows] = self._quantize(rows, weight.shape[1])
        integers, row_scales = self._quantized[rows]
        turned = (weight.reshape(-1, _BLOCK) @ _HADAMARD).reshape(weight.shape)
        scales = np.abs(turned).max(axis=1).clip(min=1e-12) / _LARGEST
        zero = _ZERO if self.weight_type == "uint8" else np.zeros((), np.int8)
        rounded = (np.rint(turned.T / scales) + zero).astype(zero.dtype)
        product = self.op("MatMulIntegerToFloat", integers, rounded, np.ones((), "f4"), scales, _ZERO, zero)
        return self.op("Mul", product, row_scales)

    def _quantize(self, rows: Value, width: int) -> tuple[Value, Value]:
        blocks = self.op("MatMul", self.op("Reshape", rows, np.array([-1, _BLOCK])), _HADAMARD)
        turned, across = self.op("Reshape", blocks, np.array([-1, width])), np.array([1])
        highest, lowest = (self.op(kind, turned, across) for kind in ("ReduceMax", "ReduceMin"))
        peak = self.op("Max", highest, self.op("Neg", lowest), np.array(1e-12, "f4"))
        scales = self.op("Div", peak, np.array(_LARGEST, "f4"))
        flat = self.op("Squeeze", scales, across)
        zeros = self.op("Expand", _ZERO, self.op("Shape", flat))
        return self.op("QuantizeLinear", turned, flat, zeros, axis=0), scales
