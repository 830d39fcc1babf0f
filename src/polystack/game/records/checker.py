"""Playing a replay's moves, to check them."""

import json
import re
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from polystack.checks import known_keys
from polystack.errors import IllegalMoveError, InputError, ReplayError
from polystack.game.board import Board
from polystack.game.dealing.supply import Supply, pieces_dealt_in, pieces_taken
from polystack.game.figures import FAULTS
from polystack.game.game import MAX_SEED, Game
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import PackedMove, action_of, log_of, new_log, placement_of
from polystack.game.records.writer import result_of
from polystack.game.rules import Rules, piece_number
from polystack.game.settings.pieces import DEGREES
from polystack.game.situation import Situation
from polystack.kernels.core.layout import SPINS, Array

_HOLD = re.compile(r"hold:(\S)", re.IGNORECASE)


class _ListedMove(NamedTuple):
    piece: str
    column: int
    degrees: int
    row: int | None
    spin: str
    into_hold: str | None


def _parse_move(move: Any) -> _ListedMove | None:
    if not isinstance(move, list) or not move:
        return None
    hold = _HOLD.fullmatch(move[-1]) if isinstance(move[-1], str) else None
    parts = move[:-1] if hold else list(move)
    spin = parts.pop().lower() if list(map(type, parts)) == [str, int, int, int, str] else "none"
    if list(map(type, parts)) not in ([str, int, int], [str, int, int, int]) or spin not in SPINS:
        return None
    row = parts[3] if parts[3:] else None
    return _ListedMove(parts[0].lower(), parts[1], parts[2], row, spin, hold[1].lower() if hold else None)


