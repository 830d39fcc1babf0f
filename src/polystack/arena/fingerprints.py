"""Telling whether an agent is still the one that played the stored games."""

import hashlib
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from polystack.agents.base import Agent, CompiledAgent
from polystack.agents.program import ProgramAgent

Fingerprint = dict[str, str]  # a digest for each part of an agent, under words that name the part in a message

INSTALLED = "the installed program "  # such a part may differ from one machine to the next

_LIBRARIES = (
    str(Path(__file__).parents[1] / "_")[:-1],
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)
_DEPTH = 12


def changed_part(before: Fingerprint, now: Fingerprint) -> str | None:
    """A part that was not there before is no change: it may be the program's own log file."""
    return next((part for part, digest in before.items() if now.get(part) != digest), None)


def of_object(agent: Agent) -> Fingerprint:
    """A compiled agent must be fresh, with its scratch arrays still zero."""
    if isinstance(agent, CompiledAgent) and not hasattr(agent, "function"):
        return {"its weights or policy": _digest(agent.policy)}
    if isinstance(agent, ProgramAgent):
        return _of_command(agent.command)
    return {"its code or data": _digest(getattr(agent, "function", agent))}


def of_imported(spec: str, agent: Agent, modules: Iterable[str]) -> Fingerprint:
    """For `source:callable`: that source, and those of the modules it brought in that are not installed libraries."""
    source, _, attribute = spec.rpartition(":")
    parts = {"the name of its function": attribute}
    for name in sorted({*modules, source}):
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if isinstance(file, str) and (name == source or not file.startswith(_LIBRARIES)):
            label = Path(file).name if name.startswith("polystack_agent_") else name
            parts |= _of_file(f"the module {label}", file)
    return parts | (of_object(agent) if isinstance(agent, CompiledAgent) else {})


def _of_command(command: list[str]) -> Fingerprint:
    parts = {"its command": _digest(command)}
    if Path(command[0]).name == command[0]:
        parts |= _of_file(INSTALLED + command[0], shutil.which(command[0]) or "")
    for word in command:
        for name in {word, word.partition("=")[2], *word.split()}:  # also --model=FILE and sh -c "./bot FILE"
            parts |= _of_file(f"the file {name}", name)
    return parts


def _of_file(part: str, name: str) -> Fingerprint:
    with suppress(OSError, ValueError):
        if Path(name).is_file():
            with Path(name).open("rb") as file:
                return {part: hashlib.file_digest(file, "sha256").hexdigest()}
    return {}


def _digest(value: Any) -> str:
    digest = hashlib.sha256()
    for chunk in _contents(value, _DEPTH, {}):
        digest.update(len(chunk).to_bytes(8) + chunk)
    return digest.hexdigest()


def _contents(value: Any, depth: int, seen: dict[int, Any]) -> Iterator[bytes]:
    """What a value holds, with nothing that differs between processes, such as an address."""
    yield type(value).__name__.encode()
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        yield from (f"{value.dtype.str}{value.shape}".encode(), value.tobytes())
    elif isinstance(value, str | bytes | int | float | complex | range | Path):
        yield ascii(value).encode()
    elif isinstance(value, set | frozenset):
        yield from sorted(b"".join(_contents(member, depth - 1, {})) for member in value)
    elif depth > 0 and (isinstance(value, tuple) or id(value) not in seen):
        seen[id(value)] = value
        for part in _parts(value):
            yield from _contents(part, depth - 1, seen)


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if hasattr(value, "__name__"):  # a module, a class or a compiled function
        return value.__name__, getattr(value, "__wrapped__", None)
    if hasattr(value, "tolist"):  # another library's array
        return [repr(value.tolist())]
    methods = [member for member in vars(type(value)).values() if isinstance(member, FunctionType)]
    return methods, getattr(value, "__dict__", None)


def _function_parts(function: FunctionType) -> list[Any]:
    if function.__code__.co_filename.startswith(_LIBRARIES):
        return [function.__qualname__]
    codes, used = [function.__code__], []
    for code in codes:  # grows, with the functions and comprehensions inside
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        used += [function.__globals__.get(name) for name in code.co_names]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet bound
            used.append(cell.cell_contents)
    return [function.__code__, function.__defaults__, function.__kwdefaults__, *used]
