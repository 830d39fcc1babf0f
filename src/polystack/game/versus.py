"""Two games on the same pieces that send each other garbage. Commands, replays and the page all go through `Versus`."""

from collections.abc import Sequence

import numpy as np

from polystack.game.game import Game
from polystack.game.situation import Opponent, frames_for_piece
from polystack.kernels.guideline.garbage import TRAVEL_FRAMES, cross

LOSS, DRAW, WIN = range(3)  # in half points
SIDES = (0, 1)


class Versus:
    """The moves lie on a timeline of frames. An attack arrives once every move of its frame has been made.

    frame     20   40   60
    side 0    x    x    x         at equal speeds the two play in turns, and neither move of a turn meets the other's attack
    side 1    x    x    x

    With `at_will`, as on the page, either side may move at any time, and an attack arrives at once.
    """

    def __init__(self, games: Sequence[Game], at_will: bool = False) -> None:
        self.games = games
        self.now = 0  # the frame of the last move
        self._at_will = at_will
        for game, pps in zip(games, games[0].rules.speeds, strict=True):
            game.pps = None if at_will else pps
            if not (at_will or game.board.pieces):
                game.board.frame = frames_for_piece(1, pps)
        self.frames = [game.board.frame for game in games]  # of each side's next move
        self._show_opponents()

    @property
    def due(self) -> list[int]:
        """The sides that may move now."""
        return [side for side in SIDES if self._at_will or self.frames[side] == min(self.frames)]

    @property
    def is_between_moments(self) -> bool:
        return self._at_will or self.now not in self.frames

    def reschedule(self, side: int, frame: int) -> None:
        """Have a side's next move lock on another frame, which is not before the last move's."""
        self.frames[side] = self.games[side].board.frame = frame
        self._deliver()

    def move_on_to(self, side: int, frame: int) -> None:
        """In a game whose moves are known, the next is this side's on this frame. If the other was due before, it is late."""
        self.reschedule(side, frame)
        if not self._at_will and self.frames[1 - side] < frame:
            self.reschedule(1 - side, frame)

    def note_move(self, side: int) -> None:
        """Call it after a side that was due has made its move, or has failed to."""
        self.now = self.frames[side]
        self.frames[side] = max(self.games[side].board.frame, self.now + (not self._at_will))
        self._deliver()

    def _deliver(self) -> None:
        if not self.is_between_moments:
            return
        variant = self.games[0].rules.family.variant
        sent = [game.sent_garbage for game in self.games]
        if all(sent):
            packets = [np.array(each, np.int32) for each in sent]
            cross(variant, *packets)
            sent = [tuple(filter(None, each.tolist())) for each in packets]
        for game, arriving in zip(self.games, sent[::-1], strict=True):
            game.sent_garbage = ()
            game.receive(arriving, self.now + int(TRAVEL_FRAMES[variant]))
        self._show_opponents()

    def _show_opponents(self) -> None:
        for game, other in (self.games, self.games[::-1]):
            game.opponent = Opponent.on_board(other.board, other.pending_garbage)

    def half_points(self, at_fault: Sequence[bool]) -> list[int] | None:
        """For each player, once the game is decided.

        A fault or an overflow loses at once. A player who has no legal move loses only at the next turn, and so later. A
        board at the piece limit takes no more garbage and could not be beaten, so the first to get there draws.
        """
        lost_now = [fault or game.board.overflowed for game, fault in zip(self.games, at_fault, strict=True)]
        lost = lost_now if any(lost_now) else [game.end == "overflow" for game in self.games]
        if lost[0] != lost[1]:
            return [LOSS if has_lost else WIN for has_lost in lost]
        return [DRAW, DRAW] if lost[0] or any(game.over for game in self.games) else None
