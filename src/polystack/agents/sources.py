"""Where an agent comes from. A name is parsed once, here, and its source then answers every question about its kind.

Each kind's code is imported only when it is asked for.
"""

import copy
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from polystack.agents import file_kinds
from polystack.agents.base import Agent
from polystack.agents.best import agent_of_model
from polystack.agents.builtin import BUILT_IN
from polystack.agents.external.commands import join_command, split_command
from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.python_names import split_python_name
from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.position import Position
from polystack.game.rules import GUIDELINE_RULES, PRESETS, Rules
from polystack.text import listed, quoted

if TYPE_CHECKING:
    from polystack.agents.external.process_agent import ProcessAgent

_PROGRAM_PREFIX, _TBP_PREFIX = "cmd:", "tbp:"
_WITH_EFFORT = re.compile(r"(.+)@([0-9]{1,20})")


class AgentBuilder(Protocol):
    def build_agent(self, rules: Rules) -> Agent: ...


AgentSpec = str | os.PathLike[str] | Agent | AgentBuilder | Callable[[Board, str], Any] | Callable[[Position], Any]


class AgentSource(ABC):
    text: str | None  # as the command line would take it; None for an object
    folder: Path | None = None  # where its relative paths start; None for the working folder

    kind: ClassVar[str] = "own"  # as the page's menu has it: "built_in", "effort", "own" or "program"
    plays: ClassVar[tuple[str, ...]] = tuple(PRESETS)  # the rule sets that its kind can
    can_join_mid_game: ClassVar[bool] = True
    is_submission: ClassVar[bool] = False  # if so, a comparison goes on without it when it cannot be loaded

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def short_name(self) -> str:
        """The name without its folders."""
        return PurePath(self.name).name

    @property
    @abstractmethod
    def is_compiled(self) -> bool:
        """Whether it is known, before it is loaded, to play at the kernels' speed."""

    @abstractmethod
    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        """The agent. A user's Python runs in this process, and only a program is held to the limits."""

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        """The agent, made so that its crash or hang costs one game and no more. An object cannot be."""
        return self.load(rules, limits)

    def in_own_folder(self) -> "AgentSource":
        """The same, where all of `folder` is this agent's."""
        return self


@dataclass(frozen=True)
class _NamedSource(AgentSource):
    text: str
    folder: Path | None = None

    @property
    def name(self) -> str:
        return self.text

    @property
    def is_compiled(self) -> bool:
        return True

    @property
    def _folder_here(self) -> Path | None:
        """A worker on a machine that lacks the folder looks in its own."""
        return self.folder if self.folder and self.folder.is_dir() and self.folder != Path.cwd() else None


class BuiltInSource(_NamedSource):
    kind = "built_in"

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        entry = BUILT_IN[self.text]
        if rules.name not in entry.plays:
            raise InputError(f"the agent {self.text} plays {listed(entry.plays)}, not {rules.name}")
        return entry.build(rules)


class FileSource(_NamedSource):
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


class EffortSource(_NamedSource):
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


class PythonSource(_NamedSource):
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


class _ExternalSource(_NamedSource):
    """A program."""

    kind = "program"
    plays: ClassVar[tuple[str, ...]] = tuple(name for name in PRESETS if name != "versus")
    can_join_mid_game = False

    @property
    def is_compiled(self) -> bool:
        return False

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        agent = self.load(rules, limits)
        agent.errors_are_faults = True  # a program that the system will not start loses its games
        return agent


@dataclass(frozen=True)
class ProgramSource(_ExternalSource):
    """`cmd:COMMAND`."""

    owns_folder: bool = False  # if so, it runs in a copy of `folder`

    @property
    def command(self) -> list[str]:
        return split_command(self.text.partition(":")[2])

    @property
    def short_name(self) -> str:
        return " ".join(PurePath(word).name for word in self.text.partition(":")[2].split())

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.external.program import ProgramAgent

        return _load_command(ProgramAgent, self.text, self.command, rules, limits, self._folder_here, self.owns_folder)

    def in_own_folder(self) -> AgentSource:
        return replace(self, owns_folder=True)


class TbpSource(ProgramSource):
    """`tbp:COMMAND`. The command may be a source file, a zip or a folder, which is built first."""

    plays = GUIDELINE_RULES
    can_join_mid_game = True

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        from polystack.agents.external.tbp_agent import TbpAgent

        TbpAgent.check_rules(self.text, rules)
        words = self.command
        if words and file_kinds.starts_with_submission([str(Path(self._folder_here or "", words[0]))]):
            return SubmissionSource(words[0], self.folder, tuple(words[1:])).build(TbpAgent, self.text, rules, limits)
        return _load_command(TbpAgent, self.text, words, rules, limits, self._folder_here, self.owns_folder)


def _usual_protocol(rules: Rules) -> type["ProcessAgent"]:
    """Of a program whose name tells none. The contest's has no garbage, so in versus it is TBP."""
    from polystack.agents.external.program import ProgramAgent
    from polystack.agents.external.tbp_agent import TbpAgent

    return TbpAgent if rules.is_versus else ProgramAgent


def _load_command(
    kind: type["ProcessAgent"],
    name: str,
    command: list[str],
    rules: Rules,
    limits: Limits,
    folder: Path | None = None,
    owns_folder: bool = False,
) -> Agent:
    from polystack.agents.external.submissions.building import prepare_command

    agent = kind(name, rules, command, limits, folder)
    if not (owns_folder or limits.sandbox):
        return agent
    prepared = prepare_command(command, folder or Path(), owns_folder, agent.stored_identity())
    return kind.from_prepared(name, rules, prepared, limits)


@dataclass(frozen=True)
class SubmissionSource(_ExternalSource):
    """A source file, a zip or a folder, which is built and then runs in a copy of its files."""

    arguments: tuple[str, ...] = ()

    plays = tuple(PRESETS)
    is_submission = True

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        return self.build(_usual_protocol(rules), self.text, rules, limits)

    def build(self, kind: type["ProcessAgent"], name: str, rules: Rules, limits: Limits) -> Agent:
        from polystack.agents.external.submissions.building import prepare_submission

        kind.check_rules(self.short_name, rules)
        try:
            prepared = prepare_submission(Path(self._folder_here or "", self.text), limits)
        except InputError as error:
            raise InputError(f"{self.short_name}: {error}") from None
        agent = kind.from_prepared(name, rules, prepared, limits)
        agent.command += self.arguments
        return agent


class UnknownSource(_NamedSource):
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
    if spec.startswith(_PROGRAM_PREFIX):
        return ProgramSource(spec, folder)
    if spec.startswith(_TBP_PREFIX):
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


def load_program(words: Sequence[str], rules: Rules, limits: Limits) -> Agent:
    """Of the words after `judge --`: a command, or a source file, zip or folder and the program's arguments."""
    if words and words[0].startswith(_TBP_PREFIX):
        rest = [" " + join_command(words[1:])] if words[1:] else []
        return TbpSource("".join([words[0], *rest])).load(rules, limits)
    if file_kinds.starts_with_submission(words):
        return SubmissionSource(words[0], arguments=tuple(words[1:])).load(rules, limits)
    return _load_command(_usual_protocol(rules), join_command(words), list(words), rules, limits)


def load_agent(spec: AgentSpec, rules: Rules, *, limits: Limits = DEFAULT_LIMITS) -> Agent:
    return source_of(spec).load(rules, limits)
