"""The sequential test of `compare --sprt`: is the first entrant stronger than the second by `high` Elo, or only by `low`?

Each seed is a win, a draw or a loss for the first. In a fight those are its points, and under other rules the better score
on the same pieces wins. After each seed in turn, the test takes the log of the ratio of the two hypotheses' likelihoods,
each at its likeliest share of draws. It ends at the first that leaves Wald's bounds, however the games were scheduled.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import xlogy

from polystack.arena.comparing.ranking import score_by_seed
from polystack.arena.comparing.work import Played
from polystack.arena.statistics import ALPHA, share_at
from polystack.checks import is_iterable
from polystack.errors import InputError
from polystack.game.versus import DRAW, LOSS, WIN
from polystack.kernels.core.layout import Array
from polystack.text import shown

MOST_GAMES = 100_000  # unless a run is given another number
BOUND = math.log((1 - ALPHA) / ALPHA)  # each wrong verdict has a chance of about ALPHA

_LARGEST_ELO = 1000
_FIRST_STAGE = 8  # games
_GROWTH = 8  # a stage adds one game for so many that have been played


class Hypotheses(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class SequentialResult:
    verdict: str | None  # "h1" for the higher lead, "h0" for the lower, or None if the games have not decided
    llr: float
    games: int
    won: int
    drawn: int
    lost: int
    elo0: float
    elo1: float


def as_hypotheses(given: Any) -> Hypotheses:
    """From a pair of numbers, or from text as in "0:10"."""
    parts = re.split("[:,]", given, maxsplit=2) if isinstance(given, str) else given if is_iterable(given) else ()
    with suppress(TypeError, ValueError, OverflowError):
        low, high = map(float, parts)
        if -_LARGEST_ELO <= low < high <= _LARGEST_ELO:
            return Hypotheses(low, high)
    raise InputError(
        f"the sequential test takes two leads in Elo, the lower first, from -{_LARGEST_ELO} to {_LARGEST_ELO}, "
        f"as in 0:10; not {shown(given)}"
    )


def _log_likelihoods(won: Array, drawn: Array, lost: Array, share: float) -> Array:
    """Given the share of the points. The likeliest chance of a draw is the lesser root of a quadratic."""
    games = won + drawn + lost
    half_sum = drawn + won * (1 - share) + lost * share
    root = np.sqrt(np.maximum(0, half_sum**2 - 4 * games * drawn * share * (1 - share)))
    draw = (half_sum - root) / games
    win = np.maximum(0, share - draw / 2)
    loss = np.maximum(0, 1 - share - draw / 2)
    likelihoods: Array = xlogy(won, win) + xlogy(drawn, draw) + xlogy(lost, loss)
    return likelihoods


def sequential_test(half_points: Array, hypotheses: Hypotheses) -> SequentialResult:
    """`half_points` are the first entrant's, for one or more seeds in their order."""
    counts = [np.cumsum(half_points == points) for points in (WIN, DRAW, LOSS)]
    low, high = (_log_likelihoods(counts[0], counts[1], counts[2], share_at(elo)) for elo in hypotheses)
    ratios = high - low
    decided = np.flatnonzero(np.abs(ratios) >= BOUND)
    last = int(decided[0]) if len(decided) else len(ratios) - 1
    verdict = ("h1" if ratios[last] > 0 else "h0") if len(decided) else None
    won, drawn, lost = (int(each[last]) for each in counts)
    return SequentialResult(verdict, float(ratios[last]), last + 1, won, drawn, lost, *hypotheses)


def judge_games(played: Played, hypotheses: Hypotheses) -> SequentialResult:
    """The test on two entrants' games. With several widths, the better mean over them wins a seed."""
    names = dict.fromkeys(entry.name for entry, _ in played)
    variants = list(dict.fromkeys(entry.rules for entry, _ in played))
    first, second = (
        score_by_seed([games for entry, games in played if entry.name == name], variants) for name in names
    )
    return sequential_test(DRAW + variants[0].scoring.sign * np.sign(np.round(first - second, 9)), hypotheses)


def stages(seeds: range, least: int) -> Iterator[range]:
    """Ever more of the first seeds, with at least so many new ones each time. The test is taken after each stage."""
    count = 0
    while count < len(seeds):
        count += max(_FIRST_STAGE, least, count // _GROWTH)
        yield seeds[:count]
