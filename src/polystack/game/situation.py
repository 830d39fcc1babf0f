"""What a fight brings to one of its games from outside: the pending garbage, the time, and the sight of the other side."""

from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.kernels.core.layout import Array, State

FRAMES_A_SECOND = 60
LAST_FRAME = 10**8  # that a position or a replay may name, which is after 19 days


class Opponent(NamedTuple):
    """What a player sees of the other. It shows no piece, since both get the same ones and the other may be ahead."""

    rows: tuple[int, ...] = ()  # from the floor, each with bit x for column x
    pending_garbage: tuple[int, ...] = ()
    combo: int = 0
    streak: int = 0

    @classmethod
    def on_board(cls, board: Board, pending_garbage: tuple[int, ...]) -> "Opponent":
        rows = tuple(board.state["rows"][: board.height].tolist())
        return cls(rows, pending_garbage, board.combo, board.streak)

    @property
    def height(self) -> int:
        return len(self.rows)

    def cells(self, width: int = 10) -> Array:
        """`cells[row, column]`, true where full."""
        cells: Array = np.array(self.rows, np.int64)[:, None] >> np.arange(width) & 1 == 1
        return cells


def write_opponent(state: State, opponent: Opponent) -> None:
    """Put all but its pending garbage into a state. The rows above its stack are left as they are."""
    state["rows"][: opponent.height] = opponent.rows
    state["top"] = opponent.height
    state["combo"] = opponent.combo
    state["streak"] = opponent.streak


class Situation(NamedTuple):
    """Before one move. With these, one side's moves can be played again without the other's."""

    pending_garbage: tuple[int, ...] = ()
    ready_frames: tuple[int, ...] = ()
    opponent: Opponent | None = None
    frame: int = 0


def frames_for_piece(number: int, pps: float) -> int:
    """From the lock before piece `number`, counted from 1, to its own. Rounding does not add up over a game."""
    return round(number * FRAMES_A_SECOND / pps) - round((number - 1) * FRAMES_A_SECOND / pps)
