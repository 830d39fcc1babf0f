"""Who takes part in a comparison, from arguments, a TOML file or a folder."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from polystack.agents.external.commands import PYTHON
from polystack.agents.program_sources import SubmissionSource
from polystack.agents.source import AgentSource
from polystack.agents.sources import source_of, source_of_file
from polystack.arena.comparing.class_folder import submissions_in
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
    is_listed: bool = False  # in a file or a folder

    @property
    def may_be_left_out(self) -> bool:
        """If it cannot be loaded. Any other agent that cannot is the caller's mistake."""
        return self.is_listed or self.source.is_submission


class Listing(NamedTuple):
    agent: str
    folder: str | None = None  # that holds the entrant's own files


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
        named[name] = replace(entrant, name=name)
    return list(named.values())


def _source_here(spec: Any) -> AgentSource:
    return source_of(os.fspath(spec) if isinstance(spec, os.PathLike) else spec, Path.cwd())


def _entrants_from(source: AgentSource) -> list[Entrant]:
    """The agent itself, or the entrants of the folder or the file that it names."""
    if source.is_submission and (folder := Path(source.name)).is_dir():
        return [
            Entrant(name, source_of_file(str(path), source.folder), True)
            for name, path in submissions_in(folder).items()
        ]
    if source.text is None or source.kind == "program" or not source.text.lower().endswith(".toml"):
        return [Entrant(source.name, source)]
    path = Path(source.text)
    listings = parse_file(path, "entrants file", parse_entrants)
    return [Entrant(name, _listed_source(each, path.absolute().parent), True) for name, each in listings.items()]


def _listed_source(listing: Listing, home: Path) -> AgentSource:
    """Paths start from the entrant's folder, or else from the file's."""
    if listing.folder is None:
        return source_of(listing.agent, home)
    if not os.path.isdir(folder := home / listing.folder) or not listing.agent:  # noqa: PTH112 (`Path` raises on a long name)
        return SubmissionSource(listing.folder, home)
    return source_of(listing.agent, folder).in_own_folder()


def parse_entrants(text: str) -> dict[str, Listing]:
    """Agents by name, from `name = "agent"` lines, bare or under one heading, or from tables."""
    try:
        data: Any = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"not valid TOML: {printable(str(error)):.200}. Expected {_EXAMPLE}. A name with spaces or accents needs "
            "straight quotes too, a name may stand only once, and a path with backslashes needs single quotes"
        ) from None
    if len(data) == 1 and next(iter(data)).lower() in ("entrant", "entrants", "agent", "agents"):
        data = next((value for value in data.values() if isinstance(value, dict | list)), data)
    entrants: dict[str, Listing] = {}
    for name, value in data.items() if isinstance(data, dict) else [(None, value) for value in data]:
        name, spec = _entry(name, value)
        if name in entrants:
            raise InputError(f"two entrants are named {quoted(name)}")
        entrants[name] = spec
    if not entrants:
        raise InputError(f"there are no entrants in it; expected {_EXAMPLE}")
    return entrants


def _entry(name: str | None, value: Any) -> tuple[str, Listing]:
    fields = {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else {"agent": value}
    spec, folder = fields.get("agent", ""), fields.get("folder", "")
    shown = fields.get("name", name or spec or folder)
    is_text = all(isinstance(each, str) for each in (spec, folder, shown))
    if not (is_text and (spec + folder).strip()) or set(fields) - {"name", "agent", "folder"}:
        which = f"the entry {quoted(shown)}" if isinstance(shown, str) else "an entry"
        raise InputError(
            f"{which} must be an agent in quotes, or a table with just `name`, `agent` and `folder`, not {value!r:.80}; "
            f"expected {_EXAMPLE}"
        )
    return shown.strip(), Listing(spec.strip(), folder.strip() or None)
