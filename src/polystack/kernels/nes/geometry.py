"""The NES game's board, pieces and speeds, as tables. Importing this does not import Numba.

A piece's place is that of its pivot, and a *facing* counts clockwise turns from the way that it appears. A *depth*
counts the rows that the pivot has fallen.
"""

from bisect import bisect_right
from typing import Any

import numpy as np

from polystack.kernels.core.dimensions import TETROMINO_DRAWINGS
from polystack.kernels.core.layout import Array

WIDTH = 10
HEIGHT = 20
LETTERS = "".join(TETROMINO_DRAWINGS)
SPAWN_X = 5
SPAWN_Y = 19
MOST_FACINGS = 4
MOST_TAPS = 5  # they take a piece to the left wall
LAST_LINE = 430
FRAMES_BETWEEN_TAPS = {30: 2, 20: 3, 15: 4, 12: 5}  # by the tap rate
SPEED_LEVELS = (19, 29, 39)  # from level 18 on, the pieces get faster at these alone

Cells = list[tuple[int, int]]

# The cells beside the pivot as a piece appears, and the quarter turns clockwise that make each of its facings.
_PIECES: dict[str, tuple[Cells, tuple[int, ...]]] = {
    "t": ([(-1, 0), (1, 0), (0, -1)], (0, 1, 2, 3)),
    "j": ([(-1, 0), (1, 0), (1, -1)], (0, 1, 2, 3)),
    "l": ([(-1, 0), (1, 0), (-1, -1)], (0, 1, 2, 3)),
    "z": ([(-1, 0), (0, -1), (1, -1)], (0, 3)),
    "s": ([(1, 0), (-1, -1), (0, -1)], (0, 3)),
    "i": ([(-2, 0), (-1, 0), (1, 0)], (0, 1)),
    "o": ([(-1, 0), (-1, -1), (0, -1)], (0,)),
}

# The frames that a row takes, from each of these levels on.
_FRAMES_A_ROW = dict(enumerate([48, 43, 38, 33, 28, 23, 18, 13, 8, 6, 5])) | {13: 4, 16: 3, 19: 2, 29: 1, 39: 0.5}

# The chances of the next piece after each, in 32nds, in the order of the cartridge's pieces.
_CARTRIDGE_ORDER = "tjzosli"
_CHANCES = [
    [1, 5, 6, 5, 5, 5, 5],
    [6, 1, 5, 5, 5, 5, 5],
    [5, 6, 1, 5, 5, 5, 5],
    [5, 5, 5, 2, 5, 5, 5],
    [5, 5, 5, 5, 2, 5, 5],
    [6, 5, 5, 5, 5, 1, 5],
    [5, 5, 5, 5, 6, 5, 1],
]
_PLACES = [_CARTRIDGE_ORDER.index(letter) for letter in LETTERS]
CHANCES = np.array(_CHANCES, np.int64)[np.ix_(_PLACES, _PLACES)]  # [piece, the next]


def first_rise(start: int) -> int:
    """The lines at which the level first rises."""
    return min(10 * start + 10, max(100, 10 * start - 50))


def level_at(start: int, lines: Any) -> Any:
    """After so many lines, which may be an array."""
    return start + (lines >= first_rise(start)) * ((lines - first_rise(start)) // 10 + 1)


def frames_a_row(level: int) -> float:
    levels = list(_FRAMES_A_ROW)
    return _FRAMES_A_ROW[levels[bisect_right(levels, level) - 1]]


def _turned(cells: Cells, quarters: int) -> Cells:
    for _ in range(quarters):
        cells = [(y, -x) for x, y in cells]
    return cells


def _cornered(cells: Cells) -> set[tuple[int, int]]:
    left, bottom = np.min(cells, axis=0)
    return {(x - left, y - bottom) for x, y in cells}


def _least_turn(letter: str, cells: Cells) -> int:
    """The quarter turns counter-clockwise that bring the piece's drawing to these cells."""
    rows = TETROMINO_DRAWINGS[letter]
    drawn = [(x, -y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "."]
    return next(turn for turn in range(4) if _cornered(_turned(drawn, -turn % 4)) == _cornered(cells))


def _facing_tables() -> tuple[Array, Array]:
    cells = np.zeros((len(LETTERS), MOST_FACINGS, 4, 2), np.int64)
    turns = np.zeros((len(LETTERS), MOST_FACINGS), np.int64)
    for piece, letter in enumerate(LETTERS):
        arms, quarters = _PIECES[letter]
        for facing, quarter in enumerate(quarters):
            cells[piece, facing] = turned = _turned([(0, 0), *arms], quarter)
            turns[piece, facing] = _least_turn(letter, turned)
    return cells, turns


FACINGS = np.array([len(_PIECES[letter][1]) for letter in LETTERS], np.int64)  # by piece
# By piece and facing: each cell's x and y from the pivot, and the turn by which a move names that facing.
CELLS, TURNS = _facing_tables()
CORNERS = CELLS.min(axis=2)  # the left edge and the bottom edge, from the pivot
TOPS = CELLS[..., 1].max(axis=2)

# When a player can act, as masks with a bit for each depth. All but `drop` are by the number of taps made before.
TIMING = np.dtype(
    [
        ("tap", np.int32, MOST_TAPS + 1),  # where the piece is at the next tap's time
        ("tuck", np.int32, MOST_TAPS + 1),  # where it is on any frame from then on
        ("twice", np.int32, MOST_TAPS + 1),  # where it is on two of those frames
        ("drop", np.int32),  # the rows that it falls at once
    ],
    align=True,
)


def timing_at(level: int, tap_rate: int) -> Array:
    """One record of TIMING."""
    frames = frames_a_row(level)
    depths = (np.arange(HEIGHT * frames) // frames).astype(np.int64)
    timing = np.zeros(1, TIMING)
    timing["drop"] = max(1, 1 / frames)
    for taps in range(MOST_TAPS + 1):
        later = 1 << depths[taps * FRAMES_BETWEEN_TAPS[tap_rate] :]
        timing["tap"][0, taps] = later[:1].sum()
        timing["tuck"][0, taps] = np.bitwise_or.reduce(later)
        timing["twice"][0, taps] = np.bitwise_or.reduce(later[1:] & later[:-1])
    return timing
