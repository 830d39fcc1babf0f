"""Building and loading the entrants, and checking them against those that a store knows."""

import secrets
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from polystack.agents.identity import COPIED_FILES, Identity
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.staleness import changed_agent, confirm_by_playing
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, identify
from polystack.arena.running.executors import Executor
from polystack.errors import InputError
from polystack.text import printable

# Parts of identities in older stores that can no longer be worked out. Such an agent is confirmed by its games instead.
_RETIRED_PARTS = ("its weights or policy", "its code or data", "the data file ")


class Field(NamedTuple):
    """Everyone in a comparison, loaded under its plan."""

    plan: Plan
    entrants: list[Entrant]
    entries: list[Entry]  # of the entrants that can play
    unplayed: dict[str, str]  # by the name of each other entrant: why it cannot

    def on_seeds(self, seeds: range) -> "Field":
        return self._replace(plan=replace(self.plan, seeds=seeds))


def load_field(entrants: list[Entrant], plan: Plan, executor: Executor) -> Field:
    """Load every agent once. If one that may not be left out fails, or all do, name all those that failed."""
    load = partial(_load, plan=plan, run=secrets.token_hex(8))
    submissions = [entrant for entrant in entrants if entrant.source.is_submission]
    built = dict(zip((each.name for each in submissions), executor.map(load, submissions), strict=True))
    loaded = list[Entry]()
    problems = dict[str, InputError]()
    for entrant in entrants:
        result = built[entrant.name] if entrant.name in built else load(entrant)
        if isinstance(result, InputError):
            problems[entrant.name] = result
        else:
            loaded += result
    entries = []
    for entry, found in zip(loaded, executor.map(identify, loaded), strict=True):
        if isinstance(found, Identity):
            assert entry.agent is not None
            at_once = entry.agent.games_at_once if plan.sequence is None else 1
            entries.append(replace(entry, identity=found, games_at_once=at_once))
        else:
            problems.setdefault(entry.name, found)
    failed = [entrant for entrant in entrants if entrant.name in problems]
    if len(failed) == len(entrants) or not all(entrant.may_be_left_out for entrant in failed):
        heading = [f"{len(problems)} agents cannot play:"] if len(problems) > 1 else []
        raise InputError("\n  ".join([*heading, *(_problem_line(each, problems[each.name]) for each in failed)]))
    reasons = {each.name: _reason(each, problems[each.name]) for each in failed}
    return Field(plan, entrants, [entry for entry in entries if entry.name not in problems], reasons)


def _load(entrant: Entrant, plan: Plan, run: str) -> list[Entry] | InputError:
    try:
        agents = {rules: entrant.source.load_isolated(rules, plan.limits) for rules in plan.variants}
    except InputError as error:
        return error
    return [
        Entry(entrant, rules, plan.limits, run, agent, Identity({}), plan.sequence) for rules, agent in agents.items()
    ]


def _reason(entrant: Entrant, error: InputError) -> str:
    return printable(str(error).removeprefix(f"{entrant.source.short_name}: "))


def _problem_line(entrant: Entrant, error: InputError) -> str:
    is_named_already = entrant.name == entrant.source.text and entrant.name in str(error)
    return str(error) if is_named_already else f"{entrant.name}: {_reason(entrant, error)}"


def enter(field: Field, store: Store) -> Field:
    """Check the entries against those that the store knows, record them, and give them their numbers in the store."""
    plan = field.plan
    for name, reason in field.unplayed.items():
        if store.identity(name) is not None:  # its mark would silently fall to 0
            raise InputError(
                f"{name} has games in {store.folder}, but cannot be loaded now: {reason}\n"
                "Mend that, give it another name, or choose another folder"
            )
    rows = [(entry.name, entry.rules.width, _checked_identity(entry, plan, store)) for entry in field.entries]
    usual_games = {} if plan.sprt else {"games": len(plan.seeds)}  # for later runs
    numbers = store.begin(plan.settings() | usual_games, rows, plan.variants[0].scoring)
    entries = [replace(entry, number=number) for entry, number in zip(field.entries, numbers, strict=True)]
    return field._replace(entries=entries)


def _checked_identity(entry: Entry, plan: Plan, store: Store) -> dict[str, str]:
    """The parts of the entry's identity that the store is to keep. An agent that has changed is refused."""
    parts = entry.identity.parts
    stored = store.identity(entry.name, entry.rules.width)
    checkable = {part: digest for part, digest in (stored or {}).items() if not part.startswith(_RETIRED_PARTS)}
    if part := entry.identity.changed_part(checkable):
        raise changed_agent(entry.name, store, f"{part} is not the same")
    if stored == checkable:  # a part that has appeared since may be the program's own log file
        return {part: digest for part, digest in parts.items() if part == COPIED_FILES} | checkable
    if stored:
        confirm_by_playing(entry, plan, store)
    return parts
