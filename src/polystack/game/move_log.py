"""A log is a stretch of moves as the kernels take and give it: an array with a line for each.

A line has the piece that was placed, its action without HOLD, its row, and the piece put into the hold or else NOTHING.
"""

import numpy as np

from polystack.game.moves import Placement, action_of, move_of
from polystack.game.rules import Rules, piece_number
from polystack.kernels.core.layout import HOLD, NOTHING, Array

LOG_COLUMNS = 4


def new_log(moves: int = 0) -> Array:
    return np.zeros((moves, LOG_COLUMNS), np.int64)


def log_of_one(rules: Rules, piece: str, placement: Placement, into_hold: str | None = None) -> Array:
    number = piece_number(rules, piece)
    action = action_of(placement[:2], rules.pieces[number], rules.width)
    held = NOTHING if into_hold is None else piece_number(rules, into_hold)
    return np.array([[number, action, placement.row, held]], np.int64)


def placement_of(line: Array) -> Placement:
    return Placement(*move_of(line[1]), int(line[2]), hold=bool(line[3] != NOTHING))


def actions_in(log: Array) -> list[int]:
    """With HOLD, so that a game can make the moves again from these alone. Each fits a byte."""
    return [action if held == NOTHING else action + HOLD for _, action, _, held in log.tolist()]
