"""Pieces and their rotations."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import Any

from polystack.errors import InputError
from polystack.kernels.core.dimensions import PIECE_SPAN, TETROMINO_DRAWINGS

Cell = tuple[int, int]  # (x, y), with y rising
DEGREES = (0, 90, 180, 270)


@dataclass(frozen=True)
class Shape:
    """A piece in one rotation, pushed into the corner at (0, 0)."""

    cells: frozenset[Cell]
    pivot: Cell

    @cached_property
    def width(self) -> int:
        return 1 + max(x for x, _ in self.cells)

    @cached_property
    def height(self) -> int:
        return 1 + max(y for _, y in self.cells)

    def row_on(self, heights: Any) -> int:
        """The row of its bottom edge once it has fallen straight onto columns of these heights, from its left edge on."""
        return int(max(heights[x] - y for x, y in self.cells))

    def turned(self) -> "Shape":
        """The shape after a quarter turn counter-clockwise."""
        last = self.height - 1
        return Shape(frozenset((last - y, x) for x, y in self.cells), (last - self.pivot[1], self.pivot[0]))


@dataclass(frozen=True)
class Piece:
    """A one-letter name and the shapes at 0, 90, 180 and 270 degrees."""

    name: str
    shapes: tuple[Shape, ...]

    @classmethod
    def from_drawing(cls, name: str, drawing: Iterable[str]) -> "Piece":
        """Read rows from the top, with `#` for a cell, `.` for none and at most one `@` for the pivot cell."""
        if len(name) != 1 or name.lower() not in ascii_lowercase:
            raise InputError(f"a piece's name is one letter from a to z, not {name!r}")
        marks = {(x, -y): mark for y, row in enumerate(drawing) for x, mark in enumerate(row) if mark != "."}
        if strange := set(marks.values()) - {"#", "@"}:
            raise InputError(
                f"piece {name} is drawn with {min(strange)!r}; use # for a cell, . for none, @ for the pivot"
            )
        if not marks:
            raise InputError(f"piece {name} has no cells")
        left, bottom = min(x for x, _ in marks), min(y for _, y in marks)
        marks = {(x - left, y - bottom): mark for (x, y), mark in marks.items()}
        if max(map(max, marks)) >= PIECE_SPAN:
            raise InputError(f"piece {name} does not fit within {PIECE_SPAN} x {PIECE_SPAN}")
        if not _is_connected(set(marks)):
            raise InputError(f"piece {name} is in several parts; its cells must join along their sides")
        pivots = [cell for cell, mark in marks.items() if mark == "@"]
        if len(pivots) > 1:
            raise InputError(f"piece {name} has {len(pivots)} pivots (@); it may have one")
        shapes = [Shape(frozenset(marks), pivots[0] if pivots else _most_central(set(marks)))]
        while len(shapes) < len(DEGREES):
            shapes.append(shapes[-1].turned())
        return cls(name.lower(), tuple(shapes))

    def shape(self, degrees: int) -> Shape:
        return self.shapes[DEGREES.index(degrees)]

    def drawing(self) -> list[str]:
        """The rows that `from_drawing` reads."""
        shape = self.shapes[0]
        marks = dict.fromkeys(shape.cells, "#") | {shape.pivot: "@"}
        return ["".join(marks.get((x, y), ".") for x in range(shape.width)) for y in reversed(range(shape.height))]

    def outline(self, mirrored: bool = False) -> int:
        """A number that pieces share exactly when they are the same up to rotation."""
        return min(
            sum(1 << (y * PIECE_SPAN + (shape.width - 1 - x if mirrored else x)) for x, y in shape.cells)
            for shape in self.shapes
        )


def _is_connected(cells: set[Cell]) -> bool:
    frontier = [cells.pop()]
    while frontier:
        x, y = frontier.pop()
        neighbours = cells & {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)}
        cells -= neighbours
        frontier += neighbours
    return not cells


def _most_central(cells: set[Cell]) -> Cell:
    """The cell nearest to the centre of mass; of several, the lowest, then the leftmost."""
    return min(cells, key=lambda cell: (sum((cell[0] - x) ** 2 + (cell[1] - y) ** 2 for x, y in cells), cell[::-1]))


TETROMINOES = {name: Piece.from_drawing(name, drawing) for name, drawing in TETROMINO_DRAWINGS.items()}
