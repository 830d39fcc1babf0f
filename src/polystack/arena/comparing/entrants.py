"""Who takes part in a comparison, from arguments or from a TOML file."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polystack.errors import InputError, printable, quoted
from polystack.files import read_text

MAX_ENTRANTS = 300
MAX_NAME = 500

_EXAMPLE = 'lines such as: Anna = "cmd:python3 anna.py"'


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: Any  # what `load_agent` takes
    folder: str  # where its relative paths start


def gather(agents: Iterable[Any] | Mapping[str, Any]) -> list[Entrant]:
    """Entrants from agents, entrants files, or a mapping from names to agents. A repeated name gets a number."""
    here = str(Path.cwd())
    if isinstance(agents, Mapping):
        found = [Entrant(str(name), _plain(spec), here) for name, spec in agents.items()]
    else:
        found = []
        for spec in map(_plain, agents if isinstance(agents, Iterable) and not isinstance(agents, str) else [agents]):
            is_list = isinstance(spec, str) and spec.lower().endswith(".toml") and not spec.startswith("cmd:")
            found += read_entrants(Path(spec)) if is_list else [Entrant(_name_of(spec), spec, here)]
    if not 1 <= len(found) <= MAX_ENTRANTS:
        raise InputError(f"a comparison takes from 1 to {MAX_ENTRANTS} agents, not {len(found):,}")
    named: dict[str, Entrant] = {}
    for entrant in found:
        name = base = printable(entrant.name[:MAX_NAME]).replace("\n", " ").strip() or "unnamed"
        number = 1
        while name in named:
            name = f"{base} ({(number := number + 1)})"
        named[name] = Entrant(name, entrant.spec, entrant.folder)
    return list(named.values())


def _plain(spec: Any) -> Any:
    return os.fspath(spec) if isinstance(spec, os.PathLike) else spec


def _name_of(spec: Any) -> str:
    return spec if isinstance(spec, str) else str(getattr(spec, "__name__", getattr(spec, "name", type(spec).__name__)))


def read_entrants(path: Path) -> list[Entrant]:
    """The entrants of a file, whose paths start from the file's own folder."""
    text = read_text(path, "entrants file")
    try:
        return [Entrant(name, spec, str(path.absolute().parent)) for name, spec in parse_entrants(text).items()]
    except InputError as error:
        raise InputError(f"entrants file {path}: {error}") from None


def parse_entrants(text: str) -> dict[str, str]:
    """Agents by name, from `name = "agent"` lines, bare or under one heading, or from tables with those two keys."""
    try:
        data: Any = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"not valid TOML: {printable(str(error)):.200}. Expected {_EXAMPLE}. A name with spaces or accents needs "
            "straight quotes too, a name may stand only once, and a path with backslashes needs single quotes"
        ) from None
    if len(data) == 1 and next(iter(data)).lower() in ("entrant", "entrants", "agent", "agents"):
        data = next((value for value in data.values() if isinstance(value, dict | list)), data)
    entrants: dict[str, str] = {}
    for name, value in data.items() if isinstance(data, dict) else [(None, value) for value in data]:
        name, spec = _entry(name, value)
        if name in entrants:
            raise InputError(f"two entrants are named {quoted(name)}")
        entrants[name] = spec
    if not entrants:
        raise InputError(f"there are no entrants in it; expected {_EXAMPLE}")
    return entrants


def _entry(name: str | None, value: Any) -> tuple[str, str]:
    fields = {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {"agent": value}
    spec = fields.get("agent")
    shown = fields.get("name", name or spec)
    if not (isinstance(spec, str) and spec.strip() and isinstance(shown, str)) or set(fields) - {"name", "agent"}:
        which = f"the entry {quoted(shown)}" if isinstance(shown, str) else "an entry"
        raise InputError(
            f"{which} must be an agent in quotes, or a table with just `name` and `agent`, not {value!r:.80}; "
            f"expected {_EXAMPLE}"
        )
    return shown.strip(), spec.strip()
