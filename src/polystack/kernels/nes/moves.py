"""The placements that a player can reach in the NES game.

A vector has a lane for each column of the pivot, and a lane has a bit for each depth. So a set of places in one facing is
one vector, a shift moves its lanes, and a fall moves its bits.

    depth 0   . . . . o . o . . .      tap 1: both ways at once
          1   . . . o . . . o . .      tap 2
          2   . . o | . . . | o .      | is where a piece that has made all its taps may tuck
          3   . . | | . # # | | .

Time needs no bits of its own, since the frame tells the depth: see `geometry.TIMING`.
"""

import numpy as np

from polystack.kernels.core.layout import NO_SPIN, Array, State, aligned_zeros
from polystack.kernels.core.state import action_at
from polystack.kernels.core.vector import (
    Vector,
    from_left,
    from_right,
    full_like,
    lane_bits,
    load_16,
    lowest_bit,
    reverse_bits,
    store,
    where,
)
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.nes.geometry import (
    CELLS,
    CORNERS,
    FACINGS,
    HEIGHT,
    MOST_FACINGS,
    MOST_TAPS,
    SPAWN_X,
    SPAWN_Y,
    TOPS,
    TURNS,
    WIDTH,
)

MOST_PLACEMENTS = MOST_FACINGS * WIDTH * HEIGHT // 2

_LANES = 16
_REACH = 2  # of a piece's cells from its pivot
_COUNTER_CLOCKWISE = 3  # the facing that one such turn gives a piece that has four
_COLUMNS = np.arange(_LANES, dtype=np.int32)
_COLUMN_BITS = 1 << _COLUMNS

# The rows of a room. Each has a vector for every facing, but `_WALLED` has the board.
_WALLED, _FITS, _IDLE, _TWICE, _REACHED = range(5)


def new_room() -> Array:
    room = aligned_zeros((_REACHED + 1, MOST_FACINGS * _LANES), np.int32)
    room[_WALLED] = -1
    return room


@inlined
def _get(room: Array, row: int, facing: int) -> Vector:
    return load_16(room, (row, facing * _LANES))


@inlined
def _put(room: Array, row: int, facing: int, places: Vector) -> None:
    store(room, (row, facing * _LANES), places)


@inlined
def _note_fits(room: Array, board: Vector, piece: int) -> None:
    """The board is turned upside down, with two rows of sky in its lowest bits and the floor in its highest."""
    rows = HEIGHT + _REACH
    store(room, (_WALLED, _LANES), reverse_bits(board) >> (32 - rows) | -1 << rows)
    for facing in range(FACINGS[piece]):
        blocked = full_like(board, 0)
        for cell in range(4):
            column = load_16(room, (_WALLED, _LANES + CELLS[piece, facing, cell, 0]))
            blocked |= column >> (_REACH - CELLS[piece, facing, cell, 1])
        _put(room, _FITS, facing, ~blocked & (1 << HEIGHT) - 1)


@inlined
def _falling(places: Vector, fits: Vector) -> Vector:
    """With all the places that they fall through. An addition's carry runs along a run of free places."""
    return ((fits + places) ^ fits | places) & fits


@inlined
def _shifted(places: Vector) -> Vector:
    return from_left(places, 0) | from_right(places, 0)


@inlined
def _shifted_outward(places: Vector) -> Vector:
    columns = load_16(_COLUMNS, 0)
    return where(columns < SPAWN_X, from_right(places, 0), where(columns > SPAWN_X, from_left(places, 0), 0))


@inlined
def _at_spawn(room: Array) -> Vector:
    return where(load_16(_COLUMNS, 0) == SPAWN_X, _get(room, _FITS, 0) & 1, 0)


@inlined
def _tap_to(room: Array, timing: State, goal: int) -> None:
    """Note where a piece is once it has made its taps, among which are the turns to the facing `goal`."""
    turns = 1 if goal == _COUNTER_CLOCKWISE else goal
    fits = _get(room, _FITS, 0)
    shifting = _at_spawn(room)
    in_column = idle = twice = reached = full_like(fits, 0)
    for taps in range(MOST_TAPS + 1):
        in_column |= shifting
        fallen = _falling(in_column, fits)
        if taps >= turns:
            reached |= fallen
            idle |= fallen & timing.tuck[taps]
            twice |= fallen & timing.twice[taps]
            fallen = full_like(fits, 0)
        shifting = _shifted_outward(_falling(shifting, fits) & timing.tap[taps]) & fits
        if taps < turns:
            fits = _get(room, _FITS, goal if taps + 1 == turns else 1)
        shifting &= fits
        in_column = fallen & timing.tap[taps] & fits
    _put(room, _IDLE, goal, idle)
    _put(room, _TWICE, goal, twice)
    _put(room, _REACHED, goal, reached)


