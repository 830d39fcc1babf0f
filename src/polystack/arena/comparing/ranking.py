"""From stored games to a ranking and its paired differences."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import combinations, cycle
from typing import Any

import numpy as np

from polystack.arena.comparing.lifetimes import Estimate, average, mean_lines
from polystack.arena.running.extras import ExtraMean, extra_means, extras_to_json
from polystack.arena.running.rates import attack_a_piece, rates_of
from polystack.arena.statistics import finite, mean_interval, paired_difference, share_interval
from polystack.game.figures import ENDS, LIMIT, is_fault
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

Games = Mapping[str, Sequence[Array]]  # by agent: records of the same seeds, for each width or each opponent


@dataclass(frozen=True)
class Standing:
    """An agent's mean lines or points, or its mean height in the tower, with a 95% interval whose `high` may be infinite."""

    agent: str
    mean: float
    low: float
    high: float
    games: int
    lower_bound: bool  # too few games ended to give a mean, and `mean` repeats `low`
    censored: int  # games that the cap stopped
    faults: dict[str, int]  # by verdict
    tied_with: list[str]
    place: int | None  # from 1; equal results share one. A yardstick beside a class has none.
    excess: float | None  # the tower's mean, over the games without a fault
    attack: float | None = None  # lines a piece, under the guideline rules
    # In a fight; see `Rates` and `ratings`:
    attack_per_minute: float | None = None
    pieces_per_second: float | None = None
    garbage_cleared: float | None = None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    extras: list[ExtraMean] = field(default_factory=list)


OPTIONAL_KEYS = [each.name for each in fields(Standing) if each.default is None]  # left out where they are None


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
    more_games: int | None  # that would settle a tie; None if the games showed no lead at all, or were on one sequence


@dataclass(frozen=True)
class Table:
    ranking: list[Standing]
    pairs: list[Pair]

    def to_json(self) -> dict[str, Any]:
        return {"ranking": list(map(row_to_json, self.ranking)), "pairs": list(map(row_to_json, self.pairs))}


def row_to_json(row: Standing | Pair) -> dict[str, Any]:
    values = {
        key: finite(value) if isinstance(value, float) else value
        for key, value in vars(row).items()
        if key not in OPTIONAL_KEYS or value is not None
    }
    values.pop("extras", None)
    return values | extras_to_json(getattr(row, "extras", []))


def rank(
    games: Games, variants: Sequence[Rules], one_sequence: bool = False, unplaced: Collection[str] = ()
) -> tuple[Table, dict[int, Table]]:
    """The table over all the widths, and one for each width if there are several.

    Games on `one_sequence` of pieces count as a single game, since they tell nothing of any other.
    """
    comparisons = count_comparisons(len(games), len(variants))
    by_width = {
        rules.width: _table(
            {name: [played[index]] for name, played in games.items()}, [rules], comparisons, one_sequence, unplaced
        )
        for index, rules in enumerate(variants if len(variants) > 1 else [])
    }
    return _table(games, variants, comparisons, one_sequence, unplaced), by_width


def count_comparisons(agents: int, widths: int) -> int:
    """How many pairs there are in all the tables together."""
    return max(1, (widths + 1 if widths > 1 else 1) * agents * (agents - 1) // 2)


def score_by_seed(played: Sequence[Array], variants: Sequence[Rules]) -> Array:
    """A seed deals the same pieces at every width, so the seed is the unit, with its widths or opponents averaged."""
    scores: Array = np.mean(list(map(variants[0].scoring.within_limit, played, cycle(variants))), axis=0)
    return scores


def _table(
    games: Games, variants: Sequence[Rules], comparisons: int, one_sequence: bool, unplaced: Collection[str]
) -> Table:
    sign = variants[0].scoring.sign
    by_seed = {name: score_by_seed(played, variants) for name, played in games.items()}
    if one_sequence:
        by_seed = {name: scores.mean(keepdims=True) for name, scores in by_seed.items()}
        estimates = {name: Estimate(*mean_interval(scores)) for name, scores in by_seed.items()}
    else:
        estimates = {name: _estimate(played, variants, by_seed[name]) for name, played in games.items()}
    # The results are rounded, since equal means of different scores may differ in their last bits.
    means = {name: (float(by_seed[name].mean()), float(estimates[name].mean)) for name in games}
    results = {name: [round(-sign * mean, 9) for mean in means[name]] for name in games}
    order = sorted(games, key=lambda name: (results[name], name))
    pairs = []
    tied = {name: list[str]() for name in order}
    for first, second in combinations(order, 2):
        lead = paired_difference(sign * (by_seed[first] - by_seed[second]), comparisons)
        if variants[0].scoring.is_a_share:  # one share of the points leads another by at most 1
            lead = lead._replace(low=max(lead.low, -1.0), high=min(lead.high, 1.0))
        more_games = None if one_sequence else lead.more_games
        pairs.append(Pair(first, second, lead.mean, lead.low, lead.high, lead.p, not lead.settled, more_games))
        if not lead.settled:
            tied[first].append(second)
            tied[second].append(first)
    placed = [name for name in order if name not in unplaced]
    places = {name: 1 + sum(results[other] < results[name] for other in placed) for name in placed}
    return Table(
        [_standing(name, games[name], variants, estimates[name], tied[name], places.get(name)) for name in order], pairs
    )


def _estimate(played: Sequence[Array], variants: Sequence[Rules], by_seed: Array) -> Estimate:
    if variants[0].scoring.is_a_share:
        return Estimate(*share_interval(by_seed))
    if variants[0].scoring.is_cut_by_limit and any((games["end"] == LIMIT).any() for games in played):
        each = list(map(mean_lines, played, variants))
        return each[0] if len(each) == 1 else average(each)
    if len(by_seed) > 1 and by_seed.min() == by_seed.max():
        score = float(by_seed[0])
        return Estimate(score, score, score)
    return Estimate(*mean_interval(by_seed))


def _standing(
    name: str,
    played: Sequence[Array],
    variants: Sequence[Rules],
    estimate: Estimate,
    tied_with: list[str],
    place: int | None,
) -> Standing:
    scoring = variants[0].scoring
    ends = np.sum([np.bincount(games["end"], minlength=len(ENDS)) for games in played], axis=0).tolist()
    rates = rates_of(np.concatenate(played)) if scoring.is_a_share else None
    return Standing(
        name,
        *estimate[:3],
        games=sum(ends),
        lower_bound=estimate.lower_bound,
        censored=ends[LIMIT] if scoring.is_cut_by_limit else 0,
        faults={ENDS[end]: count for end, count in enumerate(ends) if is_fault(end) and count},
        tied_with=tied_with,
        place=place,
        excess=_mean_excess(played, variants) if "excess" in scoring.figures else None,
        attack=attack_a_piece(np.concatenate(played)) if "attack" in scoring.figures else None,
        attack_per_minute=rates and rates.attack_per_minute,
        pieces_per_second=rates and rates.pieces_per_second,
        garbage_cleared=rates and rates.garbage_cleared,
        extras=extra_means(np.concatenate(played), variants[0]) if scoring.extras else [],
    )


def _mean_excess(played: Sequence[Array], variants: Sequence[Rules]) -> float | None:
    finished = [games[games["end"] == LIMIT] for games in played]
    if not all(map(len, finished)):
        return None
    means = [
        np.mean(games["height"] - games["cells"] / rules.width) for games, rules in zip(finished, variants, strict=True)
    ]
    return float(np.mean(means))
