"""What a net for fights sees, beyond the `inputs` of every guideline net. These too are part of the model format.

SLOTS       for each piece that could spin somewhere: the most rows that it would clear, and how soon it comes
PENDING     the rows of garbage that wait, counted by fours and ones, and whether a combo goes on
PRESSURE    those rows on top of the stack's height,
CENTRE      and on top of the height of the columns where pieces appear
STREAK      the hard clears in a row, counted by fours and ones
RIVAL       the other player's height, streak and combo

A count by fours lists one input again for each four, so the net has a fair guess for counts that training never met.
"""

import math

import numpy as np

from polystack.kernels.core.layout import Array
from polystack.kernels.core.vector import (
    Vector,
    bit_count,
    bit_length,
    common_bits,
    lane_bits,
    largest,
    load_16,
    lowest_bit,
    where,
)
from polystack.kernels.guideline.columns import COLUMN_OF_LANE, cells_of, has_any
from polystack.kernels.guideline.flood import BOARD, fitting, get, resting, set_board
from polystack.kernels.guideline.geometry import CELLS, DISTINCT_TURNS, KINDS, LETTERS, T_PIECE, TETRIO, TURNS
from polystack.kernels.guideline.moves import stuck, t_corners
from polystack.kernels.guideline.searching import inputs as usual
from polystack.kernels.jit import helper, inlined

MOST_COUNTED = 47  # of pending rows and of a streak
_TALLEST = 32
_LONGEST_WAIT = 8
_FULL_T = KINDS  # the kind of slot in which a T spins fully; the others go by their pieces
_STREAK_LEVELS = np.array([0, *[1] * 4, *[2] * 4, *[3] * 6, 4], np.int64)

# The range of each digit of each family's code.
FAMILIES = {
    "slots": (KINDS + 1, 4, _LONGEST_WAIT + 1),
    "pending": (4, 4, 2),
    "four_pending": (1,),
    "pressure": (_TALLEST + 1,),
    "centre": (_TALLEST + 1, 3),
    "streak": (4, 4),
    "four_streak": (1,),
    "rival": (6, 5, 2),
}
STARTS = (usual.TABLE_ROWS + np.cumsum([0, *map(math.prod, FAMILIES.values())])).tolist()
SLOTS, PENDING, FOUR_PENDING, PRESSURE, CENTRE, STREAK, FOUR_STREAK, RIVAL, TABLE_ROWS = STARTS
LOOKS = TABLE_ROWS - RIVAL

_J, _L, _S, _Z = (LETTERS.index(letter) for letter in "jlsz")
_ROW_CELLS = (CELLS[..., 1, None] == np.arange(4)).sum(axis=2)  # [piece, turn, row]: its cells in that row
_IS_CENTRAL = np.isin(COLUMN_OF_LANE, (3, 4, 5, 6)).astype(np.int64)


@helper
def _most_cleared(board: Vector, places: Vector, piece: int, turn: int) -> int:
    """The most rows that the piece clears from any of these places."""
    most = 0
    rows = ~common_bits(~places)
    while rows:
        cleared = 0
        for k in range(3):
            gaps = bit_count(lane_bits((board >> (lowest_bit(rows) + k)) & 1 == 0))
            cleared += 0 < gaps == _ROW_CELLS[piece, turn, k]
        most = max(most, cleared)
        rows &= rows - 1
    return most


@inlined
def _with_slot(most: int, masks: Array, piece: int, turn: int, is_full: bool) -> int:
    """The rows that a spin into this turn would clear, if more than `most`. Whether it can get there is not asked."""
    if turn >= DISTINCT_TURNS[piece]:
        return most
    fits = fitting(masks, piece, turn)
    three_corners, both_in_front = t_corners(masks, turn)
    places = resting(fits) & three_corners & both_in_front if is_full else stuck(fits)
    return max(most, _most_cleared(get(masks, BOARD, 0), places, piece, turn)) if has_any(places) else most


@inlined
def _describe_slot(inputs: Array, count: int, masks: Array, kind: int, held: int, waits: int) -> int:
    piece = T_PIECE if kind == _FULL_T else kind
    most = -1
    for turn in range(TURNS):
        most = _with_slot(most, masks, piece, turn, kind == _FULL_T)
    wait = 0 if piece == held else min(usual.wait_in(waits, piece) + 1, _LONGEST_WAIT)
    inputs[np.uint64(count)] = SLOTS + (kind * 4 + most) * (_LONGEST_WAIT + 1) + wait
    return count + (most >= 0)


@helper
def describe_slots(inputs: Array, count: int, masks: Array, board: Vector, variant: int, held: int, waits: int) -> int:
    """`masks` are narrow ones to work in. An I and an O seldom spin, and are left out."""
    set_board(masks, board)
    count = _describe_slot(inputs, count, masks, _FULL_T, held, waits)
    if variant == TETRIO:
        count = _describe_slot(inputs, count, masks, T_PIECE, held, waits)
        count = _describe_slot(inputs, count, masks, _J, held, waits)
        count = _describe_slot(inputs, count, masks, _L, held, waits)
        count = _describe_slot(inputs, count, masks, _S, held, waits)
        count = _describe_slot(inputs, count, masks, _Z, held, waits)
    return count


@inlined
def heights_of(board: Vector) -> tuple[int, int]:
    """The stack's height, and that of the columns where pieces appear."""
    heights = bit_length(cells_of(board))
    return largest(heights), largest(where(load_16(_IS_CENTRAL, 0) != 0, heights, 0))


@inlined
def look_of(top: int, combo: int, streak: int) -> int:
    """What the other player's net sees of a player, as a number below LOOKS."""
    return (min(top // 4, 5) * 5 + _STREAK_LEVELS[min(streak, len(_STREAK_LEVELS) - 1)]) * 2 + (combo > 0)


@inlined
def _by_fours_and_ones(number: int) -> int:
    return min(number >> 2, 3) * 4 + (number & 3)


@inlined
def describe_fight(
    inputs: Array, count: int, heights: tuple[int, int], pending: int, combo: int, streak: int, rivals_look: int
) -> int:
    """Add the inputs other than the slots, and return how many there are in all."""
    pending = min(pending, MOST_COUNTED)
    streak = min(streak, MOST_COUNTED)
    inputs[np.uint64(count)] = PENDING + _by_fours_and_ones(pending) * 2 + (combo > 0)
    inputs[np.uint64(count + 1)] = PRESSURE + min(heights[0] + pending, _TALLEST)
    inputs[np.uint64(count + 2)] = CENTRE + min(heights[1] + pending, _TALLEST) * 3 + min((pending + 7) >> 3, 2)
    inputs[np.uint64(count + 3)] = STREAK + _by_fours_and_ones(streak)
    inputs[np.uint64(count + 4)] = RIVAL + rivals_look
    count += 5
    for four in range((pending >> 2) + (streak >> 2)):
        inputs[np.uint64(count)] = FOUR_PENDING if four < pending >> 2 else FOUR_STREAK
        count += 1
    return count
