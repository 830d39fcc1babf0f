"""One run of a comparison: its store is opened, its entrants are loaded and checked, and the missing games are played."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from polystack.arena.comparing.duels import pair_up
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.field import Field, enter, load_field
from polystack.arena.comparing.plan import GivenOptions, check_same_settings, make_plan
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.sequential import SequentialResult, judge_games, stages
from polystack.arena.comparing.staleness import checking_stored_games
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.comparing.work import Entry, Played
from polystack.arena.reporting.results_folder import ResultsFolder
from polystack.arena.running.backends import open_executor
from polystack.arena.running.driver import ignore
from polystack.arena.running.executors import Executor, InlineExecutor, count_workers, warn_if_crowded
from polystack.arena.running.series import Series
from polystack.errors import InputError

Progress = Callable[[int, int], None]  # told the games done, and the games in all

_GAMES_A_SLOT = 4  # in a stage of a sequential test, at least


class Run(NamedTuple):
    field: Field
    store: Store
    pool: Executor
    scheduler: str | None

    def play(self, progress: Progress | None, watch_test: Callable[[SequentialResult], None] = ignore) -> Field:
        """Play the games that the store lacks. Return the field on the seeds that count, which a sequential test cuts."""
        field = self.field
        with _executors(field, self.store, self.pool, self.scheduler) as executors:
            if not field.plan.sprt:
                _play(executors, field.plan.seeds, self.store, progress)
                return field
            for seeds in stages(field.plan.seeds, _GAMES_A_SLOT * max(executor.slots for executor, _ in executors)):
                _play(executors, seeds, self.store, progress)
                result = judge_games(games_of(field.on_seeds(seeds), self.store), field.plan.sprt)
                watch_test(result)
                if result.verdict:
                    break
        return field.on_seeds(seeds[: result.games])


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
    if scheduler is None and (given.rules.pps or any(source.text and not source.is_compiled for source in sources)):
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


@contextmanager
def _executors(
    field: Field, store: Store, pool: Executor, scheduler: str | None
) -> Iterator[list[tuple[Executor, list[Entry]]]]:
    """Each executor, with the entries that it plays."""
    pooled: list[Entry] = []
    inline: list[Entry] = []  # objects that cannot go to another thread, or to another machine
    for entry in field.entries:
        if entry.is_second:  # the other side's entry plays these
            continue
        if scheduler is not None and all(side.entrant.source.text is not None for side in entry.sides):
            pooled.append(entry.for_cluster())
            continue
        agents = [side.agent for side in entry.sides if side.agent]
        for agent in agents:
            Series(entry.rules, range(0)).play(agent)  # compiles in this thread, where Ctrl-C can stop it
        is_shareable = scheduler is None and all(agent.fork_for_worker() for agent in agents)
        (pooled if is_shareable else inline).append(entry)
    needs_cluster = scheduler is not None and any(store.missing(entry.number, field.plan.seeds) for entry in pooled)
    with open_executor(scheduler=scheduler) if needs_cluster else pool as executor, InlineExecutor() as here:
        yield [(executor, pooled), (here, inline)]


def _play(executors: list[tuple[Executor, list[Entry]]], seeds: range, store: Store, progress: Progress | None) -> None:
    backlogs = [[Backlog(entry, seeds, store) for entry in entries] for _, entries in executors]
    total = sum(map(len, backlogs)) * len(seeds)

    def tell_progress() -> None:
        if progress:
            progress(total - sum(backlog.left for backlog in chain(*backlogs)), total)

    tell_progress()
    for (executor, _), own in zip(executors, backlogs, strict=True):
        play_all(executor, own, store, tell_progress)
