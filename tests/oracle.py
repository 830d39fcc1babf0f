"""The games played slowly, on plain sets of cells, straight from docs/rules.md and docs/agents.md.

It shares no code with polystack. A cell is (x, y), from 0, with y rising. A move is (column, degrees).
"""

import struct
from dataclasses import dataclass, replace
from itertools import pairwise

DEGREES = (0, 90, 180, 270)
TETROMINOES = {
    "o": ["##", "@#"],
    "j": ["#..", "#@#"],
    "l": ["..#", "#@#"],
    "s": [".##", "#@."],
    "z": ["##.", ".@#"],
    "i": ["#@##"],
    "t": [".#.", "#@#"],
}


def turned(drawing, degrees):
    """The cells and the pivot of a drawing, turned counter-clockwise and pushed into the corner."""
    marks = {(x, -y): mark for y, row in enumerate(drawing) for x, mark in enumerate(row) if mark != "."}
    for _ in range(degrees // 90):
        marks = {(-y, x): mark for (x, y), mark in marks.items()}
    left, bottom = min(x for x, _ in marks), min(y for _, y in marks)
    marks = {(x - left, y - bottom): mark for (x, y), mark in marks.items()}
    return set(marks), next(cell for cell, mark in marks.items() if mark == "@")


def span(cells):
    return 1 + max(x for x, _ in cells)


@dataclass(frozen=True)
class Position:
    width: int
    ceiling: int | None  # None for the tower
    cells: frozenset = frozenset()

    def heights(self):
        heights = [0] * self.width
        for x, y in self.cells:
            heights[x] = max(heights[x], y + 1)
        return heights

    def is_full(self, x, y):
        """Walls and floor count as full."""
        return x < 0 or x >= self.width or y < 0 or (x, y) in self.cells

    def holes(self):
        return {(x, y) for x, height in enumerate(self.heights()) for y in range(height) if (x, y) not in self.cells}

    def cover(self):
        lowest_empty = [next(y for y in range(10**9) if (x, y) not in self.cells) for x in range(self.width)]
        return sum(y > lowest_empty[x] for x, y in self.cells)

    def steps(self):
        return [right - left for left, right in pairwise(self.heights())]

    def moves(self, drawing):
        """Every move, by rotation and then by column."""
        return [
            (column, degrees)
            for degrees in DEGREES
            for column in range(1, self.width - span(turned(drawing, degrees)[0]) + 2)
        ]

    def distinct_moves(self, drawing):
        """Without the rotations that look like a smaller one."""
        shapes = [turned(drawing, degrees)[0] for degrees in DEGREES]
        return [move for move in self.moves(drawing) if shapes.index(shapes[move[1] // 90]) == move[1] // 90]

    def drop(self, drawing, move):
        shape, (pivot_x, pivot_y) = turned(drawing, move[1])
        left, row = move[0] - 1, max((y + 1 for _, y in self.cells), default=0)
        while not any(self.is_full(left + x, row - 1 + y) for x, y in shape):
            row -= 1
        return Landing(self, frozenset((left + x, row + y) for x, y in shape), (left + pivot_x, row + pivot_y))


@dataclass(frozen=True)
class Landing:
    before: Position
    piece: frozenset
    pivot: tuple

    @property
    def rows(self):
        return sorted({y for _, y in self.piece})

    @property
    def overflows(self):
        return self.before.ceiling is not None and self.rows[-1] >= self.before.ceiling

    def in_place(self):
        return replace(self.before, cells=self.before.cells | self.piece)

    def full_rows(self):
        cells = self.in_place().cells
        return [y for y in self.rows if all((x, y) in cells for x in range(self.before.width))]

    def cleared_rows(self):
        return [] if self.before.ceiling is None or self.overflows else self.full_rows()

    def after(self):
        gone = self.cleared_rows()
        if not gone:
            return self.in_place()
        kept = {(x, y - sum(row < y for row in gone)) for x, y in self.in_place().cells if y not in gone}
        return replace(self.before, cells=frozenset(kept))


def clearing_features(landing):
    """A landing that overflows is measured where it rests, on a board just tall enough for it."""
    board, gone = landing.after(), landing.cleared_rows()
    full, width, heights, holes = board.is_full, board.width, board.heights(), board.holes()
    top = max(board.ceiling, *heights)
    by_cell, by_run = _wells(board)
    return {
        "landing_height": (landing.rows[0] + landing.rows[-1]) / 2,
        "eroded_cells": len(gone) * sum(y in gone for _, y in landing.piece),
        "row_transitions": sum(full(x - 1, y) != full(x, y) for y in range(top) for x in range(width + 1)),
        "column_transitions": sum(full(x, y - 1) != full(x, y) for x in range(width) for y in range(heights[x] + 1)),
        "holes": len(holes),
        "wells_by_cell": by_cell,
        "wells_by_run": by_run,
        "hole_depth": board.cover(),
        "rows_with_holes": len({y for _, y in holes}),
        "diversity": len(set(board.steps()) & {-2, -1, 0, 1, 2}),
        "lines": len(gone),
        "height": max(heights),
        "total_height": sum(heights),
        "bumpiness": sum(map(abs, board.steps())),
    }


def _wells(board):
    full, by_cell, deepest = board.is_full, 0, {}
    for y in range(max(board.heights())):
        for x in range(board.width):
            if not full(x, y) and full(x - 1, y) and full(x + 1, y):
                depth = next(d for d in range(y + 2) if full(x, y - d))
                by_cell += depth
                deepest[x, y - depth] = depth  # a run is known by its floor; its topmost well cell comes last
    return by_cell, sum(depth * (depth + 1) // 2 for depth in deepest.values())


def tower_features(landing):
    def totals(board):
        sizes = [abs(step) for step in board.steps()]
        return {
            "waste": sum(board.heights()) - len(board.cells),
            "bumpiness": sum(sizes),
            "growth": max(board.heights()),
            "flats": sizes.count(0),
            "cliffs": sum(size - 2 for size in sizes if size > 2),
        }

    before, after = totals(landing.before), totals(landing.after())
    middle = (landing.rows[0] + landing.rows[-1]) / 2
    return {"landing_height": middle - before["growth"]} | {name: after[name] - before[name] for name in after}


def features(landing):
    return tower_features(landing) if landing.before.ceiling is None else clearing_features(landing)


def _single(number):
    return struct.unpack("f", struct.pack("f", number))[0]


def linear_move(position, drawing, weights):
    """The first of the moves that fit with the highest sum, which is taken in single precision."""
    best, best_score = position.distinct_moves(drawing)[0], None
    for move in position.distinct_moves(drawing):
        if not (landing := position.drop(drawing, move)).overflows:
            score = 0.0
            for name, value in features(landing).items():
                score = _single(score + _single(_single(weights.get(name, 0)) * value))
            if best_score is None or score > best_score:
                best, best_score = move, score
    return best


def controller_move(position, drawing, name):
    """The move of ctr2, ctr3, ctr4 or ctr5."""

    def rank(move):
        landing = position.drop(drawing, move)
        board = landing.in_place()
        gaps = len(board.holes()) if name in ("ctr2", "ctr4") else board.cover()
        column, row = landing.pivot
        middle = (row, gaps) if name in ("ctr2", "ctr3") else (gaps, row)
        return landing.overflows, -len(landing.full_rows()), middle, column, move[1]

    return min(position.moves(drawing), key=rank)


def splitmix(key, n):
    """Output n, from 0, of SplitMix64 seeded with `key`."""
    z = (key + (n + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def draw(seed, stream, n, count):
    """Draw n of a game's pieces (stream 0) or of a random agent's choices (stream 1)."""
    return (splitmix(splitmix(splitmix(seed, 0), stream), n) >> 32) * count >> 32


def random_move(width, drawing, seed, n):
    """The move of ctr1 for piece n."""
    degrees = DEGREES[draw(seed, 1, 2 * n, 4)]
    if span(turned(drawing, degrees)[0]) > width:
        degrees = {0: 90, 90: 0, 180: 270, 270: 180}[degrees]
    shape, (pivot_x, _) = turned(drawing, degrees)
    left = draw(seed, 1, 2 * n + 1, width) - pivot_x
    return 1 + min(max(left, 0), width - span(shape)), degrees


class Game:
    """A game with a preview, a hold, a bag and points. `drawings` are by letter, in the set's order."""

    def __init__(self, width, ceiling, drawings, seed, preview=0, bag=False, points=(0, 1, 2, 3, 4, 5)):
        self.position, self.drawings, self.points = Position(width, ceiling), drawings, points
        self.seed, self.preview, self.has_bag = seed, preview, bag
        self.known, self.held, self.left, self.dealt = [], None, list(drawings), 0
        self.cleared = []  # by each move
        self.lost = False
        self._deal()

    def _deal(self):
        while len(self.known) <= self.preview:
            piece = self.left[draw(self.seed, 0, self.dealt, len(self.left))]
            self.known.append(piece)
            self.dealt += 1
            if self.has_bag:
                self.left = [each for each in self.left if each != piece] or list(self.drawings)

    def shown(self):
        """The piece, the queue, the hold and the bag."""
        return self.known[0], "".join(self.known[1:]), self.held, "".join(self.left) if self.has_bag else None

    def piece_for(self, holds):
        return (self.held or self.known[1]) if holds else self.known[0]

    def play(self, move, holds=False):
        landing = self.position.drop(self.drawings[self.piece_for(holds)], move)
        self.lost = landing.overflows
        if not self.lost:
            self.position = landing.after()
            self.cleared.append(len(landing.cleared_rows()))
            if holds and self.held is None:
                del self.known[1]
            self.held = self.known[0] if holds else self.held
            del self.known[0]
            self._deal()
        return landing

    def score(self):
        if self.position.ceiling is None:
            return max(self.position.heights())
        return sum(self.points[rows] for rows in self.cleared)


def two_piece_value(position, first, move, second, weights):
    """The best weighted sum that the second drawing can reach after this move of the first; None if all overflow."""
    landing = position.drop(first, move)
    if landing.overflows:
        return None
    board, own = landing.after(), features(landing)
    of_the_move = own if position.ceiling is None else ("landing_height", "eroded_cells", "lines")
    seconds = [each for other in board.distinct_moves(second) if not (each := board.drop(second, other)).overflows]
    sums = [sum(weights.get(name, 0) * value for name, value in features(each).items()) for each in seconds]
    if position.ceiling is None:  # both landing heights count from the first board's top
        own["landing_height"] += own["growth"]
    return sum(weights.get(name, 0) * own[name] for name in of_the_move) + max(sums) if sums else None
