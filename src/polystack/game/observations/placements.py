"""One position as the arrays that `gym.game_env` and batched agents show, under rules that Python referees.

A *flat action* is an index into an array. With the "board" observation, that is [hold, spin, quarter turns, row,
column - 1], and a straight drop stands in the top row. With afterstates it is [hold, k], for a piece's k-th legal move.
"""

import math
from typing import Any

import numpy as np

from polystack.game.board import picture_rows
from polystack.game.movement import placement_for
from polystack.game.moves.forms import AnyMove, Move, first_alike
from polystack.game.moves.packed import any_move_of, parts_of
from polystack.game.observations.drops import check_observation
from polystack.game.position import Position, action_for, piece_of
from polystack.game.rules import Rules, piece_number
from polystack.game.settings.pieces import DEGREES
from polystack.kernels.core.layout import HOLD, Array
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.learning.placements import DISTANCES, MOST_LISTED

NOT_LEGAL = -1


class PositionObserver:
    def __init__(self, rules: Rules, kind: str) -> None:
        self.rules = rules
        self.kind = check_observation(kind)
        self.is_listed = kind != "board"
        self.board_shape = picture_rows(rules), rules.width
        placed = len(rules.family.spins), len(DEGREES), *self.board_shape
        self._shape = (1 + rules.hold, *((MOST_LISTED,) if self.is_listed else placed))
        self.action_count = math.prod(self._shape)

    def observe(self, position: Position) -> dict[str, Any]:
        """Pieces go by their places in the set. An empty hold is the number after the last."""
        board = position.board
        letters = self.rules.letters
        known = {
            "board": (board.picture != 0).astype(np.int8),
            "piece": np.int64(letters.index(position.piece)),
            "queue": np.array([letters.index(piece) for piece in position.queue], np.int64),
            "hold": np.int64(len(letters) if position.hold is None else letters.index(position.hold)),
            "bag": np.array([letter in (position.bag or letters) for letter in letters], np.int8),
            "combo": np.int64(min(position.combo, LONGEST_COMBO)),
            "back_to_back": np.int64(position.back_to_back),
            "lines": np.array([board.lines], np.int32),
            "level": np.array([board.level or 0], np.int32),
        }
        shown = {name: known[name] for name in self.rules.family.observed if known[name].size}
        return shown | self._afterstates(position) if self.is_listed else shown

    def _afterstates(self, position: Position) -> dict[str, Array]:
        """A place in the list that no move takes has zeros, and loses."""
        shown = {
            "features": np.zeros((*self._shape, len(self.rules.features)), np.float32),
            "loses": np.ones(self._shape, np.int8),
        }
        if self.kind == "afterstate_boards":
            shown["boards"] = np.zeros((*self._shape, *self.board_shape), np.int8)
        for holds, piece in enumerate(_pieces_in(position)):
            after = position.board.afterstates(piece)
            for name, array in shown.items():
                array[holds, : len(after)] = getattr(after, "cells" if name == "boards" else name)[:MOST_LISTED]
        return {name: array.reshape(self.action_count, *array.shape[2:]) for name, array in shown.items()}

    def legal_table(self, position: Position) -> Array:
        """The kernels' action for each flat action that is legal, and NOT_LEGAL for each other one."""
        table = np.full(self._shape, NOT_LEGAL, np.int32)
        for holds, piece in enumerate(_pieces_in(position)):
            actions = self.rules.family.legal_actions(position.board, piece_number(self.rules, piece))
            if self.is_listed:
                table[holds, : len(actions)] = actions[:MOST_LISTED] + HOLD * holds
            else:
                table[holds, *parts_of(actions)] = actions + HOLD * holds
        return table


def _pieces_in(position: Position) -> list[str]:
    """The current piece, and the one that holding brings."""
    return [piece for piece in (position.piece, position.piece_after_hold) if piece]


def nearest_move(table: Array, flat_action: int) -> AnyMove:
    """The move that a flat action stands for, or else the legal one most like it. With none legal, a drop that loses."""
    if table.flat[flat_action] == NOT_LEGAL:
        if not len(legal := np.flatnonzero(table != NOT_LEGAL)):
            return Move(1, 0)
        steps = np.transpose(np.unravel_index(legal, table.shape)) - np.unravel_index(flat_action, table.shape)
        flat_action = legal[(np.abs(steps) @ DISTANCES[: table.ndim]).argmin()]
    return any_move_of(table.flat[flat_action])


def flat_action_of(table: Array, position: Position, move: Any) -> int:
    """The inverse of `nearest_move`. Where moves are placements, a straight drop stands for the one that it reaches."""
    checked = any_move_of(action_for(position, move))
    piece = piece_of(position, checked)
    found = np.flatnonzero(table == action_for(position, first_alike(position.board.rules.piece(piece), checked)))
    if not len(found):
        found = np.flatnonzero(table == action_for(position, placement_for(position.board, piece, checked)))
    return int(found[0])
