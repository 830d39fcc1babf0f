"""The mean lines of a whole game, from games of which some were stopped at the cap on pieces.

A stopped game is censored: it would have gone on. Once a game has forgotten its empty start, the chance of dying on
the next piece stays the same, so the life left at the cap is the pieces played since then, divided by the deaths.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from polystack.arena.statistics import ALPHA, mean_interval, scale_interval
from polystack.game.figures import LIMIT, is_fault
from polystack.game.rules import Rules
from polystack.game.scoring import lines_per_piece
from polystack.kernels.core.layout import Array

_SETTLING_BOARDS = 10  # a game has forgotten its start after this many boardfuls of pieces
_RISING_RISK_LEVEL = 0.005


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    lower_bound: bool = False  # the mean is unknown, and `mean` repeats `low`


def shortest_sound_cap(rules: Rules) -> int:
    """The least cap from which the life left can be told: half of it to settle, and half to watch."""
    return 2 * math.ceil(_SETTLING_BOARDS * (rules.height or 0) / lines_per_piece(rules))


def mean_lines(games: Array, rules: Rules) -> Estimate:
    """`games` are records of `figures.GAME`. A fault counts as a death."""
    seen = mean_interval(games["lines"])  # a sure floor, since a censored game would only have added lines
    censored = games["end"] == LIMIT
    if rules.max_pieces is None or not censored.any():
        return Estimate(*seen)
    start = min(rules.max_pieces, shortest_sound_cap(rules)) // 2
    watched = np.maximum(games["pieces"] - start, 0).astype(np.float64)
    # An early fault counts too, or quitting before `start` would hide a death.
    deaths = (~censored & (watched > 0)) | is_fault(games["end"])
    settled = rules.max_pieces >= shortest_sound_cap(rules) and not _risk_rises(
        watched, deaths, rules.max_pieces - start
    )
    if settled and not deaths.any():
        life_left = lines_per_piece(rules) * watched.sum() / -math.log(ALPHA)
        return _at_least(seen.low + censored.mean() * life_left)
    if len(games) == 1 or not deaths.any() or (not settled and censored.mean() > 0.5):
        return _at_least(seen.low)
    mean, error = _extrapolate(games, rules, watched, deaths)
    if mean <= 0 or error <= 0:
        return _at_least(seen.low)
    # With few deaths this is Jeffreys's interval for a Poisson rate, which adds half a death.
    _, low, high = scale_interval(mean, error, len(games), extra_shape=float(censored.mean()) / 2)
    return Estimate(mean, min(mean, max(low, seen.low) if settled else seen.low), high)


def _at_least(bound: float) -> Estimate:
    return Estimate(float(bound), float(bound), math.inf, lower_bound=True)


def _risk_rises(watched: Array, deaths: Array, window: int) -> bool:
    """Whether the window's second half has more than its share of the deaths."""
    late = np.maximum(watched - window / 2, 0)
    late_deaths = int(np.count_nonzero(deaths & (late > 0)))
    if not late_deaths:
        return False
    return bool(special.bdtrc(late_deaths - 1, int(deaths.sum()), late.sum() / watched.sum()) < _RISING_RISK_LEVEL)


def _extrapolate(games: Array, rules: Rules, watched: Array, deaths: Array) -> tuple[float, float]:
    """The mean with each censored game played on in expectation, and its standard error by the delta method."""
    censored = games["end"] == LIMIT
    rate = lines_per_piece(rules)
    life_left = watched.sum() / deaths.sum()
    left_on_board = games["cells"][~censored].mean()  # cells that a game ends with never become lines
    lines = games["lines"] + censored * (rate * life_left + (games["cells"] - left_on_board) / rules.width)
    influence = lines + rate * censored.sum() / deaths.sum() * (watched - life_left * deaths)
    return float(lines.mean()), float(influence.std(ddof=1)) / math.sqrt(len(games))


def average(estimates: list[Estimate]) -> Estimate:
    """The mean of independent estimates, with their margins added in quadrature on each side."""
    means, lows, highs, bounds = np.array(estimates, np.float64).T
    low = float(means.mean() - np.linalg.norm(means - lows) / len(means))
    if bounds.any():
        return _at_least(low)
    return Estimate(float(means.mean()), low, float(means.mean() + np.linalg.norm(highs - means) / len(means)))
