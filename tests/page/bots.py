"""Users' bots, good and bad. As a program, this speaks the protocol and stacks everything at the left wall."""

import os
import sys


def leftmost(board, piece):
    return 1, 0


def reasons(board, piece):
    after = board.afterstates(piece)
    return after.explain(-after["landing_height"], my_reason=after["holes"])


def raises(board, piece):
    if board.pieces == 2:
        raise ValueError("<img src=x> is not a move")
    return 1, 0


def dies(board, piece):
    os._exit(7)


def spins(board, piece):
    while board.pieces:
        pass
    return 1, 0


if __name__ == "__main__":
    for line in sys.stdin:
        if line.startswith("item"):
            print("pos 1 0", flush=True)
