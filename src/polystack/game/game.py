"""A game: a board and the pieces that come."""

import secrets

import numpy as np

from polystack.errors import IllegalMoveError, InputError
from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.moves import Move
from polystack.game.rules import Rules, whole_number
from polystack.kernels.stream import deal

MAX_SEED = 2**63 - 1
_DEALT_AT_ONCE = 256


def choose_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked, or a fresh one for None. A run of games uses it and the numbers after it."""
    return secrets.randbelow(10**9) if seed is None else whole_number("the seed", seed, 0, MAX_SEED - games + 1)


class Game:
    """A `board`, the `piece` to be placed, and the pieces that will follow.

    The n-th piece depends only on the seed and n, or else comes from `sequence`, whose end ends the game.
    """

    def __init__(self, rules: Rules | str = "classic", seed: int | None = None, *, sequence: str | None = None) -> None:
        self.rules = rules if isinstance(rules, Rules) else Rules(rules)
        self.seed = choose_seed(seed)
        self.board = Board(self.rules)
        self._sequence = sequence
        self._limit = self.rules.max_pieces or MAX_SEED
        self._dealt, self._first_dealt = "", 0
        if sequence is not None:
            if unknown := set(sequence) - set(self.rules.letters):
                raise InputError(
                    f"the sequence has {min(unknown)!r}, but the pieces are {', '.join(self.rules.letters)}"
                )
            self._limit = min(self._limit, len(sequence))

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed."""
        n = self.board.pieces
        if self._sequence is not None:
            return self._sequence[n : n + 1]
        if not 0 <= n - self._first_dealt < len(self._dealt):
            numbers = np.empty(_DEALT_AT_ONCE, np.int64)
            deal(self.seed, n, len(self.rules.pieces), numbers)
            self._dealt, self._first_dealt = "".join([self.rules.letters[k] for k in numbers.tolist()]), n
        return self._dealt[n - self._first_dealt]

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
