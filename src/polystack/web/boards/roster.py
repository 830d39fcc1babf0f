"""The agents on offer. A browser chooses among their names, and can never supply a file or a command."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.builtin.catalogue import BUILT_IN
from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.agents.sources.base import AgentSource
from polystack.agents.sources.lookup import source_of
from polystack.errors import AgentError, InputError
from polystack.game.families.family import Family
from polystack.game.rules import Rules
from polystack.text import listed, quoted
from polystack.web.boards.clock import YOUR_PACE
from polystack.web.boards.workers import Worker, WorkerMaker

MANUAL = "manual"
PLAYBACK = "replay"
ENTRY = "my-bot"  # the program that a pupil has opened in the page
PYTHON_LIMITS = Limits(startup_seconds=50, move_seconds=10)  # a person is watching, and may be debugging
_LONGEST_NAME = 60

_EFFORTS = ("best@1", "best@300", "best@3000")

# The opponents in versus: an agent, and its speed. The first two send little garbage, and fill their own boards.
LEVELS = {
    "beginner": ("ctr3", YOUR_PACE),
    "easy": ("ctr4", YOUR_PACE),
    "medium": ("dt10", "1"),
    "hard": ("best@300", "1"),
    "brutal": ("best", "4"),
}


class _EntrySource(AgentSource):
    """It describes `ENTRY`, which runs in the browser and so is never loaded."""

    name = ENTRY
    kind = "entry"
    is_compiled = False
    can_join_mid_game = False

    def can_play(self, family: Family) -> bool:
        return "contest" in family.protocols

    def load(self, rules: Rules, limits: Limits = DEFAULT_LIMITS) -> Agent:
        raise InputError(f"{ENTRY} runs only in the page", code="bad_request")


def _load(source: AgentSource, rules: Rules, limits: Limits) -> Agent:
    usual = DEFAULT_LIMITS if source.kind == "program" else PYTHON_LIMITS
    limits = replace(limits, startup_seconds=usual.startup_seconds, move_seconds=usual.move_seconds)
    try:
        return source.load_isolated(rules, limits, show_prints=True)
    except InputError as error:
        if source.is_handed_in:  # Its path would give away whose nickname this is.
            error.args = (str(error).removeprefix(f"{source.name}: ").removeprefix(f"{source.short_name}: "),)
        raise


class Roster:
    """The built-in agents, after those named on the command line, each of which must load under `rules`.

    A class's `submissions` come between. Each is built when it is put on a board, so one that fails stops no other.
    """

    def __init__(
        self,
        specs: Iterable[str],
        rules: Rules,
        worker: WorkerMaker,
        memory_mb: int = DEFAULT_LIMITS.memory_mb,
        think_seconds: float | None = None,
        sandbox: bool | None = None,
        submissions: Mapping[str, AgentSource] = {},
    ) -> None:
        self._limits = Limits(memory_mb=memory_mb, think_seconds=think_seconds, sandbox=sandbox)
        self._worker = worker
        self._sources: dict[str, AgentSource] = {}
        self.named = [self._add(source_of(spec), rules) for spec in specs]
        for name, source in submissions.items():
            source.check_can_run(self._limits)
            self.named.append(self._offer(name, source))
        self._sources |= {name: source_of(name) for name in [*BUILT_IN, *_EFFORTS]}
        self._sources[ENTRY] = _EntrySource()
        self._start_entry: Callable[[Rules], Worker] | None = None

    def with_entry(self, start_worker: Callable[[Rules], Worker]) -> "Roster":
        """The roster of one session, which has its own `ENTRY`."""
        own = copy.copy(self)
        own._start_entry = start_worker
        return own

    def _add(self, source: AgentSource, rules: Rules) -> str:
        if source.kind == "built_in" and source.can_play(rules.family):  # loading it can wait, as it may compile
            return source.name
        with _load(source, rules, self._limits) as agent:
            try:
                if not agent.runs_in_kernels:  # compiling can wait until the agent is on a board
                    agent.load_for_play()
            except AgentError as error:
                raise InputError(f"cannot load {source.name}: {error}") from None
        return self._offer(source.short_name, source)  # a link should not give folders away

    def _offer(self, wanted: str, source: AgentSource) -> str:
        stem = wanted[:_LONGEST_NAME]
        name = stem
        copies = 1
        while name in (*self._sources, *BUILT_IN, *_EFFORTS, MANUAL, PLAYBACK, ENTRY, ""):
            copies += 1
            name = f"{stem} ({copies})"
        self._sources[name] = source
        return name

    def check(self, name: Any, rules: Rules) -> str:
        """The name, if it is that of an agent on offer that plays these rules."""
        if not isinstance(name, str) or name not in self._sources:
            raise InputError(
                f"this server offers no agent named {quoted(str(name))}",
                code="unknown_agent",
                agent=str(name)[:_LONGEST_NAME],
            )
        if not self._sources[name].can_play(rules.family):
            message = f"{name} plays {listed(self._sources[name].plays)}, not {rules.name}"
            raise InputError(message, code="agent_for_other_rules", agent=name)
        return name

    def check_controller(self, name: Any, rules: Rules) -> str:
        return MANUAL if name == MANUAL else self.check(name, rules)

    def offers(self, name: str, rules: Rules) -> bool:
        return name in self._sources and self._sources[name].can_play(rules.family)

    def check_controllers(self, names: Any, rules: Rules) -> list[str]:
        if not isinstance(names, list) or len(names) != 2:
            raise InputError("a match needs two controllers", code="bad_request")
        return [self.check_controller(name, rules) for name in names]

    def is_program(self, name: str) -> bool:
        return name in self._sources and self._sources[name].kind in ("program", "entry")

    def can_join_mid_game(self, name: str) -> bool:
        return name not in self._sources or self._sources[name].can_join_mid_game

    def is_compiled(self, name: str) -> bool:
        return self._sources[name].is_compiled

    def start_worker(self, name: str, rules: Rules) -> Worker:
        if name == ENTRY and self._start_entry:
            return self._start_entry(rules)
        return self._worker(name, partial(_load, self._sources[name], rules, self._limits))

    def describe(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "kind": source.kind,
                "plays": source.plays,
                "summary": BUILT_IN[name].summary if name in BUILT_IN else "",
            }
            for name, source in self._sources.items()
        ]
