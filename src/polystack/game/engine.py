"""A rule set as the arrays that kernels read. `kernels.core.layout` describes their fields."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from polystack.game.moves.packed import move_of
from polystack.game.rules import Rules
from polystack.game.settings.pieces import Piece, Shape
from polystack.kernels.core import layout
from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.layout import (
    ACTION,
    FAR,
    MAX_PLACEMENTS,
    NO_CELL,
    Array,
    Scratch,
    Tables,
    aligned_zeros,
    new_scratch,
)
from polystack.kernels.core.picture import place
from polystack.kernels.jit import machine_code


class Engine(threading.local):
    """What all the boards of one rule set share: the kernels' tables, each piece's drops in lane order, and a scratch."""

    def __init__(self, rules: Rules) -> None:
        self.tables = tables_for(rules)
        self.scratch: Scratch = new_scratch(self.tables)
        self.feature_columns = {name: column for column, name in enumerate(rules.features)}
        lanes = zip(self.tables.placements, self.tables.counts, strict=True)
        self.moves = [tuple(map(move_of, fields[ACTION, :count])) for fields, count in lanes]
        self.move_arrays = [np.array(moves) for moves in self.moves]
        for array in self.move_arrays:
            array.flags.writeable = False
        self.place = self._direct("place", place)
        self.afterstates = self._direct("afterstates", rules.family.afterstates_kernel)

    def _direct(self, name: str, kernel: Any) -> Callable[..., Any]:
        """A kernel that, once called, gives way to its machine code for those types of argument.

        Finding the types takes longer than the work, and under one rule set they never change.
        """

        def first_call(*arguments: Any) -> Any:
            setattr(self, name, machine_code(kernel, arguments))
            return getattr(self, name)(*arguments)

        return first_call


engine_for = lru_cache(maxsize=128)(Engine)


@lru_cache(maxsize=128)
def tables_for(rules: Rules) -> Tables:
    shapes = np.array([[_shape_fields(shape) for shape in piece.shapes] for piece in rules.pieces], np.int64)
    placements = aligned_zeros(
        (len(rules.pieces), layout.PLACEMENT_FIELDS, MAX_PLACEMENTS), rules.family.lane_type(rules)
    )
    counts = [_fill_lanes(placements[n], piece, shapes[n], rules.width) for n, piece in enumerate(rules.pieces)]
    return Tables(shapes, placements, np.array(counts, np.int64))


def empty_states(rules: Rules, count: int = 1) -> Array:
    states = layout.new_states(count, rules.width, rules.height or 0)
    states["variant"] = rules.family.variant
    states["preview"] = rules.preview
    states["can_hold"] = rules.hold
    states["bag"] = (1 << len(rules.pieces)) - 1 if rules.has_bag else 0
    return states


def _shape_fields(shape: Shape) -> list[int]:
    columns = [[y for x, y in shape.cells if x == column] for column in range(PIECE_SPAN)]
    rows = [sum(1 << x for x, y in shape.cells if y == row) for row in range(PIECE_SPAN)]
    bottoms = [min(column, default=NO_CELL) for column in columns]
    tops = [1 + max(column, default=-NO_CELL) for column in columns]
    return [shape.width, shape.height, len(shape.cells), shape.pivot[0], *rows, *bottoms, *tops]


def _fill_lanes(lanes: Array, piece: Piece, fields: Array, width: int) -> int:
    """Give a lane to each distinct placement, by rotation and then by column. Return how many there are."""
    lanes[layout.BOTTOMS : layout.TOPS] = FAR
    lanes[layout.TOPS :] = -FAR
    pivots: list[tuple[int, int]] = []  # for each lane: the pivot's column, and the action that Farády would name
    for turn, shape in enumerate(piece.shapes):
        twins = [other for other, twin in enumerate(piece.shapes) if twin.cells == shape.cells]
        if turn != twins[0]:
            continue
        pivot_turn = min(twins, key=lambda other: piece.shapes[other].pivot[::-1])
        pivot_x, pivot_y = piece.shapes[pivot_turn].pivot
        rows, bottoms, tops = fields[turn, layout.SHAPE_ROWS :].reshape(3, PIECE_SPAN)
        for x in range(width - shape.width + 1):
            lane = lanes[:, len(pivots)]
            lane[[layout.ACTION, layout.HEIGHT, layout.PIVOT_ROW]] = turn * MAX_WIDTH + x, shape.height, pivot_y
            lane[layout.ROWS : layout.BOTTOMS] = (rows << x).astype(lanes.dtype)
            lane[layout.BOTTOMS + x :][: shape.width] = bottoms[: shape.width]
            lane[layout.TOPS + x :][: shape.width] = tops[: shape.width]
            pivots.append((x + pivot_x, pivot_turn * MAX_WIDTH + x))
    count, ordered = len(pivots), sorted(pivots)
    lanes[layout.PIVOT_ORDER] = [ordered.index(pivot) for pivot in pivots] + [-1] * (MAX_PLACEMENTS - count)
    lanes[layout.PIVOT_ACTION, :count] = [action for _, action in ordered]  # indexed by pivot order, not by lane
    lanes[layout.BOTTOMS, count:] = -FAR  # unused lanes land far above any ceiling
    return count
