"""A scale of marks that does not depend on classmates: the starter is at its bottom, and `best` at its top.

Between them it is logarithmic, so halving the excess, or doubling the lines, is worth the same anywhere:

    excess    29 .......... 12 .......... 5 .......... 2
    share     0             1/3           2/3          1
              starter                                  best

A game's logarithm is taken before the games are averaged, so one unlucky game does not decide a mark. 1 is added to each
result first, since a result may be 0. Luck alone often leaves an equal of `best` a little short of it, so the share is full
from `ENOUGH` of the way on.
"""

import logging
import math
from typing import NamedTuple

import numpy as np

from polystack.agents.builtin.best import strongest_agent
from polystack.agents.builtin.starter import Starter
from polystack.arena.running.series import Series
from polystack.game.figures import is_fault
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

ENOUGH = 0.95


class Anchors(NamedTuple):
    """The typical results at the ends of the scale, on the pieces that the entrants got."""

    starter: float
    best: float


class Skill(NamedTuple):
    """An entrant on the scale, at one width."""

    anchors: Anchors
    typical: float | None  # None if every game had a fault
    sound_share: float  # of the games, that had no fault
    level: float  # from 0 at the starter to 1 at `best`


def typical_result(games: Array, rules: Rules) -> float | None:
    """The geometric mean over the games without a fault."""
    sound = games[~is_fault(games["end"])]
    return float(np.expm1(np.log1p(rules.scoring.skill_of(sound, rules)).mean())) if len(sound) else None


def skill_of(games: Array, rules: Rules, anchors: Anchors) -> Skill:
    typical = typical_result(games, rules)
    level = 0.0 if typical is None else _level(typical, anchors, rules.scoring.sign)
    return Skill(anchors, typical, float(np.mean(~is_fault(games["end"]))), level)


def _level(typical: float, anchors: Anchors, sign: int) -> float:
    """In very short games the starter may equal or beat `best`. It earns the bottom even then."""
    own, bottom, top = (sign * math.log1p(result) for result in (typical, *anchors))
    if own <= bottom:
        return 0.0
    return min(1.0, (own - bottom) / (ENOUGH * (top - bottom))) if top > bottom else 1.0


def result_at(level: float, anchors: Anchors) -> float:
    """The typical result that just reaches this level."""
    bottom, top = map(math.log1p, anchors)
    return math.expm1(bottom + level * ENOUGH * (top - bottom))


def play_anchors(rules: Rules, seeds: range, sequence: str | None = None) -> Anchors:
    results = []
    for agent in (Starter(rules), strongest_agent(rules)):
        series = Series(rules, seeds, sequence=sequence)
        series.play(agent)
        results.append(typical_result(series.results.games, rules) or 0.0)
    anchors = Anchors(*results)
    if rules.scoring.sign * (anchors.best - anchors.starter) <= 0:
        logging.getLogger("polystack").warning(
            "at width %d the starter does as well as best, so these rules cannot tell skill; try longer games",
            rules.width,
        )
    return anchors
