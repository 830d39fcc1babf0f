"""Comparing agents on the same piece sequences."""

import logging
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.agents.identity import Identity
from polystack.arena.comparing.comparison import Comparison, Fault
from polystack.arena.comparing.entrants import Entrant, gather
from polystack.arena.comparing.outputs import write_outputs
from polystack.arena.comparing.plan import Plan, check_same_settings, make_plan
from polystack.arena.comparing.ranking import rank
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.comparing.work import Entry, identify
from polystack.arena.running.backends import open_executor
from polystack.arena.running.executors import Executor, InlineExecutor
from polystack.arena.running.series import Series
from polystack.checks import instance_of, is_iterable
from polystack.errors import InputError
from polystack.game.rules import Rules, as_rules, format_for


def compare(
    agents: Iterable[Any] | Mapping[str, Any],
    rules: Rules | str = "classic",
    *,
    games: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    widths: Iterable[int] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Play every agent on the same pieces, and rank them with 95% intervals.

    `agents` holds names as on the command line, functions `(board, piece) -> (column, degrees)` or `Agent`s; a mapping
    gives them names of your own. Functions play in the calling thread, one game at a time. With `out`, games are kept
    in that folder as they finish, the same call resumes, and the report and tables are written there. `progress` is
    told the games done and the games in all.
    """
    rules, limits = as_rules(rules), instance_of("limits", limits, Limits)
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f"out must be the path of a folder, not {out!r:.40}")
    if widths is not None and not is_iterable(widths):
        raise InputError(f"widths must be a list of whole numbers, not {widths!r:.40}")
    widths = None if widths is None else list(widths)
    entrants, folder = gather(agents), None if out is None else Path(out)
    slow = not all(entrant.source.is_compiled for entrant in entrants)

    def prepare(stored: dict[str, Any]) -> Plan:
        return make_plan(rules, widths, games, seed, limits, agents=len(entrants), slow=slow, stored=stored)

    plan = prepare({})
    with ExitStack() as opened:
        local = opened.enter_context(open_executor(workers))
        # A new folder is made only once the call has proved sound.
        fresh = None if holds_store(folder) else _make_entries(entrants, plan, local)
        store = opened.enter_context(Store(folder))
        store.forget_if_unplayed()
        if stored := store.settings():
            plan, fresh = prepare(stored), None
            check_same_settings(plan, stored, store.widths(), folder)
        entries = fresh or _make_entries(entrants, plan, local)
        numbered = dict(zip(_enter(entries, plan, store), entries, strict=True))
        _play(numbered, plan, store, local, scheduler, progress)
        return _conclude(numbered, plan, store)


def _make_entries(entrants: list[Entrant], plan: Plan, executor: Executor) -> list[Entry]:
    """Load every agent once, and name all those that fail."""
    run, loaded, problems = secrets.token_hex(8), [], dict[str, InputError]()
    for entrant in entrants:
        try:
            for rules in plan.variants:
                agent = entrant.source.load_isolated(rules, plan.limits)
                loaded.append(Entry(entrant, rules, plan.limits, run, agent, Identity({})))
        except InputError as error:
            problems[entrant.name] = error
    entries = []
    for entry, found in zip(loaded, executor.map(identify, loaded), strict=True):
        if isinstance(found, Identity):
            entries.append(replace(entry, identity=found))
        else:
            problems.setdefault(entry.entrant.name, found)
    if problems:
        heading = [f"{len(problems)} agents cannot play:"] if len(problems) > 1 else []
        lines = [_problem_line(each, problems[each.name]) for each in entrants if each.name in problems]
        raise InputError("\n  ".join([*heading, *lines]))
    return entries


def _problem_line(entrant: Entrant, error: InputError) -> str:
    is_named_already = entrant.name == entrant.source.text and entrant.name in str(error)
    return str(error) if is_named_already else f"{entrant.name}: {error}"


def _enter(entries: list[Entry], plan: Plan, store: Store) -> list[int]:
    """Check the entries against those that the store knows, record them, and return their numbers."""
    rows = []
    for entry in entries:
        name, width, identity = entry.entrant.name, entry.rules.width, entry.identity
        stored = store.identity(name, width)
        if part := identity.changed_part(stored or {}):
            raise InputError(
                f"the agent {name} has changed since it played the games in {store.folder}: "
                f"{part} is not the same; give it another name, or choose another folder"
            )
        if not identity.can_check(stored or {}):
            logging.getLogger("polystack").warning(
                "an earlier release stored the games of %s, which is taken to be unchanged since then", name
            )
        rows.append((name, width, identity.parts if stored is None or identity.replaces(stored) else stored))
    return store.begin(plan.settings() | {"games": len(plan.seeds)}, rows, format_for(plan.variants[0]))


def _play(
    entries: dict[int, Entry],
    plan: Plan,
    store: Store,
    local: Executor,
    scheduler: str | None,
    progress: Callable[[int, int], None] | None,
) -> None:
    pooled: list[Backlog] = []
    inline: list[Backlog] = []  # objects that cannot go to another thread, or to another machine
    for number, entry in entries.items():
        assert entry.agent is not None
        if scheduler is not None and entry.entrant.source.text is not None:
            pooled.append(Backlog(replace(entry, agent=None), number, plan.seeds, store))
            continue
        Series(entry.rules, range(0)).play(entry.agent)  # compiles in this thread, where Ctrl-C can stop it
        is_shareable = scheduler is None and entry.agent.fork_for_worker() is not None
        (pooled if is_shareable else inline).append(Backlog(entry, number, plan.seeds, store))
    total = len(entries) * len(plan.seeds)

    def report() -> None:
        if progress:
            progress(total - sum(backlog.left for backlog in pooled + inline), total)

    report()
    if any(backlog.left for backlog in pooled):
        with local if scheduler is None else open_executor(scheduler=scheduler) as executor:
            play_all(executor, pooled, store, report)
    with InlineExecutor() as executor:
        play_all(executor, inline, store, report)


def _conclude(entries: dict[int, Entry], plan: Plan, store: Store) -> Comparison:
    games: dict[str, list[Any]] = {}
    faults = []
    for number, entry in entries.items():
        name = entry.entrant.name
        games.setdefault(name, []).append(store.games(number, plan.seeds))
        faults += [Fault(name, entry.rules.width, *first) for first in store.first_faults(number, plan.seeds)]
    overall, by_width = rank(games, plan.variants)
    comparison = Comparison(overall.ranking, overall.pairs, by_width, faults, plan)
    if store.folder:
        write_outputs(store.folder, comparison, {each.entrant.name: each.entrant for each in entries.values()}, games)
    return comparison
