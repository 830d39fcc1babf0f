"""Telling whether an agent is still the one that played the stored games.

Each kind of agent says what it consists of, in `Agent.stored_identity`. Nothing in that depends on polystack's own class
names or working arrays, so renaming them leaves stored comparisons alone.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from polystack.agents.digests import INSTALLED_FOLDERS, ValueDigest
from polystack.agents.named_files import files_named_in

INSTALLED = "the installed program "  # such a part may differ from one machine to the next
DATA = "the data file "  # such a part may be the agent's own log, so a change in it is only warned of
FILE_MODULE_PREFIX = "polystack_agent_"  # of the name of the module that a user's file is run as


@dataclass(frozen=True)
class Identity:
    parts: dict[str, str]  # a digest for each part of the agent, under words that name the part in a message
    # What release 1.0.0 stored in place of some of those parts; None where that cannot be worked out any more.
    released_parts: dict[str, str | None] = field(default_factory=dict)

    def changed_part(self, stored: Mapping[str, str]) -> str | None:
        """A part that was not there before is no change: it may be the program's own log file."""
        return next((part for part in self._changes(stored) if not part.startswith(DATA)), None)

    def changed_data(self, stored: Mapping[str, str]) -> str | None:
        return next((part for part in self._changes(stored) if part.startswith(DATA)), None)

    def _changes(self, stored: Mapping[str, str]) -> list[str]:
        known = {**self.released_parts, **self.parts}
        return [part for part, digest in stored.items() if known.get(part, "") not in (digest, None)]

    def can_check(self, stored: Mapping[str, str]) -> bool:
        return all(self.released_parts.get(part, "") is not None for part in stored)

    def replaces(self, stored: Mapping[str, str]) -> bool:
        """Whether the stored parts are release 1.0.0's, and should give way to these."""
        return any(part in self.released_parts for part in stored)

    def __or__(self, other: "Identity") -> "Identity":
        return Identity(self.parts | other.parts, self.released_parts | other.released_parts)


def identity_of_numbers(numbers: Any, released_policy: Any) -> Identity:
    """Of an agent that is some weights or a model. `released_policy` comes from `released_policies`."""
    return Identity(
        {"its weights or model": ValueDigest(numbers).text},
        {"its weights or policy": ValueDigest(released_policy).text},
    )


def identity_of_code(code: Any) -> Identity:
    """Of a function or an object: its code, and the values that it refers to."""
    digest = ValueDigest(code)
    return Identity({"its code and data": digest.text}, {"its code or data": digest.released_text})


def identity_of_modules(source: str, attribute: str, modules: Iterable[str]) -> Identity:
    """Of `source:attribute`: that source, and those of the modules it brought in that are not installed libraries."""
    parts = {"the name of its function": attribute}
    for name in sorted({*modules, source}):
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if isinstance(file, str) and (name == source or not file.startswith(INSTALLED_FOLDERS)):
            label = Path(file).name if name.startswith(FILE_MODULE_PREFIX) else name
            parts |= _file_part(f"the module {label}", Path(file)) | _data_parts(Path(file))
    return Identity(parts)


def identity_of_command(command: list[str], program: Path, folder: Path) -> Identity:
    """The command, the program that it starts, and the files that it names, starting from `folder`."""
    parts = {"its command": ValueDigest(command).text}
    if Path(command[0]).name == command[0]:
        parts |= _file_part(INSTALLED + command[0], program)
    else:
        parts |= _file_part(f"the file {command[0]}", program)
    for word in command:
        for name in {word, word.partition("=")[2], *word.split()}:  # also --model=FILE and sh -c "./bot FILE"
            parts |= _file_part(f"the file {name}", folder / name) | _data_parts(folder / name)
    return Identity(parts | _class_parts(command, folder) if program.stem == "java" else parts)


def _class_parts(command: list[str], folder: Path) -> dict[str, str]:
    """The compiled classes beside Java's main class, and the jars of its class path."""
    paths = [value for option, value in pairwise(command) if option in ("-cp", "-classpath", "--class-path")]
    packages = {Path(*word.split(".")[:-1]) for word in command[1:] if re.fullmatch(r"[\w.]+", word)}
    parts: dict[str, str] = {}
    for entry in os.pathsep.join(paths or ["."]).split(os.pathsep):
        parts |= _file_part(f"the file {entry}", folder / entry)
        for path in (path for package in packages for path in (folder / entry / package).glob("*.class")):
            parts |= _file_part(f"the class {path.stem}", path)
    return parts


def _data_parts(source: Path) -> dict[str, str]:
    parts: dict[str, str] = {}
    for path in files_named_in(source):
        parts |= _file_part(DATA + path.relative_to(source.parent).as_posix(), path)
    return parts


def _file_part(part: str, path: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return {part: hashlib.file_digest(file, "sha256").hexdigest()}
    return {}
