"""A piece in the air, as a person steers it. Whether it fits is always the board's word."""

from itertools import product
from typing import NamedTuple

from polystack.game.board import Board
from polystack.game.moves import Move
from polystack.game.pieces import DEGREES
from polystack.game.rules import Rules

TOWER_VIEW = 25  # rows of the tower in view
TOWER_HEADROOM = 10  # of which so many are above its top

_SIDEWAYS_KICKS = (0, -1, 1, -2, 2, -3, 3, -4, 4)


class Spot(NamedTuple):
    """A move, and the row of the piece's bottom edge."""

    column: int
    degrees: int
    row: int

    @property
    def move(self) -> Move:
        return Move(self.column, self.degrees)


def rows_in_view(rules: Rules) -> int:
    return rules.height or TOWER_VIEW


def ceiling(board: Board) -> int:
    """The row above the highest in view."""
    return board.rules.height or max(TOWER_VIEW, board.height + TOWER_HEADROOM)


class Falling:
    """It appears in the middle of the top rows, or above them if they are taken."""

    def __init__(self, board: Board, piece: str) -> None:
        self._board, self._letter, self._piece = board, piece, board.rules.piece(piece)
        degrees = next(turn for turn in DEGREES if self._piece.shape(turn).width <= board.rules.width)
        shape = self._piece.shape(degrees)
        self.spot = Spot((board.rules.width - shape.width) // 2 + 1, degrees, max(0, ceiling(board) - shape.height))
        while not self._fits(self.spot):
            self.spot = self.spot._replace(row=self.spot.row + 1)

    def _fits(self, spot: Spot) -> bool:
        return self._board.is_free(self._letter, spot.move, spot.row)

    def _rest(self, spot: Spot) -> Spot:
        row = min(spot.row, self._board.height)
        while self._board.is_free(self._letter, spot.move, row - 1):
            row -= 1
        return spot._replace(row=row)

    def _sticks_out(self, spot: Spot) -> int:
        """The rows by which the piece reaches above the board."""
        return max(0, spot.row + self._piece.shape(spot.degrees).height - ceiling(self._board))

    @property
    def landing(self) -> Spot:
        """Where it would come to rest."""
        return self._rest(self.spot)

    @property
    def resting(self) -> bool:
        return not self._fits(self.spot._replace(row=self.spot.row - 1))

    def shift(self, columns: int = 0, rows: int = 0) -> bool:
        """Move it if there is room, and return whether there was."""
        spot = Spot(self.spot.column + columns, self.spot.degrees, self.spot.row + rows)
        if fits := self._fits(spot):
            self.spot = spot
        return fits

    def rotate(self) -> None:
        """A quarter turn counter-clockwise about the pivot, nudged clear of the walls, the floor and the stack.

        A turn that would make a safe piece land above the top row is refused.
        """
        old, degrees = self.spot, (self.spot.degrees + 90) % 360
        before, after = self._piece.shape(old.degrees), self._piece.shape(degrees)
        turned = Spot(
            old.column + before.pivot[0] - after.pivot[0], degrees, old.row + before.pivot[1] - after.pivot[1]
        )
        doomed = self._sticks_out(self.landing)
        lifts = (-self._sticks_out(turned), *range(max(0, old.row - turned.row) + 1))
        for lift, kick in product(lifts, _SIDEWAYS_KICKS):
            spot = Spot(turned.column + kick, degrees, turned.row + lift)
            overlaps_old = old.column - after.width < spot.column < old.column + before.width  # no jumping over a wall
            if overlaps_old and self._fits(spot) and (doomed or not self._sticks_out(self._rest(spot))):
                self.spot = spot
                return
