"""How a net plays on a taller board than it learned on: it sees a window of its own height, as if that were the board.

|.....|                 The window rests on the floor while the stack is low. Then it rises with the stack and keeps
|.....|  -+             half of its rows free, until it meets the ceiling. A move that fits in the window therefore
|.....|   | window      fits on the board.
|..##.|   |
|#.###|  -+
|##.##|                 not seen
"""

import numpy as np

from polystack.kernels.core.layout import State
from polystack.kernels.core.vector import bit_count
from polystack.kernels.jit import helper, inlined


@inlined
def needs_window(state: State, window: int) -> bool:
    """A `window` of 0 stands for an agent that sees any board whole."""
    return 0 < window < state.ceiling


@helper
def crop(state: State, window: int, before: State) -> None:
    """Cut the board down to the window, if it needs one. The window stands where it did `before` the move."""
    if not needs_window(before, window):
        return
    under = max(0, min(before.top - window // 2, before.ceiling - window))
    state.ceiling = window
    if under == 0:
        return
    state.cells = 0
    for y in range(state.top):
        row = state.rows[np.uint64(y + under)] if y + under < state.top else np.int32(0)
        state.rows[np.uint64(y)] = row
        state.cells += bit_count(np.uint32(row))
    state.top = max(state.top - under, 0)
    for x in range(state.width):
        state.heights[x] = max(state.heights[x] - under, 0)
