"""Boards for the NES game's tests."""

import numpy as np

from polystack import Board, Rules

NES = Rules("nes")


def drawn(*rows, rules=NES, lines=0):
    """From the top."""
    return at_lines(Board.from_cells(rules, [[mark == "#" for mark in row] for row in reversed(rows)]), lines)


def at_lines(board, lines):
    board.state["lines"] = lines
    return board


def ragged(random, rules=NES, lines=0):
    """Low or tall, airy or dense."""
    level, roughness = random.choice([1, 3, 6, 9, 12, 15, 18]), random.choice([1, 3, 6])
    heights = np.clip(level + random.integers(-roughness, roughness + 1, rules.width), 0, rules.height)
    cells = np.arange(rules.height)[:, None] < heights
    cells &= random.random(cells.shape) < random.choice([0.25, 0.45, 0.7, 0.95])
    for row in cells[: heights.max()]:
        if row.all() or not row.any():
            row[random.integers(rules.width) if row.all() else heights.argmax()] ^= True
    return at_lines(Board.from_cells(rules, cells), lines)


def ready_for_four(rules=NES, lines=0):
    return drawn(*["#" * (rules.width - 1) + "."] * 4, rules=rules, lines=lines)
