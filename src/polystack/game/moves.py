"""Moves, and what makes one legal."""

import operator
from typing import Any, NamedTuple

from polystack.errors import IllegalMoveError
from polystack.game.pieces import DEGREES, Piece
from polystack.kernels.core.dimensions import MAX_WIDTH


class Move(NamedTuple):
    """Turn the piece counter-clockwise by `degrees`, put its left edge in `column` (from 1) and let it fall."""

    column: int
    degrees: int


class Placement(NamedTuple):
    """Where a piece is: a move's column and degrees, and the row of its bottom edge, from 0."""

    column: int
    degrees: int
    row: int
    spin: str = "none"  # no rule set counts spins yet

    @property
    def move(self) -> Move:
        return Move(self.column, self.degrees)


def move_of(action: int) -> Move:
    """The move that a kernel's action stands for."""
    turn, x = divmod(int(action), MAX_WIDTH)
    return Move(x + 1, DEGREES[turn])


def first_alike(piece: Piece, move: Move) -> Move:
    """The same placement with the least rotation, which is how the legal moves name it."""
    cells = piece.shape(move.degrees).cells
    return Move(move.column, next(degrees for degrees in DEGREES if piece.shape(degrees).cells == cells))


def column_and_degrees(move: Any) -> tuple[int, int]:
    """From any pair of whole numbers whose second is a rotation."""
    try:
        column, degrees = map(operator.index, move)
    except (TypeError, ValueError):
        raise IllegalMoveError(f"a move is a pair of whole numbers (column, degrees), not {move!r:.60}") from None
    if degrees not in DEGREES:
        raise IllegalMoveError(f"the rotation must be 0, 90, 180 or 270 degrees, not {degrees}")
    return column, degrees


def action_of(move: Any, piece: Piece, width: int) -> int:
    """The kernels' number for a legal move, given as any pair of whole numbers."""
    column, degrees = column_and_degrees(move)
    span = piece.shapes[degrees // 90].width
    if span > width:
        raise IllegalMoveError(f"piece {piece.name} at {degrees} degrees is {span} wide, and the board only {width}")
    if not 1 <= column <= width - span + 1:
        raise IllegalMoveError(
            f"piece {piece.name} at {degrees} degrees is {span} wide, so on a board {width} wide "
            f"its column must be from 1 to {width - span + 1}, not {column}"
        )
    return degrees // 90 * MAX_WIDTH + column - 1
