"""The rules: what a move does to a board. Every game that polystack plays steps through `drop` or `lock`."""

import numpy as np

from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.layout import (
    HOLD,
    MAX_ROWS,
    ROW_SHIFT,
    SHAPE_BOTTOMS,
    SHAPE_CELLS,
    SHAPE_HEIGHT,
    SHAPE_ROWS,
    SHAPE_TOPS,
    SPIN_SHIFT,
    Array,
    State,
)
from polystack.kernels.core.vector import do_not_unroll, full_like, load_columns, store, where
from polystack.kernels.jit import helper, inlined

COLUMN_BITS = (1 << np.arange(MAX_WIDTH)).astype(np.int32)


@inlined
def action_at(turn: int, x: int, row: int, spin: int) -> int:
    """An action that gives its row and its spin; see `layout`."""
    return turn * MAX_WIDTH + x + ((row + 1) << ROW_SHIFT) + (spin << SPIN_SHIFT)


@inlined
def turn_of(action: int) -> int:
    return (action & (HOLD - 1)) // MAX_WIDTH


@inlined
def x_of(action: int) -> int:
    return action & (MAX_WIDTH - 1)


@inlined
def row_of(action: int) -> int:
    return ((action & ((1 << SPIN_SHIFT) - 1)) >> ROW_SHIFT) - 1


@inlined
def spin_of(action: int) -> int:
    return action >> SPIN_SHIFT


@inlined
def full_row(state: State) -> int:
    return np.int32((1 << state.width) - 1)  # type: ignore[return-value]


@helper
def reset(state: State) -> None:
    """Empty the board, and leave its supply of pieces alone."""
    for x in range(MAX_WIDTH):
        state.heights[x] = 0
    for y in range(MAX_ROWS):
        state.rows[y] = 0
    state.top = state.pieces = state.lines = state.cells = state.over = 0
    for k in range(PIECE_SPAN):
        state.clears[k] = 0


@inlined
def landing_row(state: State, shapes: Array, piece: int, action: int) -> int:
    """The row of the piece's bottom edge when it has fallen straight down."""
    turn = np.uint64(action) // np.uint64(MAX_WIDTH)
    x = np.uint64(action) % np.uint64(MAX_WIDTH)
    row = 0
    for k in range(PIECE_SPAN):
        row = max(row, state.heights[x + np.uint64(k)] - shapes[np.uint64(piece), turn, SHAPE_BOTTOMS + k])
    return row


@inlined
def _clear_rows(state: State) -> None:
    """Remove the full rows, and find the columns' new heights."""
    kept = 0
    full = full_row(state)
    columns = load_columns(COLUMN_BITS, 0)
    heights = full_like(columns, 0)
    for y in range(state.top):
        do_not_unroll()
        row = state.rows[np.uint64(y)]
        stays = row != full
        row *= stays  # a full row becomes an empty one, which the next row overwrites
        state.rows[np.uint64(y)] = 0
        state.rows[np.uint64(kept)] = row
        kept += stays
        heights = where((columns & row) != 0, kept, heights)
    store(state.heights, 0, heights)
    state.lines += state.top - kept
    state.clears[np.uint64(state.top - kept - 1)] += 1
    state.cells -= (state.top - kept) * state.width
    state.top = kept


@inlined
def lock(state: State, shapes: Array, piece: int, action: int, row: int) -> None:
    """Fix the piece with its bottom edge in `row`. An overflow ends the game and leaves the board as it was."""
    turn = np.uint64(action) // np.uint64(MAX_WIDTH)
    x = np.uint64(action) % np.uint64(MAX_WIDTH)
    shape = shapes[np.uint64(piece), turn]
    if 0 < state.ceiling < row + shape[SHAPE_HEIGHT]:
        state.over = 1
        return
    state.pieces += 1
    state.cells += shape[SHAPE_CELLS]
    state.top = max(state.top, row + shape[SHAPE_HEIGHT])
    for k in range(PIECE_SPAN):
        column = x + np.uint64(k)
        state.heights[column] = max(state.heights[column], row + shape[SHAPE_TOPS + k])
    if state.ceiling:
        full = full_row(state)
        full_rows = 0
        for k in range(PIECE_SPAN):
            y = np.uint64(row + k)
            state.rows[y] |= shape[SHAPE_ROWS + k] << np.int64(x)
            full_rows += state.rows[y] == full
        if full_rows:
            _clear_rows(state)


@helper
def drop(state: State, shapes: Array, piece: int, action: int) -> int:
    """Let the piece fall straight down, and return the row where it came to rest."""
    row = landing_row(state, shapes, piece, action)
    lock(state, shapes, piece, action, row)
    return row
