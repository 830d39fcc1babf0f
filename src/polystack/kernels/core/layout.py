"""The arrays that kernels work on. Importing this does not import Numba.

A row of the board is a bit mask, with column 0 in bit 0. Row 0 is the floor. An *action* is a move as one number,
`turn * MAX_WIDTH + x`, where `turn` counts quarter turns and `x` is the column of the piece's left edge from 0.
HOLD is added to it to hold first. Where pieces can slide, an action may also give its row and its spin, in higher bits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from polystack.kernels.core.dimensions import CLEARING_FEATURES, MAX_PREVIEW, MAX_WIDTH, PIECE_SPAN

Array = NDArray[Any]
State = Any  # one record of STATE

MAX_ROWS = 72  # the tallest board, a piece sticking out of it, and empty rows above
MAX_PLACEMENTS = 4 * MAX_WIDTH
HOLD = MAX_PLACEMENTS
ROW_SHIFT, SPIN_SHIFT = 8, 14  # of an action's row + 1, and of its spin; the whole action fits 16 bits
NOTHING = -1  # in place of a held piece
FALL = -1  # in place of a row: wherever the piece comes to rest
DROPPED = -1  # in place of a spin: the piece fell straight down
SPINS = ("none", "mini", "full")
NO_SPIN, MINI, FULL = range(3)
MOST_PACKETS = 5  # of garbage, that one move makes
MILESTONES = 3
UNIT_BLOCK = 32  # a net has a whole number of blocks of hidden units
FAR = 1 << 13  # a distance that stands for "no cell here" in the 16-bit tables
NO_CELL = 1 << 40  # the same in `Tables.shapes`

STATE = np.dtype(
    [
        ("heights", np.int32, MAX_WIDTH + 16),  # padded, so that a piece's whole span can be read at the right wall
        ("rows", np.int32, MAX_ROWS),  # unused in the tower, where only the heights matter
        ("width", np.int64),
        ("ceiling", np.int64),  # the board's height; 0 for the tower's open top
        ("top", np.int64),  # the tallest column
        ("pieces", np.int64),
        ("lines", np.int64),
        ("cells", np.int64),  # full cells now on the board
        ("over", np.int64),
        ("random_key", np.uint64),  # the key of the random stream that an agent may use, apart from the pieces' stream
        ("clears", np.int64, PIECE_SPAN),  # the moves that cleared 1, 2, ... rows
        ("held", np.int64),
        # These are for `supply`. A `Board` leaves them as they are at the start, since it knows nothing of coming pieces.
        ("queue", np.int8, MAX_PREVIEW + 2),  # the current piece first
        ("known", np.int32),  # the pieces in the queue
        ("preview", np.int32),
        ("bag", np.int32),  # a bit for each piece that is left in it; 0 where there is no bag
        ("can_hold", np.int32),
        # These are for the guideline game.
        ("variant", np.int64),  # of the rules; see `kernels.guideline.geometry`
        ("attack", np.int64),  # in all, before any of it cancelled garbage
        ("combo", np.int64),
        ("streak", np.int64),  # the hard clears in a row. Only TETR.IO's rules count past 1.
        # These are for a score that the counts above do not give.
        ("points", np.int64),
        ("milestones", np.int64, MILESTONES),  # the points on reaching each of some marks that the game sets
        # These are for fights.
        ("frame", np.int64),  # on which the next piece locks
        ("multiplier", np.float64),  # of an attack on that frame
        ("garbage", np.int64),  # the rows that have risen
        ("garbage_rows", np.int64),  # those of them that are still there, which are the lowest rows
        ("garbage_cleared", np.int64),
        ("tally", np.int64),  # the sum of the first packet that each move sent
        ("open_hole", np.int64),  # of a packet that has partly risen, or NOTHING
        ("packets", np.int32, MOST_PACKETS),  # the rows of each that the last move made; some are 0
    ],
    align=True,
)

# Fields of `Tables.shapes[piece, turn]`. The last three are runs of PIECE_SPAN numbers.
SHAPE_WIDTH, SHAPE_HEIGHT, SHAPE_CELLS, SHAPE_PIVOT = range(4)
SHAPE_ROWS = 4  # bit masks, from the bottom
SHAPE_BOTTOMS = SHAPE_ROWS + PIECE_SPAN  # for each column, the row of its lowest cell
SHAPE_TOPS = SHAPE_BOTTOMS + PIECE_SPAN  # and the row above its highest

# Fields of `Tables.placements[piece, field, lane]`. Each distinct way to drop the piece has a lane.
ACTION, HEIGHT = range(2)
PIVOT_ROW, PIVOT_ORDER, PIVOT_ACTION = range(2, 5)  # of the equal-looking turn whose pivot is lowest, then leftmost
ROWS = 5  # PIECE_SPAN bit masks, already shifted to the column
BOTTOMS = ROWS + PIECE_SPAN  # as in the shapes, but for every column of the board
TOPS = BOTTOMS + MAX_WIDTH
PLACEMENT_FIELDS = TOPS + MAX_WIDTH

LANDING_HEIGHT = 0  # first in both lists of features; kernels hold it doubled, which makes it a whole number


class Tables(NamedTuple):
    """What a piece set looks like on a board of one width. Never written to."""

    shapes: Array
    placements: Array  # 16-bit where a row fits that, else 32-bit
    counts: Array  # the lanes in use, for each piece


class Scratch(NamedTuple):
    """Room to weigh the placements of one piece, a lane each. A thread needs its own."""

    rows: Array  # [row, lane]: the board after the placement
    features: Array  # [feature, lane]
    scores: Array  # [lane]: higher is better


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + size].view(dtype).reshape(shape)


def aligned_copy(array: Array) -> Array:
    copy = aligned_zeros(array.shape, array.dtype)
    copy[...] = array
    return copy


def new_states(count: int, width: int, ceiling: int) -> Array:
    """Empty boards."""
    states = aligned_zeros((count,), STATE)
    states["width"] = width
    states["ceiling"] = ceiling
    states["held"] = states["open_hole"] = NOTHING
    states["multiplier"] = 1
    return states


def new_scratch(tables: Tables) -> Scratch:
    lane_type = tables.placements.dtype
    return Scratch(
        aligned_zeros((MAX_ROWS, MAX_PLACEMENTS), lane_type),
        aligned_zeros((len(CLEARING_FEATURES), MAX_PLACEMENTS), lane_type),
        aligned_zeros((MAX_PLACEMENTS,), np.float32),
    )
