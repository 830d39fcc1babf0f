"""The afterstates of the guideline game's placements, slides and spins included."""

from typing import Any

import numpy as np

from polystack.game.afterstates import Afterstates
from polystack.game.engine import Engine
from polystack.game.families.guideline.placements import NO_ROOM, legal_actions
from polystack.game.moves.packed import any_move_of
from polystack.kernels.core import layout
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import FAR, MAX_PLACEMENTS, Array, State, Tables
from polystack.kernels.guideline.geometry import HEIGHT
from polystack.kernels.guideline.referee import fill_lanes, score_all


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
        tables = new_lanes(engine.tables)
        for first in range(0, len(self._actions), MAX_PLACEMENTS):
            part = slice(first, first + MAX_PLACEMENTS)
            fill_lanes(state, engine.tables.shapes, piece, self._actions[part], tables)
            engine.afterstates(
                state, 0, tables, engine.scratch, self.features[part], self.loses[part], self._rows[part]
            )
        self.attack: Array = np.zeros(len(self), np.int64)
        score_all(state, engine.tables.shapes, piece, self._actions, self.attack)


def new_lanes(tables: Tables) -> Tables:
    """Room for `fill_lanes`."""
    lanes = np.zeros_like(tables.placements[:1])
    lanes[0, layout.BOTTOMS : layout.TOPS] = FAR
    return Tables(tables.shapes[:1].copy(), lanes, tables.counts[:1].copy())
