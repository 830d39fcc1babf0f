"""Finding every place that shifts, falls and turns bring a piece to, by flood fill.

For each turn, a mask has a lane for each column and in it a bit for each row where the piece's corner could be.

    fits        the piece overlaps nothing there
    reached     it can get there: start from the spawn, then kick into each turn from the others, and spread down and
                sideways within `fits`, until nothing is new
    resting     it fits, and would not fit a row lower

On a low stack everything under the open sky is reached, so the fill starts from there. It stops once every resting place
is reached, which is often before the first kick.

The functions take `masks` with lanes of either 32 or 64 bits. The narrow ones are twice as quick, and serve below
NARROW_STACK. Nothing fits in their four highest rows, so a kick through the floor, which wraps around, fails.
"""

import numpy as np

from polystack.kernels.core.layout import Array, aligned_zeros
from polystack.kernels.core.vector import (
    Vector,
    bit_length,
    converted_for,
    from_left,
    from_right,
    full_like,
    lane_width,
    load_16,
    rotated,
    store,
    where,
)
from polystack.kernels.guideline.columns import ALL_ROWS, COLUMN_OF_LANE, LANES, has_any
from polystack.kernels.guideline.geometry import (
    CELLS,
    CLOCKWISE,
    COUNTER_CLOCKWISE,
    DISTINCT_TURNS,
    GUIDELINE,
    HALF_TURN,
    HALF_TURN_TESTS,
    HEIGHT,
    I_PIECE,
    KICK_TESTS,
    KICKS,
    O_PIECE,
    PIECE_HEIGHTS,
    SPAWN_COLUMNS,
    T_PIECE,
    TETRIO,
    TURNS,
)
from polystack.kernels.jit import helper, inlined

LOW_STACK = 16  # rows, over which a piece can turn and shift freely
NARROW_STACK = 22  # rows, from which no piece can climb to those that narrow masks lack
_LONGEST_KICK = 4  # rows

# The kinds of mask. BOARD is the board itself, moved 0 to 3 columns to the left in place of the four turns. FAR_KICKED
# is reached by a quarter turn's last test, and NEAR_KICKED by any other test.
BOARD, FITS, REACHED, NEAR_KICKED, FAR_KICKED = range(5)

# Like KICKS, but each test moves on from where the one before it led. J, L, S and Z kick as the T does.
_KICK_STEPS = np.diff(KICKS, axis=-2, prepend=0)
_CELLS = CELLS.astype(np.uint32)


def new_masks(lane_type: type) -> Array:
    """A mask for each kind and turn, in one run, so that their addresses are constants."""
    return aligned_zeros(((FAR_KICKED + 1) * TURNS * LANES,), lane_type)


@inlined
def get(masks: Array, kind: int, turn: int) -> Vector:
    return load_16(masks, (kind * TURNS + np.int64(turn)) * LANES)


@inlined
def _put(masks: Array, kind: int, turn: int, mask: Vector) -> None:
    store(masks, (kind * TURNS + np.int64(turn)) * LANES, mask)


@inlined
def with_twin(masks: Array, kind: int, piece: int, turn: int) -> Vector:
    """A turn's mask. For an S, a Z or an I, it is joined with that of the opposite turn, which has the same shape."""
    return get(masks, kind, turn) | get(masks, kind, turn ^ (DISTINCT_TURNS[piece] & 2))


@inlined
def beside(mask: Vector) -> Vector:
    return from_left(mask, 0) | from_right(mask, 0)


@inlined
def resting(fits: Vector) -> Vector:
    return fits & ~(fits << 1)


@inlined
def set_board(masks: Array, board: Vector) -> None:
    moved = converted_for(masks, board)
    for columns in range(TURNS):
        _put(masks, BOARD, columns, moved)
        moved = from_right(moved, -1)


@inlined
def fitting(masks: Array, piece: int, turn: int) -> Vector:
    """Where the piece fits on the board that was set."""
    blocked = full_like(get(masks, BOARD, 0), 0)
    for cell in range(4):
        blocked |= get(masks, BOARD, _CELLS[piece, turn, cell, 0]) >> _CELLS[piece, turn, cell, 1]
    if lane_width(blocked) > HEIGHT:
        return ~blocked & (ALL_ROWS >> (PIECE_HEIGHTS[piece, turn] - 1))
    return ~blocked & ((1 << (lane_width(blocked) - _LONGEST_KICK)) - 1)


@inlined
def spawn(fits: Vector, piece: int, rows: int) -> Vector:
    """Of the places where the piece fits facing north, the one where it appears."""
    free = where(load_16(COLUMN_OF_LANE, 0) == SPAWN_COLUMNS[piece], fits & rows, 0)
    return free & (0 - free)


@inlined
def _under_the_sky(fits: Vector) -> Vector:
    """On a low stack, the places with nothing in the way above them."""
    return fits & (-1 << bit_length(~fits & ((1 << LOW_STACK) - 1)))


@inlined
def _spread(mask: Vector, fits: Vector) -> Vector:
    """With all that two steps lead to, each a shift or a fall of one row."""
    for _ in range(2):
        mask |= (beside(mask) | (mask >> 1)) & fits
    return mask


