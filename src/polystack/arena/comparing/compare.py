"""Comparing agents on the same piece sequences."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.agents.external.sandbox import check_sandbox
from polystack.agents.usage import Usage
from polystack.arena.comparing.comparison import Comparison, Fault
from polystack.arena.comparing.duels import check_field, duels_of, pair_up
from polystack.arena.comparing.entrants import gather
from polystack.arena.comparing.entries import enter, load_field
from polystack.arena.comparing.outputs import REPORT, write_outputs
from polystack.arena.comparing.plan import Plan, check_same_settings, make_plan
from polystack.arena.comparing.points import DEFAULT_MARKING, Marking
from polystack.arena.comparing.ranking import rank
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.comparing.work import Entry
from polystack.arena.running.backends import open_executor
from polystack.arena.running.executors import Executor, InlineExecutor, warn_if_crowded
from polystack.arena.running.series import Series
from polystack.cancellation import INTERRUPTIONS
from polystack.checks import instance_of, is_iterable
from polystack.errors import InputError
from polystack.game.rules import Rules, as_rules
from polystack.game.scoring import scoring_of
from polystack.text import count_of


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
    sequence: str | None = None,
    retry_faults: bool = False,
    marking: Marking = DEFAULT_MARKING,
) -> Comparison:
    """Play every agent on the same pieces, and rank them with 95% intervals.

    `agents` holds names as on the command line, functions `(board, piece) -> (column, degrees)` or `Agent`s; a mapping
    gives them names of your own. Functions play in the calling thread, one game at a time. With `out`, games are kept
    in that folder as they finish, the same call resumes, and the report and tables are written there. `progress` is
    told the games done and the games in all. `sequence` is a string of letters that every game is dealt. With
    `retry_faults`, the stored games that ended in a fault are played again. Under "versus", every pair plays.
    """
    rules, limits = as_rules(rules), instance_of("limits", limits, Limits)
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f"out must be the path of a folder, not {out!r:.40}")
    if widths is not None and not is_iterable(widths):
        raise InputError(f"widths must be a list of whole numbers, not {widths!r:.40}")
    widths = None if widths is None else list(widths)
    instance_of("marking", marking, Marking).check_direction(scoring_of(rules).sign)
    if limits.sandbox:
        check_sandbox()
    entrants, folder = gather(agents), None if out is None else Path(out)
    if rules.is_versus:
        check_field(len(entrants))
    slow = not all(entrant.source.is_compiled for entrant in entrants)

    def prepare(stored: dict[str, Any]) -> Plan:
        return make_plan(
            rules, widths, games, seed, limits, agents=len(entrants), slow=slow, stored=stored, sequence=sequence
        )

    plan = prepare({})
    with ExitStack() as opened:
        local = opened.enter_context(open_executor(workers))
        if scheduler is None and any(each.source.text and not each.source.is_compiled for each in entrants):
            warn_if_crowded(local.slots)
        # A new folder is made only once the call has proved sound.
        fresh = None if holds_store(folder) else load_field(entrants, plan, local)
        store = opened.enter_context(Store(folder))
        store.forget_if_unplayed()
        if stored := store.settings():
            plan, fresh = prepare(stored), None
            check_same_settings(plan, stored, store.widths(), folder)
        field = fresh or load_field(entrants, plan, local)
        if rules.is_versus:
            check_field(len(field.entries))
        entries = enter(field.entries, plan, store)
        entries = pair_up(field.entries, store) if rules.is_versus else entries
        for number, entry in entries.items() if retry_faults else []:
            store.forget_faults(number, plan.seeds, entry.opponents_number)
        try:
            _play(entries, plan, store, local, scheduler, progress)
        except INTERRUPTIONS as interruption:
            if folder and (seeds := _played_by_all(entries, plan.seeds, store)):
                _conclude(entries, field.unplayed, replace(plan, seeds=seeds), store, marking, is_interim=True)
                interruption.add_note(f"an interim report on {count_of(len(seeds), 'game')} each: {folder / REPORT}")
            raise
        return _conclude(entries, field.unplayed, plan, store, marking)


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
        if entry.opponent and entry.opponent.entrant.name < entry.entrant.name:  # the other side's entry plays these
            continue
        if scheduler is not None and all(side.entrant.source.text is not None for side in entry.sides):
            pooled.append(Backlog(entry.for_cluster(), number, plan.seeds, store))
            continue
        agents = [side.agent for side in entry.sides if side.agent]
        for agent in agents:
            Series(entry.rules, range(0)).play(agent)  # compiles in this thread, where Ctrl-C can stop it
        is_shareable = scheduler is None and all(agent.fork_for_worker() for agent in agents)
        (pooled if is_shareable else inline).append(Backlog(entry, number, plan.seeds, store))
    total = len(pooled + inline) * len(plan.seeds)

    def report() -> None:
        if progress:
            progress(total - sum(backlog.left for backlog in pooled + inline), total)

    report()
    if any(backlog.left for backlog in pooled):
        with local if scheduler is None else open_executor(scheduler=scheduler) as executor:
            play_all(executor, pooled, store, report)
    with InlineExecutor() as executor:
        play_all(executor, inline, store, report)


def _played_by_all(entries: Iterable[int], seeds: range, store: Store) -> range:
    gaps = [gap.start for number in entries for gap in store.missing(number, seeds)]
    return range(seeds.start, min(gaps, default=seeds.stop))


def _conclude(
    entries: dict[int, Entry],
    unplayed: dict[str, str],
    plan: Plan,
    store: Store,
    marking: Marking,
    is_interim: bool = False,
) -> Comparison:
    games: dict[str, list[Any]] = {}
    faults, remarks, usages = dict[Any, Fault](), dict[str, str](), dict[str, list[Usage]]()
    by_opponent: dict[tuple[str, str], Any] = {}
    for number, entry in entries.items():
        name = entry.entrant.name
        games.setdefault(name, []).append(store.games(number, plan.seeds))
        if entry.opponent:
            by_opponent[name, entry.opponent.entrant.name] = games[name][-1]
        for first in store.first_faults(number, plan.seeds):
            fault = Fault(name, entry.rules.width, *first)
            faults.setdefault((name, fault.width, fault.verdict), fault)
        if remark := store.first_remark(number, plan.seeds):
            remarks.setdefault(name, remark)
        if used := store.usage(number, plan.seeds):
            usages.setdefault(name, []).append(used)
    usage = {name: Usage.over(each) for name, each in usages.items()}
    overall, by_width = rank(games, plan.variants, one_sequence=plan.sequence is not None)
    duels = duels_of(by_opponent, [row.agent for row in overall.ranking]) if by_opponent else []
    comparison = Comparison(
        overall.ranking,
        overall.pairs,
        by_width,
        list(faults.values()),
        plan,
        unplayed,
        remarks,
        usage,
        is_interim,
        duels,
    )
    if store.folder:
        write_outputs(store, comparison, entries, games, marking)
    return comparison
