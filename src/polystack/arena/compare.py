"""Comparing agents on the same piece sequences. `compare` lists the steps, which `comparing` and `reporting` carry out."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from polystack.agents.external.processes.limits import DEFAULT_LIMITS, Limits
from polystack.arena.comparing.entrants import gather
from polystack.arena.comparing.field import Field
from polystack.arena.comparing.plan import GivenOptions
from polystack.arena.comparing.sequential import SequentialResult, as_hypotheses
from polystack.arena.comparing.store import Store
from polystack.arena.grading.points import DEFAULT_MARKING, Marking
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.conclusion import conclude
from polystack.arena.reporting.outputs import write_outputs
from polystack.arena.reporting.results_folder import REPORT, ResultsFolder
from polystack.arena.run import games_of, opening
from polystack.arena.running.driver import ignore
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
    sprt: tuple[float, float] | str | None = None,
    usual_marking: Marking = DEFAULT_MARKING,
    watch_test: Callable[[SequentialResult], None] = ignore,
) -> Comparison:
    """Play every agent on the same pieces, and rank them with 95% intervals.

    `agents` holds names as on the command line, functions `(board, piece) -> (column, degrees)` or `Agent`s; a mapping
    gives them names of your own. Functions play in the calling thread, one game at a time. With `out`, games are kept
    in that folder as they finish, the same call resumes, and the report and tables are written there. `progress` is
    told the games done and the games in all. `sequence` is a string of letters that every game is dealt. With
    `retry_faults`, the stored games that ended in a fault are played again. In a fight, every pair plays.

    With `sprt=(0, 10)`, two agents play until a sequential test tells whether the first leads by 0 Elo or by 10, and
    `games` is only the most that it may take.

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
        sprt=None if sprt is None else as_hypotheses(sprt),
    )
    with opening(given, gather(agents), workers, scheduler, retry_faults) as run:
        with _reporting_if_stopped(run.field, run.store):
            field = run.play(progress, watch_test)
        return _report(field, run.store)


def _as_folder(out: str | Path | None) -> Path | None:
    if not isinstance(out, str | os.PathLike | None):
        raise InputError(f"out must be the path of a folder, not {shown(out)}")
    return None if out is None else Path(out)


def _as_widths(widths: Iterable[int] | None, rules: Rules) -> list[int]:
    if widths is not None and not is_iterable(widths):
        raise InputError(f"widths must be a list of whole numbers, not {shown(widths)}")
    return [] if widths is None else [rules.replace(width=width).width for width in widths]


def _report(field: Field, store: Store, is_interim: bool = False) -> Comparison:
    """Rank the stored games. If the store has a folder, write the report and the tables there."""
    played = games_of(field, store)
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
            interim = _report(field.on_seeds(seeds), store, is_interim=True)
            interruption.add_note(f"an interim report on {count_of(len(seeds), 'game')} each: {interim.saved[REPORT]}")
        raise
