"""Cells as the browser has them: a string for each row from the lowest, of pieces' letters, "#" and "."."""

from functools import lru_cache

import numpy as np

from polystack.errors import InputError
from polystack.game.board import NO_PIECE, TOWER_ROWS_KEPT, Board
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array


@lru_cache(maxsize=16)
def _marks(letters: str) -> bytes:
    return f".{letters}".encode().ljust(256, b"#")


def drawing_of(cells: Array, rules: Rules) -> list[str]:
    text = cells.tobytes().translate(_marks(rules.letters)).decode()
    return [text[start : start + rules.width] for start in range(0, len(text), rules.width)]


def cells_of(rows: list[str], rules: Rules, most_rows: int) -> Array:
    """The inverse of `drawing_of`, for a drawing that is yet to be checked."""
    marks = {mark: number for number, mark in enumerate("." + rules.letters)} | {"#": NO_PIECE}
    if len(rows) > most_rows or any(len(row) != rules.width or set(row) - set(marks) for row in rows):
        message = f"a position has at most {most_rows} rows of {rules.width} cells"
        raise InputError(message, code="bad_request")
    return np.array([[marks[mark] for mark in row] for row in rows], np.int64).reshape(len(rows), rules.width)


def with_drawing(board: Board, first: int, rows: list[str]) -> Board:
    """The board with its rows from `first` upward replaced. The counts of pieces and lines go on."""
    rules = board.rules
    drawn = cells_of(rows, rules, rules.family.rows_in_play(rules))
    if (first and board.base) or first + len(rows) > TOWER_ROWS_KEPT:
        message = f"only a position below row {TOWER_ROWS_KEPT:,} can be set up by hand"
        raise InputError(message, code="too_high_to_edit", rows=TOWER_ROWS_KEPT)
    cells = np.zeros((first + len(rows), rules.width), np.int64)
    below = board.cells[:first]
    cells[: len(below)] = below
    cells[first:] = drawn
    return board.with_cells(cells)


def game_as_drawn(game: Game, first: int, rows: list[str], piece: str | None) -> Game:
    """A copy with the drawing and the piece. At the game's limit the counts start again, so that it can be played."""
    game = game.copy()
    game.board = with_drawing(game.board, first, rows)
    if game.end == "limit":
        game.board = Board.from_cells(game.rules, game.board.cells)
    game.force_piece(piece)
    return game
