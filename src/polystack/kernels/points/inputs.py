"""How the net of points sees a board: as a short list of rows of its table.

Inputs come in families. `starts[family, x]` is the table's row for code 0 of a family at column x, and
`agents.learned.points.layout` lays the table out to match. Each mode of the net has starts of its own.

    . . . . . . . . . .      LEVEL, STEPS, TOP   each column's height, the steps from it, and the cells around its top
    # # . . # # # # . .      CAVE, BURIED        the cells around each column's highest hole, and what lies on it
    # # # # # # # # # .      ROW                 how many cells each row lacks, and how many of those are covered
    # # . # # # # # # .      WELL                the lowest column, and the rows that wait for it alone
    # # # # # # # # # .      REACH               the stack on the way to each wall
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import Array
from polystack.kernels.core.vector import (
    Vector,
    bit_count,
    bit_length,
    count_bits,
    from_left,
    from_right,
    full_like,
    lane_bits,
    largest,
    load_like,
    lowest_bit,
    maximum,
    minimum,
    smallest,
    store,
    total,
    where,
)
from polystack.kernels.jit import inlined
from polystack.kernels.points.boards import COLUMNS, MOST_ROWS, WALL

FAMILIES = 11
LEVEL, STEPS, TOP, CAVE, BURIED, ROW, WELL, REACH, COLOUR, HELD, SITUATION = range(FAMILIES)
MOST_INPUTS = 7 * MAX_WIDTH + MOST_ROWS

STEP = 3  # steps are told apart up to this size
PIT_DEPTHS = 4
MOST_LACKING = 9
MOST_READY = 8
MOST_SURPLUS = 7


class PointsView(NamedTuple):
    width: int
    floor: int  # the rows that the net sees below the board, if that is lower than its own
    levels: int  # the heights that the net tells apart
    starts: Array  # [mode, family, column]
    spare: Array  # room for two vectors


@inlined
def _up_to(values: Vector, most: int) -> Vector:
    return minimum(maximum(values, 0), most)


@inlined
def _append(inputs: Array, count: int, starts: Array, family: int, codes: Vector, windows: int) -> int:
    store(inputs, count, load_like(starts, (family, 0), codes) + codes)
    return count + windows


@inlined
def _append_one(inputs: Array, count: int, row: int) -> int:
    inputs[np.uint64(count)] = row
    return count + 1


@inlined
def _append_rows(
    inputs: Array, count: int, start: int, board: Vector, holes: Vector, top: int, lowest: int
) -> tuple[int, int, int]:
    """Also return how many cells each row lacks besides one, up to 3, as the masks of its low and its high bit."""
    low_bits = high_bits = -1 << top
    for y in range(top):
        lacking = bit_count(lane_bits((board & (1 << y)) == 0)) - 1
        covered = bit_count(lane_bits((holes & (1 << y)) != 0))
        count = _append_one(
            inputs, count, start + (min(lacking, MOST_LACKING) * 4 + min(covered, 3)) * 2 + (y >= lowest)
        )
        low_bits |= (min(lacking, 3) & 1) << y
        high_bits |= (min(lacking, 3) >> 1) << y
    return count, low_bits, high_bits


@inlined
def _append_holes(
    inputs: Array, count: int, view: PointsView, starts: Array, board: Vector, heights: Vector, holes: Vector
) -> int:
    """Each column's highest hole is seen with the cells from two rows below it to one above."""
    at = maximum(bit_length(holes) - 1, 0)
    floored = board << 2 | 3
    left = from_left(floored, WALL) >> (at + 1) & 15
    right = from_right(floored, WALL) >> (at + 1) & 15
    none = full_like(board, 0)
    open_sides = where(from_left(heights, 32) <= at, 1, none) + where(from_right(heights, 32) <= at, 1, none)
    caves = open_sides << 10 | left << 6 | right << 2 | (floored >> at & 3)
    buried = _up_to(heights - at - 2, 7) * 4 + _up_to(count_bits(holes) - 1, 3)
    store(view.spare, (0, 0), load_like(starts, (CAVE, 0), board) + caves)
    store(view.spare, (1, 0), load_like(starts, (BURIED, 0), board) + buried)
    columns = lane_bits(holes != 0)
    while columns:
        count = _append_one(inputs, count, view.spare[0, lowest_bit(columns)])
        count = _append_one(inputs, count, view.spare[1, lowest_bit(columns)])
        columns &= columns - 1
    return count


