"""Sixteen 32-bit integers as one value in Numba.

LLVM maps it to whatever vectors the processor has. Left to find the vectors itself, it
sums across lanes too early, which the matcher's separate count for each lane cannot afford.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16

_INTEGER = ir.IntType(32)
_VECTOR = ir.VectorType(_INTEGER, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _row_pointer(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        rows = builder.sdiv(fields.nitems, fields.nitems.type(LANES))
        cgutils.do_boundscheck(context, builder, row, rows)
    return builder.gep(builder.bitcast(fields.data, _VECTOR.as_pointer()), [row])


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16i32"), operands
    )


@intrinsic
def load(typing_context: Any, array: Any, row: Any) -> Any:
    """Read a row of a contiguous array of 32-bit integers, taken as having ``LANES`` columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, array, *arguments), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing_context: Any, array: Any, row: Any, value: Any) -> Any:
    """Write a row, as :func:`load` reads it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row_pointer(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def prefetch(typing_context: Any, array: Any, row: Any) -> Any:
    """Start to bring a row into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_row_pointer(context, builder, array, *arguments), cgutils.voidptr_t)
        hint = ir.FunctionType(ir.VoidType(), [address.type, _INTEGER, _INTEGER, _INTEGER])
        function = cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0")
        builder.call(function, [address, _INTEGER(0), _INTEGER(3), _INTEGER(1)])  # To read, soon, as data.

    return types.void(array, types.intp), emit


@intrinsic
def splat(typing_context: Any, number: Any) -> Any:
    """Put one number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], _INTEGER(0))
        return builder.shuffle_vector(first, first, _VECTOR(None))

    return _lanes(types.int32), emit


def _operation(result: Any, arity: int, build: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *arguments)

    typed = result(*[_lanes] * arity), emit
    typers = {1: lambda _, a: typed, 2: lambda _, a, b: typed}
    return intrinsic(typers[arity])


def permutation(order: list[int]) -> Any:
    """Make a function that gives each lane the value of the lane that ``order`` names."""
    return _operation(_lanes, 1, lambda builder, value: builder.shuffle_vector(value, value, _VECTOR(order)))


popcount = _operation(_lanes, 1, lambda builder, value: _call(builder, "ctpop", _VECTOR, value))
total = _operation(
    types.int32, 1, lambda builder, value: _call(builder, "vector.reduce.add", _INTEGER, value)
)
maximum = _operation(_lanes, 2, lambda builder, a, b: _call(builder, "smax", _VECTOR, a, b))


def _overload_operator(function: Callable[..., Any], instruction: str) -> None:
    operation = _operation(_lanes, 2, lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(function)(lambda a, b: (lambda a, b: operation(a, b)) if a == b == _lanes else None)


for _name in ("add", "sub", "mul", "and_", "xor"):
    _overload_operator(getattr(operator, _name), _name)
_overload_operator(operator.lshift, "shl")
