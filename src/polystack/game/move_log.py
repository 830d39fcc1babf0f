"""A log is a stretch of moves as the kernels take and give it: an array with a line of (piece, action, row) for each."""

import numpy as np

from polystack.game.moves import Move, Placement, action_of, move_of
from polystack.game.rules import Rules, piece_number
from polystack.kernels.core.layout import Array


def new_log(moves: int = 0) -> Array:
    return np.zeros((moves, 3), np.int64)


def log_of_one(rules: Rules, piece: str, move: Move, row: int) -> Array:
    number = piece_number(rules, piece)
    return np.array([[number, action_of(move, rules.pieces[number], rules.width), row]], np.int64)


def placement_of(line: Array) -> Placement:
    return Placement(*move_of(line[1]), int(line[2]))
