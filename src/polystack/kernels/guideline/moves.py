"""The legal placements of a piece: the resting places that `flood` reaches, each with the spins that it can have there."""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import FULL, MINI, NO_SPIN, SPINS, Array, aligned_zeros
from polystack.kernels.core.state import action_at
from polystack.kernels.core.vector import Vector, as_int64, from_left, full_like, lane_bits, lowest_bit, store
from polystack.kernels.guideline.columns import FIRST_LANE, LANES, has_any, is_below
from polystack.kernels.guideline.flood import (
    BOARD,
    FAR_KICKED,
    FITS,
    LOW_STACK,
    NARROW_STACK,
    NEAR_KICKED,
    REACHED,
    beside,
    fill,
    fitting,
    get,
    new_masks,
    resting,
    seed,
    set_board,
    spawn,
    with_twin,
)
from polystack.kernels.guideline.geometry import (
    DISTINCT_TURNS,
    HEIGHT,
    LAST_KICK_IS_FULL,
    SPAWN_CHOICES,
    SPAWN_ROWS,
    T_DIAGONALS,
    T_PIECE,
    TETRIO,
    TURNS,
    WIDTH,
)
from polystack.kernels.jit import helper, inlined

MOST_PLACEMENTS = TURNS * WIDTH * (HEIGHT // 2) * len(SPINS)  # of one piece; two cannot rest in neighbouring rows


class Flood(NamedTuple):
    """Room to work in. A thread needs its own."""

    narrow: Array  # masks
    wide: Array
    lanes: Array  # one mask, to be read a lane at a time
    found: Array  # the actions


def new_flood() -> Flood:
    lanes = aligned_zeros((LANES,), np.int64)
    return Flood(new_masks(np.int32), new_masks(np.int64), lanes, np.zeros(MOST_PLACEMENTS, np.int64))


@inlined
def _full_diagonal(masks: Array, turn: int, diagonal: int) -> Vector:
    dx = T_DIAGONALS[turn, diagonal, 0]
    column = get(masks, BOARD, dx) if dx >= 0 else from_left(get(masks, BOARD, 0), -1)
    return ((column << 1) | 1) >> (T_DIAGONALS[turn, diagonal, 1] + 1)  # the floor is full


@inlined
def t_corners(masks: Array, turn: int) -> tuple[Vector, Vector]:
    """Where a T has at least three full diagonals, and where both of those beside its point are full."""
    left, right = _full_diagonal(masks, turn, 0), _full_diagonal(masks, turn, 1)
    back_left, back_right = _full_diagonal(masks, turn, 2), _full_diagonal(masks, turn, 3)
    return (left & right & (back_left | back_right)) | (back_left & back_right & (left | right)), left & right


@inlined
def _t_may_spin(masks: Array) -> bool:
    places = full_like(get(masks, FITS, 0), 0)
    for turn in range(TURNS):
        places |= resting(get(masks, FITS, turn)) & t_corners(masks, turn)[0]
    return has_any(places)


@inlined
def stuck(fits: Vector) -> Vector:
    """The places from which a piece can move neither left, right, up nor down."""
    return resting(fits) & ~((fits >> 1) | beside(fits))


@inlined
def list_places(flood: Flood, count: int, places: Vector, turn: int, spin: int) -> int:
    """Add an action to `flood.found` for each bit, and return the new count."""
    store(flood.lanes, 0, as_int64(places))
    lanes = lane_bits(places != 0)
    while lanes:
        lane = lowest_bit(lanes)
        rows = flood.lanes[np.uint64(lane)]
        while rows:
            flood.found[np.uint64(count)] = action_at(turn, lane - FIRST_LANE, lowest_bit(rows), spin)
            rows = rows & (rows - 1)
            count = count + 1
        lanes &= lanes - 1
    return count


@inlined
def _spins(masks: Array, variant: int, piece: int, turn: int, places: Vector) -> tuple[Vector, Vector]:
    """Those of the places at which a last turn can make a mini spin, and those at which it can make a full one."""
    none = full_like(places, 0)
    near = with_twin(masks, NEAR_KICKED, piece, turn) & places
    far = with_twin(masks, FAR_KICKED, piece, turn) & places
    mini = (near | far) & stuck(get(masks, FITS, turn)) if variant == TETRIO else none
    if piece != T_PIECE:
        return mini, none
    if not LAST_KICK_IS_FULL[variant, turn]:
        near |= far
        far = none
    three_corners, both_in_front = t_corners(masks, turn)
    mini = (mini & ~three_corners) | (near & three_corners & ~both_in_front)
    return mini, three_corners & (far | (near & both_in_front))


@inlined
def _find(flood: Flood, masks: Array, board: Vector, variant: int, piece: int, rows: int) -> int:
    """The same cells may be reached with a spin and without one, and those are two placements."""
    is_low = is_below(board, LOW_STACK)
    is_unfinished = seed(masks, board, piece, is_low)
    is_thorough = not is_low or (piece == T_PIECE and _t_may_spin(masks))
    is_filled = is_unfinished or is_thorough
    if is_filled:
        fill(masks, variant, piece, is_low, rows, is_thorough)
    count = 0
    for turn in range(DISTINCT_TURNS[piece]):
        fits = get(masks, FITS, turn)
        reached = get(masks, REACHED, turn)
        places = resting(fits) & reached
        mini = full = full_like(places, 0)
        if is_filled:
            mini, full = _spins(masks, variant, piece, turn, places)
        if not has_any(mini | full):
            count = list_places(flood, count, places, turn, NO_SPIN)
            continue
        slid_in = (reached >> 1) | beside(reached)
        if turn == 0:
            slid_in |= spawn(fits, piece, rows)
        count = list_places(flood, count, places & (slid_in | ~(mini | full)), turn, NO_SPIN)
        count = list_places(flood, count, mini, turn, MINI)
        count = list_places(flood, count, full, turn, FULL)
    return count


@helper
def find_placements(flood: Flood, board: Vector, variant: int, piece: int, has_cleared: bool) -> int:
    """List the legal placements in `flood.found`, and return how many there are. Each has the least of its turns.

    `has_cleared` tells whether the last move cleared a row.
    """
    rows = SPAWN_CHOICES[variant, int(has_cleared)]
    if is_below(board, NARROW_STACK):
        return _find(flood, flood.narrow, board, variant, piece, rows)
    return _find(flood, flood.wide, board, variant, piece, rows)


@helper
def _can_spawn(flood: Flood, board: Vector, piece: int, rows: int) -> bool:
    set_board(flood.wide, board)
    return has_any(spawn(fitting(flood.wide, piece, 0), piece, rows))


@inlined
def is_blocked(flood: Flood, board: Vector, variant: int, piece: int, other: int, has_cleared: bool) -> bool:
    """Whether the game is lost with this piece to place. `other` is the one that holding brings."""
    rows = SPAWN_CHOICES[variant, int(has_cleared)]
    if is_below(board, SPAWN_ROWS[variant]) or _can_spawn(flood, board, piece, rows):
        return False
    return variant == TETRIO or not _can_spawn(flood, board, other, rows)
