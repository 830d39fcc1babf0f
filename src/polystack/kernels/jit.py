"""How kernels are compiled and cached.

Numba checks only the file that a cached function stands in, so a changed callee elsewhere would leave stale
machine code behind. The cache folder is therefore named after the contents of all the kernels.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they can do without reference counts, which cost an atomic operation per array per call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _source_digest() -> str:
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path | None:
    """A writable folder for machine code, or None where there is none and every process compiles afresh."""
    chosen = os.environ.get("POLYSTACK_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    roots = (
        [Path(chosen)] if chosen else [platformdirs.user_cache_path("polystack"), Path(__file__).parent / "__pycache__"]
    )
    for root in roots:
        folder = root / f"kernels-{_source_digest()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the interpreter lock."""
    folder = cache_folder()
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder or usual)  # read once, while decorating
    try:
        return cast(Function, numba.njit(function, cache=folder is not None, nogil=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = usual


def helper(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined(function: Function) -> Function:
    """Compile a helper that is always merged into its callers."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))
