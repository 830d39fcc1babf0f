"""The instructions on plain numbers and loops that Numba lacks."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic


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
