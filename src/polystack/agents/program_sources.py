"""The sources of agents that are programs. Their code is imported only when one is loaded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, ClassVar

from polystack.agents import file_kinds
from polystack.agents.base import Agent
from polystack.agents.external.commands import join_command, split_command
from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.agents.source import AgentSource, NamedSource
from polystack.errors import InputError
from polystack.game.rules import GUIDELINE_RULES, PRESETS, Rules

if TYPE_CHECKING:
    from polystack.agents.external.process_agent import ProcessAgent

PROGRAM_PREFIX, TBP_PREFIX = "cmd:", "tbp:"


class _ExternalSource(NamedSource):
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


def load_program(words: Sequence[str], rules: Rules, limits: Limits) -> Agent:
    """Of the words after `judge --`: a command, or a source file, zip or folder and the program's arguments."""
    if words and words[0].startswith(TBP_PREFIX):
        rest = [" " + join_command(words[1:])] if words[1:] else []
        return TbpSource("".join([words[0], *rest])).load(rules, limits)
    if file_kinds.starts_with_submission(words):
        return SubmissionSource(words[0], arguments=tuple(words[1:])).load(rules, limits)
    return _load_command(_usual_protocol(rules), join_command(words), list(words), rules, limits)
