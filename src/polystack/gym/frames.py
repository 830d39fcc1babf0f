"""What `render` returns: the board, and the pieces that the rules show."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from polystack.errors import InputError
from polystack.game import draw
from polystack.game.board import Board
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import Array
from polystack.text import shown

RENDER_MODES = ["ansi", "rgb_array"]
FRAMES_A_SECOND = 8
_RULE_PIXELS = 4  # an even number, since video needs frames of even size


def check_mode(mode: str | None) -> str | None:
    if mode is not None and not (isinstance(mode, str) and mode in RENDER_MODES):
        raise InputError(f'the render mode must be "ansi" or "rgb_array", not {shown(mode)}')
    return mode


def frame(mode: str, position: Position) -> str | Array:
    board = position.board
    rules = board.rules
    if mode == "ansi":
        pieces = f"piece {position.piece}" + (f", next {position.queue}" if rules.preview else "")
        pieces += f", hold {position.hold or '-'}" if rules.hold else ""
        counters = f"{board.pieces} placed, {board.lines} lines, height {board.height}"
        return f"{pieces}; {counters}\n{draw.to_text(board, colour=False)}\n"
    picture = np.concatenate([_heading(rules, position.piece), draw.to_rgb(board)])
    return np.concatenate([picture, _side_panel(position, len(picture))], axis=1) if rules.preview else picture


def side_by_side(frames: Sequence[Any]) -> str | Array:
    """The frames of a fight's two boards as one. Texts follow each other."""
    return "".join(frames) if isinstance(frames[0], str) else np.concatenate(frames, axis=1)


def _side_panel(position: Position, height: int) -> Array:
    """The queue from the top down, at half size, and then the hold under a white rule."""
    rules = position.board.rules
    narrow = Rules("tower", width=PIECE_SPAN + 1, pieces=rules.pieces)
    slots = [_alone(narrow, piece) for piece in position.queue]
    if rules.hold:
        slots += [np.full_like(slots[0][:_RULE_PIXELS], 255), _alone(narrow, position.hold)]
    column = np.concatenate(slots)
    shrink = max(2, math.ceil(len(column) / height))
    column = column[::shrink, ::shrink]
    return np.pad(column, [(0, height - len(column)), (_RULE_PIXELS, column.shape[1] % 2), (0, 0)])


def _heading(rules: Rules, piece: str) -> Array:
    """The piece over a white rule."""
    return np.pad(_alone(rules, piece), [(0, _RULE_PIXELS), (0, 0), (0, 0)], constant_values=255)


@lru_cache(maxsize=128)
def _alone(rules: Rules, piece: str | None) -> Array:
    """A picture of the piece in the middle of an empty board that is as tall as the tallest piece."""
    stand = Board(Rules("tower", width=rules.width, pieces=rules.pieces))
    if piece:
        moves = stand.legal_moves(piece)
        unturned = [move for move in moves if move.degrees == moves[0].degrees]
        stand.place(piece, unturned[(len(unturned) - 1) // 2])
    tallest = max(next(shape for shape in each.shapes if shape.width <= rules.width).height for each in rules.pieces)
    return draw.to_rgb(stand, tallest)
