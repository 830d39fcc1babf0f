"""A board: what an agent sees."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polystack.checks import instance_of
from polystack.errors import IllegalMoveError, InputError
from polystack.game import draw
from polystack.game.afterstates import Afterstates
from polystack.game.engine import Engine, empty_states, engine_for
from polystack.game.moves.forms import Move, Placement, as_row, column_and_degrees
from polystack.game.moves.packed import PackedMove, pack
from polystack.game.rules import Rules, most_rows_cleared, piece_number
from polystack.kernels.core.layout import NOTHING, STATE, Array, State
from polystack.kernels.guideline.attack import set_frame

TOWER_ROWS_KEPT = 2048
NO_PIECE = 255  # in `Board.cells`: a full cell that no piece of the set made

# The fields of a state that describe the stack, and those that count what has happened.
_STACK = ("heights", "rows", "top", "cells", "over", "garbage_rows")
_FIGHT_COUNTS = ("frame", "multiplier", "garbage", "garbage_cleared", "tally", "open_hole")
_COUNTS = ("pieces", "lines", "clears", "points", "milestones", "held", "attack", "combo", "streak", *_FIGHT_COUNTS)

# Places in `Board._words`, which reads a counter five times as fast as a NumPy record does.
_TOP, _PIECES, _LINES, _OVER, _HELD, _ATTACK, _COMBO, _STREAK, _FRAME = (
    STATE.fields[name][1] // 8  # type: ignore[index]
    for name in ("top", "pieces", "lines", "over", "held", "attack", "combo", "streak", "frame")
)


class Board:
    """The stack and its counters. It knows nothing of the seed or of coming pieces.

    `state` is the record that kernels work on, and `picture` tells which piece each cell came from. Both are for
    polystack's own code: kernels trust them without any check.
    """

    def __init__(self, rules: Rules) -> None:
        instance_of("a board's rules", rules, Rules)
        picture = np.zeros((picture_rows(rules), rules.width), np.uint8)
        self._adopt(rules, engine_for(rules), empty_states(rules).tobytes(), picture)

    def _adopt(self, rules: Rules, engine: Engine, state: bytes | bytearray, picture: Array) -> None:
        self._rules = rules
        self._bytes = bytearray(state)
        self._words = memoryview(self._bytes).cast("q")
        self.engine = engine
        self.state: State = np.frombuffer(self._bytes, STATE)[0]
        self.picture = picture

    @classmethod
    def from_cells(cls, rules: Rules, cells: ArrayLike) -> "Board":
        """A position set up by hand: `cells[row][column]`, with row 0 at the floor and 0 for an empty cell.

        The lowest rows count as garbage for as long as they have a cell of 255.
        """
        board = cls(rules)
        grid = _as_grid(cells, *board.picture.shape)
        full = grid != 0
        heights = (full * np.arange(1, len(grid) + 1)[:, None]).max(axis=0, initial=0)
        named = (grid.dtype != bool) & (grid >= 0) & (grid <= len(rules.pieces)) & (np.floor(grid) == grid)
        board.picture[: len(grid)] = np.where(named | ~full, grid, np.uint8(NO_PIECE))
        board.state["heights"][: rules.width] = heights
        board.state["top"] = heights.max()
        board.state["cells"] = full.sum()
        board.state["garbage_rows"] = (grid == NO_PIECE).any(axis=1).cumprod().sum()
        rules.family.set_rows(board, full[: board.height])
        return board

    @classmethod
    def from_state(cls, rules: Rules, state: State, picture: Array | None = None) -> "Board":
        """Without its picture, no cell names its piece, and a tower's columns are solid."""
        board = cls(rules)
        for name in _STACK + _COUNTS:
            board.state[name] = state[name]
        board.picture = NO_PIECE * rules.family.full_cells(board).astype(np.uint8) if picture is None else picture
        return board

    def with_cells(self, cells: Array) -> "Board":
        """Another stack, on which the counts go on and the same piece is held."""
        board = Board.from_cells(self._rules, cells)
        for name in _COUNTS:
            board.state[name] = self.state[name]
        return board

    @property
    def rules(self) -> Rules:
        """They cannot be replaced, since the board's arrays are made to their measure."""
        return self._rules

    @property
    def heights(self) -> Array:
        """The height of each column."""
        heights: Array = self.state["heights"][: self._rules.width].astype(np.int64)
        return heights

    @property
    def height(self) -> int:
        """The tallest column."""
        return self._words[_TOP]

    @property
    def pieces(self) -> int:
        """The pieces placed. One that overflows does not count."""
        return self._words[_PIECES]

    @property
    def lines(self) -> int:
        """The rows cleared."""
        return self._words[_LINES]

    @property
    def level(self) -> int | None:
        """Under the nes rules, the level that the lines have brought; None under any other."""
        return self._rules.family.level_of(self)

    @property
    def clears(self) -> tuple[int, ...]:
        """How many moves cleared 1, 2, ... rows."""
        return tuple(self.state["clears"][: most_rows_cleared(self._rules)].tolist())

    @property
    def attack(self) -> int:
        """The lines of attack made under the guideline rules, those that cancelled garbage included."""
        return self._words[_ATTACK]

    @property
    def combo(self) -> int:
        return self._words[_COMBO]

    @property
    def streak(self) -> int:
        return self._words[_STREAK]

    def set_chain(self, combo: int, streak: int) -> None:
        self._words[_COMBO] = combo
        self._words[_STREAK] = streak

    @property
    def frame(self) -> int:
        """In a fight, the frame on which the next piece locks. A second has 60."""
        return self._words[_FRAME]

    @frame.setter
    def frame(self, frame: int) -> None:
        if frame != self._words[_FRAME]:
            set_frame(self.state, frame)

    @property
    def score(self) -> int:
        """The lines, the points or the attack, as the rules have it; in the tower, the height."""
        return self._rules.scoring.of_board(self)

    @property
    def held(self) -> str | None:
        """The held piece. It is kept here so that a board and a deal make a whole game."""
        return None if self._words[_HELD] == NOTHING else self._rules.letters[self._words[_HELD]]

    @held.setter
    def held(self, piece: str | None) -> None:
        self._words[_HELD] = NOTHING if piece is None else piece_number(self._rules, piece)

    @property
    def holes(self) -> int:
        """Empty cells with a full cell above them: the tower's waste."""
        return int(self.heights.sum() - self.state["cells"])

    @property
    def excess(self) -> float:
        """The height, less what the cells would need with no gap at all."""
        return self.height - int(self.state["cells"]) / self._rules.width

    @property
    def overflowed(self) -> bool:
        """Whether a piece came to rest above the top row, or garbage reached it. The board stays as it was before."""
        return self._words[_OVER] != 0

    @property
    def base(self) -> int:
        """The row that `cells[0]` shows: 0, unless a tower has outgrown the 2,048 rows that are kept."""
        return max(0, self.height - len(self.picture))

    @property
    def cells(self) -> Array:
        """`cells[row, column]` from `base` upward: 0 where empty, or else the piece's place in the set, from 1."""
        return self._rules.family.cells(self)

    def legal_moves(self, piece: str) -> tuple[Any, ...]:
        """A `Move` for each distinct drop, by rotation and then by column. Some may overflow.

        Under the guideline and nes rules: a `Placement` for each place and spin that the piece can reach.
        """
        return self._rules.family.legal_moves(self, piece_number(self._rules, piece))

    def afterstates(self, piece: str) -> Afterstates:
        """What each of the legal moves would lead to."""
        return self._rules.family.afterstates(self, piece_number(self._rules, piece))

    def drops(self, piece: str) -> Afterstates:
        """The afterstates of the straight drops, which are all that most compiled agents weigh."""
        return self._rules.family.drops(self._rules, self.engine, self.state, piece_number(self._rules, piece))

    def is_free(self, piece: str, move: Move, row: int) -> bool:
        """Whether the piece, with its bottom edge in `row` (from 0), is inside the walls and overlaps nothing."""
        column, degrees = column_and_degrees(move)
        shape = self._rules.piece(piece).shape(degrees)
        if as_row(row) < self.base or not 1 <= column <= self._rules.width - shape.width + 1:
            return False
        cells = ((row + y, column - 1 + x) for x, y in shape.cells)
        return not any(y < self.height and self.picture[y % len(self.picture), x] for y, x in cells)

    def place(self, piece: str, move: Move | Placement | tuple[int, int], *, row: int | None = None) -> int:
        """Drop the piece, clear full rows, and return the row (from 0) where its bottom edge came to rest.

        With `row`, the piece is put there instead, as when a person slides it under an overhang. The guideline rules
        take a `Placement` for that.
        """
        return self._rules.family.lock(self, self.checked_move(piece, move, row)).row

    def checked_move(self, piece: str, move: Any, row: int | None = None) -> PackedMove:
        """What `place` would lock, or else the reason why it cannot."""
        family = self._rules.family
        number = piece_number(self._rules, piece)
        if self._words[_OVER]:
            raise IllegalMoveError("the board has overflowed")
        if self._words[_PIECES] >= family.most_pieces:
            raise InputError(f"a game of the {family.name} rules takes at most {family.most_pieces:,} pieces")
        if row is None:
            return pack(number, family.check_move(self, number, move))
        placement = move if isinstance(move, Placement) else Placement(*column_and_degrees(move), row)
        return family.check_slide(self, number, placement._replace(row=as_row(row)))

    def copy(self) -> "Board":
        """A board that moves can be tried on, leaving this one alone."""
        board = object.__new__(Board)
        board._adopt(self._rules, self.engine, self._bytes, self.picture.copy())
        return board

    __copy__ = copy

    def __getstate__(self) -> tuple[Rules, bytes, Array]:
        return self._rules, bytes(self._bytes), self.picture

    def __setstate__(self, saved: tuple[Rules, bytes, Array]) -> None:
        rules, state, picture = saved
        self._adopt(rules, engine_for(rules), state, np.array(picture))  # what pickle hands over may be read-only

    def __str__(self) -> str:
        marks = dict(enumerate("." + self._rules.letters))
        return "\n".join("".join(marks.get(cell, "#") for cell in row) for row in self.cells[::-1].tolist())

    def __repr__(self) -> str:
        return f"<Board: {self._rules}; {self.pieces} placed, {self.lines} lines, height {self.height}>"

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        return draw.to_svg(self, self._rules.family.rows_worth_drawing(self))


def picture_rows(rules: Rules) -> int:
    return rules.height or TOWER_ROWS_KEPT


def _as_grid(cells: Any, most_rows: int, width: int) -> Array:
    """Rows of numbers or of truth values, as an array."""
    wrong = InputError(f"a position has at most {most_rows} rows of {width} cells, each a number: 0 where it is empty")
    try:
        grid = np.asarray(cells)
        if grid.dtype == object:
            grid = grid.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise wrong from None
    if grid.size == 0:
        return np.zeros((0, width))
    if grid.dtype.kind not in "biuf" or grid.ndim != 2 or grid.shape[1] != width or len(grid) > most_rows:
        raise wrong
    if np.isnan(grid).any():
        raise wrong
    return grid
