"""Who takes part in a comparison, from arguments or from a TOML file."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polystack.agents.external.commands import PYTHON
from polystack.agents.sources import AgentSource, source_of
from polystack.checks import is_iterable
from polystack.errors import InputError
from polystack.files import parse_file
from polystack.text import printable, quoted

MAX_ENTRANTS = 300
MAX_NAME = 500

_EXAMPLE = f'lines such as: Anna = "cmd:{PYTHON} anna.py"'


@dataclass(frozen=True)
class Entrant:
    name: str
    source: AgentSource


def gather(agents: Iterable[Any] | Mapping[str, Any]) -> list[Entrant]:
    """Entrants from agents, entrants files, or a mapping from names to agents. A repeated name gets a number."""
    if isinstance(agents, Mapping):
        found = [Entrant(str(name), _source_here(spec)) for name, spec in agents.items()]
    else:
        specs = agents if is_iterable(agents) and not isinstance(agents, str) else [agents]
        found = [entrant for source in map(_source_here, specs) for entrant in _entrants_from(source)]
    if not 1 <= len(found) <= MAX_ENTRANTS:
        raise InputError(f"a comparison takes from 1 to {MAX_ENTRANTS} agents, not {len(found):,}")
    named: dict[str, Entrant] = {}
    for entrant in found:
        name = base = printable(entrant.name[:MAX_NAME]).replace("\n", " ").strip() or "unnamed"
        number = 1
        while name in named:
            name = f"{base} ({(number := number + 1)})"
        named[name] = Entrant(name, entrant.source)
    return list(named.values())


def _source_here(spec: Any) -> AgentSource:
    return source_of(os.fspath(spec) if isinstance(spec, os.PathLike) else spec, Path.cwd())


def _entrants_from(source: AgentSource) -> list[Entrant]:
    """The agent itself, or the entrants of the file that it names, whose paths start from the file's own folder."""
    if source.text is None or source.kind == "program" or not source.text.lower().endswith(".toml"):
        return [Entrant(source.name, source)]
    path = Path(source.text)
    specs = parse_file(path, "entrants file", parse_entrants)
    return [Entrant(name, source_of(spec, path.absolute().parent)) for name, spec in specs.items()]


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
