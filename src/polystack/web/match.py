"""A match: two boards on the same pieces and one clock, or one board with a replay."""

from collections.abc import Callable
from itertools import count

from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.game.scoring import Racer, RaceResult, race_result
from polystack.web.clock import Clock
from polystack.web.live import Cores, LiveSeat
from polystack.web.roster import MANUAL, Roster
from polystack.web.seat import Seat
from polystack.web.setups import Setup
from polystack.web.viewer import LoadedReplay, ReplaySeat

_numbers = count(1)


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
    def of_replay(cls, loaded: LoadedReplay, speed: str, changed: Callable[[], None]) -> "Match":
        match = cls(loaded.replay.rules, loaded.replay.seed, speed)
        match.seats.append(ReplaySeat(loaded, match.clock, changed))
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
    def result(self) -> RaceResult | None:
        racers = [Racer(seat.board, seat.end is not None, seat.fault is not None) for seat in self.seats]
        return race_result(racers) if len(racers) == 2 else None

    def close(self) -> None:
        self.clock.set(paused=True)
        for seat in self.seats:
            seat.close()
