"""A match: two boards on the same pieces and one clock, or one board with a replay."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.web.clock import Clock
from polystack.web.live import Cores, LiveSeat
from polystack.web.roster import MANUAL, Roster
from polystack.web.seat import Seat
from polystack.web.setups import Setup
from polystack.web.viewer import ReplaySeat, Tape

_numbers = count(1)


class Result(NamedTuple):
    winner: int | None  # None for a draw
    final: bool  # False while the winner plays on


class Match:
    """It begins paused."""

    def __init__(self, rules: Rules, seed: int | None, speed: str) -> None:
        self.number = next(_numbers)
        self.rules, self.seed = rules, seed
        self.clock = Clock(speed, self._has_person)
        self.seats: list[Seat] = []
        self.started = False

    @classmethod
    def live(cls, setup: Setup, roster: Roster, cores: Cores, changed: Callable[[], None]) -> "Match":
        match = cls(setup.rules, setup.seed, setup.speed)
        for controller in setup.controllers:
            game = Game(setup.rules, setup.seed)
            match.seats.append(LiveSeat(game, controller, match.clock, changed, roster, cores))
        return match

    @classmethod
    def of_replay(cls, tape: Tape, speed: str, changed: Callable[[], None]) -> "Match":
        match = cls(tape.replay.rules, tape.replay.seed, speed)
        match.seats.append(ReplaySeat(tape, match.clock, changed))
        return match

    def _has_person(self) -> bool:
        return any(seat.controller == MANUAL and seat.piece for seat in self.seats)

    def pause(self, paused: bool) -> None:
        self.started |= not paused
        if paused != self.clock.paused:
            self.clock.set(paused=paused)

    def step(self) -> None:
        self.started = True
        self.clock.step()

    @property
    def result(self) -> Result | None:
        """More lines win, or the lower tower; an agent that fails loses. It is known once it can no longer change."""
        if len(self.seats) != 2:
            return None
        final = all(seat.end for seat in self.seats)
        scores = [
            (not seat.fault, seat.board.lines if self.rules.clears else -seat.board.height) for seat in self.seats
        ]
        if scores[0] == scores[1] or all(seat.fault for seat in self.seats):
            return Result(None, True) if final else None
        winner = int(scores[1] > scores[0])
        loser = self.seats[1 - winner]
        return Result(winner, final) if final or loser.fault or (loser.end and self.rules.clears) else None

    def close(self) -> None:
        self.clock.set(paused=True)
        for seat in self.seats:
            seat.close()
