"""Comparing agents on the same piece sequences."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from polystack.agents.base import CompiledAgent
from polystack.agents.limits import DEFAULT_LIMITS, Limits
from polystack.arena.comparing.comparison import Comparison, Fault
from polystack.arena.comparing.entrants import Entrant, gather
from polystack.arena.comparing.outputs import write_outputs
from polystack.arena.comparing.plan import Plan, check_same_settings, make_plan
from polystack.arena.comparing.ranking import rank
from polystack.arena.comparing.schedule import Backlog, play_all
from polystack.arena.comparing.store import Store, holds_store
from polystack.arena.comparing.work import Job, inspect_hosted, load_here, needs_host
from polystack.arena.executors import Executor, InlineExecutor, open_executor
from polystack.arena.fingerprints import changed_part, of_object
from polystack.arena.runner import play_seeds
from polystack.errors import InputError
from polystack.game.rules import Rules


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
    rules = rules if isinstance(rules, Rules) else Rules(rules)
    entrants, folder = gather(agents), None if out is None else Path(out)
    slow = any(needs_host(entrant) or not isinstance(entrant.spec, str | CompiledAgent) for entrant in entrants)

    def prepare(stored: dict[str, Any]) -> Plan:
        return make_plan(rules, widths, games, seed, limits, agents=len(entrants), slow=slow, stored=stored)

    widths = None if widths is None else list(widths)
    plan = prepare({})
    with ExitStack() as opened:
        local = opened.enter_context(open_executor(workers))
        # A new folder is made only once the call has proved sound.
        fresh = None if holds_store(folder) else _make_jobs(entrants, plan, local)
        store = opened.enter_context(Store(folder))
        store.forget_if_unplayed()
        if stored := store.settings():
            plan, fresh = prepare(stored), None
            check_same_settings(plan, stored, store.widths(), folder)
        jobs = fresh or _make_jobs(entrants, plan, local)
        entries = dict(zip(_enter(jobs, plan, store), jobs, strict=True))
        _play(entries, plan, store, local, scheduler, progress)
        return _conclude(entries, plan, store)


def _make_jobs(entrants: list[Entrant], plan: Plan, executor: Executor) -> list[Job]:
    """Load every agent once, and name all those that fail."""
    run = secrets.token_hex(8)
    jobs = [Job(each, rules, plan.limits, run, needs_host(each)) for each in entrants for rules in plan.variants]
    inspected = iter(executor.map(inspect_hosted, [job for job in jobs if job.hosted]))
    problems: dict[str, str] = {}
    for index, job in enumerate(jobs):
        try:
            if not job.hosted:
                agent = load_here(job.entrant, job.rules)
                jobs[index] = replace(job, agent=agent, fingerprint=of_object(agent))
            elif isinstance(found := next(inspected), str):
                raise InputError(found)
            else:
                jobs[index] = replace(job, fingerprint=found)
        except InputError as error:
            name = job.entrant.name
            problems.setdefault(
                name, str(error) if name in str(error) and name == job.entrant.spec else f"{name}: {error}"
            )
    if problems:
        heading = [f"{len(problems)} agents cannot play:"] if len(problems) > 1 else []
        raise InputError("\n  ".join([*heading, *problems.values()]))
    return jobs


def _enter(jobs: list[Job], plan: Plan, store: Store) -> list[int]:
    for job in jobs:
        if part := changed_part(store.fingerprint(job.entrant.name, job.rules.width) or {}, job.fingerprint):
            raise InputError(
                f"the agent {job.entrant.name} has changed since it played the games in {store.folder}: "
                f"{part} is not the same; give it another name, or choose another folder"
            )
    settings = plan.settings() | {"games": len(plan.seeds)}
    return store.begin(settings, [(job.entrant.name, job.rules.width, job.fingerprint) for job in jobs])


def _play(
    jobs: dict[int, Job],
    plan: Plan,
    store: Store,
    local: Executor,
    scheduler: str | None,
    progress: Callable[[int, int], None] | None,
) -> None:
    pooled: list[Backlog] = []
    inline: list[Backlog] = []
    for entry, job in jobs.items():
        if scheduler is None and isinstance(job.agent, CompiledAgent):
            play_seeds(job.agent.fork(), range(0))  # compiles in this thread, where Ctrl-C can stop it
        if isinstance(job.entrant.spec, str):
            job = job if scheduler is None else replace(job, agent=None, remote=True)
            pooled.append(Backlog(job, entry, plan.seeds, store))
        else:
            shareable = scheduler is None and isinstance(job.agent, CompiledAgent)
            (pooled if shareable else inline).append(Backlog(job, entry, plan.seeds, store))
    total = len(jobs) * len(plan.seeds)

    def report() -> None:
        if progress:
            progress(total - sum(backlog.left for backlog in pooled + inline), total)

    report()
    if any(backlog.left for backlog in pooled):
        with local if scheduler is None else open_executor(scheduler=scheduler) as executor:
            play_all(executor, pooled, store, report)
    play_all(InlineExecutor(), inline, store, report)


def _conclude(jobs: dict[int, Job], plan: Plan, store: Store) -> Comparison:
    games: dict[str, list[Any]] = {}
    faults = []
    for entry, job in jobs.items():
        games.setdefault(job.entrant.name, []).append(store.games(entry, plan.seeds))
        faults += [Fault(job.entrant.name, job.rules.width, *first) for first in store.first_faults(entry, plan.seeds)]
    overall, by_width = rank(games, plan.variants)
    comparison = Comparison(overall.ranking, overall.pairs, by_width, faults, plan)
    if store.folder:
        write_outputs(store.folder, comparison, {job.entrant.name: job.entrant for job in jobs.values()}, games)
    return comparison
