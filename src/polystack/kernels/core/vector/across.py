"""What joins or moves lanes: masks as numbers, reductions, shifts and rotations."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config
from numba.core import types
from numba.extending import intrinsic

from polystack.kernels.core.vector.base import I32, VectorType, call_llvm, instruction, selection, shuffle, spread


def _as_number(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))


@intrinsic
def lane_bits(typing: Any, mask: Any) -> Any:
    """A mask as a number: bit k is lane k."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if mask.count <= 16 or config.CPU_NAME != "generic":
            return _as_number(builder, values[0])
        # LLVM's backend for WebAssembly crashes on some masks of 32 lanes, so it gets them in halves.
        low, high = (shuffle(builder, values[0], values[0], list(range(start, start + 16))) for start in (0, 16))
        return builder.or_(_as_number(builder, low), builder.shl(_as_number(builder, high), ir.IntType(64)(16)))

    return types.int64(mask), emit


@intrinsic
def mask_of_bits(typing: Any, bits: Any) -> Any:
    """The inverse of `lane_bits`, for a 32-bit number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.VectorType(ir.IntType(1), 32))

    return VectorType(types.boolean, 32)(types.int32), emit


def _reducer(combine: Callable[..., Any]) -> Any:
    """Fold a vector in halves. The order is fixed, so sums of floats are the same on every processor."""

    @intrinsic
    def reduce(typing: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            rest = values[0]
            while (half := rest.type.count // 2) > 0:
                low, high = (shuffle(builder, rest, rest, list(range(start, start + half))) for start in (0, half))
                rest = combine(builder, low, high)
            return builder.extract_element(rest, I32(0))

        return vector.dtype(vector), emit

    return reduce


largest = _reducer(selection(">"))
smallest = _reducer(selection("<"))
total = _reducer(instruction("add"))
common_bits = _reducer(instruction("and_"))


def _shifter(step: int) -> Any:
    @intrinsic
    def shift(typing: Any, vector: Any, edge: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            order = [lane + step if 0 <= lane + step < vector.count else vector.count for lane in range(vector.count)]
            return shuffle(builder, values[0], spread(context, builder, values[1], edge, vector), order)

        return vector(vector, edge), emit

    return shift


from_left = _shifter(-1)  # from_left(vector, edge): each lane gets its left neighbour's value, the first gets `edge`
from_right = _shifter(1)


def _rotate_lanes(builder: Any, vector: Any, places: Any) -> Any:
    """A shuffle for each bit of `places`. Where that is a constant, LLVM merges them into one."""
    count = vector.type.count
    for step in (1 << bit for bit in range(count.bit_length() - 1)):
        moved = shuffle(builder, vector, vector, [(lane - step) % count for lane in range(count)])
        vector = builder.select(builder.icmp_signed("!=", builder.and_(places, I32(step)), I32(0)), moved, vector)
    return vector


@intrinsic
def rotated(typing: Any, vector: Any, lanes: Any, bits: Any) -> Any:
    """Move the lanes so many places up, and the bits within each lane too. What leaves one end enters at the other."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = _rotate_lanes(builder, values[0], context.cast(builder, values[1], lanes, types.int32))
        return call_llvm(builder, "fshl", moved.type, moved, moved, spread(context, builder, values[2], bits, vector))

    return vector(vector, lanes, bits), emit
