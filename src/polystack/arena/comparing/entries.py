"""Building and loading the entrants, and checking them against those that a store knows."""

import logging
import secrets
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from polystack.agents.identity import Identity
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, identify
from polystack.arena.running.executors import Executor
from polystack.errors import InputError
from polystack.text import printable

_log = logging.getLogger("polystack")


class Field(NamedTuple):
    entries: list[Entry]
    unplayed: dict[str, str]  # by name: why it cannot play


def load_field(entrants: list[Entrant], plan: Plan, executor: Executor) -> Field:
    """Load every agent once. If one that may not be left out fails, or all do, name all those that failed."""
    load = partial(_load, plan=plan, run=secrets.token_hex(8))
    submissions = [entrant for entrant in entrants if entrant.source.is_submission]
    built = dict(zip((each.name for each in submissions), executor.map(load, submissions), strict=True))
    loaded, problems = list[Entry](), dict[str, InputError]()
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
            problems.setdefault(entry.entrant.name, found)
    failed = [entrant for entrant in entrants if entrant.name in problems]
    if len(failed) == len(entrants) or not all(entrant.may_be_left_out for entrant in failed):
        heading = [f"{len(problems)} agents cannot play:"] if len(problems) > 1 else []
        raise InputError("\n  ".join([*heading, *(_problem_line(each, problems[each.name]) for each in failed)]))
    reasons = {each.name: _reason(each, problems[each.name]) for each in failed}
    return Field([entry for entry in entries if entry.entrant.name not in problems], reasons)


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


def enter(entries: list[Entry], plan: Plan, store: Store) -> dict[int, Entry]:
    """Check the entries against those that the store knows, record them, and return them by their numbers."""
    rows = []
    for entry in entries:
        name, width, identity = entry.entrant.name, entry.rules.width, entry.identity
        stored = store.identity(name, width)
        if part := identity.changed_part(stored or {}):
            raise InputError(
                f"the agent {name} has changed since it played the games in {store.folder}: "
                f"{part} is not the same; give it another name, or choose another folder"
            )
        if (part := identity.changed_data(stored or {})) and entry.rules == plan.variants[0]:
            _log.warning(
                "%s of %s has changed since its stored games; if it reads that, the results are mixed", part, name
            )
        if not identity.can_check(stored or {}):
            _log.warning("an earlier release stored the games of %s, which is taken to be unchanged since then", name)
        rows.append((name, width, identity.parts if stored is None or identity.replaces(stored) else stored))
    numbers = store.begin(plan.settings() | {"games": len(plan.seeds)}, rows, plan.store_format)
    return dict(zip(numbers, entries, strict=True))
