"""Commands as people type them, on their own platform. No shell ever reads one."""

import errno
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from polystack.errors import InputError
from polystack.text import phrase, quoted

WINDOWS = sys.platform == "win32"
PYTHON = "python" if WINDOWS else "python3"
FOLDER_NAME = "entry"  # every copy of an entrant's files has this name, so its commands are the same in each game

# On Windows a backslash is a plain character, and so is an apostrophe unless a pair of them encloses a whole word.
_WINDOWS_WORD = re.compile(r"""'([^']*)'(?!\S)|((?:"[^"]*"|[^\s"])+)|(")""")
_WINDOWS_CRASHES = {
    0xC0000005: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC0000094: "a division by zero",
    0xC00000FD: "a stack overflow",
    0xC0000135: "a missing DLL",
    0xC0000139: "a DLL of the wrong version",
    0xC0000374: "a corrupted heap",
    0xC0000409: "an abort, or an overrun of a buffer",
}


def split_command(text: str) -> list[str]:
    """The words of a command. Quotes group words as the platform's shell has it."""
    try:
        return _split_as_windows(text) if WINDOWS else shlex.split(text)
    except ValueError as error:
        raise InputError(f"cannot read the command {quoted(text)}: {str(error).lower()}") from None


def _split_as_windows(text: str) -> list[str]:
    words = []
    for enclosed, plain, lone_quote in _WINDOWS_WORD.findall(text):
        if lone_quote:
            raise ValueError("no closing quotation")
        words.append(enclosed or plain.replace('"', ""))
    return words


def join_command(words: Sequence[str]) -> str:
    """A line that the platform's shell splits into these words."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w.:/\\=+-]+", word) else _in_double_quotes(word) for word in words)


def _in_double_quotes(word: str) -> str:
    """`list2cmdline` knows the escapes, but quotes only a word that has a space."""
    return '"' + subprocess.list2cmdline([" " + word])[2:]


def python_command(module: str) -> list[str]:
    """A command that calls `main()` of one of polystack's modules, with the imports that this process would find."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import main; main()"
    return [sys.executable, "-P", "-c", code, *(str(Path(entry).absolute()) for entry in sys.path)]


def after_shell_steps(steps: Sequence[str], command: Sequence[str]) -> list[str]:
    """A command that takes these quiet steps of the shell, and then becomes this one, whose words the shell leaves alone."""
    return ["/bin/sh", "-c", f'{{ {"; ".join(steps)}; }} 2>/dev/null; exec "$@"', "sh", *command]


def stack_mb_for(memory_mb: int) -> int:
    """Contest judges let the stack grow as large as the memory. Java takes no more than 1 GB."""
    return min(memory_mb, 1024)


def stack_step(memory_mb: int) -> str:
    """A step for `after_shell_steps` that enlarges the stack, as far as the system allows; macOS allows less."""
    return f'ulimit -S -s {stack_mb_for(memory_mb) << 10} || ulimit -S -s "$(ulimit -H -s)"'


def find_program(command: Sequence[str], folder: Path) -> Path:
    """The file that a command starts when it is run in `folder`, or an error with a hint."""
    if not command or not command[0] or any("\0" in word for word in command):
        raise InputError("the command is empty, or not text")
    name = command[0]
    found = _find_on_windows(name, folder) if WINDOWS else _find_on_posix(name, folder)
    if found:
        return Path(found).absolute()
    if not os.path.isfile(folder / name):  # noqa: PTH113 (`Path` raises on a name that is too long)
        hint = "; give the program and its arguments as separate words" if " " in name else ""
        raise InputError(f"there is no program {quoted(name, 300)}{hint}")
    example = f", as in: {join_command([PYTHON, name])}" if Path(name).suffix == ".py" else ""
    if WINDOWS:
        raise InputError(f"{name} is not a program that Windows can start; name its interpreter first{example}")
    if os.access(folder / name, os.X_OK):
        raise InputError(f"there is no program {name!r} on the PATH; for the file in this folder, write ./{name}")
    raise InputError(f"{name} is not executable; use chmod +x, or name its interpreter first{example}")


def _find_on_posix(name: str, folder: Path) -> str | None:
    return shutil.which(folder.absolute() / name if "/" in name else name)


def _find_on_windows(name: str, folder: Path) -> Path | None:
    """As `cmd` finds it: in the folder and then on the PATH, with the ending left out or not."""
    endings = (".exe", ".com", ".bat", ".cmd")
    files = [name] if name.lower().endswith(endings) else [name + ending for ending in endings]
    places = [folder, *map(Path, os.get_exec_path())] if Path(name).name == name else [folder]
    candidates = (place / file for place in places for file in files)
    return next(filter(os.path.isfile, candidates), None)


def why_not_started(name: str, error: OSError) -> InputError:
    hint = ""
    if not WINDOWS and error.errno in (errno.ENOENT, errno.ENOEXEC):
        hint = "; a script needs a first line such as #!/usr/bin/env python3 that names a program on this machine"
    elif error.errno == errno.ENOEXEC:
        return InputError(f"cannot run {name}: it is not a program for this version of Windows")
    return InputError(f"cannot run {name}: {error.strerror}{hint}")


def describe_status(status: int) -> str:
    if status in _WINDOWS_CRASHES:
        return phrase("was ended by {cause} (status 0x{status:X})", cause=_WINDOWS_CRASHES[status], status=status)
    if status >= 0:
        return phrase("exited with status {status}", status=status)
    return phrase("was killed by signal {number} ({name})", number=-status, name=signal.strsignal(-status))
