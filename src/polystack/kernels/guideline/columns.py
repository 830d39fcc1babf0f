"""A board as one vector, and what a placement or garbage does to it.

    lane     0  1  2 | 3  4  5 ... 12 | 13 14 15
             walls   | the 10 columns | walls          bit y of a lane is the cell in row y; a wall has every bit

A piece is a vector too, so placing it is one OR, and the full rows are the AND of all the lanes.
"""

import numpy as np

from polystack.kernels.core.layout import Array, State
from polystack.kernels.core.state import row_of, turn_of, x_of
from polystack.kernels.core.vector import Vector, common_bits, full_like, lane_bits, load_16, lowest_bit, where
from polystack.kernels.guideline.geometry import CELLS, HEIGHT, KINDS, TURNS, WIDTH
from polystack.kernels.jit import helper, inlined

LANES, FIRST_LANE = 16, 3
ALL_ROWS = (1 << HEIGHT) - 1
UNKNOWN_HOLE = -FIRST_LANE  # a column deep in the wall: a row with its hole there looks full, and never clears
_TOP_BIT = -(1 << 63)

COLUMN_OF_LANE = np.arange(LANES) - FIRST_LANE
_IS_COLUMN = (COLUMN_OF_LANE >= 0) & (COLUMN_OF_LANE < WIDTH)
EMPTY_BOARD = np.where(_IS_COLUMN, 0, -1).astype(np.int64)
_BIT_OF_LANE = np.where(_IS_COLUMN, 1 << np.maximum(COLUMN_OF_LANE, 0), 0).astype(np.int64)


def _piece_lanes() -> Array:
    """[piece, turn]: the piece on the floor, with its left edge at index LANES. A load from further left shifts it."""
    lanes = np.zeros((KINDS, TURNS, 2 * LANES), np.int64)
    for piece, turn in np.ndindex(KINDS, TURNS):
        for x, y in CELLS[piece, turn]:
            lanes[piece, turn, LANES + x] |= 1 << y
    return lanes


_PIECE_LANES = _piece_lanes()


@inlined
def empty_board() -> Vector:
    return load_16(EMPTY_BOARD, 0)


@inlined
def columns_of(state: State) -> Vector:
    """From a state's rows."""
    board = empty_board()
    bits = load_16(_BIT_OF_LANE, 0)
    for y in range(state.top):
        board = where((bits & state.rows[y]) != 0, board | (1 << y), board)
    return board


@inlined
def cells_of(board: Vector) -> Vector:
    """Without the walls."""
    return board & ~empty_board()


@inlined
def has_any(mask: Vector) -> bool:
    return lane_bits(mask != 0) != 0


@inlined
def is_below(board: Vector, row: int) -> bool:
    """Whether this row and all above it are empty."""
    return not has_any(cells_of(board) >> row)


@inlined
def with_piece(board: Vector, piece: int, action: int) -> tuple[Vector, int]:
    """The board after a placement, and a bit for each row that it cleared."""
    board |= load_16(_PIECE_LANES, (piece, turn_of(action), LANES - FIRST_LANE - x_of(action))) << row_of(action)
    cleared = full = common_bits(board)
    while full:
        below = (1 << lowest_bit(full)) - 1
        board = (board & below) | ((board >> 1) & ~below) | (empty_board() & _TOP_BIT)
        full = (full & (full - 1)) >> 1
    return board, cleared


@inlined
def with_garbage_row(board: Vector, hole: int) -> Vector:
    return (board << 1) | where(load_16(COLUMN_OF_LANE, 0) == hole, full_like(board, 0), 1)


@helper
def with_garbage(board: Vector, rows: int, hole: int) -> Vector:
    """The rows stop rising once a cell is out of the board."""
    for _ in range(min(rows, HEIGHT + 1)):
        board = with_garbage_row(board, hole) if is_below(board, HEIGHT + 1) else board
    return board
