"""Temporal-difference learning of the net of points.

At each board every placement is valued for every piece that may come next, so a target is an exact mean over that piece:

    risk(board, piece)  <- mean of discount x risk(best board after, next piece)
    value(board, piece) <- mean of (reward + discount x value(best board after, next piece))

The gain is the value without the price of the risk. Several games take turns, so that one step is unlike the last.
"""

import math
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MOST_KINDS, PIECE_SPAN
from polystack.kernels.core.layout import Array, State
from polystack.kernels.core.stream import TRAINING, Word, draw, fraction, stream_key
from polystack.kernels.core.supply import bag_without
from polystack.kernels.core.vector import load_8, load_field, total, where
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.points.descent import Descent, descend
from polystack.kernels.points.search import best_option, step_to
from polystack.kernels.points.tree import ANY_ACTION, KINDS, Tree, add_options, back_up, judge

_LARGEST_ERROR = 2.0  # of a gain
_SMALL_RISK = 0.003  # an error of the risk weighs more the smaller the risk is, down to about this

# The stages of one of the games. It starts again at one from `first` up to `stop`, after a death or when it is past `last`.
DRILL = np.dtype([("first", np.int64), ("stop", np.int64), ("last", np.int64)])
DEATHS = PIECE_SPAN + 1  # the column of a tally after those for the moves that cleared 0, 1, 2, ... rows


class PointsLesson(NamedTuple):
    descent: Descent
    drills: Array
    games: Array  # a node for each drill
    start: Array  # one node, with an empty board
    tally: Array  # [mode, rows cleared or DEATHS]


@helper
def _learn_from(tree: Tree, descent: Descent, node: State) -> float:
    """Move the net towards the node's value and risk, and return the error of the gain."""
    stage = tree.rules.stages[node.stage]
    gains, risks, count = judge(tree, load_field(node.board), stage, node.held)
    is_piece = load_8(KINDS, 0) == node.piece
    risk = total(where(is_piece, risks, 0))
    error = (node.value + stage.price * node.risk) / stage.unit - total(where(is_piece, gains, 0))
    weight = 1 / math.sqrt(risk + _SMALL_RISK)
    errors = min(max(error, -_LARGEST_ERROR), _LARGEST_ERROR), min(max((node.risk - risk) * weight, -1.0), 1.0)
    descend(tree.net, descent, stage.mode, node.piece, errors, risk * (1 - risk) * weight, tree.inputs[:count])
    return error


@inlined
def _draw_by(chances: Array, uniform: float) -> int:
    piece = 0
    for kind in range(MOST_KINDS):
        if chances[kind] > 0 and uniform >= 0:
            piece = kind
        uniform -= chances[kind]
    return piece


@inlined
def _start_again(tree: Tree, lesson: PointsLesson, turn: int, key: Word, move: int) -> None:
    kinds = len(tree.rules.turns)
    drill = lesson.drills[turn]
    lesson.games[turn] = lesson.start[0]
    game = lesson.games[turn]
    game.stage = drill.first + draw(key, 3 * move + 1, drill.stop - drill.first)
    game.piece = draw(key, 3 * move + 2, kinds)
    game.bag = bag_without(game.bag, game.piece, kinds)


@kernel
def learn_points(tree: Tree, lesson: PointsLesson, seed: int, moves: int) -> float:
    """Go on with the games for so many moves in all, and return the mean squared error of the gains."""
    key: Word = stream_key(seed, TRAINING)
    root = tree.nodes[0]
    squares = 0.0
    for move in range(moves):
        turn = move % len(lesson.games)
        tree.nodes[0] = lesson.games[turn]
        add_options(tree, root, 0, True, ANY_ACTION)
        back_up(tree, root)
        squares += _learn_from(tree, lesson.descent, root) ** 2
        outcome = DEATHS
        if root.stop:
            piece = _draw_by(root.chances, fraction(key, 3 * move))
            option = tree.options[best_option(tree, root, piece, 0.0)]
            outcome = option.cleared
            step_to(tree, root, option, piece, lesson.games[turn])
        lesson.tally[tree.rules.stages[root.stage].mode, outcome] += 1
        if outcome == DEATHS or lesson.games[turn].stage > lesson.drills[turn].last:
            _start_again(tree, lesson, turn, key, move)
    return squares / max(moves, 1)
