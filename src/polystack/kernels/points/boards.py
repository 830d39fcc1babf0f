"""A board as one vector of 16 or 32 lanes, a lane for each column, and the straight drops onto it.

Bit y of a lane is the cell in row y, and the lanes past the wall are full. So placing a piece is one OR, and the full rows
are the AND of all the lanes.
"""

import numpy as np

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import NO_SPIN, SHAPE_BOTTOMS, SHAPE_HEIGHT, SHAPE_WIDTH, Array, aligned_zeros
from polystack.kernels.core.state import action_at, row_of, turn_of, x_of
from polystack.kernels.core.vector import (
    Vector,
    bit_count,
    bit_length,
    common_bits,
    full_like,
    lane_bits,
    load_like,
    lowest_bit,
    maximum,
    store,
    where,
)
from polystack.kernels.jit import inlined

MOST_ROWS = 25  # a lane must also hold the rows that the net looks at above and below the stack
WALL = -1
COLUMNS = np.arange(MAX_WIDTH, dtype=np.int32)


def new_skyline() -> Array:
    """Room for `find_drops`."""
    skyline = aligned_zeros((2, 2 * MAX_WIDTH), np.int32)
    skyline[:] = 2 * MOST_ROWS
    return skyline


@inlined
def with_placement(board: Vector, piece_lanes: Array, piece: int, action: int) -> tuple[Vector, int]:
    """The board after a placement, and the rows that it cleared.

    `piece_lanes[piece, turn]` has the piece on the floor, with its left edge in lane MAX_WIDTH.
    """
    board |= load_like(piece_lanes, (piece, turn_of(action), MAX_WIDTH - x_of(action)), board) << row_of(action)
    full = np.int64(common_bits(board))
    cleared = bit_count(full)
    while full:
        below = (1 << lowest_bit(full)) - 1
        board = where(board == WALL, WALL, (board & below) | ((board >> 1) & ~below))
        full = (full & (full - 1)) >> 1
    return board, cleared


@inlined
def find_drops(skyline: Array, shapes: Array, turns: int, ceiling: int, board: Vector, actions: Array) -> int:
    """Write down the action of each drop that fits, with its row, and return how many there are.

    `shapes` are those of one piece, of which the first `turns` differ.
    """
    store(skyline, (0, 0), bit_length(board))
    count = 0
    for turn in range(turns):
        rows = full_like(board, 0)
        for k in range(shapes[turn, SHAPE_WIDTH]):
            rows = maximum(rows, load_like(skyline, (0, k), board) - shapes[turn, SHAPE_BOTTOMS + k])
        store(skyline, (1, 0), rows)
        columns = lane_bits(rows <= ceiling - shapes[turn, SHAPE_HEIGHT])
        while columns:
            x = lowest_bit(columns)
            columns &= columns - 1
            actions[np.uint64(count)] = action_at(turn, x, skyline[1, x], NO_SPIN)
            count += 1
    return count
