"""A piece in the air in the NES game, as the console's keys steer it: no kicks, no hard drop and no lock delay."""

from polystack.game.board import Board
from polystack.game.families.nes.placements import level_of
from polystack.game.movement import Falling
from polystack.game.moves.forms import Placement
from polystack.game.rules import piece_number
from polystack.kernels.nes import geometry

FRAMES_A_SECOND = 60.0988  # of the NTSC console

_KEYS = ("left", "right", "down", "rotate", "rotate_clockwise")


def _spot_of(piece: int, facing: int, x: int, y: int) -> Placement:
    """Of a piece whose pivot is at (x, y)."""
    left, bottom = geometry.CORNERS[piece, facing].tolist()
    return Placement(x + left + 1, 90 * int(geometry.TURNS[piece, facing]), y + bottom)


def spawn_of(board: Board, letter: str) -> Placement:
    return _spot_of(piece_number(board.rules, letter), 0, geometry.SPAWN_X, geometry.SPAWN_Y)


class NesFalling(Falling):
    """It must have room to appear."""

    has_hard_drop = False

    def _spawn(self) -> Placement:
        self._facing = 0
        self._is_pushed_down = False
        return spawn_of(self._board, self.letter)

    @property
    def seconds_to_next_step(self) -> float:
        return geometry.frames_a_row(level_of(self._board)) / FRAMES_A_SECOND

    @property
    def must_lock(self) -> bool:
        """A soft drop locks a piece that cannot fall."""
        return self._is_pushed_down

    def steer(self, key: str) -> bool:
        self._is_pushed_down = key == "down" and self.resting
        return key in _KEYS and super().steer(key)

    def rotate(self, clockwise: bool = False) -> None:
        piece = piece_number(self._board.rules, self.letter)
        left, bottom = geometry.CORNERS[piece, self._facing].tolist()
        facing = (self._facing + (1 if clockwise else -1)) % geometry.FACINGS[piece]
        spot = _spot_of(piece, facing, self.spot.column - 1 - left, self.spot.row - bottom)
        if self._fits(spot):
            self._facing = facing
            self.spot = spot
