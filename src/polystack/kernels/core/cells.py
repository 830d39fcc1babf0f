"""Boards as a byte for each cell, which is how users and learners want them.

A row is written as one vector of MAX_WIDTH lanes, and the next row overwrites the lanes beyond the wall. The arrays
to be filled must therefore come from `padded_empty`.
"""

import math

import numpy as np
from numpy.typing import DTypeLike

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import Array
from polystack.kernels.core.state import COLUMN_BITS
from polystack.kernels.core.vector import full_like, load_columns, store, where
from polystack.kernels.jit import kernel

_ONES = np.ones(MAX_WIDTH, np.int8)


def padded_empty(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An array with room for a vector after its end."""
    return np.ndarray(shape, dtype, np.empty(math.prod(shape) + MAX_WIDTH, dtype))


@kernel
def unpack_rows(rows: Array, top: int, cells: Array, heights: Array) -> None:
    """Turn the bit masks `rows[board, :top]` into 8-bit `cells[board, row, column]` and 32-bit `heights[board, column]`."""
    columns, one = load_columns(COLUMN_BITS, 0), load_columns(_ONES, 0)
    for n in range(len(rows)):
        height = full_like(columns, 0)
        for y in range(top):
            full = (columns & rows[n, y]) != 0
            height = where(full, y + 1, height)
            if y < cells.shape[1]:
                store(cells, (n, y, 0), where(full, one, 0))
        for y in range(top, cells.shape[1]):
            store(cells, (n, y, 0), full_like(one, 0))
        store(heights, (n, 0), height)


@kernel
def unpack_states(states: Array, cells: Array) -> None:
    """Fill 8-bit `cells[board, row, column]`. A tower shows its top rows, with each column solid up to its height."""
    columns, one = load_columns(COLUMN_BITS, 0), load_columns(_ONES, 0)
    for n in range(len(states)):
        state = states[n]
        if state.ceiling:
            for y in range(cells.shape[1]):
                store(cells, (n, y, 0), where((columns & state.rows[np.uint64(y)]) != 0, one, 0))
        else:
            heights = load_columns(state.heights, 0) - max(0, state.top - cells.shape[1])
            for y in range(cells.shape[1]):
                store(cells, (n, y, 0), where(heights > y, one, 0))
