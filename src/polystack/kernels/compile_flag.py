"""Telling a judge that this process is compiling polystack's kernels, which is not the agent's time.

The judge names a file in an environment variable. The file exists for as long as a kernel is being compiled.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import event

VARIABLE = "POLYSTACK_COMPILE_FLAG"


class _FlagWhileCompiling(event.Listener):
    def __init__(self, flag: Path) -> None:
        self._flag = flag
        self._depth = 0  # a kernel's callees are compiled within its own compilation; Numba's lock admits one thread

    def on_start(self, compilation: Any) -> None:
        if _is_kernel(compilation):
            self._depth += 1
            with suppress(OSError):
                self._flag.touch()

    def on_end(self, compilation: Any) -> None:
        if _is_kernel(compilation):
            self._depth -= 1
            if self._depth == 0:
                with suppress(OSError):
                    self._flag.unlink()


def _is_kernel(compilation: Any) -> bool:
    return str(compilation.data["dispatcher"].py_func.__module__).startswith(f"{__package__}.")


def flag_compilations() -> None:
    if path := os.environ.get(VARIABLE):
        event.register("numba:compile", _FlagWhileCompiling(Path(path)))
