"""What the net sees of a guideline position. Each input is a row of its table, so these are part of the model format.

SURFACE   for each column: its neighbours' cells around its top, and how nearly full its next two rows are
HEIGHTS   for each column: its height
STEPS     for each four columns: the steps between them
HOLE      for each column with a hole: the cells around the highest,
COVER     and how deep that lies, and how many gaps the column has
ROWS      for each row: its empty and its covered cells, and whether the row below has one gap or any cover
TOP       the stack's height, and whether garbage may come
CHAIN     the combo and back-to-back
PIECES    the held piece and the next
WAITS     how soon a T and an I come
"""

import math
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import NOTHING, Array
from polystack.kernels.core.vector import (
    Vector,
    as_int32,
    bit_count,
    bit_length,
    count_bits,
    from_left,
    from_right,
    full_like,
    lane_bits,
    largest,
    load_16,
    load_columns,
    lowest_bit,
    mask_of_bits,
    maximum,
    minimum,
    store,
    where,
)
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.guideline.columns import LANES
from polystack.kernels.guideline.geometry import I_PIECE, KINDS, T_PIECE, WIDTH
from polystack.kernels.jit import helper, inlined

ROWS_SEEN = 26
_LONGEST_WAIT = 11
_WAIT_WITHOUT_A_BAG = KINDS - 1

# The range of each digit of each family's code.
FAMILIES = {
    "surface": (32, 32, 4, 4),
    "heights": (WIDTH, ROWS_SEEN + 1),
    "steps": (WIDTH - 3, 7, 7, 7),
    "hole": (32, 32, 4),
    "cover": (8, 8),
    "rows": (WIDTH + 1, 4, 2, 2),
    "top": (2, ROWS_SEEN + 1),
    "chain": (LONGEST_COMBO + 1, 2),
    "pieces": (KINDS + 1, KINDS + 1),
    "waits": (_LONGEST_WAIT + 1, _LONGEST_WAIT + 1),
}
STARTS = [0, *np.cumsum([math.prod(digits) for digits in FAMILIES.values()]).tolist()]
SURFACE, HEIGHTS, STEPS, HOLE, COVER, ROWS, TOP, CHAIN, PIECES, WAITS, TABLE_ROWS = STARTS

ROOM = 192  # for the inputs, the lanes that are stored beyond them, and two vectors at the end
_SPARE = ROOM - 2 * LANES
_OTHER_SPARE = ROOM - LANES
_LANE_NUMBERS = np.arange(LANES, dtype=np.int32)
_ROW_LANES = np.zeros(32, np.int16)


class Coming(NamedTuple):
    """What is known of the pieces after a move."""

    piece: int  # the next, or NOTHING
    waits: int  # four bits for each piece of the set; see `wait_in`


@inlined
def _wait_for(piece: int, queue: Array, first: int, known: int, bag: int) -> int:
    for k in range(first, known):
        if queue[k] == piece:
            return k - first
    beyond = _WAIT_WITHOUT_A_BAG
    if bag:
        beyond = bit_count(bag) // 2 if bag >> piece & 1 else bit_count(bag) + KINDS // 2
    return min(max(known - first, 0) + beyond, _LONGEST_WAIT - 1)


@helper
def coming_after(queue: Array, first: int, known: int, bag: int) -> Coming:
    """`queue[first:known]` comes next, and then a piece from the bag."""
    waits = 0
    for piece in range(KINDS):
        waits |= _wait_for(piece, queue, first, known, bag) << 4 * piece
    return Coming(np.int64(queue[first]) if first < known else NOTHING, waits)  # type: ignore[arg-type]


@inlined
def wait_in(waits: int, piece: int) -> int:
    """The pieces that are expected to come before this one."""
    return waits >> 4 * piece & 15


@inlined
def _clip(vector: Vector, low: int, high: int) -> Vector:
    return minimum(maximum(vector, low), high)


@inlined
def _rows_with_bit(inputs: Array, start: int) -> Vector:
    """A lane for each row: how many of the columns at `inputs[start:]` have that bit."""
    counts = load_columns(_ROW_LANES, 0)
    for x in range(WIDTH):
        counts = where(mask_of_bits(inputs[start + x]), counts + 1, counts)
    return counts


