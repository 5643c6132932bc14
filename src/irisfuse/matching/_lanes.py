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
MOST_POPCOUNTS = 16  # So many may be added up before a byte could overflow.

_INTEGER = ir.IntType(32)
_VECTOR = ir.VectorType(_INTEGER, LANES)
_BYTES = ir.VectorType(ir.IntType(8), 4 * LANES)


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
    suffix = f"v{operands[0].type.count}{operands[0].type.element}"
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, operands)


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


def _counts_whole_lanes(context: Any) -> bool:
    """Say whether the processor does. Others count bytes, and adding those up is half of their work."""
    return "+avx512vpopcntdq" in context.codegen().magic_tuple()[2]


@intrinsic
def popcount(typing_context: Any, value: Any) -> Any:
    """Count each lane's set bits, in a form that can be added up and that :func:`settle` reads."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = _VECTOR if _counts_whole_lanes(context) else _BYTES
        return builder.bitcast(_call(builder, "ctpop", kind, builder.bitcast(arguments[0], kind)), _VECTOR)

    return _lanes(_lanes), emit


@intrinsic
def settle(typing_context: Any, value: Any) -> Any:
    """Turn a sum of popcounts into a plain number in each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        [sums] = arguments
        for width, mask in () if _counts_whole_lanes(context) else ((8, 0x00FF00FF), (16, 0xFFFF)):
            halves = sums, builder.lshr(sums, _VECTOR([width] * LANES))
            sums = builder.add(*(builder.and_(half, _VECTOR([mask] * LANES)) for half in halves))
        return sums

    return _lanes(_lanes), emit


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
