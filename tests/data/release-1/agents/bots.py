import random

from helpers import HOLES

import polystack


def choose(board, piece):
    after = board.afterstates(piece)
    return after.best(-after["landing_height"] - HOLES * after["bumpiness"])


def gambles(board, piece):
    return random.choice(board.legal_moves(piece))


def quits(board, piece):
    return (1, 0) if board.pieces < 3 else (99, 0)


@polystack.scorer
def score(after):
    return -after.landing_height - after.bumpiness