@inlined
def _a_frame_later(places: Vector, fits: Vector, timing: State) -> Vector:
    """Those that fall, and do not lock."""
    lower = places << 1 & fits
    return lower << 1 & fits if timing.drop == 2 else lower


@inlined
def _tuck_from(room: Array, timing: State, facing: int, facings: int) -> None:
    """A shift, a turn, both at once, or one and then the other on the next frame."""
    fits = _get(room, _FITS, facing)
    idle = _get(room, _IDLE, facing)
    shifted = _shifted(idle) & fits
    _put(room, _REACHED, facing, _get(room, _REACHED, facing) | shifted)
    for way in range(1, facings, 2):
        other = (facing + way) & (facings - 1)
        other_fits = _get(room, _FITS, other)
        turned = idle & other_fits
        after_turn = _get(room, _TWICE, facing) & other_fits | _a_frame_later(turned, other_fits, timing)
        tucked = turned | shifted | _a_frame_later(shifted, fits, timing) | _shifted(after_turn)
        _put(room, _REACHED, other, _get(room, _REACHED, other) | tucked & other_fits)


@inlined
def _list_rests(room: Array, piece: int, facing: int, least_depth: int, actions: Array, count: int) -> int:
    fits = _get(room, _FITS, facing)
    rests = _falling(_get(room, _REACHED, facing), fits) & ~(fits >> 1) & -1 << least_depth
    _put(room, _REACHED, facing, rests)
    at_spawn = action_at(TURNS[piece, facing], CORNERS[piece, facing, 0], SPAWN_Y + CORNERS[piece, facing, 1], NO_SPIN)
    a_row = action_at(0, 0, 0, NO_SPIN)
    columns = lane_bits(rests != 0)
    while columns:
        x = lowest_bit(columns)
        columns &= columns - 1
        depths = np.int64(room[_REACHED, facing * _LANES + x])
        while depths:
            actions[np.uint64(count)] = at_spawn + x - a_row * lowest_bit(depths)
            depths &= depths - 1
            count += 1
    return count


@helper
def find_tapped(room: Array, timing: State, board: Vector, piece: int, actions: Array) -> int:
    """Write down each placement's action, and return how many there are. The board has a lane for each column."""
    facings = FACINGS[piece]
    _note_fits(room, board, piece)
    for facing in range(facings):
        _tap_to(room, timing, facing)
    for facing in range(facings):
        _tuck_from(room, timing, facing, facings)
    count = 0
    for facing in range(facings):
        count = _list_rests(room, piece, facing, TOPS[piece, facing], actions, count)
    return count


@inlined
def _spread_to(room: Array, facing: int, facings: int) -> bool:
    """Add the places that one shift or turn, and then any fall, reaches. Return whether there were any."""
    reached = _get(room, _REACHED, facing)
    turned = _get(room, _REACHED, (facing + 1) & (facings - 1)) | _get(room, _REACHED, (facing - 1) & (facings - 1))
    fits = _get(room, _FITS, facing)
    spread = _falling((reached | turned | _shifted(reached)) & fits, fits)
    _put(room, _REACHED, facing, spread)
    return lane_bits(spread != reached) != 0


@helper
def _find_steered(room: Array, board: Vector, piece: int, actions: Array) -> int:
    """With any number of inputs at any time. A piece may come to rest with a cell above the top row."""
    facings = FACINGS[piece]
    _note_fits(room, board, piece)
    for facing in range(1, facings):
        _put(room, _REACHED, facing, full_like(board, 0))
    _put(room, _REACHED, 0, _at_spawn(room))
    has_spread = True
    while has_spread:
        has_spread = False
        for facing in range(facings):
            has_spread |= _spread_to(room, facing, facings)
    count = 0
    for facing in range(facings):
        count = _list_rests(room, piece, facing, 0, actions, count)
    return count


@inlined
def _board_of(state: State) -> Vector:
    """A state's rows as a lane for each column, with bit y for row y. The lanes past the wall are full."""
    bits = load_16(_COLUMN_BITS, 0)
    board = where(load_16(_COLUMNS, 0) < WIDTH, full_like(bits, 0), -1)
    for y in range(state.top):
        board = where((bits & state.rows[y]) != 0, board | (1 << y), board)
    return board


@kernel
def list_placements(room: Array, timings: Array, state: State, piece: int, actions: Array) -> int:
    """An agent's, under the one timing; or with none, a person's."""
    if len(timings):
        return find_tapped(room, timings[0], _board_of(state), piece, actions)
    return _find_steered(room, _board_of(state), piece, actions)
