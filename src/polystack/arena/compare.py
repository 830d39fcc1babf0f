"""Comparing agents on the same piece sequences. `compare` lists the steps, which `comparing` and `reporting` carry out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.arena.comparing.duels import pair_up
from polystack.arena.comparing.entrants import Entrant, gather
from polystack.arena.comparing.field import Field, enter, load_field
from polystack.arena.comparing.plan import GivenOptions, check_same_settings, make_plan
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.staleness import checking_stored_games
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.grading.points import DEFAULT_MARKING, Marking
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.conclusion import conclude
from polystack.arena.reporting.outputs import write_outputs
from polystack.arena.reporting.results_folder import REPORT, ResultsFolder
from polystack.arena.running.backends import open_executor
from polystack.arena.running.executors import Executor, InlineExecutor, count_workers, warn_if_crowded
from polystack.arena.running.series import Series
from polystack.cancellation import INTERRUPTIONS
from polystack.checks import instance_of, is_iterable
from polystack.errors import InputError
from polystack.game.rules import Rules, as_rules
from polystack.text import count_of, shown

_REPORTED = "reported games"  # the key under which a store remembers how many games each entrant's marks rest on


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
    sandbox: bool | None = None,
    points: str | None = None,
    full_marks: float | None = None,
    decimal_comma: bool | None = None,
    usual_marking: Marking = DEFAULT_MARKING,
) -> Comparison:
    """Play every agent on the same pieces, and rank them with 95% intervals.

    `agents` holds names as on the command line, functions `(board, piece) -> (column, degrees)` or `Agent`s; a mapping
    gives them names of your own. Functions play in the calling thread, one game at a time. With `out`, games are kept
    in that folder as they finish, the same call resumes, and the report and tables are written there. `progress` is
    told the games done and the games in all. `sequence` is a string of letters that every game is dealt. With
    `retry_faults`, the stored games that ended in a fault are played again. Under "versus", every pair plays.

    Entrants from a folder, a zip or an entrants file run in the sandbox. `sandbox=False` runs them with your own rights,
    and `sandbox=True` isolates every named program. `points`, `full_marks` and `decimal_comma` are as the command's options.
    """
    rules = as_rules(rules)
    limits = instance_of("limits", limits, Limits)
    given = GivenOptions(
        rules=rules,
        limits=limits if sandbox is None else replace(limits, sandbox=sandbox),
        folder=_as_folder(out),
        widths=_as_widths(widths, rules),
        games=games,
        seed=seed,
        sequence=sequence,
        marking={"rule": points, "full_marks": full_marks, "decimal_comma": decimal_comma},
        usual_marking=usual_marking,
    )
    entrants = gather(agents)
    _check_apart(entrants, given.folder)
    given.check_enough(len(entrants))
    with _open_pool(workers, scheduler, entrants, given) as pool, _open_store(given, entrants, pool) as (store, field):
        predates_ledger = store.predates_ledger()  # asked before this run writes to the store
        field = enter(field, store)
        if given.plays_in_pairs:
            field = field._replace(entries=pair_up(field.entries, store))
        if retry_faults:
            for entry in field.entries:
                store.forget_faults(entry.numbers, field.plan.seeds)
        with checking_stored_games(field.entries, field.plan, store):
            if store.folder and predates_ledger:
                ResultsFolder(store.folder, store.ledger).migrate()
            store.remember(field.plan.to_remember(entrants))
            with _reporting_if_stopped(field, store):
                _play(field, store, pool, scheduler, progress)
            return _report(field, store)


def _as_folder(out: str | Path | None) -> Path | None:
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f"out must be the path of a folder, not {shown(out)}")
    return None if out is None else Path(out)


def _as_widths(widths: Iterable[int] | None, rules: Rules) -> list[int]:
    if widths is not None and not is_iterable(widths):
        raise InputError(f"widths must be a list of whole numbers, not {shown(widths)}")
    return [] if widths is None else [rules.replace(width=width).width for width in widths]


def _check_apart(entrants: list[Entrant], folder: Path | None) -> None:
    """Refuse to keep results among entrants' files, where they would be taken for submissions, or copied to an entrant."""
    for entrant in entrants:
        source = entrant.source
        own = [entrant.listed_in, *(source.named_paths[:1] if source.is_submission else [])]
        own += [] if source.own_folder is None else [Path(source.folder or "", source.own_folder)]
        if folder and os.path.realpath(folder) in map(os.path.realpath, filter(None, own)):
            raise InputError(f"{folder} holds the files of {entrant.name}; keep the results in another folder")


