"""A game: a board and the pieces that come."""

import secrets

import numpy as np

from polystack.checks import instance_of, whole_number
from polystack.errors import IllegalMoveError, InputError
from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.move_log import new_log
from polystack.game.moves import Move
from polystack.game.position import Position
from polystack.game.rules import Rules, as_rules, piece_number
from polystack.kernels.core.layout import Array
from polystack.kernels.core.picture import FALL
from polystack.kernels.core.stream import deal

MAX_SEED = 2**63 - 1
_FRESH_SEEDS = 2**52  # too many for a program to try against the pieces that it has seen; JSON still holds each exactly
_DEALT_AT_ONCE = 256


def choose_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked, or a fresh one for None. A run of games uses it and the numbers after it."""
    return secrets.randbelow(_FRESH_SEEDS) if seed is None else whole_number("the seed", seed, 0, MAX_SEED - games + 1)


class Game:
    """A `board`, the `piece` to be placed, and the pieces that will follow.

    The n-th piece depends only on the seed and n, or else comes from `sequence`, whose end ends the game.
    """

    # A move's number from 0, and the piece chosen for it in place of the dealt one.
    _forced: tuple[int, str] | None = None

    def __init__(self, rules: Rules | str = "classic", seed: int | None = None, *, sequence: str | None = None) -> None:
        self.rules = as_rules(rules)
        self.seed = choose_seed(seed)
        self.board = Board(self.rules)
        self._sequence = sequence
        self._limit = self.rules.max_pieces or MAX_SEED
        self._dealt, self._first_dealt = "", 0
        if sequence is not None:
            if unknown := set(instance_of("the sequence", sequence, str)) - set(self.rules.letters):
                raise InputError(
                    f"the sequence has {min(unknown)!r}, but the pieces are {', '.join(self.rules.letters)}"
                )
            self._limit = min(self._limit, len(sequence))

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed."""
        n = self.board.pieces
        if self._forced and self._forced[0] == n:
            return self._forced[1]
        if self._sequence is not None:
            return self._sequence[n : n + 1]
        if not 0 <= n - self._first_dealt < len(self._dealt):
            numbers = np.empty(_DEALT_AT_ONCE, np.int64)
            deal(self.seed, n, len(self.rules.pieces), numbers)
            self._dealt, self._first_dealt = "".join([self.rules.letters[k] for k in numbers.tolist()]), n
        return self._dealt[n - self._first_dealt]

    @property
    def position(self) -> Position:
        """What the rules let an agent see."""
        return Position(self.board, self.piece)

    @property
    def end(self) -> str | None:
        """Why the game is over, "overflow" or "limit"; None while it goes on."""
        if self.board.overflowed:
            return "overflow"
        return "limit" if self.board.pieces >= self._limit else None

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.end is not None

    def legal_moves(self) -> tuple[Move, ...]:
        """`Board.legal_moves` for the current piece; none once the game is over."""
        return () if self.over else self.board.legal_moves(self.piece)

    def afterstates(self) -> Afterstates:
        """`Board.afterstates` for the current piece."""
        return self.board.afterstates(self.piece)

    def play(self, move: Move | tuple[int, int], *, row: int | None = None) -> int:
        """Place the current piece as `Board.place` does, and return the number of rows that cleared."""
        if self.over:
            raise IllegalMoveError("the game is over")
        lines = self.board.lines
        self.board.place(self.piece, move, row=row)
        return self.board.lines - lines

    def copy(self) -> "Game":
        """A game that goes on with the same pieces, leaving this one alone."""
        twin = object.__new__(Game)
        vars(twin).update(vars(self), board=self.board.copy())
        return twin

    __copy__ = copy

    def __repr__(self) -> str:
        return f"<Game: {self.rules}; seed {self.seed}, {self.board.pieces} placed>"

    def _repr_svg_(self) -> str:
        return self.board._repr_svg_()

    # The rest is for the code that runs games.

    def _force_piece(self, piece: str | None) -> None:
        """Have this piece placed next, in place of the one that is dealt; or with None, the dealt one again."""
        self._forced = None if piece is None else (self.board.pieces, self.rules.piece(piece).name)

    @property
    def _known_seed(self) -> int | None:
        """The seed, if it is what deals the pieces."""
        return self.seed if self._sequence is None else None

    @property
    def _follows_seed(self) -> bool:
        """Whether a kernel can deal the pieces from here on, and number them as the board does."""
        is_forced = self._forced is not None and self._forced[0] == self.board.pieces
        return self._sequence is None and not is_forced and self.board.rules.pieces == self.rules.pieces

    @property
    def _pieces_left(self) -> int:
        return self._limit - self.board.pieces

    def _stands_like(self, other: "Game") -> bool:
        """Whether the two are at the same point of the same game."""
        same_pieces = (self.seed, self._sequence, self._forced) == (other.seed, other._sequence, other._forced)
        return same_pieces and self.board._bytes == other.board._bytes

    def _play_actions(self, actions: list[int]) -> Array:
        """Make these moves for as long as they are legal and the game goes on, and return their log."""
        log = new_log(min(len(actions), self._pieces_left if self._follows_seed else 1))
        if self._follows_seed:
            pieces = np.empty(len(log), np.int64)
            deal(self.seed, self.board.pieces, len(self.rules.pieces), pieces)
            log[:, 0] = pieces
        else:
            log[:, 0] = piece_number(self.board.rules, self.piece)
        log[:, 1], log[:, 2] = actions[: len(log)], FALL
        return log[: self.board._place_log(log)]
