"""A value for numba kernels that holds one number for each of LANES resamples.

A numba loop over resamples keeps its running totals in memory. These values are LLVM vectors, which stay in
the registers of whatever processor compiles them. They take ``+ - * ^ >> <``, with the same type or with
one number on the right. Nothing here checks bounds, and numba's cache does not notice edits
to this file: delete the ``.nbi`` files in ``__pycache__`` after one.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

LANES = 64  # a person's counts, a byte each, fill one cache line

kernel = njit(cache=True, nogil=True, error_model="numpy")

_intrinsic: Any = intrinsic  # callers leave out the first parameter, which its annotations do not allow
_CACHE_LINE_BYTES = 64
_INT = ir.IntType(32)


def rows_of_lanes(*shape: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """An empty array of (*shape, LANES) that starts on a cache line, so that no row takes one too many."""
    n_bytes = prod(shape) * LANES * np.dtype(dtype).itemsize
    memory = np.empty(n_bytes + _CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + n_bytes].view(dtype).reshape(*shape, LANES)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def _converted(context: Any, builder: Any, value: Any, source: Any, target: _Lanes) -> Any:
    vector = context.get_value_type(target)
    if not isinstance(source, _Lanes):
        number = context.cast(builder, value, source, target.dtype)
        first = builder.insert_element(vector(None), number, _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
    if source == target:
        return value
    signed = getattr(source.dtype, "signed", False)
    if target.dtype == types.float64:
        return (builder.sitofp if signed else builder.uitofp)(value, vector)
    if value.type.element.width > vector.element.width:
        return builder.trunc(value, vector)
    return (builder.sext if signed else builder.zext)(value, vector)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, index = signature.args[:2]
    if (table.ndim, table.layout) != (2, "C"):
        raise TypeError("Lanes are the rows of a contiguous array with two dimensions.")
    data = context.make_array(table)(context, builder, arguments[0]).data
    row = context.cast(builder, arguments[1], index, types.intp)
    rows = builder.bitcast(data, context.get_value_type(_Lanes(table.dtype)).as_pointer())
    return builder.gep(rows, [row])


@_intrinsic
def lanes(_: Any, value: Any, dtype: Any) -> Any:
    """``lanes(value, dtype)``: one number in every lane, or lanes of whole numbers as another type."""
    target = _Lanes(dtype.dtype)
    return target(value, dtype), lambda c, b, signature, a: _converted(c, b, a[0], signature.args[0], target)


@_intrinsic
def load(_: Any, table: Any, row: Any) -> Any:
    """``load(table, row)``: a row of an array with the shape (rows, LANES)."""
    return _Lanes(table.dtype)(table, row), lambda c, b, *call: b.load(_address(c, b, *call), align=1)


@_intrinsic
def store(_: Any, table: Any, row: Any, value: Any) -> Any:
    """``store(table, row, value)``: overwrite a row, converting as `lanes` does."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        converted = _converted(context, builder, arguments[2], signature.args[2], _Lanes(table.dtype))
        builder.store(converted, _address(context, builder, signature, arguments), align=1)

    return types.void(table, row, value), build


@_intrinsic
def prefetch(_: Any, table: Any, row: Any) -> Any:
    """``prefetch(table, row)``: start to bring a row into the processor's cache."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, to keep, as data

    return types.void(table, row), build


@_intrinsic
def where(_: Any, condition: Any, this: Any, other: Any) -> Any:
    """``where(condition, this, other)``, as in NumPy."""
    return this(condition, this, this), lambda context, builder, _, arguments: builder.select(*arguments)


@_intrinsic
def any_lane(_: Any, condition: Any) -> Any:
    """``any_lane(condition)``: whether a comparison holds in some lane."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.is_true(builder, builder.bitcast(arguments[0], ir.IntType(LANES)))

    return types.boolean(condition), build


def _define(function: Any, build: Callable[[Any, Any, Any, Any], Any], result: _Lanes | None = None) -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = isinstance(left, _Lanes) and (right == left or isinstance(right, types.Number | types.Boolean))
        return (result or left) if fits else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = signature.args
        return build(
            builder, left.dtype, arguments[0], _converted(context, builder, arguments[1], right, left)
        )

    type_callable(function)(lambda context: typer)
    lower_builtin(function, _Lanes, types.Any)(lower)


def _arithmetic(name: str) -> Callable[[Any, Any, Any, Any], Any]:
    def build(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
        if dtype == types.float64:  # "contract" lets a product and a sum be one instruction
            return getattr(builder, f"f{name}")(left, right, flags=["contract"])
        return getattr(builder, name)(left, right)

    return build


def _less(builder: Any, dtype: Any, left: Any, right: Any) -> Any:
    if dtype == types.float64:
        return builder.fcmp_ordered("<", left, right)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)("<", left, right)


for _name in ("add", "sub", "mul", "xor"):
    _define(getattr(operator, _name), _arithmetic(_name))
    _define(getattr(operator, f"i{_name}"), _arithmetic(_name))
_define(operator.rshift, _arithmetic("lshr"))
_define(operator.lt, _less, _Lanes(types.boolean))
