"""What the games share whose legal moves are placements: a piece may be slid or turned in under an overhang."""

from typing import Any

import numpy as np

from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.engine import Engine
from polystack.game.families.family import Family
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import any_move_of
from polystack.kernels.core import layout
from polystack.kernels.core.afterstates import fill_lanes
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import FALL, FAR, MAX_PLACEMENTS, Array, State, Tables
from polystack.text import phrase, shown

# The one move of a piece that cannot spawn. It is played as a straight drop, which the stack bars, so it loses.
NO_ROOM = Placement(1, 0, FALL)


class PlacementAfterstates(Afterstates):
    """`moves` holds (column, degrees, row), and `best` gives a `Placement`.

    A piece that cannot spawn has one entry, which loses: `NO_ROOM`.
    """

    def __init__(self, board: Board, piece: int) -> None:
        self._actions = board.rules.family.legal_actions(board, piece)
        super().__init__(board.rules, board.engine, board.state, piece)

    def _list_moves(self, engine: Engine, state: State, piece: int) -> tuple[tuple[Any, ...], Array]:
        moves = tuple(map(any_move_of, self._actions.tolist())) or (NO_ROOM,)
        return moves, np.array([move[:3] for move in moves])

    def _measure(self, engine: Engine, state: State, piece: int) -> None:
        self.features[:] = 0
        self.loses[:] = True
        self._rows = np.zeros((len(self), state["ceiling"] + PIECE_SPAN), np.uint32)
        tables = new_lanes(engine.tables)
        for first in range(0, len(self._actions), MAX_PLACEMENTS):
            part = slice(first, first + MAX_PLACEMENTS)
            fill_lanes(state, engine.tables.shapes, piece, self._actions[part], tables)
            engine.afterstates(
                state, 0, tables, engine.scratch, self.features[part], self.loses[part], self._rows[part]
            )


def new_lanes(tables: Tables) -> Tables:
    """Room for `fill_lanes`."""
    lanes = np.zeros_like(tables.placements[:1])
    lanes[0, layout.BOTTOMS : layout.TOPS] = FAR
    return Tables(tables.shapes[:1].copy(), lanes, tables.counts[:1].copy())


class Placing(Family):
    """A subclass gives `legal_actions`, `check_move`, `check_slide` and `lock`."""

    def legal_moves(self, board: Board, piece: int) -> tuple[Any, ...]:
        return tuple(map(any_move_of, self.legal_actions(board, piece).tolist()))

    def afterstates(self, board: Board, piece: int) -> Afterstates:
        return PlacementAfterstates(board, piece)


def describe_placement(letter: str, placement: Placement) -> str:
    return phrase(
        "piece {piece} at {degrees} degrees in column {column} and row {row}",
        piece=letter,
        degrees=placement.degrees,
        column=placement.column,
        row=shown(int(placement.row)),
    )
