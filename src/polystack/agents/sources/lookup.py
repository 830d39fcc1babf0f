"""Where an agent comes from. A name is parsed once, here, and its source then answers every question about its kind.

Each kind's code is imported only when it is asked for.
"""

import copy
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from polystack.agents.base import Agent
from polystack.agents.builtin.best import agent_of_model
from polystack.agents.builtin.catalogue import BUILT_IN
from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.agents.learned.model_file import is_model, read_model
from polystack.agents.python.names import split_python_name
from polystack.agents.sources import file_kinds
from polystack.agents.sources.base import AgentSource, NamedSource
from polystack.agents.sources.entrants_file import read_entrants
from polystack.agents.sources.programs import PROGRAM_PREFIX, TBP_PREFIX, ProgramSource, SubmissionSource, TbpSource
from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.families.family import Family
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.text import listed, quoted

_LISTED = re.compile(r"(?P<file>.+?\.toml(?:\.txt)?):(?P<name>.+)", re.IGNORECASE)
_WITH_EFFORT = re.compile(r"(.+)@([0-9]{1,20})")


class AgentBuilder(Protocol):
    def build_agent(self, rules: Rules) -> Agent: ...


AgentSpec = str | os.PathLike[str] | Agent | AgentBuilder | Callable[[Board, str], Any] | Callable[[Position], Any]


class BuiltInSource(NamedSource):
    kind = "built_in"

    @property
    def named_paths(self) -> list[Path]:
        return []

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        if not self.can_play(rules.family):
            raise InputError(f"the agent {self.text} plays {listed(self.plays)}, not {rules.name}")
        return BUILT_IN[self.text].build(rules)

    def can_play(self, family: Family) -> bool:
        return BUILT_IN[self.text].features in (None, family.features)

    def is_quick(self, rules: Rules) -> bool:
        return not (self.text == "best" and rules.family.aims_for_points(rules))


class FileSource(NamedSource):
    """A model, or named weights."""

    def is_quick(self, rules: Rules) -> bool:
        return not (rules.family.aims_for_points(rules) and is_model(self._home / self.text))

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.linear.weights_file import agent_from_weights

        path = self._home / self.text
        try:
            if is_model(path):
                return agent_of_model(self.text, rules, read_model(path, rules))
            return agent_from_weights(self.text, rules, path)
        except InputError:
            if what := file_kinds.what_else(path, self.text):
                raise InputError(what) from None
            raise


class EffortSource(NamedSource):
    """`best@NODES` or `MODEL@NODES`."""

    kind = "effort"

    def can_play(self, family: Family) -> bool:
        return family.takes_effort

    @property
    def is_built_in(self) -> bool:
        return self.text.rpartition("@")[0] in BUILT_IN

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        name, _, nodes = self.text.rpartition("@")
        agent = (BuiltInSource if name in BUILT_IN else FileSource)(name, self.folder).load(rules)
        if not (self.can_play(rules.family) and hasattr(agent, "model")):
            raise InputError(
                f"{self.text}: @NODES sets the effort of best or a model, under the {listed(self.plays)} rules"
            )
        return agent_of_model(self.text, rules, agent.model, nodes=int(nodes))


class PythonSource(NamedSource):
    """`module:callable` or `file.py:callable`."""

    is_compiled = False

    @property
    def named_paths(self) -> list[Path]:
        return [self._home / name for name in self._file_names]

    @property
    def _file_names(self) -> list[str]:
        """The agent's file; or the files that its module would be, if that is not an installed one."""
        source = self.text.rpartition(":")[0]
        package = source.partition(".")[0]
        return [source] if source.lower().endswith(".py") else [package, f"{package}.py"]

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.python.loading import agent_from_name

        if self.is_sandboxed(limits):
            return self.load_isolated(rules, limits, show_prints=True)
        return agent_from_name(self.text, rules)

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        from polystack.agents.external.hosting.host import HostedAgent
        from polystack.agents.external.submissions.copying import copy_named_files

        limits = self._own_limits(limits)
        prepared = None
        if limits.sandbox:
            prepared = copy_named_files(self._file_names, self._home, self._own_folder_here, is_command=False)
            source, _, attribute = self.text.rpartition(":")
            source_in_copy = prepared.command[0] if self._file_names == [source] else source
            prepared = replace(prepared, command=[f"{source_in_copy}:{attribute}"])
        return HostedAgent(self.text, rules, limits, self._folder_here, prepared=prepared, show_prints=show_prints)


class UnknownSource(NamedSource):
    """A name of no kind. It fails when it is loaded, so that a comparison can name all its wrong entrants at once."""

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        names = ", ".join(BUILT_IN)
        raise InputError(f"there is no agent or file named {quoted(self.text, 300)}; the built-in agents are {names}")


class ObjectSource(AgentSource):
    """A function, a scorer, an object with `build_agent(rules)`, or an `Agent`."""

    text = None

    def __init__(self, target: Any) -> None:
        self.target = target
        self.is_compiled = isinstance(target, Agent) and target.runs_in_kernels

    @property
    def name(self) -> str:
        return str(getattr(self.target, "__name__", getattr(self.target, "name", type(self.target).__name__)))

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.python.loading import agent_from_object

        return agent_from_object(self.name, rules, self.target)

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        """An `Agent` is left alone: a shallow copy plays, and takes these rules' piece limit."""
        if isinstance(self.target, Agent) and self.target.rules.replace(max_pieces=rules.max_pieces) == rules:
            agent = copy.copy(self.target.fork_for_worker() or self.target)
            agent.rules = rules
            return agent
        return self.load(rules, limits)


def source_of(spec: AgentSpec, folder: Path | None = None) -> AgentSource:
    if isinstance(spec, os.PathLike):
        return source_of_file(os.fspath(spec), folder)
    if not isinstance(spec, str):
        return ObjectSource(spec)
    entry = _LISTED.fullmatch(spec)
    if entry and os.path.isfile(path := Path(folder or "", entry["file"])):  # noqa: PTH113 (`Path` may raise)
        entrants = entrants_in(path)
        if entry["name"] not in entrants:
            raise InputError(f"{entry['file']} has no entrant {quoted(entry['name'])}")
        return entrants[entry["name"]]
    return _source_of_name(spec, folder)


def entrants_in(file: Path) -> dict[str, NamedSource]:
    return read_entrants(file, _source_of_name)


def _source_of_name(spec: str, folder: Path | None) -> NamedSource:
    """A built-in name wins over a file of that name, and a file over a Python name."""
    if spec in BUILT_IN:
        return BuiltInSource(spec, folder)
    if spec.startswith(PROGRAM_PREFIX):
        return ProgramSource(spec, folder)
    if spec.startswith(TBP_PREFIX):
        return TbpSource(spec, folder)
    if spec and os.path.exists(Path(folder or "", spec)):  # noqa: PTH110 (`Path` raises on a name that is too long)
        return source_of_file(spec, folder)
    effort = _WITH_EFFORT.fullmatch(spec)
    if effort and isinstance(_source_of_name(effort[1], folder), BuiltInSource | FileSource):
        return EffortSource(spec, folder)
    if split_python_name(spec):
        return PythonSource(spec, folder)
    return UnknownSource(spec, folder)


def source_of_file(name: str, folder: Path | None = None) -> NamedSource:
    kind = SubmissionSource if file_kinds.is_submission(Path(folder or "", name)) else FileSource
    return kind(name, folder)


def load_agent(spec: AgentSpec, rules: Rules, *, limits: Limits = DEFAULT_LIMITS) -> Agent:
    return source_of(spec).load(rules, limits)
