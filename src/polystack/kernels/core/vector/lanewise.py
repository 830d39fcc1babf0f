"""What is done to each lane by itself: filling, choosing, counting bits and converting."""

import functools
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from polystack.kernels.core.vector.base import (
    VectorType,
    call_llvm,
    shared_type,
    spread,
)


@intrinsic
def lane_width(typing: Any, vector: Any) -> Any:
    """The bits in a lane, as a constant."""
    return types.int64(vector), lambda context, *_: context.get_constant(types.int64, vector.dtype.bitwidth)


@intrinsic
def converted_for(typing: Any, array: Any, vector: Any) -> Any:
    """The vector with lanes of the array's type, which is no wider."""
    result = VectorType(array.dtype, vector.count)
    return result(array, vector), lambda context, builder, _, values: builder.trunc(
        values[1], context.get_value_type(result)
    )


@intrinsic
def full_like(typing: Any, vector: Any, number: Any) -> Any:
    """A vector of the same kind with one number in every lane."""
    return vector(vector, number), lambda context, builder, _, values: spread(
        context, builder, values[1], number, vector
    )


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes that the mask holds, `no` in the others."""
    vector = shared_type(yes, no)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen, other = (
            spread(context, builder, values[1], yes, vector),
            spread(context, builder, values[2], no, vector),
        )
        return builder.select(values[0], chosen, other)

    return vector(mask, yes, no), emit


@intrinsic
def count_bits(typing: Any, vector: Any) -> Any:
    """The set bits of each lane."""
    return vector(vector), lambda _, builder, __, values: call_llvm(builder, "ctpop", values[0].type, values[0])


@intrinsic
def reverse_bits(typing: Any, vector: Any) -> Any:
    """Each lane with its bits in the opposite order."""
    return vector(vector), lambda _, builder, __, values: call_llvm(builder, "bitreverse", values[0].type, values[0])


@intrinsic
def count_bits_by_byte(typing: Any, vector: Any) -> Any:
    """The set bits of each byte. Such counts can be added until a byte is full, and then joined by `sum_bytes`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        as_bytes = builder.bitcast(values[0], ir.VectorType(ir.IntType(8), vector.count * vector.dtype.bitwidth // 8))
        return builder.bitcast(call_llvm(builder, "ctpop", as_bytes.type, as_bytes), values[0].type)

    return vector(vector), emit


@intrinsic
def sum_bytes(typing: Any, vector: Any) -> Any:
    """The sum of each lane's bytes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def spread(number: int) -> Any:
            return ir.Constant(values[0].type, [number] * vector.count)

        shifted = (builder.lshr(values[0], spread(bits)) for bits in range(0, vector.dtype.bitwidth, 8))
        return functools.reduce(builder.add, [builder.and_(each, spread(255)) for each in shifted])

    return vector(vector), emit


@intrinsic
def bit_length(typing: Any, vector: Any) -> Any:
    """The position above the highest set bit of each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = call_llvm(builder, "ctlz", values[0].type, values[0], ir.IntType(1)(0))
        return builder.sub(ir.Constant(zeros.type, [vector.dtype.bitwidth] * vector.count), zeros)

    return vector(vector), emit


def _converter(dtype: Any) -> Any:
    @intrinsic
    def convert(typing: Any, vector: Any) -> Any:
        result = VectorType(dtype, vector.count)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if vector.dtype == dtype:
                return values[0]
            if vector.dtype == types.float32:
                return builder.fptosi(values[0], context.get_value_type(result))
            resize = builder.sext if dtype.bitwidth > vector.dtype.bitwidth else builder.trunc
            return (builder.sitofp if dtype == types.float32 else resize)(values[0], context.get_value_type(result))

        return result(vector), emit

    return convert


as_float = _converter(types.float32)
as_int16 = _converter(types.int16)
as_int32 = _converter(types.int32)
as_int64 = _converter(types.int64)
