"""Agents in Python for the guideline game's tests."""


def greedy(board, piece):
    after = board.afterstates(piece)
    return after.explain(3 * after.attack - 4 * after["holes"] - after["landing_height"] - after["bumpiness"] / 2)


def holder(position):
    """It always holds, and plays the lowest placement."""
    return min(position.legal_moves(), key=lambda move: (not move.hold, move.row))


def fails_later(board, piece):
    return greedy(board, piece) if board.pieces < 3 else 1 / 0
