"""In the browser, this module takes the place of the three that import Numba: `jit`, `core.policy` and `core.vector`.

A kernel then calls its entry in the library. Whatever only kernels use is never run, so a placeholder will do for it.
"""

import ctypes
import json
import struct
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from polystack.kernels.wasm.slots import entry_name, pack_tuple

LIBRARY = Path(__file__).with_name("kernels.so")
RESULTS = Path(__file__).with_name("results.json")  # for each entry, what `emit.result_of` gives

_RESULT_BYTES = 64

Call = Callable[..., Any]


def install() -> None:
    """Call this before any kernel's module is imported."""
    for name in ("jit", "core.policy", "core.vector"):
        sys.modules[f"polystack.kernels.{name}"] = sys.modules[__name__]


@cache
def _library() -> tuple[ctypes.CDLL, dict[str, Any]]:
    return ctypes.CDLL(str(LIBRARY)), json.loads(RESULTS.read_bytes())


@cache
def _entry(function: Call, kinds: str) -> Call:
    library, results = _library()
    name = entry_name(function, kinds)
    if name not in results:
        raise RuntimeError(f"the site was built without {function.__name__} for the arguments {kinds}")
    entry = library[name]
    layout = struct.Struct(results[name]["format"])
    holder = results[name]["tuple"] and resolve_name(results[name]["tuple"])
    result = ctypes.create_string_buffer(_RESULT_BYTES)

    def call(slots: bytes) -> Any:
        if entry(slots, result):
            raise RuntimeError(f"the kernel {function.__name__} failed")
        values = layout.unpack_from(result)
        return tuple.__new__(holder, values) if holder else next(iter(values), None)

    return call


class Kernel:
    def __init__(self, function: Call) -> None:
        self.function = function

    def __call__(self, *arguments: Any) -> Any:
        kinds, slots = pack_tuple(arguments)
        return _entry(self.function, kinds)(slots)


kernel = Kernel


def machine_code(compiled: Kernel, arguments: tuple[Any, ...]) -> Call:
    return compiled


def _placeholder(argument: Any) -> Call:
    """As a decorator, it takes a function or a class first."""
    return _placeholder


def dispatch_on_class() -> tuple[Call, Call]:
    return _placeholder, _placeholder


def __getattr__(name: str) -> Call:
    if name.startswith("__"):
        raise AttributeError(name)
    return _placeholder
