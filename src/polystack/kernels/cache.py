"""Keeping machine code on disk.

Numba checks only the file that a cached function stands in, so a changed callee elsewhere would leave stale
machine code behind. The cache folder is therefore named after the contents of all the kernels.
"""

import hashlib
import os
import pickle
import secrets
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache


def _source_digest() -> str:
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path | None:
    """A writable folder for machine code, or None where there is none and every process compiles afresh."""
    chosen = os.environ.get("POLYSTACK_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    usual = [platformdirs.user_cache_path("polystack"), Path(__file__).parent / "__pycache__"]
    for root in [Path(chosen)] if chosen else usual:
        folder = root / f"kernels-{_source_digest()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


class _KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler and start its allocator. That takes 0.3 s of the player's
        first second, and kernels need neither to run."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Numba numbers its files, so two processes that saved at once could give one file to two signatures. With
        random names such a race, like a full disk, only costs a later compilation."""
        self._cache_file._data_name = lambda number: f"{secrets.token_hex(8)}.nbc"
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)


def keep_on_disk(compiled: Any) -> None:
    if (folder := cache_folder()) is None:
        return
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # read once, when a cache is made
    try:
        compiled._cache = _KernelCache(compiled.py_func)
    finally:
        numba.config.CACHE_DIR = usual
