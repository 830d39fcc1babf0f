"""A piece in the air under the guideline rules, as keys steer it: the SRS turns, spins and the lock delay."""

from polystack.game.board import Board
from polystack.game.movement import Falling
from polystack.game.moves.forms import Placement
from polystack.game.rules import piece_number
from polystack.kernels.guideline import geometry

GRAVITY_SECONDS = 1.0  # for a row
LOCK_RESETS = 15  # shifts and turns that start the lock delay afresh, until the piece has fallen to a new lowest row


def spawn_of(board: Board, piece: str) -> Placement | None:
    """None where the piece is blocked."""
    variant = board.rules.family.variant
    column = int(geometry.SPAWN_COLUMNS[piece_number(board.rules, piece)]) + 1
    rows = geometry.SPAWN_CHOICES[variant, int(board.combo > 0)]
    spots = (Placement(column, 0, row) for row in range(geometry.HEIGHT) if rows >> row & 1)
    return next((spot for spot in spots if _fits(board, piece, spot)), None)


def _fits(board: Board, piece: str, spot: Placement) -> bool:
    is_inside = spot.row + board.rules.piece(piece).shape(spot.degrees).height <= geometry.HEIGHT
    return is_inside and board.is_free(piece, spot.move, spot.row)


class GuidelineFalling(Falling):
    """`spot` has the spin that the piece would lock with. It must be able to spawn."""

    def _spawn(self) -> Placement:
        spot = spawn_of(self._board, self.letter)
        assert spot is not None
        self._lowest_row = spot.row
        self._resets = 0
        return spot

    def _fits(self, spot: Placement) -> bool:
        return _fits(self._board, self.letter, spot)

    @property
    def landing(self) -> Placement:
        spot = self.spot
        while self._fits(below := Placement(spot.column, spot.degrees, spot.row - 1)):
            spot = below
        return spot

    @property
    def _gravity_seconds(self) -> float:
        return GRAVITY_SECONDS

    def restarts_delay(self, was_resting: bool) -> bool:
        if self.spot.row < self._lowest_row:
            self._lowest_row = self.spot.row
            self._resets = 0
            return True
        if not (was_resting or self.resting):
            return False
        self._resets += 1
        return self._resets <= LOCK_RESETS

    @property
    def must_lock(self) -> bool:
        return self._resets > LOCK_RESETS and self.resting

    def rotate(self, clockwise: bool = False) -> None:
        self._turn(geometry.CLOCKWISE if clockwise else geometry.COUNTER_CLOCKWISE)

    def turn_around(self) -> None:
        if self._board.rules.family.has_half_turn:
            self._turn(geometry.HALF_TURN)

    def _turn(self, way: int) -> None:
        old = self.spot
        variant = self._board.rules.family.variant
        number = piece_number(self._board.rules, self.letter)
        degrees = (old.degrees + 90 * int(geometry.QUARTERS[way])) % 360
        for test, (dx, dy) in enumerate(geometry.KICKS[variant, number, old.degrees // 90, way].tolist()):
            if self._fits(spot := Placement(old.column + dx, degrees, old.row + dy)):
                is_last = way != geometry.HALF_TURN and test == geometry.KICK_TESTS - 1
                self.spot = spot._replace(spin=self._spin_at(spot, is_last))
                return

    def _spin_at(self, spot: Placement, is_last_kick: bool) -> str:
        """That of a turn into this spot."""
        variant = self._board.rules.family.variant
        full = self._full_corners(spot) if self.letter == "t" else []
        if sum(full) >= 3:
            is_kicked_far = is_last_kick and geometry.LAST_KICK_IS_FULL[variant, spot.degrees // 90]
            return "full" if (full[0] and full[1]) or is_kicked_far else "mini"
        return "mini" if variant == geometry.TETRIO and self._is_stuck(spot) else "none"

    def _full_corners(self, spot: Placement) -> list[bool]:
        """For each cell diagonal to a T's centre, whether it is full. The first two are beside its point."""
        cells = self._board.cells
        diagonals = (geometry.T_DIAGONALS[spot.degrees // 90] + (spot.column - 1, spot.row)).tolist()
        return [
            not 0 <= x < geometry.WIDTH or y < 0 or (y < geometry.HEIGHT and cells[y, x] != 0) for x, y in diagonals
        ]

    def _is_stuck(self, spot: Placement) -> bool:
        steps = (-1, 0), (1, 0), (0, -1), (0, 1)
        return not any(self._fits(spot._replace(column=spot.column + dx, row=spot.row + dy)) for dx, dy in steps)
