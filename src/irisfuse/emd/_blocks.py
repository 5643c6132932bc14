"""Arithmetic on eight numbers at once, for Numba kernels.

Sifting is many short loops, in which Numba's own vectoriser spends longer on set-up and remainders
than on the work. A block is a plain LLVM vector, so it compiles to whatever the processor has.
Blocks take ``+ - * /`` with each other and with numbers.

``load`` and ``store`` check no bounds and do not wrap negative indices. Loops run in whole blocks,
past the ends of their data, so their arrays must come from ``padded``.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from irisfuse.core import kernel

# For kernels that allocate nothing and that only kernels call: no reference counts, no Python wrappers.
inner_kernel = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)

WIDTH = 8
MARGIN = 25 * WIDTH

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)


def padded(*shape: int, dtype: Any = np.float64) -> np.ndarray:
    """Make zeros that start on a cache line, with ``MARGIN`` more before and after them."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 2 * MARGIN + 64, dtype)
    start = MARGIN + -memory[MARGIN:].ctypes.data % 64 // memory.itemsize
    return memory[start : start + size].reshape(shape)


class _BlockType(types.Type):
    def __init__(self) -> None:
        super().__init__("Block")


_BLOCK = _BlockType()


@register_model(_BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block_type: Any) -> None:
        super().__init__(manager, block_type, _VECTOR)


def _repeat(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES(None))


def _as_blocks(context: Any, builder: Any, values: Any, kinds: Any) -> list[Any]:
    return [
        value
        if kind == _BLOCK
        else _repeat(builder, context.cast(builder, value, kind, types.float64), _VECTOR)
        for value, kind in zip(values, kinds, strict=True)
    ]


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    first = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    vector = _VECTOR if array_type.dtype == types.float64 else _INDICES
    return builder.bitcast(first, vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read a block from a float64 or int32 array."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
        block = builder.load(_address(context, builder, array, *args), align=4)
        return block if block.type == _VECTOR else builder.sitofp(block, _VECTOR)

    return _BLOCK(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write a block, or one number eight times, to a float64 array."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        [block] = _as_blocks(context, builder, args[2:], [value])
        builder.store(block, _address(context, builder, array, *args[:2]), align=8)

    return types.void(array, types.intp, value), build


@intrinsic
def copy_indices(_: Any, target: Any, at: Any, source: Any, start: Any, offset: Any) -> Any:
    """Set ``target[at : at + 8] = source[start : start + 8] + offset``, for 32-bit integers."""

    def build(context: Any, builder: Any, _: Any, args: Any) -> None:
        indices = builder.load(_address(context, builder, source, *args[2:4]), align=4)
        indices = builder.add(indices, _repeat(builder, args[4], _INDICES))
        builder.store(indices, _address(context, builder, target, *args[:2]), align=4)

    return types.void(target, types.intp, source, types.intp, types.int32), build


def _define(operation: Any, instruction: str) -> None:
    """Give blocks an operator. A comparison yields an integer with one bit for each number."""
    compares = instruction in ("<", "==")

    @type_callable(operation)
    def infer(_: Any) -> Any:
        result = types.int64 if compares else _BLOCK
        return lambda left, right: result if _BLOCK in (left, right) else None

    @lower_builtin(operation, _BlockType, _BlockType)
    @lower_builtin(operation, _BlockType, types.Number)
    @lower_builtin(operation, types.Number, _BlockType)
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blocks = _as_blocks(context, builder, args, signature.args)
        if not compares:
            return getattr(builder, instruction)(*blocks, flags=["contract"])
        bits = builder.bitcast(builder.fcmp_ordered(instruction, *blocks), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
_define(operator.lt, "<")
_define(operator.eq, "==")
