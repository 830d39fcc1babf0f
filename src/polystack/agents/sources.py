"""Where an agent comes from. A name is parsed once, here, and its source then answers every question about its kind.

Each kind's code is imported only when it is asked for.
"""

import copy
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from polystack.agents import file_kinds
from polystack.agents.base import Agent
from polystack.agents.best import agent_of_model
from polystack.agents.builtin import BUILT_IN
from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.program_sources import PROGRAM_PREFIX, TBP_PREFIX, ProgramSource, SubmissionSource, TbpSource
from polystack.agents.python_names import split_python_name
from polystack.agents.source import AgentSource, NamedSource
from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.position import Position
from polystack.game.rules import GUIDELINE_RULES, Rules
from polystack.text import listed, quoted

_WITH_EFFORT = re.compile(r"(.+)@([0-9]{1,20})")


class AgentBuilder(Protocol):
    def build_agent(self, rules: Rules) -> Agent: ...


AgentSpec = str | os.PathLike[str] | Agent | AgentBuilder | Callable[[Board, str], Any] | Callable[[Position], Any]


class BuiltInSource(NamedSource):
    kind = "built_in"

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        entry = BUILT_IN[self.text]
        if rules.name not in entry.plays:
            raise InputError(f"the agent {self.text} plays {listed(entry.plays)}, not {rules.name}")
        return entry.build(rules)


class FileSource(NamedSource):
    """A model, or named weights."""

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.learned.model_file import is_model, read_model
        from polystack.agents.weights_file import agent_from_weights

        path = Path(self._folder_here or "", self.text)
        try:
            if is_model(path):
                return agent_of_model(self.text, rules, read_model(path, rules))
            return agent_from_weights(self.text, rules, path)
        except InputError:
            if what := file_kinds.what_else(path):
                raise InputError(f"{self.text} is {what}") from None
            raise


class EffortSource(NamedSource):
    """`best@NODES` or `MODEL@NODES`."""

    kind = "effort"
    plays = GUIDELINE_RULES

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        name, _, nodes = self.text.rpartition("@")
        agent = (BuiltInSource if name in BUILT_IN else FileSource)(name, self.folder).load(rules)
        if not isinstance(agent, GuidelineAgent):
            raise InputError(
                f"{self.text}: @NODES sets the effort of best or a model, under the guideline or versus rules"
            )
        return GuidelineAgent(self.text, rules, agent.model, int(nodes))


class PythonSource(NamedSource):
    """`module:callable` or `file.py:callable`."""

    @property
    def is_compiled(self) -> bool:
        return False

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.python import agent_from_name

        return agent_from_name(self.text, rules)

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        from polystack.agents.external.host import HostedAgent

        return HostedAgent(self.text, rules, limits, self._folder_here, show_prints=show_prints)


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

    @property
    def name(self) -> str:
        return str(getattr(self.target, "__name__", getattr(self.target, "name", type(self.target).__name__)))

    @property
    def is_compiled(self) -> bool:
        return isinstance(self.target, Agent) and self.target.runs_in_kernels

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.python import agent_from_object

        return agent_from_object(self.name, rules, self.target)

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        """An `Agent` is left alone: a shallow copy plays, and takes these rules' piece limit."""
        if isinstance(self.target, Agent) and self.target.rules.replace(max_pieces=rules.max_pieces) == rules:
            agent = copy.copy(self.target.fork_for_worker() or self.target)
            agent.rules = rules
            return agent
        return self.load(rules, limits)


def source_of(spec: AgentSpec, folder: Path | None = None) -> AgentSource:
    """A built-in name wins over a file of that name, and a file over a Python name."""
    if isinstance(spec, os.PathLike):
        return source_of_file(os.fspath(spec), folder)
    if not isinstance(spec, str):
        return ObjectSource(spec)
    if spec in BUILT_IN:
        return BuiltInSource(spec, folder)
    if spec.startswith(PROGRAM_PREFIX):
        return ProgramSource(spec, folder)
    if spec.startswith(TBP_PREFIX):
        return TbpSource(spec, folder)
    if spec and os.path.exists(Path(folder or "", spec)):  # noqa: PTH110 (`Path` raises on a name that is too long)
        return source_of_file(spec, folder)
    if (effort := _WITH_EFFORT.fullmatch(spec)) and isinstance(
        source_of(effort[1], folder), BuiltInSource | FileSource
    ):
        return EffortSource(spec, folder)
    if split_python_name(spec):
        return PythonSource(spec, folder)
    return UnknownSource(spec, folder)


def source_of_file(name: str, folder: Path | None = None) -> AgentSource:
    return (
        SubmissionSource(name, folder)
        if file_kinds.is_submission(Path(folder or "", name))
        else FileSource(name, folder)
    )


def load_agent(spec: AgentSpec, rules: Rules, *, limits: Limits = DEFAULT_LIMITS) -> Agent:
    return source_of(spec).load(rules, limits)
