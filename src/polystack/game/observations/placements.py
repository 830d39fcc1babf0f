"""One position as the arrays that `gym.game_env` and batched agents show, under rules that Python referees.

A *flat action* is an index into an array of `action_shape`: [hold, spin, quarter turns, row, column - 1]. A straight
drop stands in the top row.
"""

from typing import Any

import numpy as np

from polystack.game.board import picture_rows
from polystack.game.movement import placement_for
from polystack.game.moves.forms import AnyMove, Move, first_alike
from polystack.game.moves.packed import any_move_of, parts_of
from polystack.game.position import Position, action_for, piece_of
from polystack.game.rules import Rules, piece_number
from polystack.game.settings.pieces import DEGREES
from polystack.kernels.core.layout import HOLD, SPINS, Array
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.learning.placements import DISTANCES

NOT_LEGAL = -1


def action_shape(rules: Rules) -> tuple[int, ...]:
    return 2, len(SPINS), len(DEGREES), picture_rows(rules), rules.width


def observe(position: Position) -> dict[str, Any]:
    """Pieces go by their places in the set. An empty hold is the number after the last."""
    letters = position.board.rules.letters
    shown = {
        "board": (position.board.picture != 0).astype(np.int8),
        "piece": np.int64(letters.index(position.piece)),
        "queue": np.array([letters.index(piece) for piece in position.queue], np.int64),
        "hold": np.int64(len(letters) if position.hold is None else letters.index(position.hold)),
        "bag": np.array([letter in (position.bag or letters) for letter in letters], np.int8),
        "combo": np.int64(min(position.combo, LONGEST_COMBO)),
        "back_to_back": np.int64(position.back_to_back),
    }
    return {name: value for name, value in shown.items() if value.size}


def legal_table(position: Position) -> Array:
    """The kernels' action for each flat action that is legal, and NOT_LEGAL for each other one."""
    rules = position.board.rules
    table = np.full(action_shape(rules), NOT_LEGAL, np.int32)
    for holds, piece in enumerate(filter(None, (position.piece, position.piece_after_hold))):
        actions = rules.family.legal_actions(position.board, piece_number(rules, piece))
        table[holds, *parts_of(actions)] = actions + HOLD * holds
    return table


def nearest_move(table: Array, flat_action: int) -> AnyMove:
    """The move that a flat action stands for, or else the legal one most like it. With none legal, a drop that loses."""
    if table.flat[flat_action] == NOT_LEGAL:
        if not len(legal := np.flatnonzero(table != NOT_LEGAL)):
            return Move(1, 0)
        steps = np.transpose(np.unravel_index(legal, table.shape)) - np.unravel_index(flat_action, table.shape)
        flat_action = legal[(np.abs(steps) @ DISTANCES).argmin()]
    return any_move_of(table.flat[flat_action])


def flat_action_of(table: Array, position: Position, move: Any) -> int:
    """The inverse of `nearest_move`. Where moves are placements, a straight drop stands for the one that it reaches."""
    checked = any_move_of(action_for(position, move))
    piece = piece_of(position, checked)
    found = np.flatnonzero(table == action_for(position, first_alike(position.board.rules.piece(piece), checked)))
    if not len(found):
        found = np.flatnonzero(table == action_for(position, placement_for(position.board, piece, checked)))
    return int(found[0])
