"""What lets one compiled loop serve every agent: a policy is a named tuple, and its class selects the code."""

from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic

from polystack.kernels.jit import Function, helper, kernel
from polystack.kernels.layout import Scratch, State, Tables

Policy = Any

_CHOOSERS: dict[type, Any] = {}


def chooser(policy_class: type) -> Callable[[Function], Function]:
    """Make `function(policy, state, piece, tables, scratch) -> action` the way that this class of policy moves."""

    def register(function: Function) -> Function:
        _CHOOSERS[policy_class] = compiled = helper(function)
        return compiled

    return register


@intrinsic
def choose(typing: Any, policy: Any, state: Any, piece: Any, tables: Any, scratch: Any) -> Any:
    """The action that the policy takes."""
    callee = types.Dispatcher(_CHOOSERS[policy.instance_class])
    signature: Any = callee.get_call_type(typing, (policy, state, types.int64, tables, scratch), {})

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        compiled = callee.dispatcher.overloads[signature.args]
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, values)

    return signature.return_type(*signature.args), emit


@kernel
def decide(policy: Policy, state: State, piece: int, tables: Tables, scratch: Scratch) -> int:
    """One move, for Python. The scratch keeps what the policy weighed."""
    return choose(policy, state, piece, tables, scratch)
