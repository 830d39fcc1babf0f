"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from polystack.kernels.cache import keep_on_disk
from polystack.kernels.compile_flag import flag_compilations
from polystack.kernels.linking import LinkOnlyCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they can do without reference counts, which cost an atomic operation per array per call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": LinkOnlyCompiler}

KERNELS: list[Any] = []  # those whose modules have been imported

flag_compilations()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the interpreter lock."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    keep_on_disk(compiled)
    KERNELS.append(compiled)
    return cast(Function, compiled)


def machine_code(compiled: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """A kernel's code for arguments of these types. A call of it skips finding the types."""
    types = tuple(map(compiled.typeof_pyval, arguments))
    # `compile` waits for any other thread that is compiling, even if it has nothing to do itself.
    return compiled.get_overload(types) if types in compiled.signatures else compiled.compile(types)


def helper(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(function, **_HELPER_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile a helper that is always merged into its callers.

    Numba would compile it again for each constant that it is given. That gains nothing, since LLVM sees the constant.
    """
    compiled = numba.njit(function, forceinline=True, **_HELPER_OPTIONS)
    template_for = compiled.get_call_template
    compiled.get_call_template = lambda types, keywords: template_for(
        tuple(map(numba.types.unliteral, types)), keywords
    )
    return cast(Function, compiled)


def by_address(function: Function) -> Function:
    """Compile a function that kernels call through its address, and so needs machine code of its own."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))
