"""Matches at rest: plain values from which a session can make the same matches again. No match ever changes one."""

from collections.abc import Sequence
from typing import NamedTuple

from polystack.web.boards.footage import Footage
from polystack.web.boards.live_seat import SeatState
from polystack.web.boards.roster import MANUAL
from polystack.web.session.result import MatchResult


class Origin(NamedTuple):
    """The point of a replay from which a match plays on."""

    board: int
    move: int


class LiveState(NamedTuple):
    seats: list[SeatState]
    speed: str
    started: bool
    result: MatchResult | None
    origin: Origin | None
    order: Sequence[int] | None = None  # in versus: the board of each move on record
    in_turns: bool = False

    @property
    def has_play(self) -> bool:
        """Whether anything has happened that the match's setup would not give again."""
        return any(seat.edited or seat.players for seat in self.seats)

    @property
    def is_a_persons(self) -> bool:
        """Whether a person has drawn on a board, or has played one and still holds it."""
        return any(seat.edited or (seat.controller == MANUAL and seat.has_had_keys) for seat in self.seats)


class ReplayState(NamedTuple):
    footage: Footage
    move: int
    speed: str


class SessionState(NamedTuple):
    live: LiveState
    replay: ReplayState | None = None
    practice: LiveState | None = None

    @property
    def played(self) -> list[LiveState]:
        """The matches in which something has happened, the one on top first."""
        return [match for match in (self.practice, self.live) if match and match.has_play]

    @property
    def is_a_persons(self) -> bool:
        return any(match.is_a_persons for match in self.played)
