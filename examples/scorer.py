"""A scoring function with a feature of its own. Numba compiles it into the game loop.

polystack play --agent examples/scorer.py:score --height 10 --games 100
"""

import polystack


@polystack.scorer
def score(after):
    cliffs = 0  # by how much the steps between neighbouring columns exceed 2
    for x in range(len(after.heights) - 1):
        cliffs += max(0, abs(after.heights[x] - after.heights[x + 1]) - 2)
    transitions = after.row_transitions + after.column_transitions
    return after.eroded_cells - after.landing_height - transitions - 4 * after.holes - after.wells_by_cell - cliffs
