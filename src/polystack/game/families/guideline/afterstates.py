"""The afterstates of the guideline game's placements, slides and spins included."""

from typing import Any

import numpy as np

from polystack.game.afterstates import Afterstates
from polystack.game.engine import Engine
from polystack.game.families.guideline.placements import NO_ROOM, legal_actions
from polystack.game.moves.packed import any_move_of
from polystack.kernels.core import layout
from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.layout import FAR, MAX_PLACEMENTS, Array, State, Tables
from polystack.kernels.guideline.geometry import HEIGHT
from polystack.kernels.guideline.referee import score_all


class GuidelineAfterstates(Afterstates):
    """`moves` holds (column, degrees, row), `attack` is what each would send, and `best` gives a `Placement`.

    A piece that cannot spawn has one entry, which loses: `NO_ROOM`.
    """

    def _list_moves(self, engine: Engine, state: State, piece: int) -> tuple[tuple[Any, ...], Array]:
        self._actions = legal_actions(state, piece)
        moves = tuple(map(any_move_of, self._actions.tolist())) or (NO_ROOM,)
        return moves, np.array([move[:3] for move in moves])

    def _measure(self, engine: Engine, state: State, piece: int) -> None:
        self.features[:] = 0
        self.loses[:] = True
        self._rows = np.zeros((len(self), HEIGHT + PIECE_SPAN), np.uint32)
        for first in range(0, len(self._actions), MAX_PLACEMENTS):
            part = slice(first, first + MAX_PLACEMENTS)
            tables = _tables_with(engine.tables, state, piece, self.moves[part])
            engine.afterstates(
                state, 0, tables, engine.scratch, self.features[part], self.loses[part], self._rows[part]
            )
        self.attack: Array = np.zeros(len(self), np.int64)
        score_all(state, engine.tables.shapes, piece, self._actions, self.attack)


def _tables_with(tables: Tables, state: State, piece: int, moves: Array) -> Tables:
    """For a set of one piece, whose lanes are these placements. Column 0 alone stops each, in the row that it is to have."""
    count = len(moves)
    shapes = tables.shapes[piece, moves[:, 1] // 90]
    lanes = np.zeros((layout.PLACEMENT_FIELDS, MAX_PLACEMENTS), tables.placements.dtype)
    lanes[layout.HEIGHT, :count] = shapes[:, layout.SHAPE_HEIGHT]
    lanes[layout.ROWS : layout.BOTTOMS, :count] = (
        shapes[:, layout.SHAPE_ROWS : layout.SHAPE_BOTTOMS].T << moves[:, 0] - 1
    )
    lanes[layout.BOTTOMS + 1 : layout.BOTTOMS + MAX_WIDTH] = FAR
    lanes[layout.BOTTOMS] = -FAR
    lanes[layout.BOTTOMS, :count] = state["heights"][0] - moves[:, 2]
    return Tables(tables.shapes[piece : piece + 1], lanes[None], np.array([count], np.int64))
