"""95% intervals for means, and paired differences. An end that the data cannot bound is infinite."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

ALPHA = 0.05
POWER = 0.8  # the chance of a verdict that "games to settle" aims at
ELO_PER_LOG_ODDS = 400 / math.log(10)


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


class Difference(NamedTuple):
    """A mean paired difference. The interval and `p` are corrected for the number of comparisons."""

    mean: float
    low: float
    high: float
    p: float
    more_games: int | None  # to settle a tie, if the difference is as large as it looks; None if it looks like 0

    @property
    def settled(self) -> bool:
        return self.p < ALPHA


def finite(value: float) -> float | None:
    """The value, or None in place of what JSON cannot hold."""
    return float(value) if math.isfinite(value) else None


def share_at(elo: float) -> float:
    """The share of the points that a player is expected to win with this lead."""
    return float(special.expit(elo / ELO_PER_LOG_ODDS))


def mean_interval(values: ArrayLike) -> Interval:
    """The mean of one or more scores from independent games, with an interval that allows for their skew."""
    scores = np.asarray(values, np.float64)
    count = len(scores)
    mean = float(scores.mean())
    floor = 0.0 if scores.min() >= 0 else -math.inf
    if count == 1:
        return Interval(mean, floor, math.inf)
    error = float(scores.std(ddof=1)) / math.sqrt(count)
    if scores.min() == scores.max():  # the rule of three: that share of games could still differ by a point
        return Interval(mean, max(floor, mean - 3 / count), mean + 3 / count)
    spread = float(scores.std())
    skew = float(np.mean(((scores - mean) / spread) ** 3))
    # A gamma law has a skew of twice its spread over its mean. Towers have more: a floor, and rare tall ones.
    if floor == 0 and 2 * np.count_nonzero(scores) > count and skew <= 2 * spread / mean:
        return scale_interval(mean, error, count)
    below, above = _hall_quantiles(skew, count)
    return Interval(mean, max(floor, mean - above * error), mean - below * error)


def share_interval(shares: ArrayLike) -> Interval:
    """Wilson's interval for the mean of independent scores from 0 to 1. None of those varies more than a win or a loss."""
    count = np.size(shares)
    mean = float(np.mean(np.asarray(shares)))
    weight = float(special.ndtri(1 - ALPHA / 2)) ** 2 / count
    centre = mean + weight / 2
    margin = math.sqrt(weight * mean * (1 - mean) + weight**2 / 4)
    return Interval(
        mean,
        max(0.0, min(mean, (centre - margin) / (1 + weight))),
        min(1.0, max(mean, (centre + margin) / (1 + weight))),
    )


def scale_interval(mean: float, error: float, games: int, extra_shape: float = 0.0) -> Interval:
    """The interval of a positive estimate with this standard error, taken to follow a gamma law.

    That is how a mean of lifetimes behaves. It becomes Student's interval where the error is small beside the mean.
    """
    shape = (mean / error) ** 2
    tail = special.ndtr(special.stdtrit(games - 1, ALPHA / 2))  # Student's allowance for not knowing the error
    largest = special.gammainccinv(shape + extra_shape, tail)
    least = special.gammaincinv(shape + extra_shape, tail)
    return Interval(mean, float(mean * shape / largest), float(mean * shape / least) if least > 1e-9 else math.inf)


def _hall_quantiles(skew: float, count: int) -> tuple[float, float]:
    """The t statistic's quantiles, corrected for skew by Hall's cubic transformation."""
    quantile = float(special.stdtrit(count - 1, 1 - ALPHA / 2))
    bend = skew / (6 * math.sqrt(count))
    if abs(bend) < 1e-9:
        return -quantile, quantile
    below, above = ((math.cbrt(1 + 6 * bend * (end - bend)) - 1) / (2 * bend) for end in (-quantile, quantile))
    return below, above


def paired_difference(differences: ArrayLike, comparisons: int = 1) -> Difference:
    """Student's paired test with Bonferroni's correction, from one difference for each piece sequence.

    However alike they are, k differences other than 0 count for no more than k tosses of a coin that all agree.
    """
    values = np.asarray(differences, np.float64)
    count = len(values)
    mean = float(values.mean())
    level = ALPHA / comparisons
    unequal = int(np.count_nonzero(values))
    if not unequal:
        return Difference(0.0, -math.inf, math.inf, 1.0, None) if count == 1 else Difference(0.0, 0.0, 0.0, 1.0, None)
    spread = float(values.std(ddof=1)) if count > 1 else abs(mean)
    error = spread / math.sqrt(count)
    freedom = max(count - 1, 1)
    by_student = 2 * float(special.stdtr(freedom, -abs(mean) / error)) if error else 0.0
    p = min(1.0, comparisons * max(by_student, 0.5 ** min(unequal - 1, 2000)))
    margin = -float(special.stdtrit(freedom, level / 2)) * error
    if p < ALPHA:
        return Difference(mean, mean - margin, mean + margin, p, 0)
    if margin < abs(mean) or count == 1:  # too few games differ for their spread to mean anything
        margin = math.inf
    if not mean:
        return Difference(mean, -margin, margin, p, None)
    for_student = ((special.ndtri(POWER) - special.ndtri(level / 2)) * spread / mean) ** 2
    for_coin = fewest_games_to_settle(comparisons) * count / unequal
    return Difference(mean, mean - margin, mean + margin, p, _round_up(max(for_student, for_coin, 1.5 * count) - count))


def fewest_games_to_settle(comparisons: int) -> int:
    """The games that settle a lead if one agent is ahead in every one of them."""
    return math.ceil(1 - math.log2(ALPHA / comparisons))


def _round_up(number: float) -> int:
    """Round up to two significant digits."""
    unit: int = 10 ** max(0, len(str(math.ceil(number))) - 2)
    return math.ceil(number / unit) * unit
