"""Playing the moves of a versus replay on both boards, to check them and to work out the garbage."""

from typing import Any

from polystack.errors import InputError, ReplayError
from polystack.game.board import Board
from polystack.game.garbage import exchange_garbage
from polystack.game.replay_checker import ReplayChecker
from polystack.game.rules import Rules

SECOND_BOARD = "board:2"


class VersusChecker:
    """With `in_turns`, the boards move alternately, and attacks arrive once both have. Otherwise they arrive at once."""

    def __init__(self, rules: Rules, seed: int, limit: int | None, in_turns: bool, until: int | None) -> None:
        self.sides = [ReplayChecker(rules, seed, limit, keep_moves=True) for _ in range(2)]
        self.shown: list[Board | None] = [None, None]  # each board after `until` moves, if it made more
        self.pending_at: list[dict[int, tuple[int, ...]]] = [{}, {}]  # by board, then by its move from 0
        self._seed, self._in_turns, self._until = seed, in_turns, until
        self._on_the_way: list[tuple[int, ...]] = [(), ()]  # to each board

    def play(self, moves: list[Any]) -> None:
        for move in moves:
            side = int(bool(move) and isinstance(move[-1], str) and move[-1].lower() == SECOND_BOARD)
            try:
                self._play_one(side, move[:-1] if side else move)
            except (InputError, ReplayError) as error:
                raise type(error)(f"board {side + 1}, {error}", code=error.code, **error.values) from None

    def _play_one(self, side: int, move: list[Any]) -> None:
        checker, other = self.sides[side], self.sides[1 - side]
        if problem := self._out_of_order(checker, other):
            raise ReplayError(f"move {checker.length + 1}: {problem}", code="illegal_move", move=checker.length + 1)
        pending, attack = self.pending_at[side].get(checker.length, ()), checker.board.attack
        if checker.length == self._until:
            self.shown[side] = checker.board.copy()
        checker.play([move])
        if sent := exchange_garbage(checker.board, self._seed, pending, checker.board.attack - attack):
            self._on_the_way[1 - side] += (sent,)
        if not self._in_turns or checker.length == other.length:
            self._deliver()

    def _out_of_order(self, checker: ReplayChecker, other: ReplayChecker) -> str | None:
        if self._in_turns and checker.length > other.length:
            return "it is the other board's turn"
        is_same_turn = self._in_turns and checker.length < other.length
        return "the game was already over" if other.end == "overflow" and not is_same_turn else None

    def _deliver(self) -> None:
        for side, attacks in enumerate(self._on_the_way):
            if attacks:
                move = self.sides[side].length
                self.pending_at[side][move] = self.pending_at[side].get(move, ()) + attacks
        self._on_the_way = [(), ()]

    def confirm(self, claimed: Any) -> list[dict[str, Any]]:
        """Each board's result, which must agree with what the file says of it."""
        if not isinstance(claimed, dict | None):
            raise InputError('"result" must be an object')
        claims = [claimed, (claimed or {}).get("opponent")]
        have_lost = [
            side.end_given(claim) not in (None, "limit") for side, claim in zip(self.sides, claims, strict=True)
        ]
        return [
            side.confirm(claim, other_has_lost)
            for side, claim, other_has_lost in zip(self.sides, claims, have_lost[::-1], strict=True)
        ]
