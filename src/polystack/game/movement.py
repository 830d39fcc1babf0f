"""A piece in the air, as a person steers it: its spawn, gravity, shifts and kicks."""

from itertools import product

from polystack.game.board import Board
from polystack.game.moves.forms import AnyMove, Placement, split_hold
from polystack.game.moves.packed import placement_of
from polystack.game.position import Position
from polystack.game.rules import piece_number
from polystack.game.settings.pieces import DEGREES
from polystack.kernels.core.layout import FALL

LOCK_SECONDS = 0.5  # for which a resting piece can still be slid

_STEPS = {"left": (-1, 0), "right": (1, 0), "down": (0, -1)}
_SLIDES = {"left_wall": "left", "right_wall": "right", "floor": "down"}  # each repeats a step for as long as it can
_SIDEWAYS_KICKS = (0, -1, 1, -2, 2, -3, 3, -4, 4)


def gravity_seconds(lines: int) -> float:
    """The time that a piece takes to fall one row. It shortens with every ten lines."""
    return max(0.1, 0.6 * 0.88 ** (lines // 10))


def placement_for(board: Board, piece: str, move: AnyMove) -> Placement:
    """Where a move would leave the piece that it places."""
    if isinstance(move, Placement) and move.row != FALL:
        return move
    made = board.rules.family.lock(board.copy(), board.checked_move(piece, move[:2]))
    return placement_of(made)._replace(hold=split_hold(move)[0])


def overflows(board: Board, piece: str, placement: Placement) -> bool:
    return board.rules.family.overflows(board, piece_number(board.rules, piece), placement)


def spawn(position: Position, holds: bool = False) -> "Falling | None":
    """The current piece in the air, or the one that holding brings. A piece that has no room must be held."""
    piece = position.piece_after_hold if holds else position.piece
    family = position.board.rules.family
    if piece and family.has_room(position.board, piece):
        return family.falling(position.board, piece, holds)
    return None if holds else spawn(position, holds=True)


class Falling:
    """It appears in the middle of the top rows, or above them if they are taken."""

    has_hard_drop = True

    def __init__(self, board: Board, letter: str, holds: bool = False) -> None:
        self.letter = letter
        self.holds = holds  # whether holding brought it
        self._board = board
        self._piece = board.rules.piece(letter)
        self._ceiling = board.rules.family.ceiling(board)
        self.spot = self._spawn()

    def _spawn(self) -> Placement:
        width = self._board.rules.width
        degrees = next(turn for turn in DEGREES if self._piece.shape(turn).width <= width)
        shape = self._piece.shape(degrees)
        spot = Placement((width - shape.width) // 2 + 1, degrees, max(0, self._ceiling - shape.height))
        while not self._fits(spot):
            spot = spot._replace(row=spot.row + 1)
        return spot

    def _fits(self, spot: Placement) -> bool:
        return self._board.is_free(self.letter, spot.move, spot.row)

    def _rest(self, spot: Placement) -> Placement:
        row = min(spot.row, self._board.height)
        while self._board.is_free(self.letter, spot.move, row - 1):
            row -= 1
        return spot._replace(row=row)

    def _sticks_out(self, spot: Placement) -> int:
        """The rows by which the piece reaches above the board."""
        return max(0, spot.row + self._piece.shape(spot.degrees).height - self._ceiling)

    @property
    def landing(self) -> Placement:
        """Where it would come to rest."""
        return self._rest(self.spot)

    @property
    def resting(self) -> bool:
        return not self._fits(self.spot._replace(row=self.spot.row - 1))

    @property
    def move(self) -> Placement:
        """What locking it would play. `Game.step` takes it together with its row."""
        return self.landing._replace(hold=self.holds)

    @property
    def seconds_to_next_step(self) -> float:
        """Until it falls a row or, if it rests, locks."""
        return LOCK_SECONDS if self.resting else self._gravity_seconds

    @property
    def _gravity_seconds(self) -> float:
        return gravity_seconds(self._board.lines)

    def restarts_delay(self, was_resting: bool) -> bool:
        """Take note of a shift, a turn or a fall just made, and tell whether the wait for the next step begins afresh."""
        return False

    @property
    def must_lock(self) -> bool:
        """Whether it has been kept from locking for as long as the rules allow."""
        return False

    def steer(self, key: str) -> bool:
        """Shift it, slide it or turn it, as `_STEPS` and `_SLIDES` name the keys. Return whether it moved."""
        before = self.spot
        step = _STEPS.get(_SLIDES.get(key, key))
        if key == "rotate_half":
            self.turn_around()
        elif step is None:
            self.rotate(clockwise=key == "rotate_clockwise")
        while step and self.shift(*step) and key in _SLIDES:
            pass
        return self.spot != before

    def shift(self, columns: int = 0, rows: int = 0) -> bool:
        """Move it if there is room, and return whether there was."""
        spot = Placement(self.spot.column + columns, self.spot.degrees, self.spot.row + rows)
        if fits := self._fits(spot):
            self.spot = spot
        return fits

    def turn_around(self) -> None:
        """A half turn in one motion, where the rules have one."""

    def rotate(self, clockwise: bool = False) -> None:
        """A quarter turn about the pivot, nudged clear of the walls, the floor and the stack.

        A turn that would make a safe piece land above the top row is refused.
        """
        old = self.spot
        degrees = (self.spot.degrees + (270 if clockwise else 90)) % 360
        before = self._piece.shape(old.degrees)
        after = self._piece.shape(degrees)
        turned = Placement(
            old.column + before.pivot[0] - after.pivot[0], degrees, old.row + before.pivot[1] - after.pivot[1]
        )
        already_loses = self._sticks_out(self.landing)
        lifts = (-self._sticks_out(turned), *range(max(0, old.row - turned.row) + 1))
        for lift, kick in product(lifts, _SIDEWAYS_KICKS):
            spot = Placement(turned.column + kick, degrees, turned.row + lift)
            overlaps_old = old.column - after.width < spot.column < old.column + before.width  # no jumping over a wall
            if overlaps_old and self._fits(spot) and (already_loses or not self._sticks_out(self._rest(spot))):
                self.spot = spot
                return
