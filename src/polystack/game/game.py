"""A game: a board and the pieces that come."""

import secrets
from contextlib import suppress
from itertools import chain, repeat, takewhile
from typing import Any

import numpy as np

from polystack.checks import whole_number
from polystack.errors import IllegalMoveError
from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.dealing.deal import Deal
from polystack.game.move_result import MoveResult, result_of_move
from polystack.game.moves.forms import AnyMove, split_hold
from polystack.game.moves.packed import PackedMove, any_move_of, log_of, pack
from polystack.game.position import Position, check_position, piece_of
from polystack.game.rules import Rules, as_rules, piece_number
from polystack.game.situation import Opponent, Situation
from polystack.kernels.core.layout import HOLD, NOTHING, Array

MAX_SEED = 2**63 - 1
# Too many for a program to try against the pieces that it has seen, and few enough for a spreadsheet's 15 digits.
_FRESH_SEEDS = 999 * 10**12


def choose_seed(seed: int | None, games: int = 1) -> int:
    """The seed, checked, or a fresh one for None. A run of games uses it and the numbers after it."""
    return secrets.randbelow(_FRESH_SEEDS) if seed is None else whole_number("the seed", seed, 0, MAX_SEED - games + 1)


class Game:
    """A `board`, the `piece` to be placed, and the pieces that will follow.

    The n-th piece depends only on the seed and n, or else comes from `sequence`, whose end ends the game.
    """

    # These are for a fight.
    pending_garbage: tuple[int, ...] = ()  # the rows of each attack that will rise here
    ready_frames: tuple[int, ...] = ()  # from which each of those may rise; one that has none here is ready
    sent_garbage: tuple[int, ...] = ()  # the attacks of this side that are yet to arrive
    opponent: Opponent | None = None
    # A move's number from 0, and the piece chosen for it in place of the dealt one.
    _forced: tuple[int, str] | None = None

    def __init__(self, rules: Rules | str = "classic", seed: int | None = None, *, sequence: str | None = None) -> None:
        self.rules = as_rules(rules)
        self.seed = choose_seed(seed)
        self.board = Board(self.rules)
        self.limit = self.rules.max_pieces or MAX_SEED  # the pieces after which the game ends
        self.pps: float | None = self.rules.speeds[0]  # in a fight; None where each move is given its frame
        self._sequence = sequence
        self._deal = Deal.of_seed(self.rules, self.seed) if sequence is None else Deal.of_sequence(self.rules, sequence)
        if sequence is not None:
            self.limit = min(self.limit, len(sequence))

    @classmethod
    def from_position(cls, position: Position, seed: int | None = None) -> "Game":
        """A game that goes on from a copy of the position. The seed deals only what the position does not show.

        So `Game.from_position(game.position)` is `game` with a fresh future, on which a search cannot see the real one.
        """
        game = cls(check_position(position).board.rules, seed)
        game.board = position.board.copy()
        game.show(position)
        return game

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed."""
        placed = self.board.pieces
        if self._forced and self._forced[0] == placed:
            return self._forced[1]
        if self._sequence is not None and placed >= len(self._sequence):
            return ""
        return self._deal.piece(self._current_number if self.rules.hold else placed)

    @property
    def position(self) -> Position:
        """What the rules let an agent see."""
        board = self.board
        preview = self.rules.preview
        if not (preview or self.rules.has_bag):
            return Position(board, self.piece)
        n = self._current_number
        supply = self.piece, self._deal.pieces(n + 1, preview), board.held, self._deal.bag_after(n + preview)
        streak = board.streak
        attacks = board.combo, self.pending_garbage, streak > 0, streak * self.rules.family.counts_streak
        delays = tuple(max(0, frame - board.frame) for frame in self.ready_frames) if self.ready_frames else ()
        return Position(board, *supply, *attacks, delays if any(delays) else (), self.opponent)

    @property
    def end(self) -> str | None:
        """Why the game is over, "overflow" or "limit"; None while it goes on."""
        if self.board.overflowed:
            return "overflow"
        return "limit" if self.board.pieces >= self.limit else self.rules.family.end(self)

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.end is not None

    def legal_moves(self) -> tuple[AnyMove, ...]:
        """`Position.legal_moves`; none once the game is over."""
        return () if self.over else self.position.legal_moves()

    def afterstates(self) -> Afterstates:
        """`Board.afterstates` for the current piece."""
        return self.board.afterstates(self.piece)

    def step(self, move: AnyMove | tuple[int, int], *, row: int | None = None) -> MoveResult:
        """Hold if the move says so, place the piece as `Board.place` does, and return all that happened."""
        self._check_not_over()
        before = self.board.copy()
        return result_of_move(before, self.make(move, row), self.board)

    def play(self, move: AnyMove | tuple[int, int], *, row: int | None = None) -> int:
        """As `step`, but it returns only the number of rows that cleared, and is quicker."""
        self._check_not_over()
        lines = self.board.lines
        self.make(move, row)
        return self.board.lines - lines

    def _check_not_over(self) -> None:
        if self.end:
            raise IllegalMoveError("the game is over")

    def _lock(self, move: PackedMove, holds: bool = False) -> PackedMove:
        """Every move that Python makes in a game comes through here."""
        board = self.board
        rules = board.rules
        if holds:
            move = move._replace(into_hold=piece_number(rules, self.piece))
        made = rules.family.lock(board, move)
        if move.into_hold != NOTHING and not board.overflowed:
            board.held = rules.letters[move.into_hold]
        rules.family.exchange_garbage(self)
        return made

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

    # The members below are how polystack's own commands run games. They are not part of the library.

    def make(self, move: Any, row: int | None = None) -> PackedMove:
        """The referee behind `step`: check a move and make it, in a game that is known to go on."""
        holds, plain = split_hold(move)
        piece = piece_of(self.position, move) if holds else self.piece
        return self._lock(self.board.checked_move(piece, plain, row), holds)

    def play_action(self, action: int) -> Array:
        """Make a move that `action_for` has checked, and return a log of it."""
        holds = bool(action & HOLD)
        piece = piece_of(self.position, any_move_of(action)) if holds else self.piece
        return log_of(self._lock(pack(piece_number(self.board.rules, piece), action), holds))

    def play_actions(self, actions: list[int]) -> Array:
        """Make these moves for as long as they are legal and the game goes on, and return their log."""
        drops = list(takewhile(lambda action: action < HOLD, actions[: self.pieces_left]))
        coming = self.piece + self._deal.pieces(self._current_number + 1, len(drops))
        log = log_of(*(PackedMove(piece_number(self.board.rules, coming[n]), drop) for n, drop in enumerate(drops)))
        at_once = self.board.rules.family.lock_at_once(self.board, log)
        others = []
        with suppress(IllegalMoveError):
            for action in actions[at_once:]:
                self._check_not_over()
                others.append(self.make(any_move_of(action)))
        return np.concatenate([log[:at_once], log_of(*others)])

    def play_log(self, log: Array) -> None:
        """Make the moves of a log that is known to follow from here."""
        for line in log[self.board.rules.family.lock_at_once(self.board, log) :].tolist():
            self._lock(PackedMove(*line))

    def show(self, position: Position) -> None:
        """Have the pieces be those of a checked position, and then the seed's."""
        self.board.held = position.hold
        self.board.set_chain(position.combo, position.hard_clears)
        self.pending_garbage = position.pending_garbage
        self.ready_frames = tuple(self.board.frame + delay for delay in position.garbage_delays)
        self.opponent = position.opponent
        self._deal_next(position.piece + position.queue, position.bag)

    def receive(self, packets: tuple[int, ...], ready_frame: int) -> None:
        """Add attacks to the pending garbage."""
        if packets:
            self.ready_frames = (*(frame for _, frame in self.packets), *[ready_frame] * len(packets))
            self.pending_garbage += packets

    @property
    def packets(self) -> list[tuple[int, int]]:
        """Each pending attack's rows, and the frame from which it may rise."""
        return list(zip(self.pending_garbage, chain(self.ready_frames, repeat(0)), strict=False))

    @property
    def situation(self) -> Situation:
        return Situation(self.pending_garbage, self.ready_frames, self.opponent, self.board.frame)

    @situation.setter
    def situation(self, situation: Situation) -> None:
        self.pending_garbage, self.ready_frames, self.opponent, self.board.frame = situation

    def _deal_next(self, pieces: str, bag_after: str | None) -> None:
        bag = (bag_after or self.rules.letters) if self.rules.has_bag else None
        self._deal = Deal(self.rules.letters, self.seed, bag, self._current_number, pieces, self.rules.family.chances)

    def coming_pieces(self, count: int) -> str:
        """The current piece as it was dealt, and those after it. No agent may see this."""
        return self._deal.pieces(self._current_number, count)

    def give_up(self) -> None:
        """Lose at once, without a move. The game ends as an overflow does, with the board as it stands."""
        self.board.state["over"] = 1

    def force_piece(self, piece: str | None) -> None:
        """Have this piece placed next, in place of the one that is dealt; or with None, the dealt one again."""
        self._forced = None if piece is None else (self.board.pieces, self.rules.piece(piece).name)

    @property
    def _current_number(self) -> int:
        """The current piece's place in the deal."""
        return self.board.pieces + (self.rules.hold and self.board.held is not None)

    @property
    def known_seed(self) -> int | None:
        """The seed, if it is what deals the pieces."""
        return None if self._deal.given else self.seed

    @property
    def follows_seed(self) -> bool:
        """Whether a kernel can deal the pieces from here on, and number them as the board does."""
        is_forced = self._forced is not None and self._forced[0] == self.board.pieces
        shows_all_given = self._deal.given_until <= self._current_number + self.rules.preview + 1
        return shows_all_given and not is_forced and self.board.rules.pieces == self.rules.pieces

    @property
    def pieces_left(self) -> int:
        return self.limit - self.board.pieces

    def stands_like(self, other: "Game") -> bool:
        """Whether the two are at the same point of the same game."""
        same_pieces = (self.seed, self._deal, self._forced) == (other.seed, other._deal, other._forced)
        return same_pieces and self.situation == other.situation and self.board._bytes == other.board._bytes
