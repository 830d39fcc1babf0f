"""Moves as the kernels take them, and every conversion to and from that form.

An *action* is what a player chooses, as one number (see `kernels.core.layout`). A `PackedMove` adds which pieces it moved
and where the piece came to rest. A *log* is an array with one `PackedMove` in each line.
"""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from polystack.errors import IllegalMoveError
from polystack.game.moves.forms import AnyMove, Hold, Move, Placement, column_and_degrees
from polystack.game.settings.pieces import DEGREES, Piece
from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import DROPPED, FALL, HOLD, NOTHING, ROW_SHIFT, SPIN_SHIFT, SPINS, Array
from polystack.text import phrase, shown


class PackedMove(NamedTuple):
    piece: int  # the one that is placed, by its place in the set
    action: int  # the turn and the column alone
    row: int = FALL
    into_hold: int = NOTHING  # the piece that the move puts there
    spin: int = DROPPED


LOG_COLUMNS = len(PackedMove._fields)


def new_log(moves: int = 0) -> Array:
    return np.zeros((moves, LOG_COLUMNS), np.int64)


def log_of(*moves: PackedMove) -> Array:
    return np.fromiter(chain.from_iterable(moves), np.int64, len(moves) * LOG_COLUMNS).reshape(-1, LOG_COLUMNS)


def action_of(move: Any, piece: Piece, width: int) -> int:
    """The action of a straight drop between the walls, given as any pair of whole numbers."""
    column, degrees = column_and_degrees(move)
    span = piece.shapes[degrees // 90].width
    if span > width:
        raise IllegalMoveError(
            phrase("{piece}, and the board only {width}", piece=_size_of(piece, degrees), width=width)
        )
    if not 1 <= column <= width - span + 1:
        raise IllegalMoveError(
            phrase(
                "{piece}, so on a board {width} wide its column must be from 1 to {last}, not {column}",
                piece=_size_of(piece, degrees),
                width=width,
                last=width - span + 1,
                column=shown(column),
            )
        )
    return degrees // 90 * MAX_WIDTH + column - 1


def _size_of(piece: Piece, degrees: int) -> str:
    span = piece.shape(degrees).width
    return phrase("piece {piece} at {degrees} degrees is {span} wide", piece=piece.name, degrees=degrees, span=span)


def with_row(action: int, row: int, spin: int = 0) -> int:
    return action + ((row + 1) << ROW_SHIFT) + (spin << SPIN_SHIFT)


def parts_of(action: Any) -> tuple[Any, Any, Any, Any]:
    """The spin, the quarter turns, the row and the column from 0, of an action or an array of them.

    A straight drop's row is FALL.
    """
    row = (action % (1 << SPIN_SHIFT) >> ROW_SHIFT) - 1
    return action >> SPIN_SHIFT, action % HOLD // MAX_WIDTH, row, action % MAX_WIDTH


def move_of(action: int) -> Move:
    """The column and the degrees of an action."""
    turn, x = divmod(int(action) % HOLD, MAX_WIDTH)
    return Move(x + 1, DEGREES[turn])


def any_move_of(action: int) -> AnyMove:
    """The whole move, with its hold, its row and its spin."""
    spin, _, row, _ = parts_of(int(action))
    if row != FALL:
        return Placement(*move_of(action), row, SPINS[spin], bool(action & HOLD))
    return Hold(*move_of(action)) if action & HOLD else move_of(action)


def pack(piece: int, action: int) -> PackedMove:
    """The move that an action makes with this piece, apart from its hold."""
    if action < 1 << ROW_SHIFT:
        return PackedMove(piece, action % HOLD)
    spin, _, row, _ = parts_of(action)
    return PackedMove(piece, action % HOLD, row, NOTHING, spin)


def placement_of(move: PackedMove | Array) -> Placement:
    _, action, row, into_hold, spin = map(int, move)
    return Placement(*move_of(action), row, SPINS[max(spin, 0)], into_hold != NOTHING)


def drops_in(log: Array, letters: str) -> list[tuple[str, Move]]:
    """Each piece that fell straight down, with its column and degrees."""
    return [(letters[piece], move_of(action)) for piece, action, _, _, spin in log.tolist() if spin == DROPPED]


def actions_in(log: Array) -> list[int]:
    """The actions from which a game can make the same moves again."""
    return [
        (action if spin == DROPPED else with_row(action, row, spin)) + (0 if into_hold == NOTHING else HOLD)
        for _, action, row, into_hold, spin in log.tolist()
    ]
