"""Keeping machine code on disk, one file for each kernel, types of argument and processor.

Numba's own cache does not serve. It checks only the file that a function stands in, so a changed callee elsewhere
leaves stale code behind, and it runs a damaged file. Here the folder is named after the source of all the kernels, and
each file starts with a digest of the rest.

This uses private parts of Numba: a dispatcher's `_cache`, and `_reduce` and `_rebuild` of a compilation's result. So
`pyproject.toml` bounds Numba's version, and `tests/engine/test_kernel_cache.py` covers them.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from polystack.errors import InputError
from polystack.files import write_atomically

_DIGEST_BYTES = hashlib.sha256().digest_size


def source_digest(paths: Iterable[Path]) -> str:
    """A name for whatever is made from these files with this version of Numba."""
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path | None:
    """The folder for machine code, or None where there is none and every process compiles afresh.

    A writable one comes first. One that can only be read, as in the sandbox, still spares compiling what it holds.
    """
    chosen = os.environ.get("POLYSTACK_CACHE") or os.environ.get("NUMBA_CACHE_DIR")
    usual = [platformdirs.user_cache_path("polystack", appauthor=False), Path(__file__).parent / "__pycache__"]
    roots = [Path(chosen).absolute()] if chosen else usual
    name = f"kernels-{source_digest(Path(__file__).parent.rglob('*.py'))}"
    folders = [root / name for root in roots]
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    return next(filter(os.path.isdir, folders), None)


class KernelCache(NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards. Any failure only costs a compilation."""

    def __init__(self, function: Any, folder: Path) -> None:
        self._function = function
        self._folder = folder

    def _path(self, signature: Any, codegen: Any) -> Path:
        key = repr((self._function.__module__, signature, codegen.magic_tuple(), sys.implementation.cache_tag))
        return self._folder / f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            data = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        digest = data[:_DIGEST_BYTES]
        payload = data[_DIGEST_BYTES:]
        if digest != hashlib.sha256(payload).digest():
            return None
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses that are good for this process alone
            return
        payload = serialize.dumps(compiled._reduce())
        with suppress(InputError), write_atomically(self._path(signature, compiled.codegen)) as file:
            file.write(hashlib.sha256(payload).digest() + payload)


def keep_on_disk(dispatcher: Any) -> None:
    if folder := cache_folder():
        dispatcher._cache = KernelCache(dispatcher.py_func, folder)
