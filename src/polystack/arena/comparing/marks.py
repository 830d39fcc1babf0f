"""A place and points for every entrant, whether it played or not."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from polystack.arena.comparing.comparison import Comparison, mean_name
from polystack.arena.comparing.points import Marking
from polystack.arena.comparing.ranking import Games, Standing, score_by_seed
from polystack.game.records import FAULTS
from polystack.game.scoring import scoring_of


class Mark(NamedTuple):
    agent: str
    points: float
    standing: Standing | None  # None for one that could not play
    note: str


def mark_all(comparison: Comparison, games: Games, marking: Marking) -> list[Mark]:
    """Best first. Points go by the score within the cap, as places do."""
    variants, entrants = comparison.plan.variants, len(comparison.ranking) + len(comparison.unplayed)
    scores = [float(np.mean(score_by_seed(games[row.agent], variants))) for row in comparison.ranking]
    first_faults = {fault.agent: fault.headline for fault in reversed(comparison.first_faults)}
    notes = comparison.remarks | first_faults
    marks = []
    for row, score in zip(comparison.ranking, scores, strict=True):
        has_finished_a_game = sum(row.faults.values()) < row.games
        points = marking.points(score, row.place, scores[0], entrants) if has_finished_a_game else 0.0
        marks.append(Mark(row.agent, points, row, notes.get(row.agent, "")))
    return marks + [Mark(name, 0.0, None, reason.partition("\n")[0]) for name, reason in comparison.unplayed.items()]


def mark_rows(comparison: Comparison, marks: list[Mark], pages: dict[str, str]) -> Iterator[list[Any]]:
    """For marks.csv. `pages` has each entrant's feedback page."""
    score = scoring_of(comparison.rules).name
    yield [
        "place",
        "entrant",
        "points",
        mean_name(score),
        "games",
        *FAULTS,
        "CPU seconds a game",
        "memory MB",
        "note",
        "feedback",
    ]
    for name, points, row, note in marks:
        faults = [row.faults.get(end, 0) if row else None for end in FAULTS]
        result = [round(row.mean, 2), row.games] if row else [None, 0]
        usage = comparison.usage.get(name, (None, None))
        yield [row and row.place, name, points, *result, *faults, *usage, note, pages[name]]
