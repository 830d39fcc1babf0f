"""The agents on offer. A browser chooses among their names, and can never supply a file or a command."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any, NamedTuple

from polystack.agents.builtin import BUILT_IN
from polystack.agents.loading import PROGRAM_PREFIX, load_agent
from polystack.errors import InputError, quoted
from polystack.game.rules import PRESETS, Rules
from polystack.web.workers import Worker

MANUAL, REPLAY = "manual", "replay"
_LONGEST_NAME = 60


class Entry(NamedTuple):
    spec: str
    kind: str  # "built_in", "own" or "program"
    plays: tuple[str, ...] = tuple(PRESETS)
    summary: str = ""


class Roster:
    """The built-in agents, after those named on the command line, each of which must load under `rules`."""

    def __init__(self, specs: Iterable[str], rules: Rules) -> None:
        self._entries: dict[str, Entry] = {}
        self.named = [self._add(spec, rules) for spec in specs]
        self._entries |= {name: Entry(name, "built_in", each.plays, each.summary) for name, each in BUILT_IN.items()}

    def _add(self, spec: str, rules: Rules) -> str:
        load_agent(spec, rules).close()
        if spec in BUILT_IN:
            return spec
        is_program = spec.startswith(PROGRAM_PREFIX)
        words = spec.removeprefix(PROGRAM_PREFIX).split() if is_program else [spec]
        stem = " ".join(PurePath(word).name for word in words)[:_LONGEST_NAME]  # a link should not give folders away
        name, copies = stem, 1
        while name in (*self._entries, *BUILT_IN, MANUAL, REPLAY, ""):
            copies += 1
            name = f"{stem} ({copies})"
        self._entries[name] = Entry(spec, "program" if is_program else "own")
        return name

    def check(self, name: Any, rules: Rules) -> str:
        """The name, if it is that of an agent on offer that plays these rules."""
        if not isinstance(name, str) or name not in self._entries:
            raise InputError(f"this server offers no agent named {quoted(str(name))}")
        if rules.name not in self._entries[name].plays:
            raise InputError(f"{name} plays {' and '.join(self._entries[name].plays)}, not {rules.name}")
        return name

    def check_controller(self, name: Any, rules: Rules) -> str:
        return MANUAL if name == MANUAL else self.check(name, rules)

    def is_program(self, name: str) -> bool:
        return name in self._entries and self._entries[name].kind == "program"

    def is_built_in(self, name: str) -> bool:
        return self._entries[name].kind == "built_in"

    def hire(self, name: str, rules: Rules) -> Worker:
        entry = self._entries[name]
        return Worker(entry.spec, rules, apart=entry.kind == "own")

    def describe(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "kind": entry.kind, "plays": entry.plays, "summary": entry.summary}
            for name, entry in self._entries.items()
        ]
