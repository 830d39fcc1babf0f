"""Drop every placement of a piece at once, each in its own vector lane.

                   lane 0    lane 1    lane 2
    rows[2]        ....      ....      ..oo
    rows[1]        oo..      .oo.      ..oo        one vector holds one row of LANES different boards
    rows[0]        oo.#      .oo#      ...#

Functions here work on the LANES placements from `lane` on.
"""

import numpy as np

from polystack.kernels.core.layout import BOTTOMS, HEIGHT, ROWS, SHAPE_HEIGHT, SHAPE_WIDTH, Array, State, Tables
from polystack.kernels.core.state import full_row
from polystack.kernels.core.vector import (
    LANES,
    Vector,
    count_bits,
    full_like,
    lane_bits,
    largest,
    load,
    lowest_bit,
    maximum,
    store,
    where,
)
from polystack.kernels.jit import inlined

LOSING = np.float32(-3e38)  # the score of a move that overflows, and of the lanes past the last placement


@inlined
def land(state: State, placements: Array, piece: int, lane: int) -> Vector:
    """The row where each placement comes to rest. Unused lanes land far above the board."""
    landing = state.heights[0] - load(placements, (piece, BOTTOMS, lane))
    for x in range(1, state.width):
        landing = maximum(landing, state.heights[np.uint64(x)] - load(placements, (piece, BOTTOMS + x, lane)))
    return landing


@inlined
def fitting(state: State, placements: Array, piece: int, lane: int, landing: Vector) -> Vector:
    """A mask of the placements that stay inside the board."""
    return landing + load(placements, (piece, HEIGHT, lane)) <= state.ceiling


@inlined
def overlay(
    state: State, placements: Array, piece: int, lane: int, landing: Vector, top: int, rows: Array
) -> tuple[Vector, Vector]:
    """Write the rows below `top` with the piece in place. Return the full rows and the piece's own cells in them."""
    first, second = load(placements, (piece, ROWS, lane)), load(placements, (piece, ROWS + 1, lane))
    third, fourth = load(placements, (piece, ROWS + 2, lane)), load(placements, (piece, ROWS + 3, lane))
    fifth = load(placements, (piece, ROWS + 4, lane))
    zero = full_like(landing, 0)
    lines = own_cells = own = next1 = next2 = next3 = next4 = zero
    full = full_row(state)
    for y in range(top):
        # The piece's rows enter a queue where it lands, and leave it one by one as the sweep rises.
        here = landing == y
        own, next1, next2 = where(here, first, next1), where(here, second, next2), where(here, third, next3)
        next3, next4 = where(here, fourth, next4), where(here, fifth, 0)
        row = own | state.rows[np.uint64(y)]
        store(rows, (y, lane), row)
        is_full = row == full
        lines = where(is_full, lines + 1, lines)
        own_cells = where(is_full, own_cells + count_bits(own), own_cells)
    store(rows, (top, lane), zero)
    return lines, own_cells


@inlined
def clear(rows: Array, lane: int, top: int, full: int, lines: Vector) -> None:
    """Remove `lines` full rows in each lane: a pass moves everything above the lowest full row down by one."""
    while lane_bits(lines > 0):
        row = load(rows, (0, lane))
        falling = lines < 0
        for y in range(top):
            above = load(rows, (y + 1, lane))
            falling |= (row == full) & (lines > 0)
            store(rows, (y, lane), where(falling, above, row))
            row = above
        lines = maximum(lines - 1, 0)


@inlined
def reach(state: State, tables: Tables, piece: int) -> int:
    """A row that no placement of the piece reaches. An even one makes the sweeps' lengths easier to predict."""
    shape = tables.shapes[np.uint64(piece), 0]
    return (state.top + max(shape[SHAPE_WIDTH], shape[SHAPE_HEIGHT]) + 1) & 126


@inlined
def best_lane(scores: Array, count: int) -> int:
    """The first lane with the highest score."""
    highest = load(scores, 0)
    for lane in range(LANES, count, LANES):
        highest = maximum(highest, load(scores, lane))
    best = largest(highest)
    for lane in range(0, count, LANES):
        found = lane_bits(load(scores, lane) == best)
        if found:
            return lane + lowest_bit(found)
    return 0