@inlined
def _level_in(counts: Vector, least: int, rows: Vector) -> Vector:
    """For each column: the count in its row, less `least`, from 0 to 3."""
    level = full_like(rows, 0)
    for more in range(3):
        level += (full_like(rows, lane_bits(counts > least + more)) >> rows) & 1
    return level


@inlined
def _describe_skyline(inputs: Array, left: Vector, right: Vector, heights: Vector, empty: Vector) -> int:
    around = ((left >> (heights + 1)) & 31) << 9 | ((right >> (heights + 1)) & 31) << 4
    store(inputs, 0, SURFACE + (around | _level_in(empty, 1, heights) << 2 | _level_in(empty, 3, heights + 1)))
    columns = load_16(_LANE_NUMBERS, 0)
    store(inputs, WIDTH, HEIGHTS + columns * (ROWS_SEEN + 1) + heights)
    step = _clip(from_right(heights, 0) - heights, -3, 3) + 3
    next_step = from_right(step, 0)
    store(inputs, 2 * WIDTH, STEPS + ((columns * 7 + step) * 7 + next_step) * 7 + from_right(next_step, 0))
    return 3 * WIDTH - 3


@inlined
def _describe_holes(inputs: Array, count: int, sides: tuple[Vector, Vector, Vector], holes: Vector) -> int:
    left, own, right = sides
    row = maximum(bit_length(holes) - 1, 0)
    store(inputs, _SPARE, HOLE + (((left >> row) & 31) << 7 | ((right >> row) & 31) << 2 | (own >> row) & 3))
    depth = _clip(bit_length(own) - row - 4, 0, 7)
    gaps = _clip(count_bits(holes & ~(holes >> 1)) - 1, 0, 7)
    store(inputs, _OTHER_SPARE, COVER + depth * 8 + gaps)
    lanes = lane_bits(holes != 0)
    while lanes:
        x = np.uint64(lowest_bit(lanes))
        inputs[np.uint64(count)] = inputs[_SPARE + x]
        inputs[np.uint64(count + 1)] = inputs[_OTHER_SPARE + x]
        lanes = lanes & (lanes - 1)
        count = count + 2
    return count


@inlined
def _describe_rows(inputs: Array, count: int, empty: Vector, covered: Vector) -> None:
    none = full_like(empty, 0)
    for_next_row = where(covered > 0, 2, none) + where(empty == 1, 1, none)
    store(inputs, count, ROWS + as_int32(empty * 16 + minimum(covered, 3) * 4 + from_left(for_next_row, 0)))


@inlined
def describe_board(inputs: Array, board: Vector, under_attack: int) -> int:
    """Write the board's inputs, and return how many there are."""
    cells = from_right(from_right(from_right(as_int32(board), 0), 0), 0)  # column 0 is now in lane 0
    is_column = load_16(_LANE_NUMBERS, 0) < WIDTH
    cells = where(is_column, cells & ((1 << ROWS_SEEN) - 1), 0)
    heights = bit_length(cells)
    holes = ~cells & ((1 << heights) - 1)
    top = largest(heights)
    store(inputs, _SPARE, ~cells)
    store(inputs, _OTHER_SPARE, holes)
    empty, covered = _rows_with_bit(inputs, _SPARE), _rows_with_bit(inputs, _OTHER_SPARE)
    own = where(is_column, cells << 2 | 3, -1)  # on two rows of floor
    left, right = from_left(own, -1), from_right(own, -1)
    count = _describe_skyline(inputs, left, right, heights, empty)
    count = _describe_holes(inputs, count, (left, own, right), holes)
    _describe_rows(inputs, count, empty, covered)
    inputs[np.uint64(count + top)] = TOP + under_attack * (ROWS_SEEN + 1) + top
    return count + top + 1


@inlined
def describe_supply(inputs: Array, count: int, held: int, combo: int, back_to_back: int, coming: Coming) -> int:
    """Add the other inputs, and return how many there are in all."""
    until_t = 0 if held == T_PIECE else wait_in(coming.waits, T_PIECE) + 1
    until_i = 0 if held == I_PIECE else wait_in(coming.waits, I_PIECE) + 1
    inputs[np.uint64(count)] = CHAIN + min(combo, LONGEST_COMBO) * 2 + back_to_back
    inputs[np.uint64(count + 1)] = PIECES + (held + 1) * (KINDS + 1) + coming.piece + 1
    inputs[np.uint64(count + 2)] = WAITS + until_t * (_LONGEST_WAIT + 1) + until_i
    return count + 3
