"""All the placements of a piece with their features and boards, as arrays for Python."""

from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.features import EVERY_FEATURE, measure
from polystack.kernels.core.layout import (
    ACTION,
    BOTTOMS,
    FAR,
    HEIGHT,
    LANDING_HEIGHT,
    MAX_PLACEMENTS,
    ROWS,
    SHAPE_HEIGHT,
    SHAPE_ROWS,
    SHAPE_TOPS,
    SHAPE_WIDTH,
    Array,
    Scratch,
    State,
    Tables,
)
from polystack.kernels.core.skyline import measure_skyline
from polystack.kernels.core.state import landing_row, row_of, turn_of, x_of
from polystack.kernels.core.sweep import reach
from polystack.kernels.core.vector import LANES, lane_bits
from polystack.kernels.jit import helper, kernel


@helper
def _copy_features(scratch: Scratch, lane: int, features: Array) -> None:
    for feature in range(features.shape[1]):
        features[lane, feature] = scratch.features[feature, lane]
    features[lane, LANDING_HEIGHT] /= 2


@kernel
def clearing_afterstates(
    state: State, piece: int, tables: Tables, scratch: Scratch, features: Array, loses: Array, rows: Array
) -> None:
    """Fill `features[placement, feature]`, `loses[placement]` and the zeroed `rows[placement, row]`."""
    count = tables.counts[piece]
    for first in range(0, count, LANES):
        fits = lane_bits(measure(state, piece, tables, scratch, first, EVERY_FEATURE))
        for lane in range(first, min(first + LANES, count)):
            _copy_features(scratch, lane, features)
            loses[lane] = not fits >> (lane - first) & 1
            for y in range(min(reach(state, tables, piece), rows.shape[1])):
                rows[lane, y] = scratch.rows[y, lane]


@kernel
def tower_afterstates(
    state: State, piece: int, tables: Tables, scratch: Scratch, features: Array, heights: Array
) -> None:
    """Fill `features[placement, feature]` and `heights[placement, column]`."""
    for lane in range(tables.counts[piece]):
        if lane % LANES == 0:
            measure_skyline(state, piece, tables, scratch, lane)
        _copy_features(scratch, lane, features)
        action = tables.placements[piece, ACTION, lane]
        row = landing_row(state, tables.shapes, piece, action)
        shape = tables.shapes[piece, action // MAX_WIDTH]
        for x in range(state.width):
            heights[lane, x] = state.heights[x]
        for k in range(shape[SHAPE_WIDTH]):
            heights[lane, action % MAX_WIDTH + k] = row + shape[SHAPE_TOPS + k]


@kernel
def fill_lanes(state: State, shapes: Array, piece: int, actions: Array, lanes: Tables) -> None:
    """Make tables for a set of one piece, whose lanes are these placements, so that they can be measured as drops are.

    Column 0 alone stops each, in the row that it is to have. The tables' other columns must have no cell.
    """
    lanes.counts[0] = len(actions)
    for field in range(shapes.shape[2]):
        lanes.shapes[0, 0, field] = shapes[piece, 0, field]
    fields = lanes.placements[0]
    for k in range(len(actions)):
        shape = shapes[piece, turn_of(actions[k])]
        fields[HEIGHT, k] = shape[SHAPE_HEIGHT]
        fields[BOTTOMS, k] = state.heights[0] - row_of(actions[k])
        for y in range(PIECE_SPAN):
            fields[ROWS + y, k] = shape[SHAPE_ROWS + y] << x_of(actions[k])
    for k in range(len(actions), MAX_PLACEMENTS):
        fields[BOTTOMS, k] = -FAR
