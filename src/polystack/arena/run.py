"""One run of a comparison: its store is opened, its entrants are loaded and checked, and the missing games are played."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from polystack.arena.comparing.duels import pair_up
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.field import Field, enter, load_field
from polystack.arena.comparing.plan import GivenOptions, check_same_settings, make_plan
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.staleness import checking_stored_games
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.comparing.work import Played
from polystack.arena.reporting.results_folder import ResultsFolder
from polystack.arena.running.backends import open_executor
from polystack.arena.running.executors import Executor, InlineExecutor, count_workers, warn_if_crowded
from polystack.arena.running.series import Series
from polystack.errors import InputError

Progress = Callable[[int, int], None]  # told the games done, and the games in all


class Run(NamedTuple):
    field: Field
    store: Store
    pool: Executor
    scheduler: str | None

    def play(self, progress: Progress | None) -> None:
        _play(self.field, self.store, self.pool, self.scheduler, progress)


@contextmanager
def opening(
    given: GivenOptions, entrants: list[Entrant], workers: int | None, scheduler: str | None, retry_faults: bool
) -> Iterator[Run]:
    """The run holds its folder until the block ends."""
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
            yield Run(field, store, pool, scheduler)


def games_of(field: Field, store: Store) -> Played:
    return [(entry, store.games(entry.number, field.plan.seeds)) for entry in field.entries]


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


def _play(field: Field, store: Store, pool: Executor, scheduler: str | None, progress: Progress | None) -> None:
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
