"""Running a command under bubblewrap: no network, no other processes, and no files but its own and the system's."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from polystack.errors import InputError
from polystack.text import printable

_OWN_FOLDER = Path("/entry")  # where the command sees its files
_SYSTEM = ["usr", "bin", "sbin", "lib*", "etc/alternatives", "etc/ld.so.*", "etc/java*", "etc/fpc*", "etc/ssl/*.cnf"]
_INSTALLATION = ["bin", "lib*", "include", "conf", "pyvenv.cfg", "*-linux-*"]
_ISOLATION = ["--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"]


def check_sandbox() -> None:
    """Refuse to go on where nothing would be protected."""
    if not (program := shutil.which("bwrap")):
        raise InputError(
            "--sandbox needs bubblewrap (bwrap), which is not on the PATH, so nothing was run. "
            "It is for Linux alone: on Debian or Ubuntu, also under Windows's WSL, run `sudo apt install bubblewrap`"
        )
    if problem := _problem_with(program):
        raise InputError(f"bubblewrap cannot make a sandbox here, so nothing was run: {problem}")


@cache
def _problem_with(program: str) -> str | None:
    trial = subprocess.run([program, *_ISOLATION, *_read_only(_system_paths()), "true"], capture_output=True)
    if trial.returncode == 0:
        return None
    return f"{printable(trial.stderr.decode(errors='replace').strip())} (status {trial.returncode})"


def in_sandbox(command: Sequence[str], files: Path, start: Path, private: Iterable[Path]) -> list[str]:
    """A command that runs this one in `start`, which is within `files`, the one folder whose changes last.

    The `private` folders stay out of sight even if they lie among the system's.
    """
    check_sandbox()
    private = [path.resolve() for path in (*private, Path.cwd(), Path.home())]
    shown = [*_system_paths(), *_installations(command[0], private)]
    words = ["bwrap", *_ISOLATION, "--tmpfs", "/tmp", *_read_only(shown)]
    for path in private:
        if path.is_dir() and any(place in path.parents for place in shown):
            words += ["--tmpfs", str(path), *_read_only(place for place in shown if path in place.parents)]
    words += ["--bind", str(files), str(_OWN_FOLDER), "--chdir", str(_OWN_FOLDER / start.relative_to(files))]
    return [*words, "--", *command]


def environment() -> dict[str, str]:
    """For bubblewrap itself, since what runs inside can read that process's."""
    return {"PATH": os.environ.get("PATH", os.defpath), "HOME": "/tmp", "LANG": "C.UTF-8"}


def status_within(status: int) -> int:
    """Bubblewrap tells of a signal as a shell does."""
    return 128 - status if status - 128 in signal.valid_signals() else status


def _system_paths() -> list[Path]:
    return [path for pattern in _SYSTEM for path in sorted(Path("/").glob(pattern))]


def _read_only(paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]


def _installations(program: str, private: list[Path]) -> list[Path]:
    """What a program outside the system's folders needs. One on the PATH may have libraries beside its `bin`."""
    given = Path(program)
    if not given.is_absolute():
        return []
    is_installed = program == sys.executable or given.parent in map(Path, os.get_exec_path())
    places = [given, *([Path(sys.base_prefix)] if program == sys.executable else [])]
    for path in dict.fromkeys([given, given.resolve()] if is_installed else []):
        prefix = path.parent.parent
        if path.parent.name == "bin" and not any(each.is_relative_to(prefix.resolve()) for each in private):
            places += [part for pattern in _INSTALLATION for part in sorted(prefix.glob(pattern))]
    system = _system_paths()
    outermost = [place for place in places if not any(other in place.parents for other in places)]
    return [place for place in outermost if not any(place.is_relative_to(each) for each in system)]
