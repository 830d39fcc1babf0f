"""Pictures of one board with a piece in different places, to be compared side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polystack.game.board import NO_PIECE, Board
from polystack.game.moves.forms import Placement
from polystack.game.rules import Rules, piece_number
from polystack.kernels.core.layout import Array

_ROWS_BELOW = 3  # shown under the lowest placement
_MOST_ROWS = 16


@dataclass(frozen=True)
class PlacementPicture:
    """Some rows of the stack, in one colour, and the piece before any row clears. `draw` takes it like a board."""

    rules: Rules
    cells: Array
    base: int

    @property
    def rows(self) -> int:
        return len(self.cells)

    @property
    def height(self) -> int:
        return self.base + self.rows


def in_one_colour(board: Board) -> PlacementPicture:
    """The whole stack, without telling which pieces made it."""
    full = board.cells[: board.height - board.base] != 0
    return PlacementPicture(board.rules, np.where(full, NO_PIECE, 0).astype(np.uint8), board.base)


def pictures_of(board: Board, placed: Sequence[tuple[str, Placement]]) -> list[PlacementPicture]:
    """A picture for each placed piece. All show equally many rows, and the same ones unless they are too far apart."""
    tops = [each.row + board.rules.piece(piece).shape(each.degrees).height for piece, each in placed]
    lowest = max(0, min(each.row for _, each in placed) - _ROWS_BELOW)
    rows = min(max(*tops, board.height) + 1 - lowest, _MOST_ROWS)
    return [_picture(board, *each, max(lowest, top + 1 - rows), rows) for each, top in zip(placed, tops, strict=True)]


def _picture(board: Board, piece: str, placement: Placement, first: int, rows: int) -> PlacementPicture:
    full = np.arange(first, first + rows)[:, None] < board.heights  # below `base`, only the heights are known
    kept = board.cells[max(0, first - board.base) : max(0, first + rows - board.base)]
    start = max(0, board.base - first)
    full[start : start + len(kept)] = kept != 0
    cells = np.where(full, NO_PIECE, 0).astype(np.uint8)
    for x, y in board.rules.piece(piece).shape(placement.degrees).cells:
        cells[placement.row + y - first, placement.column - 1 + x] = piece_number(board.rules, piece) + 1
    return PlacementPicture(board.rules, cells, first)
