"""What every source of an agent can tell before the agent is loaded, and how it loads it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import ClassVar

from polystack.agents.base import Agent
from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.game.rules import PRESETS, Rules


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
class NamedSource(AgentSource):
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