@inlined
def _fallen(mask: Vector, fits: Vector) -> Vector:
    """With all that a fall of up to 31 rows leads to. Each step doubles the distance."""
    for rows in (1, 2, 4, 8, 16):
        mask |= (mask >> rows) & fits
        fits &= fits >> rows
    return mask


@inlined
def seed(masks: Array, board: Vector, piece: int, is_low: bool) -> bool:
    """Note where the piece fits, and what it plainly reaches. Return whether any resting place is still to be reached."""
    set_board(masks, board)
    missing = full_like(get(masks, BOARD, 0), 0)
    for turn in range(DISTINCT_TURNS[piece]):
        fits = fitting(masks, piece, turn)
        reached = _spread(_under_the_sky(fits), fits) if is_low else full_like(fits, 0)
        _put(masks, FITS, turn, fits)
        _put(masks, REACHED, turn, reached)
        missing |= resting(fits) & ~reached
    return has_any(missing)


@inlined
def _kicked(places: Vector, fits: Vector, steps: Array, tests: int) -> tuple[Vector, Vector]:
    """Turn the piece at all these places at once. Return where the earlier tests take it, and where the last does."""
    earlier = last = full_like(fits, 0)
    for test in range(tests):
        earlier |= last
        places = rotated(places, steps[test, 0], steps[test, 1])
        last = places & fits
        places &= ~fits
    return earlier, last


@inlined
def _enter(masks: Array, turn: int, steps: Array, variant: int) -> Vector:
    """Kick into a turn from the others, and spread within it. Return the places that are new."""
    fits = get(masks, FITS, turn)
    before = get(masks, REACHED, turn)
    earlier = (turn - 1) % TURNS
    later = (turn + 1) % TURNS
    near, far = _kicked(get(masks, REACHED, earlier), fits, steps[earlier, COUNTER_CLOCKWISE], KICK_TESTS)
    more_near, more_far = _kicked(get(masks, REACHED, later), fits, steps[later, CLOCKWISE], KICK_TESTS)
    near |= more_near
    far |= more_far
    if variant == TETRIO:
        flipped, more_flipped = _kicked(
            get(masks, REACHED, turn ^ 2), fits, steps[turn ^ 2, HALF_TURN], HALF_TURN_TESTS
        )
        near |= flipped | more_flipped
    reached = _spread(before | near | far, fits)
    _put(masks, NEAR_KICKED, turn, near)
    _put(masks, FAR_KICKED, turn, far)
    _put(masks, REACHED, turn, reached)
    return reached ^ before


@inlined
def _enter_each(masks: Array, steps: Array, variant: int) -> bool:
    """Return whether anything is new. With constants for the turn and the steps, a test is four instructions."""
    new = _enter(masks, 1, steps, variant) | _enter(masks, 3, steps, variant)
    return has_any(new | _enter(masks, 0, steps, variant) | _enter(masks, 2, steps, variant))


@inlined
def _spread_o(masks: Array) -> bool:
    """An O can turn wherever it is, and stays there."""
    before = get(masks, REACHED, 0)
    reached = _spread(before, get(masks, FITS, 0))
    for kind in (REACHED, NEAR_KICKED, FAR_KICKED):
        _put(masks, kind, 0, reached)
    return has_any(reached ^ before)


@inlined
def _misses_any(masks: Array, piece: int) -> bool:
    missing = full_like(get(masks, FITS, 0), 0)
    for turn in range(TURNS):
        missing |= resting(get(masks, FITS, turn)) & ~with_twin(masks, REACHED, piece, turn)
    return has_any(missing)


@inlined
def _fill_once(masks: Array, variant: int, piece: int) -> bool:
    if piece == O_PIECE:
        return _spread_o(masks)
    if piece != I_PIECE:
        return _enter_each(masks, _KICK_STEPS[TETRIO, T_PIECE], variant)  # the variants' quarter turns are alike
    if variant == TETRIO:
        return _enter_each(masks, _KICK_STEPS[TETRIO, I_PIECE], TETRIO)
    return _enter_each(masks, _KICK_STEPS[GUIDELINE, I_PIECE], GUIDELINE)


@helper
def fill(masks: Array, variant: int, piece: int, is_low: bool, rows: int, is_thorough: bool) -> None:
    """Go on from the seed, with `rows` for the spawn. A thorough fill finds every way to each place, as spins need."""
    for turn in range(TURNS):
        alike = turn & (DISTINCT_TURNS[piece] - 1)
        _put(masks, FITS, turn, get(masks, FITS, alike))
        _put(masks, REACHED, turn, get(masks, REACHED, alike))
    if not is_low:
        fits = get(masks, FITS, 0)
        _put(masks, REACHED, 0, _fallen(_spread(_spread(spawn(fits, piece, rows), fits), fits), fits))
    while _fill_once(masks, variant, piece) & (is_thorough | _misses_any(masks, piece)):
        pass
    for turn in range(DISTINCT_TURNS[piece]):
        _put(masks, REACHED, turn, with_twin(masks, REACHED, piece, turn))
