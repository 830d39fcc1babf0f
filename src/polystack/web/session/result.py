"""A match's result. Once it is decided it is a fact: nothing that happens on the boards afterwards changes the winner."""

from collections.abc import Sequence
from typing import NamedTuple

from polystack.game.scoring import Racer, race_result
from polystack.web.boards.live_seat import LiveSeat


class Finisher(NamedTuple):
    """A board as the result tells of it."""

    players: list[str]  # the controllers that placed its pieces
    score: int
    failed: bool
    unplayed: bool


class MatchResult(NamedTuple):
    winner: int | None  # None for a draw, or where only one board was played
    final: bool  # False while the winner plays on
    finishers: list[Finisher]


def finisher_of(seat: LiveSeat) -> Finisher:
    return Finisher(list(seat.players) or [seat.player], seat.board.score, seat.fault is not None, seat.is_unplayed)


def next_result(result: MatchResult | None, seats: Sequence[LiveSeat]) -> MatchResult | None:
    """The result now, given what it was before the latest change on the boards."""
    if result is None:
        return _first_result(seats)
    if result.final or result.winner is None:
        return result
    finishers = list(result.finishers)
    winner = seats[result.winner]
    finishers[result.winner] = finishers[result.winner]._replace(score=winner.board.score)
    return MatchResult(result.winner, winner.end is not None, finishers)


def _first_result(seats: Sequence[LiveSeat]) -> MatchResult | None:
    if any(seat.is_unplayed for seat in seats):  # it is no race, but it becomes one if someone takes that board up
        is_over = all(seat.end for seat in seats)
        return MatchResult(None, True, [finisher_of(seat) for seat in seats]) if is_over else None
    race = race_result([Racer(seat.board, seat.end is not None, seat.fault is not None) for seat in seats])
    return race and MatchResult(race.winner, race.final, [finisher_of(seat) for seat in seats])
