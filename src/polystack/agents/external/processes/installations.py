"""The folders that a sandbox shows, to be read only: the system's, this Python's, and those of the program that runs."""

import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_SYSTEM = ["usr", "bin", "sbin", "lib*"]
_SETTINGS = ["alternatives", "ld.so.*", "java*", "fpc*", "mono", "php", "ssl/*.cnf"]  # in /etc
_INSTALLATION = ["bin", "lib*", "include", "conf", "pyvenv.cfg", "*-linux-*"]
_PACKAGE = Path(__file__).parents[3]


@cache
def system_paths() -> list[Path]:
    patterns = [*_SYSTEM, *(f"etc/{pattern}" for pattern in _SETTINGS)]
    return [path for pattern in patterns for path in sorted(Path("/").glob(pattern))]


def paths_shown_to(program: str, private: Sequence[Path], within: Path = Path("/")) -> list[Path]:
    """The paths below `within` that a program needs, none of which lies within another.

    A folder that holds a `private` one is never taken for the program's installation.
    """
    needed = [*system_paths(), *_own_installation(), *_installation_of(Path(program), private)]
    places = dict.fromkeys(place for place in needed if within in place.parents)
    return [place for place in places if not any(parent in places for parent in place.parents)]


def is_in_virtual_environment(program: Path) -> bool:
    return os.path.isfile(program.parent.parent / "pyvenv.cfg")  # noqa: PTH113 (`Path` raises on a name that is too long)


@cache
def _own_installation() -> list[Path]:
    """The interpreter, its libraries and polystack, which may be installed as a link to its source."""
    libraries = [Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable).resolve().parent.parent]
    return [Path(sys.executable), _PACKAGE, *libraries, *(part for prefix in prefixes for part in _parts_of(prefix))]


def _installation_of(program: Path, private: Sequence[Path]) -> list[Path]:
    """An installed program may have libraries beside its `bin`. A version manager's shim needs the whole manager.

    A part that is a link to somewhere else is left out, since a virtual environment may have been handed in.
    """
    if not program.is_absolute():
        return []
    places = [program]
    if program.parent not in map(Path, os.get_exec_path()) and not is_in_virtual_environment(program):
        return places
    for path in (program, program.resolve()):
        if path.name == "dotnet":  # which lies at the top of its installation
            places += [part for name in ("host", "packs", "sdk", "shared") for part in path.parent.glob(name)] + [path]
        prefix = path.parent.parent
        if any(each.is_relative_to(prefix.resolve()) for each in private):
            continue
        if path.parent.name == "bin":
            places += [part for part in _parts_of(prefix) if part.resolve().is_relative_to(prefix.resolve())]
        elif path.parent.name == "shims":
            places.append(prefix)
    return places


def _parts_of(prefix: Path) -> list[Path]:
    return [part for pattern in _INSTALLATION for part in sorted(prefix.glob(pattern))]
