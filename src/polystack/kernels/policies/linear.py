"""Policies that take the placement with the highest weighted sum of features."""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import CLEARING_FEATURES, TOWER_FEATURES
from polystack.kernels.core.features import measure
from polystack.kernels.core.layout import ACTION, Array, Scratch, State, Tables
from polystack.kernels.core.policy import chooser, dispatch_on_class
from polystack.kernels.core.skyline import measure_skyline
from polystack.kernels.core.sweep import LOSING, best_lane
from polystack.kernels.core.vector import LANES, Vector, as_float, full_like, load, store, where
from polystack.kernels.jit import inlined

_CLEARING_COUNT, _TOWER_COUNT = len(CLEARING_FEATURES), len(TOWER_FEATURES)


class Linear(NamedTuple):
    weights: Array  # single precision, with landing height's halved
    wanted: int  # a bit for each weight that is not 0


class TowerLinear(NamedTuple):
    weights: Array
    wanted: int


@inlined
def _score(policy: Linear | TowerLinear, count: int, scratch: Scratch, lane: int, allowed: Vector) -> None:
    score = full_like(load(scratch.scores, lane), 0)
    for feature in range(count):
        if policy.wanted >> feature & 1:
            score += as_float(load(scratch.features, (feature, lane))) * policy.weights[np.uint64(feature)]
    store(scratch.scores, lane, where(allowed, score, LOSING))


# score_placements(policy, (state, piece, tables, scratch)) fills the scratch's features and scores.
score_placements, _scorer = dispatch_on_class()


@_scorer(Linear)
def _score_clearing(policy: Linear, state: State, piece: int, tables: Tables, scratch: Scratch) -> None:
    for lane in range(0, tables.counts[piece], LANES):
        _score(policy, _CLEARING_COUNT, scratch, lane, measure(state, piece, tables, scratch, lane, policy.wanted))


@_scorer(TowerLinear)
def _score_tower(policy: TowerLinear, state: State, piece: int, tables: Tables, scratch: Scratch) -> None:
    for lane in range(0, tables.counts[piece], LANES):
        _score(policy, _TOWER_COUNT, scratch, lane, measure_skyline(state, piece, tables, scratch, lane))


def _choose_highest(policy: Linear | TowerLinear, state: State, piece: int, tables: Tables, scratch: Scratch) -> int:
    score_placements(policy, (state, piece, tables, scratch))
    return tables.placements[piece, ACTION, best_lane(scratch.scores, tables.counts[piece])]


chooser(Linear)(_choose_highest)
chooser(TowerLinear)(_choose_highest)
