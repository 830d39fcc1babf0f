"""What follows a move in versus: its attack cancels the player's pending garbage, and the rest of that rises."""

from polystack.game.board import Board
from polystack.kernels.guideline.referee import raise_garbage

MOST_PENDING = 1000  # rows of one attack, in a position that someone has made up


def exchange_garbage(board: Board, seed: int, pending: tuple[int, ...], attack: int) -> int:
    """`pending` has the rows of each attack, the oldest first. Return the rows that are left to send."""
    for rows in pending:
        cancelled = min(rows, attack)
        attack -= cancelled
        if rows > cancelled and not board.overflowed:
            raise_garbage(board._state, board._cells, seed, rows - cancelled)
    return attack
