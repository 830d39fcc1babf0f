"""Playing the moves of a fight's replay on both boards, to check them and to work out the garbage."""

import re
from typing import Any

from polystack.errors import InputError, ReplayError
from polystack.game.records.checker import ReplayChecker
from polystack.game.records.writer import SECOND_BOARD
from polystack.game.rules import Rules
from polystack.game.situation import LAST_FRAME
from polystack.game.versus import SIDES, Versus

_FRAME = re.compile(r"frame:([0-9]{1,20})", re.IGNORECASE)


def _last_word(move: Any) -> str:
    return move[-1].lower() if isinstance(move, list) and move and isinstance(move[-1], str) else ""


class VersusChecker:
    """With `in_turns`, the boards move at the rules' speeds, or later under a clock. Otherwise they move at will."""

    def __init__(self, rules: Rules, seed: int | None, limit: int | None, until: int | None, in_turns: Any) -> None:
        if seed is None:
            raise InputError(f'a {rules.name} replay needs its "seed", which places the holes of the garbage')
        if not isinstance(in_turns, bool):
            raise InputError('"in_turns" must be true or false')
        self.sides = [ReplayChecker(rules, seed, limit, until, keep_moves=True) for _ in SIDES]
        self._in_turns = in_turns
        self._may_be_late = rules.pps is not None
        self._versus = Versus([side.game for side in self.sides], at_will=not in_turns)
        self._note_situations()

    def play(self, moves: list[Any]) -> None:
        for move in moves:
            side = int(_last_word(move) == SECOND_BOARD)
            try:
                self._play_one(side, move[:-1] if side else move)
            except (InputError, ReplayError) as error:
                raise type(error)(f"board {side + 1}, {error}", code=error.code, **error.values) from None

    def _play_one(self, side: int, move: list[Any]) -> None:
        checker = self.sides[side]
        timed = _FRAME.fullmatch(_last_word(move))
        if problem := (timed and self._move_on_to(side, int(timed[1]))) or self._out_of_order(side):
            raise ReplayError(f"move {checker.length + 1}: {problem}", code="illegal_move", move=checker.length + 1)
        self._note_situations()
        checker.play([move[:-1] if timed else move])
        self._versus.note_move(side)
        self._note_situations()

    def _note_situations(self) -> None:
        for each in self.sides:
            each.situations[each.length] = each.game.situation

    def _move_on_to(self, side: int, frame: int) -> str | None:
        """Have the side's move lock on this frame, or else tell why it cannot."""
        versus = self._versus
        earliest = versus.frames[side] if self._in_turns else versus.now
        latest = earliest if self._in_turns and not self._may_be_late else LAST_FRAME
        if not earliest <= frame <= latest:
            return f"its frame must be {earliest:,}" + (f" to {latest:,}" if latest > earliest else "")
        if latest > earliest:
            versus.move_on_to(side, frame)
        return None

    def _out_of_order(self, side: int) -> str | None:
        if side not in self._versus.due:
            return "it is the other board's turn"
        has_ended = self.sides[1 - side].end == "overflow" and self._versus.is_between_moments
        return "the game was already over" if has_ended else None

    def results(self, claimed: Any) -> list[dict[str, Any]]:
        """Each board's result, which must agree with what the file says of it."""
        if not isinstance(claimed, dict | None):
            raise InputError('"result" must be an object')
        claims = [claimed, (claimed or {}).get("opponent")]
        ends = [side.end_given(claim) for side, claim in zip(self.sides, claims, strict=True)]
        return [
            side.confirm(claim, other_end)
            for side, claim, other_end in zip(self.sides, claims, ends[::-1], strict=True)
        ]
