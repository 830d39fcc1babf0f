"""What every source of an agent can tell before the agent is loaded, and how it loads it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path, PurePath
from typing import ClassVar

from polystack.agents.base import Agent
from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.agents.identity import FILES_AND_FLAGS
from polystack.game.families.family import Family
from polystack.game.rules import Rules, rule_sets_where


class AgentSource(ABC):
    text: str | None  # as the command line would take it; None for an object
    folder: Path | None = None  # where its relative paths start; None for the working folder
    is_handed_in: bool = False  # whether it is an entrant of a class's folder or of an entrants file
    own_folder: str | None = None  # the folder, starting from `folder`, that is all this agent's
    listed_as: str | None = None  # as ENTRANTS.toml:NAME, if it is in such a file

    is_compiled: bool  # whether it is known, before it is loaded, to play at the kernels' speed

    kind: ClassVar[str] = "own"  # as the page's menu has it: "built_in", "effort", "own" or "program"
    can_join_mid_game: ClassVar[bool] = True
    is_submission: ClassVar[bool] = False  # if so, a comparison goes on without it when it cannot be loaded

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def short_name(self) -> str:
        """The name without its folders."""
        return PurePath(self.name).name

    def can_play(self, family: Family) -> bool:
        """Whether the agent can play this family's games, as far as its kind tells."""
        return True

    def is_quick(self, rules: Rules) -> bool:
        """Whether it can play a thousand long games under these rules in moments."""
        return self.is_compiled

    @property
    def plays(self) -> tuple[str, ...]:
        return rule_sets_where(self.can_play)

    @property
    def is_built_in(self) -> bool:
        """Whether it is one of polystack's own agents, at whatever effort."""
        return self.kind == "built_in"

    @property
    def is_someone_elses(self) -> bool:
        return self.is_handed_in

    @property
    def named_paths(self) -> list[Path]:
        """Whatever in its name may be a file or a folder."""
        return []

    def is_sandboxed(self, limits: Limits) -> bool:
        """Only code runs in the sandbox: by default other people's, and otherwise as `limits` say."""
        if self.is_compiled or self.text is None:
            return False
        return self.is_someone_elses if limits.sandbox is None else limits.sandbox

    def check_can_run(self, limits: Limits) -> None:
        """Refuse an agent that needs the sandbox, on a machine that has none."""
        if self.is_sandboxed(limits):
            from polystack.agents.external.processes.sandbox import check_sandbox

            check_sandbox()

    @abstractmethod
    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        """The agent. The user's own Python runs in this process, where it is not held to the limits."""

    def load_isolated(self, rules: Rules, limits: Limits, *, show_prints: bool = False) -> Agent:
        """The agent, made so that its crash or hang costs one game and no more. An object cannot be isolated."""
        return self.load(rules, limits)

    def known_as(self, identity: Mapping[str, str]) -> "AgentSource":
        """A source like this one that, where it has a choice of programs, takes the one that had this identity."""
        return self


@dataclass(frozen=True)
class NamedSource(AgentSource):
    text: str
    folder: Path | None = None
    _: KW_ONLY
    is_handed_in: bool = False
    own_folder: str | None = None
    listed_as: str | None = None
    known_digest: str | None = None  # see `known_as`

    is_compiled = True

    @property
    def name(self) -> str:
        return self.text

    @property
    def named_paths(self) -> list[Path]:
        return [self._home / self.text]

    def known_as(self, identity: Mapping[str, str]) -> AgentSource:
        return replace(self, known_digest=identity.get(FILES_AND_FLAGS))

    def _own_limits(self, limits: Limits) -> Limits:
        """The limits, with `sandbox` set to whether this agent runs in one."""
        self.check_can_run(limits)
        return replace(limits, sandbox=self.is_sandboxed(limits))

    @property
    def _folder_here(self) -> Path | None:
        """`folder`, or None for the working folder, which is also where a worker looks whose machine lacks `folder`."""
        return self.folder if self.folder and self.folder.is_dir() and self.folder != Path.cwd() else None

    @property
    def _home(self) -> Path:
        return self._folder_here or Path()

    @property
    def _own_folder_here(self) -> Path | None:
        return None if self.own_folder is None else self._home / self.own_folder
