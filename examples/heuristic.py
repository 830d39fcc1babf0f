"""Dellacherie's player for the games that clear rows.

polystack play --agent examples/heuristic.py:choose --height 10 --games 10
"""


def choose(board, piece):
    after = board.afterstates(piece)  # each array has an entry for each legal move
    return after.best(
        after["eroded_cells"]
        - after["landing_height"]
        - after["row_transitions"]
        - after["column_transitions"]
        - 4 * after["holes"]
        - after["wells_by_cell"]
    )
