"""Sixteen float32 numbers as one value in numba, and small matrix products on them.

A cell's matrices have a few dozen rows. At that size BLAS spends most of its time packing, and numba's
own vectoriser keeps no sums in registers. LLVM maps these vectors to whatever the processor has.
Arrays are float32 and C-contiguous, and are addressed flat, in rows of sixteen, without bounds checks.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FAST = ("contract", "arcp", "afn", "nsz")

compiled = njit(cache=True, nogil=True, error_model="numpy")


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _primitive(result: Any, emit: Callable[..., Any]) -> Any:
    """Return a numba function that `emit(builder, *arguments)` writes in LLVM; arrays arrive as pointers."""

    @intrinsic
    def function(_: Any, *arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            unpacked = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True
                )
            ]
            return emit(builder, *unpacked)

        return result(types.StarArgTuple.from_types(arguments)), generate

    return function


def _row(builder: Any, data: Any, row: Any) -> Any:
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row], source_etype=_VECTOR)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), LANES), order))


def _splat(builder: Any, number: Any) -> Any:
    vector = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return _shuffle(builder, vector, vector, [0] * LANES)


def _sqrt(builder: Any, vector: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.sqrt.v{LANES}f32")
    return builder.call(function, [vector], fastmath=_FAST)


def _transpose(builder: Any, source: Any, row: Any, target: Any) -> None:
    rows = [builder.load(_row(builder, source, builder.add(row, row.type(i))), align=4) for i in range(LANES)]
    half = LANES // 2
    weave = [i // 2 + LANES * (i % 2) for i in range(LANES)]
    for _ in range(LANES.bit_length() - 1):  # a transpose is log₂(16) perfect shuffles
        rows = [
            _shuffle(builder, rows[i], rows[i + half], [lane + shift for lane in weave])
            for i in range(half)
            for shift in (0, half)
        ]
    for i, vector in enumerate(rows):
        builder.store(vector, _row(builder, target, row.type(i)), align=4)


def _tile(height: int) -> Any:
    """Return `multiply` for a fixed number of rows, whose sums stay in registers."""

    def emit(builder: Any, *arguments: Any) -> None:
        matrix, start, down, across, depth, source, first, target, row, add = arguments
        places = [_row(builder, target, builder.add(row, row.type(i))) for i in range(height)]
        sums = [
            cgutils.alloca_once_value(
                builder, builder.select(add, builder.load(place, align=4), _VECTOR(None))
            )
            for place in places
        ]
        with cgutils.for_range(builder, depth) as loop:
            vector = builder.load(_row(builder, source, builder.add(first, loop.index)), align=4)
            column = builder.add(start, builder.mul(loop.index, across))
            for i, total in enumerate(sums):
                entry = builder.gep(matrix, [builder.add(column, builder.mul(down, down.type(i)))])
                product = builder.fmul(_splat(builder, builder.load(entry)), vector, flags=_FAST)
                builder.store(builder.fadd(builder.load(total), product, flags=_FAST), total)
        for place, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), place, align=4)

    return _primitive(types.void, emit)


def _define(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _lanes if left == right == _lanes else None)
    lower_builtin(symbol, _LanesType, _LanesType)(
        lambda _, builder, __, values: getattr(builder, instruction)(*values, flags=_FAST)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

load = _primitive(_lanes, lambda b, array, row: b.load(_row(b, array, row), align=4))
"""load(array, row)"""
store = _primitive(
    types.void, lambda b, array, row, value: b.store(value, _row(b, array, row), align=4) and None
)
"""store(array, row, value)"""
splat = _primitive(_lanes, _splat)
"""splat(float32): the number in every lane."""
sqrt = _primitive(_lanes, _sqrt)
if_less = _primitive(_lanes, lambda b, x, y, then, other: b.select(b.fcmp_ordered("<", x, y), then, other))
"""if_less(x, y, then, otherwise), lane by lane."""
transpose = _primitive(types.void, _transpose)
"""transpose(source, row, target): sixteen rows from `row` on become the first sixteen of `target`."""
_tile8, _tile4, _tile1 = _tile(8), _tile(4), _tile(1)


@compiled
def multiply(
    matrix: np.ndarray,
    layout: tuple[int, int, int, int, int],
    source: np.ndarray,
    first: int,
    target: np.ndarray,
    row: int,
    add: bool,
) -> None:
    """Store in `target` from `row` on, or add there, a matrix times the rows of `source` from `first` on.

    `layout` is the matrix's first entry, its height and depth, and its strides down and across.
    """
    start, height, depth, down, across = layout
    i = 0
    while i + 8 <= height:
        _tile8(matrix, start + i * down, down, across, depth, source, first, target, row + i, add)
        i += 8
    if i + 4 <= height:
        _tile4(matrix, start + i * down, down, across, depth, source, first, target, row + i, add)
        i += 4
    for j in range(i, height):
        _tile1(matrix, start + j * down, down, across, depth, source, first, target, row + j, add)
