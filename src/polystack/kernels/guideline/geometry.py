"""The guideline game's board, pieces and kicks, as tables. Importing this does not import Numba.

A piece's place is that of its bottom left corner, as everywhere in polystack, and `turn` counts quarter turns
counter-clockwise. The rotation system (SRS) speaks of a piece's centre, so its tables are converted here.

The game has two *variants*: the guideline's own rules, and TETR.IO's.
"""

import numpy as np

from polystack.kernels.core.dimensions import TETROMINO_DRAWINGS
from polystack.kernels.core.layout import Array

WIDTH, HEIGHT, VISIBLE_ROWS = 10, 40, 20
LETTERS = "".join(TETROMINO_DRAWINGS)
KINDS = len(LETTERS)
I_PIECE, O_PIECE, T_PIECE = (LETTERS.index(letter) for letter in "iot")
GUIDELINE, TETRIO = range(2)
TURNS = 4
FACINGS = ("north", "west", "south", "east")  # by turn
COUNTER_CLOCKWISE, CLOCKWISE, HALF_TURN = range(3)  # the ways to turn
QUARTERS = np.array([1, 3, 2], np.int64)  # by way: what it adds to the turn
KICK_TESTS, HALF_TURN_TESTS = 5, 6
SPAWN_ROWS = np.array([19, 21], np.int64)  # by variant: the lowest in which a piece appears
# [variant, whether the last move cleared]: a bit for each row in which a piece may appear. It takes the lowest that fits.
SPAWN_CHOICES = np.array([[0b11, 0b11], [1, -1]], np.int64) << SPAWN_ROWS[:, None]
_SPAWN_CENTRE = 4

Cells = list[tuple[int, int]]

# By turn. A kick moves the centre by the old facing's offset less the new one's.
_USUAL_OFFSETS = [
    [(0, 0)] * KICK_TESTS,
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
    [(0, 0)] * KICK_TESTS,
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
]
_OFFSETS = dict.fromkeys("jlszt", _USUAL_OFFSETS) | {
    "o": [[offset] * KICK_TESTS for offset in [(0, 0), (-1, 0), (-1, -1), (0, -1)]],
    "i": [
        [(0, 0), (-1, 0), (2, 0), (-1, 0), (2, 0)],
        [(0, 1), (0, 1), (0, 1), (0, -1), (0, 2)],
        [(-1, 1), (1, 1), (-2, 1), (1, 0), (-2, 0)],
        [(-1, 0), (0, 0), (0, 0), (0, 1), (0, -2)],
    ],
}

# TETR.IO's kicks (SRS+) where they are not those above: the shifts that are tried after the turn in place. For a turn
# that is not listed, east and west change places and every x changes its sign.
_USUAL_SHIFTS = {
    ("north", "south"): [(0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0)],
    ("south", "north"): [(0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0)],
    ("east", "west"): [(1, 0), (1, 2), (1, 1), (0, 2), (0, 1)],
}
_SHIFTS = dict.fromkeys("jlszt", _USUAL_SHIFTS) | {
    "o": {},
    "i": {
        ("north", "east"): [(1, 0), (-2, 0), (-2, -1), (1, 2)],
        ("south", "east"): [(-2, 0), (1, 0), (-2, 1), (1, -2)],
        ("east", "north"): [(-1, 0), (2, 0), (-1, -2), (2, 1)],
        ("east", "south"): [(-1, 0), (2, 0), (-1, 2), (2, -1)],
        ("north", "south"): [(0, 1)],
        ("south", "north"): [(0, -1)],
        ("east", "west"): [(1, 0)],
    },
}


def _turned(cells: Cells, turn: int) -> Cells:
    for _ in range(turn):
        cells = [(-y, x) for x, y in cells]
    return cells


def _facing_north(letter: str) -> Cells:
    """A piece's cells around its centre, from the bottom left. So the T's point comes last."""
    rows = TETROMINO_DRAWINGS[letter][::-1]
    return [(x - rows[0].index("@"), y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != "."]


_AROUND_CENTRE = np.array(
    [[_turned(_facing_north(letter), turn) for turn in range(TURNS)] for letter in LETTERS], np.int64
)

# The last axis of each table is (x, y).
CENTRES = -_AROUND_CENTRE.min(axis=2)  # [piece, turn], from the corner
CELLS = _AROUND_CENTRE + CENTRES[:, :, None]  # [piece, turn, cell], from the corner
PIECE_HEIGHTS = CELLS[..., 1].max(axis=2) + 1  # [piece, turn]
SPAWN_COLUMNS = _SPAWN_CENTRE - CENTRES[:, 0, 0]  # [piece]
DISTINCT_TURNS = np.array([{"o": 1, "s": 2, "z": 2, "i": 2}.get(letter, TURNS) for letter in LETTERS], np.int64)


def _kicks(variant: int, piece: int, turn: int, way: int) -> Array:
    """How each test moves the corner. A turn with fewer tests than a half turn may have repeats its last."""
    new_turn = (turn + QUARTERS[way]) % TURNS
    offsets = np.array(_OFFSETS[LETTERS[piece]])
    kicks = offsets[turn] - offsets[new_turn]
    listed = _SHIFTS[LETTERS[piece]] if variant == TETRIO else {}
    if shifts := listed.get((FACINGS[turn], FACINGS[new_turn])):
        kicks = kicks[0] + np.array([(0, 0), *shifts])
    elif shifts := listed.get((FACINGS[-turn], FACINGS[-new_turn])):
        kicks = kicks[0] + np.array([(0, 0), *shifts]) * (-1, 1)
    padded: Array = np.pad(kicks, [(0, HALF_TURN_TESTS - len(kicks)), (0, 0)], "edge")
    return padded + CENTRES[piece, turn] - CENTRES[piece, new_turn]


# KICKS[variant, piece, turn, way, test]. The guideline's own rules have no half turn, and never read those entries.
_EVERY_TURN = (len(SPAWN_ROWS), KINDS, TURNS, len(QUARTERS))
KICKS = np.array([_kicks(*each) for each in np.ndindex(_EVERY_TURN)], np.int64).reshape(*_EVERY_TURN, -1, 2)

# [variant, turn]: whether a T that spins into this turn by a quarter turn's last test spins fully, whichever corners are
# full. That test moves it two rows. TETR.IO's rules count only those that move it down, which end facing east or west.
LAST_KICK_IS_FULL = np.array([[1, 1, 1, 1], [0, 1, 0, 1]], np.int64)

# T_DIAGONALS[turn] are the cells diagonal to a T's centre, from its corner. The first two are beside its point.
_DIAGONALS = [(-1, 1), (1, 1), (-1, -1), (1, -1)]
T_DIAGONALS = np.array([_turned(_DIAGONALS, turn) for turn in range(TURNS)], np.int64) + CENTRES[T_PIECE, :, None]
