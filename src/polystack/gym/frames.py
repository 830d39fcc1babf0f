"""What `render` returns: the board, and the piece that is to be placed."""

from functools import lru_cache

import numpy as np

from polystack.errors import InputError
from polystack.game import draw
from polystack.game.board import Board
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

RENDER_MODES = ["ansi", "rgb_array"]
FRAMES_A_SECOND = 8
_RULE_PIXELS = 4  # even, as video needs


def check_mode(mode: str | None) -> str | None:
    if mode is not None and not (isinstance(mode, str) and mode in RENDER_MODES):
        raise InputError(f'the render mode must be "ansi" or "rgb_array", not {mode!r:.40}')
    return mode


def frame(mode: str, board: Board, piece: str) -> str | Array:
    if mode == "ansi":
        counters = f"{board.pieces} placed, {board.lines} lines, height {board.height}"
        return f"piece {piece}; {counters}\n{draw.to_text(board, colour=False)}\n"
    return np.concatenate([_heading(board.rules, piece), draw.to_rgb(board)])


@lru_cache(maxsize=128)
def _heading(rules: Rules, piece: str) -> Array:
    """The piece alone, over a white rule."""
    stand = Board(Rules("tower", width=rules.width, pieces=rules.pieces))
    moves = stand.legal_moves(piece)
    unturned = [move for move in moves if move.degrees == moves[0].degrees]
    stand.place(piece, unturned[(len(unturned) - 1) // 2])
    tallest = max(next(shape for shape in each.shapes if shape.width <= rules.width).height for each in rules.pieces)
    return np.pad(draw.to_rgb(stand, tallest), [(0, _RULE_PIXELS), (0, 0), (0, 0)], constant_values=255)