class ReplayChecker:
    """One board. A batch of plain, legal drops takes one kernel call; any other goes move by move."""

    def __init__(self, rules: Rules, seed: int | None, limit: int | None, until: int | None, keep_moves: bool) -> None:
        self.game = Game(rules, seed or 0)
        self.game.limit = limit or MAX_SEED
        self.length = 0  # the moves so far, a losing one included
        self.logs = [new_log().astype(np.int32)]
        self.situations: dict[int, Situation] = {}  # in a fight, by move from 0
        self.sides = [self]
        self._rules = rules
        self._has_seed = seed is not None
        self._until = until
        self._board_until: Board | None = None
        self._keeps_moves = keep_moves
        self._supply = Supply.at_start(rules)  # for the bag of a replay without a seed
        self._drops = {
            (piece.name, column, degrees): PackedMove(number, action_of((column, degrees), piece, rules.width))
            for number, piece in enumerate(rules.pieces)
            for degrees in DEGREES
            for column in range(1, rules.width - piece.shape(degrees).width + 2)
        }

    @property
    def shown(self) -> Board:
        """The board after `until` moves, or else at the end."""
        return self._board_until or self.game.board

    def play(self, moves: list[Any]) -> None:
        if self._until is not None and 0 <= (before := self._until - self.length) < len(moves):
            self._play_all(moves[:before])
            self._board_until = self.game.board.copy()
            moves = moves[before:]
        self._play_all(moves)

    def _play_all(self, moves: list[Any]) -> None:
        log = self._play_at_once(moves)
        if log is None:
            log = log_of(*map(self._play_one, moves))
        if self._keeps_moves:
            self.logs.append(log.astype(np.int32))

    def _play_at_once(self, moves: list[Any]) -> Array | None:
        if len(moves) > self.game.pieces_left:
            return None
        try:
            log = log_of(*(self._drops[tuple(move)] for move in moves))
        except (KeyError, TypeError):
            return None
        if not set(map(type, chain.from_iterable(moves))) <= {str, int}:  # 1.0 and true are equal to 1
            return None
        pieces = pieces_dealt_in(log, self._rules.letters)
        is_dealt = pieces == self._dealt(len(log)) if self._has_seed else not self._rules.has_bag
        if not is_dealt:
            return None
        trial = self.game.board.copy()
        if self._rules.family.lock_at_once(trial, log) < len(log) or trial.overflowed:
            return None
        self.game.board = trial
        self.length += len(log)
        return log

    def _dealt(self, count: int) -> str:
        return self.game._deal.pieces(self.game._current_number, count)

    def _play_one(self, move: Any) -> PackedMove:
        self.length += 1
        if (listed := _parse_move(move)) is None:
            raise InputError(f'{self._name(move)}: a move is [piece, column, degrees], as in ["j", 1, 90]')
        piece, column, degrees, row, spin, into_hold = listed
        try:
            if self.end:
                raise IllegalMoveError("the game was already over")
            self._deal(piece, into_hold)
            placement = Placement(column, degrees, row or 0, spin, hold=into_hold is not None)
            made = self.game.make(placement.whole_move if row is None else placement, row)
            if row is not None and placement_of(made).spin != spin:
                raise IllegalMoveError("these rules have no spins")
            return made
        except (IllegalMoveError, InputError) as error:
            raise ReplayError(f"{self._name(move)}: {error}", code="illegal_move", move=self.length) from None

    def _name(self, move: Any) -> str:
        return f"move {self.length}, {json.dumps(move):.60}"

    def _deal(self, piece: str, into_hold: str | None) -> None:
        """Check a move's pieces against the seed's, or else have the game deal them."""
        held = self.game.board.held
        if into_hold and not self._rules.hold:
            raise IllegalMoveError("these rules have no hold")
        if into_hold and held not in (None, piece):
            raise IllegalMoveError(f"the hold has {held} here")
        for letter in filter(None, (into_hold, piece)):
            piece_number(self._rules, letter)
        pieces = pieces_taken(held, piece, into_hold)
        if not self._has_seed:
            self._supply = self._supply.adding(pieces)._replace(coming="")
            self.game._deal_next(pieces, self._supply.bag)
        for listed, dealt in zip(pieces, self._dealt(len(pieces)), strict=False):
            if listed != dealt:
                raise IllegalMoveError(f"seed {self.game.seed} deals {dealt} here")

    @property
    def end(self) -> str | None:
        """As far as the moves alone tell. Without a seed, it is not known whether the next piece has room."""
        is_unknown = not self._has_seed and self.game.end == "overflow" and not self.game.board.overflowed
        return None if is_unknown else self.game.end

    def _claims_in(self, claimed: Any) -> dict[str, Any]:
        if not isinstance(claimed, dict | None):
            raise InputError('"result" must be an object')
        return known_keys(claimed or {}, result_of(self.game.board, None))

    def end_given(self, claimed: Any) -> str | None:
        """The file's word counts for an end that the moves cannot show."""
        said = self._claims_in(claimed).get("end")
        unconfirmable = list(FAULTS)
        if not self._has_seed:
            unconfirmable.append("limit")
        # A player may give up on every board on which an unknown piece could be blocked.
        if self._rules.family.may_give_up(self.game.board):
            unconfirmable.append("overflow")
        return self.end or (said if said in unconfirmable else None)

    def results(self, claimed: Any) -> list[dict[str, Any]]:
        return [self.confirm(claimed)]

    def confirm(self, claimed: Any, opponents_end: str | None = None) -> dict[str, Any]:
        """The result of the moves, which must agree with what the file says of it."""
        end = self.end_given(claimed)
        claimed = self._claims_in(claimed)
        if opponents_end == "limit":
            end = end or (opponents_end if claimed.get("end") else None)
        elif opponents_end and not (self.game.board.overflowed or end in FAULTS):
            end = "won" if end != "overflow" or claimed.get("end") == "won" else end
        result = result_of(self.game.board, end)
        for key, value in result.items():
            if claimed.get(key) not in (None, value):
                said = f"{json.dumps(claimed[key]):.40}"
                message = f'its result says "{key}": {said}, but the moves give {json.dumps(value)}'
                raise ReplayError(message, code="false_result")
        return result
