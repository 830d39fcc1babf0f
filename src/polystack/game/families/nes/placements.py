"""The NES game's placements: those that an agent's taps reach, and those that a person can steer a piece to."""

import threading
from functools import cache

import numpy as np

from polystack.game.board import Board
from polystack.game.moves.packed import parts_of
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array
from polystack.kernels.nes import geometry, moves

NO_TIMING = np.zeros(0, geometry.TIMING)

_cached_timing = cache(geometry.timing_at)


class _MoveRoom(threading.local):
    def __init__(self) -> None:
        self.room = moves.new_room()
        self.actions = np.zeros(moves.MOST_PLACEMENTS, np.int32)


_room = _MoveRoom()


def level_of(board: Board) -> int:
    level: int = geometry.level_at(board.rules.level or 0, board.lines)
    return level


def timing_of(rules: Rules, lines: int) -> Array:
    """Of an agent's taps after that many lines. The levels past the last speed share one record."""
    level = min(geometry.level_at(rules.level or 0, lines), geometry.SPEED_LEVELS[-1])
    return _cached_timing(level, rules.tap_rate or 0)


def _listed(board: Board, piece: int, timing: Array) -> Array:
    count = moves.list_placements(_room.room, timing, board.state, piece, _room.actions)
    return _room.actions[:count].astype(np.int64)


def tapped_actions(board: Board, piece: int) -> Array:
    """An agent's, in no order."""
    return _listed(board, piece, timing_of(board.rules, board.lines))


def steered_actions(board: Board, piece: int) -> Array:
    """A person's, which include those that stick out at the top."""
    return _listed(board, piece, NO_TIMING)


def in_order(actions: Array) -> Array:
    """By rotation, column and row."""
    _, turns, rows, columns = parts_of(actions)
    ordered: Array = actions[np.lexsort((rows, columns, turns))]
    return ordered