@inlined
def _append_surface(
    inputs: Array, count: int, view: PointsView, starts: Array, board: Vector, heights: Vector, lacking: Vector
) -> int:
    rise = from_right(heights, 32) - heights
    pits = _up_to(minimum(from_left(heights, 32) - heights, rise), PIT_DEPTHS - 1)
    count = _append(inputs, count, starts, LEVEL, (heights + view.floor) * PIT_DEPTHS + pits, view.width)
    first = _up_to(rise + STEP, 2 * STEP)
    second = from_right(first, 0)
    steps = (first * (2 * STEP + 1) + second) * (2 * STEP + 1) + from_right(second, 0)
    count = _append(inputs, count, starts, STEPS, steps, view.width - 3)
    rows = heights & 31
    sides = (from_left(board, WALL) >> rows & 7) << 3 | (from_right(board, WALL) >> rows & 7)
    return _append(inputs, count, starts, TOP, sides << 4 | lacking, view.width)


@inlined
def _append_reach(inputs: Array, count: int, view: PointsView, starts: Array, heights: Vector) -> int:
    """For each wall: the tallest column between it and the middle, and the column at the wall."""
    columns = load_like(COLUMNS, 0, heights)
    middle = view.width // 2
    levels = heights + view.floor
    store(view.spare, (0, 0), levels)
    left = largest(where((columns > 0) & (columns <= middle), levels, 0))
    right = largest(where((columns >= middle) & (columns < view.width - 1), levels, 0))
    last = view.spare[0, np.uint64(view.width - 1)]
    count = _append_one(inputs, count, starts[REACH, 0] + left * view.levels + view.spare[0, 0])
    return _append_one(inputs, count, starts[REACH, 0] + (view.levels + right) * view.levels + last)


@inlined
def describe_board(view: PointsView, board: Vector, mode: int, situation: int, held: int, inputs: Array) -> int:
    """Write down the inputs, and return how many there are. `situation` is a code for what else the net is told."""
    starts = view.starts[np.uint64(mode)]
    columns = load_like(COLUMNS, 0, board)
    inside = columns < view.width
    heights = bit_length(board)
    holes = where(inside, ~board & (1 << (heights & 31)) - 1, 0)
    lowest = smallest(heights * MAX_WIDTH + (MAX_WIDTH - 1 - columns))  # of equals, the one to the right
    bottom = lowest // MAX_WIDTH
    top = largest(where(inside, heights, 0))

    count, low_bits, high_bits = _append_rows(inputs, 0, starts[ROW, 0], board, holes, top, bottom)
    lacking = (high_bits >> (heights & 31) & 3) << 2 | (low_bits >> (heights & 31) & 3)
    count = _append_surface(inputs, count, view, starts, board, heights, lacking)
    holed = bit_count(lane_bits(holes != 0))
    if holed:
        count = _append_holes(inputs, count, view, starts, board, heights, holes)
    count = _append_reach(inputs, count, view, starts, heights)

    ready = min(lowest_bit((low_bits | high_bits) >> bottom), MOST_READY)
    well = MAX_WIDTH - 1 - (lowest & (MAX_WIDTH - 1))
    count = _append_one(inputs, count, starts[WELL, np.uint64(well)] + ready * 4 + min(holed, 3))
    odd = where(inside, heights & 1, 0)
    surplus = total(where(columns & 1 == 0, odd, 0 - odd))  # of one colour, were the board a chessboard
    count = _append_one(inputs, count, starts[COLOUR, 0] + min(abs(surplus), MOST_SURPLUS))
    count = _append_one(inputs, count, starts[HELD, 0] + held + 1)
    return _append_one(inputs, count, starts[SITUATION, 0] + situation)
