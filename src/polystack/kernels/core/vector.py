"""A vector value for Numba, over LLVM's generic vectors, which it maps to whatever unit the processor has.

    heights = load(array, (row, start))          # array[row, start : start + LANES]
    where(heights > 3, heights - 1, 0)           # operators work lane by lane; a plain number fills every lane

Loads and stores are not bounds-checked, so arrays are padded to whole vectors. `>>` shifts zeros in.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import MAX_PLACEMENTS, UNIT_BLOCK

Vector = Any  # for annotations


def _has_wide_registers() -> bool:
    features = config.CPU_FEATURES
    return "+avx512bw" in (binding.get_host_cpu_features().flatten() if features is None else features)


LANES = 32 if _has_wide_registers() else 16  # the 16-bit numbers in one register

_I32 = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"vector({dtype}x{count})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.count))


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_I32, len(order)), order))


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: VectorType) -> Any:
    """The value itself if it is a vector, or else a vector with it in every lane."""
    if isinstance(given, VectorType):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    first = builder.insert_element(blank, context.cast(builder, value, given, vector.dtype), _I32(0))
    return _shuffle(builder, first, blank, [0] * vector.count)


def _shared_type(*operands: Any) -> VectorType | None:
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def _call_llvm(builder: Any, name: str, result: Any, vector: Any, *more: Any) -> Any:
    element = vector.type.element
    suffix = f"v{vector.type.count}" + (f"i{element.width}" if isinstance(element, ir.IntType) else "f32")
    signature = ir.FunctionType(result, [value.type for value in (vector, *more)])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), [vector, *more]
    )


def _compare(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    is_integer = isinstance(left.type.element, ir.IntType)
    return (builder.icmp_signed if is_integer else builder.fcmp_ordered)(symbol, left, right)


def _define_operator(function: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    @type_callable(function)
    def result_type(context: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            vector = _shared_type(left, right)
            return VectorType(types.boolean, vector.count) if vector and gives_mask else vector

        return typer

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _shared_type(*signature.args)
        assert vector is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, given, vector) for value, given in pairs))

    for operands in [(VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)]:
        lower_builtin(function, *operands)(lower)


def _instruction(name: str) -> Callable[..., Any]:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, name if isinstance(left.type.element, ir.IntType) else f"f{name}")(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: _compare(builder, symbol, left, right)


def _selection(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(_compare(builder, symbol, left, right), left, right)


def maximum(left: Vector, right: Vector) -> Vector:
    """The larger of two, lane by lane."""
    raise TypeError("only kernels can call this")


def minimum(left: Vector, right: Vector) -> Vector:
    """The smaller of two, lane by lane."""
    raise TypeError("only kernels can call this")


_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "and": "and_", "or": "or_", "xor": "xor"}
for _name, _llvm in (_ARITHMETIC | {"lshift": "shl", "rshift": "lshr"}).items():
    _define_operator(getattr(operator, f"__{_name}__"), _instruction(_llvm))
    _define_operator(getattr(operator, f"__i{_name}__"), _instruction(_llvm))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define_operator(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define_operator(operator.truediv, _instruction("div"))  # for floats alone
_define_operator(maximum, _selection(">"))
_define_operator(minimum, _selection("<"))


@type_callable(operator.invert)
def _invert_type(context: Any) -> Any:
    return lambda operand: _shared_type(operand)


@lower_builtin(operator.invert, VectorType)
def _invert(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.xor(values[0], ir.Constant(values[0].type, [-1] * values[0].type.count))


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
    return vector(vector, number), lambda context, builder, _, values: _spread(
        context, builder, values[1], number, vector
    )


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes that the mask holds, `no` in the others."""
    vector = _shared_type(yes, no)
    if vector is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen, other = (
            _spread(context, builder, values[1], yes, vector),
            _spread(context, builder, values[2], no, vector),
        )
        return builder.select(values[0], chosen, other)

    return vector(mask, yes, no), emit


