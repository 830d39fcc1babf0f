"""Elo ratings from the games of every pair in a fight, with 95% intervals. They have a mean of 0.

They are the likeliest under Bradley and Terry's model, with a draw as half a win. The intervals come from how the results
vary from seed to seed, so they allow for draws, and for all pairs having played the same pieces.

Each entrant is given one more game, half won and half lost, shared among its opponents. That keeps the rating of one who
won every game finite.
"""

from collections.abc import Mapping

import numpy as np
from scipy import special

from polystack.arena.statistics import ALPHA, ELO_PER_LOG_ODDS, Interval
from polystack.kernels.core.layout import Array

_STEPS = 100
_SETTLED = 1e-9  # in log odds


def elo_ratings(points: Mapping[tuple[str, str], Array]) -> dict[str, Interval]:
    """`points` has, by entrant and opponent, the entrant's 1, 0.5 or 0 for each seed."""
    names = list(dict.fromkeys(name for name, _ in points))
    seeds = len(next(iter(points.values())))
    totals = np.array([sum(points[name, other] for other in names if other != name) for name in names])  # [name, seed]
    others = 1 - np.eye(len(names))
    added = others / (len(names) - 1)
    games = seeds * others + added
    earned = totals.sum(axis=1) + 0.5
    strengths = np.zeros(len(names))
    for _ in range(_STEPS):
        chances = special.expit(strengths[:, None] - strengths)
        inverse = np.linalg.pinv(_laplacian(games * chances * chances.T), hermitian=True, rcond=1e-12)
        step = inverse @ (earned - (games * chances).sum(axis=1))
        strengths += step / max(1, np.abs(step).max())
        if np.abs(step).max() < _SETTLED:
            break
    surprises = totals - (others * chances).sum(axis=1, keepdims=True)
    spread = surprises @ surprises.T + _laplacian(added * (chances**2 + chances.T**2) / 2)
    errors = np.sqrt(np.diag(inverse @ spread @ inverse))
    margins = errors * special.stdtrit(seeds, 1 - ALPHA / 2)
    bounds = ELO_PER_LOG_ODDS * np.array([strengths, strengths - margins, strengths + margins])
    return {name: Interval(*each) for name, each in zip(names, bounds.T.tolist(), strict=True)}


def _laplacian(weights: Array) -> Array:
    """The covariance of each entrant's sum over its pairs, given each pair's variance."""
    covariance: Array = np.diag(weights.sum(axis=1)) - weights
    return covariance
