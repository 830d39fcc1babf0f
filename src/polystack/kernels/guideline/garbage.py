"""Garbage: how an attack cancels what is pending, and how the rest of that rises.

    state.packets  --cancel-->  pending  --rise-->  the board          what is left in `state.packets` is sent

`pending` has a line for each packet that has come, the oldest first: its ROWS, and the frame on which it is READY. A
packet that is used up stays in its place, with no rows.
"""

import numpy as np

from polystack.kernels.core.layout import MOST_PACKETS, NOTHING, Array, State
from polystack.kernels.core.state import full_row
from polystack.kernels.core.stream import GARBAGE, Word, draw, fraction, stream_key
from polystack.kernels.guideline.geometry import HEIGHT, TETRIO, WIDTH
from polystack.kernels.jit import helper, inlined, kernel

ROWS, READY = range(2)
GARBAGE_CELL = 255  # in the picture, as for any cell that no piece made
TRAVEL_FRAMES = np.array([0, 20], np.int64)  # by variant: from when a packet comes until it is ready

_HOLE_MOVES = 0.3  # under the guideline's own rules: the chance, after each row of a packet

# These are for TETR.IO's rules.
MOST_RISING = 8  # rows after one move
_OPENER_PIECES = 14


@inlined
def next_hole(key: Word, n: int, last: int) -> int:
    """The hole of a game's n-th row of garbage. `last` is that of the row before, or NOTHING where a packet begins."""
    if last == NOTHING:
        return draw(key, 2 * n, WIDTH)
    if fraction(key, 2 * n + 1) >= _HOLE_MOVES:
        return last
    return (last + 1 + draw(key, 2 * n, WIDTH - 1)) % WIDTH


@helper
def rows_pending(pending: Array, frame: int) -> tuple[int, int]:
    """The rows in all, and those that are ready on this frame."""
    rows = ready = 0
    for k in range(len(pending)):
        rows += pending[k, ROWS]
        ready += pending[k, ROWS] if pending[k, READY] <= frame else 0
    return rows, ready


@helper
def _take_oldest(state: State, pending: Array, most: int) -> int:
    """Cancel up to so many rows, and return how many there were."""
    left = most
    for k in range(len(pending) if most else 0):
        taken = min(left, pending[k, ROWS])
        pending[k, ROWS] -= taken
        left -= taken
        if taken and not pending[k, ROWS]:
            state.open_hole = NOTHING
    return most - left


@helper
def _cancel(state: State, pending: Array) -> None:
    """In the opener of TETR.IO's rules, a player who is behind cancels double."""
    is_opener = state.variant == TETRIO and state.pieces <= _OPENER_PIECES
    first_sent = 0
    for k in range(MOST_PACKETS):
        rows = state.packets[k]
        is_doubled = is_opener and rows_pending(pending, 0)[0] >= state.tally
        state.packets[k] = max(0, rows - _take_oldest(state, pending, 2 * rows if is_doubled else rows))
        first_sent = first_sent or state.packets[k]
    state.tally += first_sent


@helper
def _push_up(state: State, cells: Array, hole: int) -> None:
    for y in range(state.top, 0, -1):
        state.rows[y] = state.rows[y - 1]
        for x in range(WIDTH):
            cells[y, x] = cells[y - 1, x]
    state.rows[0] = full_row(state) ^ (1 << hole)
    for x in range(WIDTH):
        cells[0, x] = 0 if x == hole else GARBAGE_CELL
        if x != hole or state.heights[x]:
            state.heights[x] += 1
    state.top += 1
    state.cells += WIDTH - 1
    state.garbage += 1
    state.garbage_rows += 1


@helper
def _raise_rows(state: State, cells: Array, key: Word, rows: int) -> None:
    """Rows of one packet. One that would push a cell out of the board is an overflow, and does not rise."""
    for _ in range(rows):
        if state.top == HEIGHT:
            state.over = 1
            return
        if state.open_hole == NOTHING or state.variant != TETRIO:
            state.open_hole = next_hole(key, state.garbage, state.open_hole)
        _push_up(state, cells, state.open_hole)


@inlined
def rows_that_rise(variant: int, ready: int, has_cleared: bool) -> int:
    """After a move, of so many rows that are ready."""
    if variant == TETRIO:
        return 0 if has_cleared else min(ready, MOST_RISING)
    return ready


@kernel
def exchange_garbage(state: State, cells: Array, seed: int, pending: Array) -> None:
    """After a move: let its attack cancel, and raise what is due. A move that lost sends nothing."""
    if state.over:
        for k in range(MOST_PACKETS):
            state.packets[k] = 0
        return
    _cancel(state, pending)
    left = rows_that_rise(state.variant, rows_pending(pending, state.frame)[1], state.combo > 0)
    for k in range(len(pending) if left else 0):
        rows = min(left, pending[k, ROWS])
        _raise_rows(state, cells, stream_key(seed, GARBAGE), rows)
        left -= _take_oldest(state, pending, rows)


@kernel
def cross(variant: int, packets: Array, other_packets: Array) -> None:
    """Under TETR.IO's rules, packets that two players send at once cancel row for row, the oldest first."""
    for k in range(len(packets) if variant == TETRIO else 0):
        for other in range(len(other_packets)):
            rows = min(packets[k], other_packets[other])
            packets[k] -= rows
            other_packets[other] -= rows
