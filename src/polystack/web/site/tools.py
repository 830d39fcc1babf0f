"""The programs that the extra `site` installs, and the cache for what they make."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from polystack.errors import InputError
from polystack.kernels.cache import cache_folder, source_digest
from polystack.text import printable

EXTRA = ("deno", "pip", "ziglang")

_LAST_LINES = 8  # of a failed program's output


def cached(name: str, sources: Iterable[Path], make: Callable[[Path], None]) -> Path:
    """A folder that `make` fills, once for each state of the source files. No one ever sees it half made."""
    folder = cache_root() / f"{name}-{source_digest(sources)}"
    if not folder.is_dir():
        with tempfile.TemporaryDirectory(dir=folder.parent) as workshop:
            made = Path(workshop, name)
            made.mkdir()
            make(made)
            if not folder.is_dir():  # another build may have been quicker
                made.rename(folder)
    return folder


def cache_root() -> Path:
    if (kernels := cache_folder()) is None or not os.access(kernels.parent, os.W_OK):
        message = "there is no folder where the site's parts can be kept; set POLYSTACK_CACHE to a writable one"
        raise InputError(message, code="build_failed")
    return kernels.parent


def is_installed(*modules: str) -> bool:
    return all(map(find_spec, modules))


def check_installed(*modules: str) -> None:
    if not is_installed(*modules):
        raise InputError(
            'this needs the extra `site`: run pip install ".[site]" in polystack\'s folder', code="no_extra"
        )


def run(purpose: str, module: str, *arguments: object, environment: Mapping[str, str] = {}) -> None:
    """Run `python -m module`. `purpose` completes "cannot ..."."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    result = subprocess.run(
        command, env=os.environ | dict(environment), capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        last_lines = (result.stdout + result.stderr).splitlines()[-_LAST_LINES:]
        raise InputError("\n  ".join([f"cannot {purpose}:", *map(printable, last_lines)]), code="build_failed")
