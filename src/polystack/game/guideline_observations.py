"""A guideline position as the arrays that its environment and batched agents show, and its flat actions.

An action is an index into an array of ACTION_SHAPE: [hold, spin, quarter turns, row, column - 1].
"""

import math
from typing import Any

import numpy as np

from polystack.game.moves import Move, Placement
from polystack.game.placements import legal_actions
from polystack.game.position import Position
from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import HOLD, ROW_SHIFT, SPIN_SHIFT, Array
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.guideline.geometry import HEIGHT, KINDS, LETTERS, SPINS, TURNS, WIDTH

ACTION_SHAPE = (2, len(SPINS), TURNS, HEIGHT, WIDTH)
ACTION_COUNT = math.prod(ACTION_SHAPE)

_DISTANCES = np.array([10_000, 1, 1000, 3, 100])  # of a step along each axis: a hold matters most, and a spin least


def observe(position: Position) -> dict[str, Any]:
    """Pieces go by their places in the set. An empty hold is 7."""
    return {
        "board": (position.board.cells != 0).astype(np.int8),
        "piece": np.int64(LETTERS.index(position.piece)),
        "queue": np.array([LETTERS.index(piece) for piece in position.queue], np.int64),
        "hold": np.int64(KINDS if position.hold is None else LETTERS.index(position.hold)),
        "bag": np.array([letter in (position.bag or LETTERS) for letter in LETTERS], np.int8),
        "combo": np.int64(min(position.combo, LONGEST_COMBO)),
        "back_to_back": np.int64(position.back_to_back),
    }


def action_mask(position: Position) -> Array:
    mask = np.zeros(ACTION_SHAPE, np.int8)
    for hold, piece in enumerate(filter(None, (position.piece, position.piece_after_hold))):
        actions = legal_actions(position.board._state, LETTERS.index(piece))
        spins, rows = actions >> SPIN_SHIFT, (actions % (1 << SPIN_SHIFT) >> ROW_SHIFT) - 1
        mask[hold, spins, actions % HOLD // MAX_WIDTH, rows, actions % MAX_WIDTH] = 1
    return mask.ravel()


def flat_action(placement: Placement) -> int:
    column, degrees, row, spin, hold = placement
    return int(np.ravel_multi_index((int(hold), SPINS.index(spin), degrees // 90, row, column - 1), ACTION_SHAPE))


def nearest_move(mask: Array, action: int) -> Placement | Move:
    """The placement that an action stands for, or else the legal one most like it. With none legal, a drop that loses."""
    if not mask[action]:
        if not len(legal := np.flatnonzero(mask)):
            return Move(1, 0)
        steps = np.transpose(np.unravel_index(legal, ACTION_SHAPE)) - np.unravel_index(action, ACTION_SHAPE)
        action = legal[(np.abs(steps) @ _DISTANCES).argmin()]
    hold, spin, turn, row, x = map(int, np.unravel_index(action, ACTION_SHAPE))
    return Placement(x + 1, 90 * turn, row, SPINS[spin], bool(hold))
