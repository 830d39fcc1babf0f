"""Boards for the guideline game's tests, and the way between polystack's terms and the oracle's."""

import numpy as np

from polystack import Board, Position, Rules
from polystack.agents.learned.shipped import FOLDER, GUIDELINE_FILE

GUIDELINE, VERSUS = Rules("guideline"), Rules("versus")
LETTERS = "ojlszit"
ATTACKER = FOLDER / GUIDELINE_FILE  # it plays for attack, in a fight too


def drawn(*rows, rules=GUIDELINE):
    """From the top."""
    return Board.from_cells(rules, [[mark == "#" for mark in row] for row in reversed(rows)])


def ragged(random, rules=GUIDELINE):
    """Low or tall, airy or dense. Some have towers at the sides, which reach above the spawn."""
    level, roughness = random.choice([2, 5, 9, 14, 16, 18, 20]), random.choice([1, 3, 6])
    heights = np.clip(level + random.integers(-roughness, roughness + 1, 10), 0, 40)
    if random.random() < 0.3:
        heights[[0, 1, 2, 7, 8, 9]] = random.integers(level, 41, 6)
    cells = (np.arange(40)[:, None] < heights) & (random.random((40, 10)) < random.choice([0.4, 0.65, 0.85, 0.97]))
    for row in cells[: heights.max()]:
        if row.all() or not row.any():
            row[random.integers(10) if row.all() else heights.argmax()] ^= True
    return Board.from_cells(rules, cells)


def nearly_full(random, rules=GUIDELINE):
    """Few rows, each short of a few cells near one column, so that moves clear and spin."""
    cells, column = np.ones((random.integers(1, 7), 10), bool), random.integers(10)
    for row in cells:
        row[max(0, column - random.choice([0, 0, 1, 2])) : column + 1 + random.choice([0, 0, 1, 2])] = False
    return Board.from_cells(rules, cells)


def position_on(board, random):
    pieces = "".join(random.permutation(list(LETTERS)))
    hold = random.choice([None, *LETTERS])
    return Position(board, pieces[0], pieces[1:6], hold, pieces[6], int(random.integers(13)), (), random.random() < 0.5)


def stack_of(board):
    return frozenset((int(x), int(y)) for y, x in np.argwhere(board.cells))


def cells_of(piece, placement):
    shape = GUIDELINE.piece(piece).shape(placement.degrees)
    return frozenset((placement.column - 1 + x, placement.row + y) for x, y in shape.cells)
