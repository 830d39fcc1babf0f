"""Who takes part in a comparison, from arguments, a TOML file or a folder."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from polystack.agents.sources.base import AgentSource
from polystack.agents.sources.lookup import entrants_in, source_of, source_of_file
from polystack.arena.comparing.class_folder import submissions_in
from polystack.checks import is_iterable
from polystack.errors import InputError
from polystack.text import printable, shown

MAX_ENTRANTS = 300
MAX_NAME = 500


@dataclass(frozen=True)
class Entrant:
    """An agent that takes part, under its name. A `work.Entry` is an entrant at one width, or against one opponent."""

    name: str
    source: AgentSource
    listed_in: Path | None = None  # a class's folder, or an entrants file

    @property
    def may_be_left_out(self) -> bool:
        """Whether the comparison goes on if this entrant cannot be loaded. Otherwise that is the caller's mistake."""
        return self.source.is_handed_in or self.source.is_submission


def gather(agents: Iterable[Any] | Mapping[str, Any]) -> list[Entrant]:
    """Entrants from agents, entrants files, or a mapping from names to agents. A repeated name gets a number."""
    if isinstance(agents, Mapping):
        found = [Entrant(_as_name(name), _source_here(spec)) for name, spec in agents.items()]
    else:
        specs = agents if is_iterable(agents) and not isinstance(agents, str) else [agents]
        found = [entrant for source in map(_source_here, specs) for entrant in _entrants_from(source)]
    if not 1 <= len(found) <= MAX_ENTRANTS:
        raise InputError(f"a comparison takes from 1 to {MAX_ENTRANTS} agents, not {len(found):,}")
    named: dict[str, Entrant] = {}
    for entrant in found:
        name = base = plain_name(entrant.name)
        number = 1
        while name in named:
            number += 1
            name = f"{base} ({number})"
        named[name] = replace(entrant, name=name)
    return list(named.values())


def plain_name(name: str) -> str:
    return printable(name[:MAX_NAME]).replace("\n", " ").strip() or "unnamed"


def handed_in(name: str, path: Path, class_folder: Path) -> Entrant:
    return Entrant(name, replace(source_of_file(str(path), Path.cwd()), is_handed_in=True), class_folder)


def yardsticks_among(entrants: list[Entrant]) -> set[str]:
    """polystack's own agents, where they play beside others. They get no marks, and have no effect on anyone's."""
    built_in = {entrant.name for entrant in entrants if entrant.source.is_built_in}
    return built_in if len(built_in) < len(entrants) else set()


def is_a_class(entrants: list[Entrant]) -> bool:
    return any(entrant.source.is_someone_elses and not entrant.source.is_built_in for entrant in entrants)


def _as_name(key: Any) -> str:
    try:
        return str(key)
    except ValueError:  # Python will not write out a huge number
        raise InputError(f"an entrant's name cannot be {shown(key)}") from None


def _source_here(spec: Any) -> AgentSource:
    return source_of(os.fspath(spec) if isinstance(spec, os.PathLike) else spec, Path.cwd())


def _entrants_from(source: AgentSource) -> list[Entrant]:
    """The agent itself, or the entrants of the folder or the file that it names."""
    if source.listed_as:
        return [Entrant(source.listed_as.rpartition(":")[2], source)]
    path = Path(source.name)
    if source.is_submission and path.is_dir():
        return [handed_in(name, each, path) for name, each in submissions_in(path).items()]
    if source.text is None or source.kind == "program" or not source.text.lower().endswith((".toml", ".toml.txt")):
        return [Entrant(source.name, source)]
    return [Entrant(name, each, path) for name, each in entrants_in(path).items()]
