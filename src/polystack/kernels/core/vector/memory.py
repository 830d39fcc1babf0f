"""Loading and storing vectors."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import MAX_PLACEMENTS, UNIT_BLOCK
from polystack.kernels.core.vector.base import LANES, VectorType


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: VectorType, length: int = 0) -> Any:
    array_type, index_type = signature.args[:2]
    if hasattr(index_type, "types"):  # a tuple
        pairs = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    else:
        pairs = [(values[1], index_type)]
    indices = [context.cast(builder, value, given, types.intp) for value, given in pairs]
    array = context.make_array(array_type)(context, builder, values[0])
    if length:
        array.shape = builder.insert_value(array.shape, context.get_constant(types.intp, length), array_type.ndim - 1)
    first = cgutils.get_item_pointer(context, builder, array_type, array, indices)
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _loader(count: int, length: int = 0) -> Any:
    """With the `length` of the arrays' last axis, addresses are constant, which leaves more registers free."""

    @intrinsic
    def load(typing: Any, array: Any, index: Any) -> Any:
        vector = VectorType(array.dtype, count)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, vector, length), align=1)

        return vector(array, index), emit

    return load


load = _loader(LANES, MAX_PLACEMENTS)  # a lane per placement
load_columns = _loader(MAX_WIDTH)  # a lane per column of the board
load_units = _loader(UNIT_BLOCK)  # a lane per hidden unit of a net
load_8 = _loader(8)  # a lane per piece
load_16 = _loader(16)  # a lane per column of a board of ten, and its walls
load_64 = _loader(64)


@intrinsic
def load_field(typing: Any, array: Any) -> Any:
    """All of an array that is a field of a record. The record's type thus sets the number of lanes."""
    vector = VectorType(array.dtype, array.shape[0])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.bitcast(first, context.get_value_type(vector).as_pointer()), align=1)

    return vector(array), emit


@intrinsic
def load_like(typing: Any, array: Any, index: Any, other: Any) -> Any:
    """As many lanes as the other vector has."""
    vector = VectorType(array.dtype, other.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector), align=1)

    return vector(array, index, other), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write all the lanes, from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values, vector), align=1)
        return context.get_dummy_value()

    return (types.void(array, index, vector), emit) if array.dtype == vector.dtype else None
