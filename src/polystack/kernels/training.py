"""Temporal-difference learning of a `Searcher`'s net and screen.

At each board the best placement of every piece is found, so the target is an exact average over the next piece:

    tower      value(board) <- discount x mean over pieces of (new waste + toll + value(next))
    clearing   value(board) <- log(discount x mean over pieces of exp(value(next))),   value(dead) = 0

Play then goes on with one piece. In the clearing games it is drawn in proportion to exp(tilt x value), which leads
play to where deaths come from.
"""

import math
from typing import NamedTuple

import numpy as np

from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.layout import ACTION, Array, Scratch, State, Tables
from polystack.kernels.linear import score_placements
from polystack.kernels.net import Draft, evaluate, nudge
from polystack.kernels.search import BREADTH, Searcher, cost_of, outlook, shortlist
from polystack.kernels.state import drop, reset
from polystack.kernels.stream import TRAINING, Word, fraction, stream_key
from polystack.kernels.sweep import LOSING, best_lane
from polystack.kernels.views import describe, settle

_TILT_MOVES = 200  # the tilt is drawn afresh this often
_SCREEN_MOVES = 4  # the screen learns from one move in this many
_LARGEST_ERROR = 2.0


class Lesson(NamedTuple):
    rate: float
    screen_rate: float
    discount: float
    most_tilt: float
    episode: int  # pieces after which play starts again on an empty board
    draft: Draft
    # Room to work in:
    inputs: Array
    costs: Array  # [piece]
    lanes: Array  # [piece]


@helper
def _teach_screen(policy: Searcher, scratch: Scratch, count: int, chosen: int, rate: float) -> None:
    """Make the scores the log-odds of being the net's choice, by one step of softmax regression."""
    scores, weights = scratch.scores, policy.screen.weights
    highest, odds = scores[best_lane(scores, count)], 0.0
    for lane in range(count):
        scores[lane] = math.exp(max(scores[lane] - highest, -60.0)) if scores[lane] > LOSING else 0.0
        odds += scores[lane]
    for feature in range(len(weights)):
        if policy.screen.wanted >> feature & 1:
            expected = 0.0
            for lane in range(count):
                expected += scores[lane] * scratch.features[feature, lane]
            weights[feature] += rate * max(-4.0, min(4.0, scratch.features[feature, chosen] - expected / odds))


@inlined
def _draw_piece(costs: Array, tilt: float, luck: float) -> int:
    odds = 0.0
    for piece in range(len(costs)):
        costs[piece] = odds = odds + (math.exp(tilt * min(costs[piece], 0.0)) if tilt else 1.0)
    piece = 0
    while piece < len(costs) - 1 and costs[piece] <= luck * odds:
        piece += 1
    return piece


@inlined
def _mean_cost(policy: Searcher, lesson: Lesson, state: State, tables: Tables, scratch: Scratch) -> float:
    """Note each piece's best placement in the lesson, and return the cost of the board that they imply."""
    outlooks = 0.0
    for piece in range(len(tables.counts)):
        found = shortlist(policy, state, piece, tables, scratch, np.int64(0), policy.stages[0, BREADTH])  # type: ignore[arg-type]
        lesson.costs[piece] = policy.candidates[0, 0].cost if found else 0.0
        lesson.lanes[piece] = policy.candidates[0, 0].lane
        outlooks += outlook(state, lesson.costs[piece])
    return cost_of(state, outlooks / len(tables.counts))


@kernel
def learn(
    policy: Searcher, lesson: Lesson, state: State, tables: Tables, scratch: Scratch, seed: int, moves: int
) -> float:
    """Go on from the board for some moves, and return the mean squared error of the values met."""
    key: Word = stream_key(seed, TRAINING)
    count, waste, tilt, squares = 0, 0.0, 0.0, 0.0  # of the present board; no inputs until a move has made it
    for move in range(moves):
        cost = _mean_cost(policy, lesson, state, tables, scratch)
        if count:
            target = cost + math.log(lesson.discount) if state.ceiling else (cost - waste) * lesson.discount
            error = target - evaluate(policy.net, lesson.inputs, count)
            squares += error * error
            step = lesson.rate * max(-_LARGEST_ERROR, min(_LARGEST_ERROR, error)) / count
            nudge(policy.net, lesson.draft, lesson.inputs, count, step)
        if move % _TILT_MOVES == 0:
            tilt = lesson.most_tilt * fraction(key, 2 * move)
        piece = _draw_piece(lesson.costs, tilt, fraction(key, 2 * move + 1))
        lane = lesson.lanes[piece]
        if lane < 0 or state.pieces >= lesson.episode:
            reset(state)
            count = 0
            continue
        score_placements(policy.screen, (state, piece, tables, scratch))
        count, _, waste = describe(policy.viewer, (state, piece, lane, tables, scratch, lesson.inputs))
        if move % _SCREEN_MOVES == 0:
            _teach_screen(policy, scratch, tables.counts[piece], lane, lesson.screen_rate)
        drop(state, tables.shapes, piece, tables.placements[piece, ACTION, lane])
        settle(policy.viewer, (state,))
    return squares / max(moves, 1)
