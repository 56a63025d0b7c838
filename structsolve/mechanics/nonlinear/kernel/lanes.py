"""`Lanes`: sixteen float32 values that compiled code treats as one number.

LLVM maps them to the processor's vector registers, whatever their width. Arithmetic, comparisons, `min` and
`max` work on them, also against plain numbers. They are read from the last axis of a contiguous array.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import models, overload, register_model

WIDTH = 16

# Numba's own annotations know nothing of its private options, or of an intrinsic's hidden first argument.
njit: Any = numba.njit
intrinsic: Any = numba.extending.intrinsic

_FLOATS, _FLAGS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(ir.IntType(1), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)
# Nothing is allocated in compiled code, so it needs no reference counts. NaN must stay detectable.
OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}
_INNER = {**OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
compiled = njit(**_INNER)
inlined = njit(**_INNER, forceinline=True)


class _Vector(types.Type):
    def __init__(self, name: str, llvm_type: ir.VectorType) -> None:
        super().__init__(name)
        self.llvm_type = llvm_type


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm_type)


Lanes = Any
_LANES, _MASK = _Vector("Lanes", _FLOATS), _Vector("LaneMask", _FLAGS)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, _Vector):
        return value
    single = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), single, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def _lanewise(result: Any, kinds: tuple, build: Callable) -> tuple:
    """Return the signature and code of an operation whose plain arguments are first spread over the lanes."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_spread(context, builder, value, kind) for value, kind in pairs))

    return result(*kinds), code


def _define(function: Callable, result: _Vector, build: Callable) -> None:
    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> tuple:
        return _lanewise(result, (a, b), build)

    @overload(function, jit_options=_INNER | {"forceinline": True})  # type: ignore[arg-type]
    def _(a, b):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
        return (lambda a, b: operation(a, b)) if _LANES in (a, b) else None


def _arithmetic(name: str) -> Callable:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _choice(sign: str) -> Callable:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _LANES, _arithmetic(_instruction))
    _define(getattr(operator, f"i{_name}"), _LANES, _arithmetic(_instruction))
for _function, _sign in ((operator.lt, "<"), (operator.gt, ">"), (operator.ge, ">=")):
    _define(_function, _MASK, _comparison(_sign))
_define(min, _LANES, _choice("<"))
_define(max, _LANES, _choice(">"))


@intrinsic
def lanes(_: Any, value: Any) -> tuple:
    """Return a number in every lane."""
    return _lanewise(_LANES, (value,), lambda builder, spread: spread)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> tuple:
    """Choose in each lane."""
    return _lanewise(_LANES, (mask, yes, no), lambda builder, *values: builder.select(*values))


@intrinsic
def total(_: Any, values: Any) -> tuple:
    """Return the sum over the lanes."""

    def build(builder: Any, sums: Any) -> Any:
        for shift in (8, 4, 2, 1):
            partners = _INDICES([lane ^ shift for lane in range(WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return _lanewise(types.float32, (values,), build)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Point at array[index], where a flat array's index is that of the first of sixteen values."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    parts = [(values[1], kinds[1])]
    if isinstance(kinds[1], types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True))  # type: ignore[call-overload]
    assert (
        kinds[0].dtype == types.float32 and kinds[0].layout == "C" and len(parts) == max(kinds[0].ndim - 1, 1)
    )
    offset = context.get_constant(types.intp, 0)
    for (part, kind), extent in zip(parts, cgutils.unpack_tuple(builder, array.shape), strict=False):
        offset = builder.add(builder.mul(offset, extent), context.cast(builder, part, kind, types.intp))
    if kinds[0].ndim > 1:
        offset = builder.mul(offset, context.get_constant(types.intp, WIDTH))
    return builder.bitcast(builder.gep(array.data, [offset]), _FLOATS.as_pointer())


@intrinsic
def at(_: Any, array: Any, index: Any) -> tuple:
    """Read lanes."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=4, typ=_FLOATS)

    return _LANES(array, index), code


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> tuple:
    """Write lanes, or one number to all of them."""

    def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        spread = _spread(context, builder, values[2], signature.args[2])
        builder.store(spread, _address(context, builder, signature.args, values), align=4)
        return context.get_dummy_value()

    return types.none(array, index, value), code
