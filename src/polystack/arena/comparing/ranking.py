"""From stored games to a ranking and its paired differences."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from polystack.arena.comparing.lifetimes import Estimate, average, mean_lines
from polystack.arena.statistics import finite, mean_interval, paired_difference
from polystack.game.records import ENDS, LIMIT, OVERFLOW
from polystack.game.rules import Rules
from polystack.game.scoring import Scoring, scoring_of
from polystack.kernels.core.layout import Array

Games = Mapping[
    str, Sequence[Array]
]  # by agent, then one array of `records.GAME` for each width, all on the same seeds


@dataclass(frozen=True)
class Standing:
    """An agent's mean lines, or its mean height in the tower, with a 95% interval whose `high` may be infinite."""

    agent: str
    mean: float
    low: float
    high: float
    games: int
    lower_bound: bool  # too few games ended to give a mean, and `mean` repeats `low`
    censored: int  # games that the cap stopped
    faults: dict[str, int]  # by verdict
    tied_with: list[str]


@dataclass(frozen=True)
class Pair:
    """How far `first`, the higher in the ranking, leads `second` within the cap. Corrected for all the pairs."""

    first: str
    second: str
    lead: float
    low: float
    high: float
    p: float
    tie: bool
    more_games: int | None  # that would settle a tie; None if the games showed no lead at all


@dataclass(frozen=True)
class Table:
    ranking: list[Standing]
    pairs: list[Pair]

    def to_json(self) -> dict[str, Any]:
        return {"ranking": [_as_json(row) for row in self.ranking], "pairs": [_as_json(row) for row in self.pairs]}


def _as_json(row: Standing | Pair) -> dict[str, Any]:
    return {key: finite(value) if isinstance(value, float) else value for key, value in asdict(row).items()}


def rank(games: Games, variants: Sequence[Rules]) -> tuple[Table, dict[int, Table]]:
    """The table over all the widths, and one for each width if there are several."""
    tables = len(variants) + 1 if len(variants) > 1 else 1
    comparisons = max(1, tables * len(games) * (len(games) - 1) // 2)
    by_width = {
        rules.width: _table({name: [played[index]] for name, played in games.items()}, [rules], comparisons)
        for index, rules in enumerate(variants if tables > 1 else [])
    }
    return _table(games, variants, comparisons), by_width


def _table(games: Games, variants: Sequence[Rules], comparisons: int) -> Table:
    scoring = scoring_of(variants[0])
    # A seed deals the same pieces at every width, so the seed is the unit, with its widths averaged.
    by_seed = {
        name: np.mean(list(map(scoring.within_limit, played, variants)), axis=0) for name, played in games.items()
    }
    sign = scoring.sign
    estimates = {name: _estimate(played, variants, by_seed[name]) for name, played in games.items()}
    order = sorted(games, key=lambda name: (-sign * by_seed[name].mean(), -sign * estimates[name].mean, name))
    pairs = []
    for first, second in combinations(order, 2):
        lead = paired_difference(sign * (by_seed[first] - by_seed[second]), comparisons)
        pairs.append(Pair(first, second, *lead[:4], not lead.settled, lead.more_games))
    return Table([_standing(name, games[name], estimates[name], pairs, scoring) for name in order], pairs)


def _estimate(played: Sequence[Array], variants: Sequence[Rules], by_seed: Array) -> Estimate:
    if scoring_of(variants[0]).never_worsens and any((games["end"] == LIMIT).any() for games in played):
        each = list(map(mean_lines, played, variants))
        return each[0] if len(each) == 1 else average(each)
    return Estimate(*mean_interval(by_seed))


def _standing(name: str, played: Sequence[Array], estimate: Estimate, pairs: list[Pair], scoring: Scoring) -> Standing:
    ends = np.sum([np.bincount(games["end"], minlength=len(ENDS)) for games in played], axis=0).tolist()
    ties = [(pair.first, pair.second) for pair in pairs if pair.tie]
    return Standing(
        name,
        *estimate[:3],
        games=sum(ends),
        lower_bound=estimate.lower_bound,
        censored=ends[LIMIT] if scoring.never_worsens else 0,
        faults={ENDS[end]: count for end, count in enumerate(ends) if end > OVERFLOW and count},
        tied_with=[first if second == name else second for first, second in ties if name in (first, second)],
    )
