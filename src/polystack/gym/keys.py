"""A guideline game that is played key by key, without a clock."""

import copy
from typing import Any

import numpy as np

from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.guideline_movement import GuidelineFalling, spawn_of
from polystack.game.rules import piece_number
from polystack.kernels.core.layout import Array

KEYS = ("left", "right", "clockwise", "counter_clockwise", "down", "soft_drop", "hard_drop", "hold")
MOST_KEYS = 200  # for one piece; then it drops, so that every episode ends


class KeyPlay:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._falling: GuidelineFalling | None = None
        self._next_piece()

    def _next_piece(self) -> None:
        self._pressed, self._holds = 0, False
        if self._game.over:
            self._falling = None
        else:
            must_hold = spawn_of(self._game.board, self._game.piece) is None
            self._spawn(holds=must_hold)

    def _spawn(self, holds: bool) -> None:
        position = self._game.position
        self._holds, self._letter = holds, (holds and position.piece_after_hold) or position.piece
        self._falling = GuidelineFalling(position.board, self._letter)

    @property
    def _can_hold(self) -> bool:
        other = self._game.position.piece_after_hold
        return not self._holds and other is not None and spawn_of(self._game.board, other) is not None

    def press(self, key: str) -> None:
        assert self._falling is not None
        self._pressed += 1
        if key == "hold" and self._can_hold:
            self._spawn(holds=True)
        _steer(self._falling, key)
        if key == "hard_drop" or self._pressed >= MOST_KEYS:
            self._game.play(self._falling.landing._replace(hold=self._holds))
            self._next_piece()

    def mask(self) -> Array:
        if self._falling is None:
            return np.zeros(len(KEYS), np.int8)
        changes = {"hard_drop": True, "hold": self._can_hold}
        return np.array([changes.get(key) or _steer(copy.copy(self._falling), key) for key in KEYS], np.int8)

    def _cells(self) -> tuple[list[int], list[int]]:
        """The rows and the columns of the piece in the air."""
        if self._falling is None:
            return [], []
        column, degrees, row, *_ = self._falling.spot
        cells = self._game.rules.piece(self._letter).shape(degrees).cells
        return [row + y for _, y in cells], [column - 1 + x for x, _ in cells]

    def observe(self) -> dict[str, Any]:
        falling = np.zeros(self._game.board._cells.shape, np.int8)
        falling[self._cells()] = 1
        turn = self._falling.spot.degrees // 90 if self._falling else 0
        return {"falling": falling, "turn": np.int64(turn), "has_held": np.int64(self._holds)}

    def picture(self) -> Board:
        """A copy of the board with the piece in the air drawn on it."""
        board = self._game.board.copy()
        board._cells[self._cells()] = piece_number(board.rules, self._letter) + 1
        return board


def _steer(falling: GuidelineFalling, key: str) -> bool:
    """Return whether the key moved the piece."""
    before = falling.spot
    if key in ("left", "right"):
        falling.shift(columns=-1 if key == "left" else 1)
    elif key in ("clockwise", "counter_clockwise"):
        falling.rotate(clockwise=key == "clockwise")
    elif key == "down":
        falling.shift(rows=-1)
    elif key == "soft_drop":
        falling.spot = falling.landing
    return falling.spot != before
