"""The vector type, and its operators."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

Vector = Any  # for annotations


def _has_wide_registers() -> bool:
    features = config.CPU_FEATURES
    return "+avx512bw" in (binding.get_host_cpu_features().flatten() if features is None else features)


LANES = 32 if _has_wide_registers() else 16  # the 16-bit numbers in one register

I32 = ir.IntType(32)


class VectorType(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"vector({dtype}x{count})")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.count))


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(order)), order))


def spread(context: Any, builder: Any, value: Any, given: Any, vector: VectorType) -> Any:
    """The value itself if it is a vector, or else a vector with it in every lane."""
    if isinstance(given, VectorType):
        return value
    blank = ir.Constant(context.get_value_type(vector), None)
    first = builder.insert_element(blank, context.cast(builder, value, given, vector.dtype), I32(0))
    return shuffle(builder, first, blank, [0] * vector.count)


def shared_type(*operands: Any) -> VectorType | None:
    vectors = {operand for operand in operands if isinstance(operand, VectorType)}
    return vectors.pop() if len(vectors) == 1 else None


def call_llvm(builder: Any, name: str, result: Any, vector: Any, *more: Any) -> Any:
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
            vector = shared_type(left, right)
            return VectorType(types.boolean, vector.count) if vector and gives_mask else vector

        return typer

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = shared_type(*signature.args)
        assert vector is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(spread(context, builder, value, given, vector) for value, given in pairs))

    for operands in [(VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType)]:
        lower_builtin(function, *operands)(lower)


def instruction(name: str) -> Callable[..., Any]:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, name if isinstance(left.type.element, ir.IntType) else f"f{name}")(left, right)

    return emit


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: _compare(builder, symbol, left, right)


def selection(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.select(_compare(builder, symbol, left, right), left, right)


def maximum(left: Vector, right: Vector) -> Vector:
    """The larger of two, lane by lane."""
    raise TypeError("only kernels can call this")


def minimum(left: Vector, right: Vector) -> Vector:
    """The smaller of two, lane by lane."""
    raise TypeError("only kernels can call this")


_ARITHMETIC = {"add": "add", "sub": "sub", "mul": "mul", "and": "and_", "or": "or_", "xor": "xor"}
for _name, _llvm in (_ARITHMETIC | {"lshift": "shl", "rshift": "lshr"}).items():
    _define_operator(getattr(operator, f"__{_name}__"), instruction(_llvm))
    _define_operator(getattr(operator, f"__i{_name}__"), instruction(_llvm))
for _name, _symbol in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _define_operator(getattr(operator, _name), _comparison(_symbol), gives_mask=True)
_define_operator(operator.truediv, instruction("div"))  # for floats alone
_define_operator(maximum, selection(">"))
_define_operator(minimum, selection("<"))


@type_callable(operator.invert)
def _invert_type(context: Any) -> Any:
    return lambda operand: shared_type(operand)


@lower_builtin(operator.invert, VectorType)
def _invert(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.xor(values[0], ir.Constant(values[0].type, [-1] * values[0].type.count))