def _open_pool(workers: int | None, scheduler: str | None, entrants: list[Entrant], given: GivenOptions) -> Executor:
    """This machine's threads. They load the agents, and without a scheduler they also play the games."""
    sources = [entrant.source for entrant in entrants]
    has_programs = any(source.kind == "program" for source in sources)
    if workers is None and given.plays_in_pairs and given.limits.thinking_seconds and has_programs:
        # A bot also thinks during its opponent's turn, by the wall clock, so each game needs two cores.
        workers = max(1, count_workers() // 2)
    pool = open_executor(count_workers(workers))
    if scheduler is None and any(source.text and not source.is_compiled for source in sources):
        warn_if_crowded(pool.slots)
    return pool


@contextmanager
def _open_store(given: GivenOptions, entrants: list[Entrant], pool: Executor) -> Iterator[tuple[Store, Field]]:
    """Open the store, and load the agents under a plan that agrees with what it holds."""
    field = None
    if not holds_store(given.folder):  # a new folder is made only once the call has proved sound
        field = load_field(entrants, make_plan(given, entrants, {}, {}), pool)
    with Store(given.folder) as store:
        store.forget_if_unplayed()
        stored = store.settings()
        if stored or field is None:
            plan = make_plan(given, entrants, stored, store.remembered())
            if stored:
                check_same_settings(plan, stored, store.widths(), given.folder)
            # Each submission is to be graded by the same file as before.
            known = [replace(each, source=each.source.known_as(store.identity(each.name) or {})) for each in entrants]
            field = load_field(known, plan, pool)
        given.check_enough(len(field.entries))
        yield store, field


def _play(
    field: Field, store: Store, pool: Executor, scheduler: str | None, progress: Callable[[int, int], None] | None
) -> None:
    """Play the games that the store lacks."""
    seeds = field.plan.seeds
    pooled: list[Backlog] = []
    inline: list[Backlog] = []  # objects that cannot go to another thread, or to another machine
    for entry in field.entries:
        if entry.opponent and entry.opponent.name < entry.name:  # the other side's entry plays these
            continue
        if scheduler is not None and all(side.entrant.source.text is not None for side in entry.sides):
            pooled.append(Backlog(entry.for_cluster(), seeds, store))
            continue
        agents = [side.agent for side in entry.sides if side.agent]
        for agent in agents:
            Series(entry.rules, range(0)).play(agent)  # compiles in this thread, where Ctrl-C can stop it
        is_shareable = scheduler is None and all(agent.fork_for_worker() for agent in agents)
        (pooled if is_shareable else inline).append(Backlog(entry, seeds, store))
    total = len(pooled + inline) * len(seeds)

    def tell_progress() -> None:
        if progress:
            progress(total - sum(backlog.left for backlog in pooled + inline), total)

    tell_progress()
    if any(backlog.left for backlog in pooled):
        with pool if scheduler is None else open_executor(scheduler=scheduler) as executor:
            play_all(executor, pooled, store, tell_progress)
    with InlineExecutor() as executor:
        play_all(executor, inline, store, tell_progress)


def _report(field: Field, store: Store, is_interim: bool = False) -> Comparison:
    """Rank the stored games. If the store has a folder, write the report and the tables there."""
    played = [(entry, store.games(entry.number, field.plan.seeds)) for entry in field.entries]
    comparison = conclude(field, played, store, is_interim)
    if store.folder is None:
        return comparison
    folder = ResultsFolder(store.folder, store.ledger)
    write_outputs(folder, store, comparison, played)
    store.remember({_REPORTED: len(field.plan.seeds)})
    return replace(comparison, saved=folder.written)


@contextmanager
def _reporting_if_stopped(field: Field, store: Store) -> Iterator[None]:
    """After an interruption, report on the games that all have played, unless the folder's marks rest on more games."""
    try:
        yield
    except INTERRUPTIONS as interruption:
        planned = field.plan.seeds
        gaps = [gap.start for entry in field.entries for gap in store.missing(entry.number, planned)]
        seeds = range(planned.start, min(gaps, default=planned.stop))
        if store.folder and len(seeds) >= store.remembered().get(_REPORTED, 1):
            interim = _report(field._replace(plan=replace(field.plan, seeds=seeds)), store, is_interim=True)
            interruption.add_note(f"an interim report on {count_of(len(seeds), 'game')} each: {interim.saved[REPORT]}")
        raise