@intrinsic
def count_bits(typing: Any, vector: Any) -> Any:
    """The set bits of each lane."""
    return vector(vector), lambda _, builder, __, values: _call_llvm(builder, "ctpop", values[0].type, values[0])


@intrinsic
def reverse_bits(typing: Any, vector: Any) -> Any:
    """Each lane with its bits in the opposite order."""
    return vector(vector), lambda _, builder, __, values: _call_llvm(builder, "bitreverse", values[0].type, values[0])


@intrinsic
def count_bits_by_byte(typing: Any, vector: Any) -> Any:
    """The set bits of each byte. Such counts can be added until a byte is full, and then joined by `sum_bytes`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        as_bytes = builder.bitcast(values[0], ir.VectorType(ir.IntType(8), vector.count * vector.dtype.bitwidth // 8))
        return builder.bitcast(_call_llvm(builder, "ctpop", as_bytes.type, as_bytes), values[0].type)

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
        zeros = _call_llvm(builder, "ctlz", values[0].type, values[0], ir.IntType(1)(0))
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


@intrinsic
def lane_bits(typing: Any, mask: Any) -> Any:
    """A mask as a number: bit k is lane k."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), emit


@intrinsic
def mask_of_bits(typing: Any, bits: Any) -> Any:
    """The inverse of `lane_bits`, for a 32-bit number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], ir.VectorType(ir.IntType(1), 32))

    return VectorType(types.boolean, 32)(types.int32), emit


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of a number's lowest set bit."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def bit_count(typing: Any, bits: Any) -> Any:
    """A number's set bits."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def do_not_unroll(typing: Any) -> Any:
    """For a loop that runs a few times, and not always as many. Unrolled, it has more branches to mispredict.

    It makes no code. LLVM does not split a loop that has a `convergent` call in it.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind", "readnone"))
        return context.get_dummy_value()

    return types.void(), emit


def _reducer(combine: Callable[..., Any]) -> Any:
    """Fold a vector in halves. The order is fixed, so sums of floats are the same on every processor."""

    @intrinsic
    def reduce(typing: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            rest = values[0]
            while (half := rest.type.count // 2) > 0:
                low, high = (_shuffle(builder, rest, rest, list(range(start, start + half))) for start in (0, half))
                rest = combine(builder, low, high)
            return builder.extract_element(rest, _I32(0))

        return vector.dtype(vector), emit

    return reduce


largest = _reducer(_selection(">"))
smallest = _reducer(_selection("<"))
total = _reducer(_instruction("add"))
common_bits = _reducer(_instruction("and_"))


def _shifter(step: int) -> Any:
    @intrinsic
    def shift(typing: Any, vector: Any, edge: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            order = [lane + step if 0 <= lane + step < vector.count else vector.count for lane in range(vector.count)]
            return _shuffle(builder, values[0], _spread(context, builder, values[1], edge, vector), order)

        return vector(vector, edge), emit

    return shift


from_left = _shifter(-1)  # from_left(vector, edge): each lane gets its left neighbour's value, the first gets `edge`
from_right = _shifter(1)


def _rotate_lanes(builder: Any, vector: Any, places: Any) -> Any:
    """A shuffle for each bit of `places`. Where that is a constant, LLVM merges them into one."""
    count = vector.type.count
    for step in (1 << bit for bit in range(count.bit_length() - 1)):
        moved = _shuffle(builder, vector, vector, [(lane - step) % count for lane in range(count)])
        vector = builder.select(builder.icmp_signed("!=", builder.and_(places, _I32(step)), _I32(0)), moved, vector)
    return vector


@intrinsic
def rotated(typing: Any, vector: Any, lanes: Any, bits: Any) -> Any:
    """Move the lanes so many places up, and the bits within each lane too. What leaves one end enters at the other."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved = _rotate_lanes(builder, values[0], context.cast(builder, values[1], lanes, types.int32))
        return _call_llvm(builder, "fshl", moved.type, moved, moved, _spread(context, builder, values[2], bits, vector))

    return vector(vector, lanes, bits), emit
