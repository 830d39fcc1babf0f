"""The forms in which users write a move. `packed` has the form that the kernels take."""

import operator
from typing import Any, NamedTuple, TypeVar, cast

from polystack.errors import IllegalMoveError
from polystack.game.settings.pieces import DEGREES, Piece
from polystack.text import phrase, shown


class Move(NamedTuple):
    """Turn the piece counter-clockwise by `degrees`, put its left edge in `column` (from 1) and let it fall."""

    column: int
    degrees: int


class Hold(NamedTuple):
    """Hold the current piece, and then place the one that this brings as a `Move` would."""

    column: int
    degrees: int
    hold: bool = True  # so that it never equals a `Move`


class Placement(NamedTuple):
    """Where a piece is: a move's column and degrees, and the row of its bottom edge, from 0.

    Under the guideline and nes rules, this is what a move is.
    """

    column: int
    degrees: int
    row: int
    spin: str = "none"  # or "mini" or "full", for a T under the guideline rules
    hold: bool = False  # whether holding brought the piece

    @property
    def move(self) -> Move:
        return Move(self.column, self.degrees)

    @property
    def whole_move(self) -> Move | Hold:
        """With its hold."""
        return Hold(self.column, self.degrees) if self.hold else self.move


AnyMove = Move | Hold | Placement
MoveKind = TypeVar("MoveKind", bound=AnyMove)


def split_hold(answer: Any) -> tuple[bool, Any]:
    """Whether an answer holds, and its column and degrees or its `Placement`, which are yet to be checked."""
    move = answer if isinstance(answer, tuple) else getattr(answer, "move", answer)  # from an `Explanation`
    if isinstance(move, Placement):
        return bool(move.hold), move
    return (bool(move.hold), move[:2]) if isinstance(move, Hold) else (False, move)


def first_alike(piece: Piece, move: MoveKind) -> MoveKind:
    """The same placement with the least rotation, which is how the legal moves name it."""
    cells = piece.shape(move.degrees).cells
    least = next(degrees for degrees in DEGREES if piece.shape(degrees).cells == cells)
    return cast(MoveKind, move._replace(degrees=least))


def column_and_degrees(move: Any) -> tuple[int, int]:
    """From any pair of whole numbers whose second is a rotation."""
    try:
        column, degrees = map(operator.index, move)
    except (TypeError, ValueError):
        raise IllegalMoveError(f"a move is a pair of whole numbers (column, degrees), not {shown(move, 60)}") from None
    if degrees not in DEGREES:
        raise IllegalMoveError(
            phrase("the rotation must be 0, 90, 180 or 270 degrees, not {given}", given=shown(degrees))
        )
    return column, degrees


def with_hold(move: AnyMove) -> AnyMove:
    return move._replace(hold=True) if isinstance(move, Placement) else Hold(*move[:2])


def as_row(row: Any) -> int:
    try:
        return operator.index(row)
    except TypeError:
        raise IllegalMoveError(f"a row is a whole number, not {shown(row)}") from None
