"""The games that a request replaced or cut short. The person can bring any of them back."""

from itertools import count
from typing import Any

from polystack.errors import InputError
from polystack.web.session.keeping.states import SessionState

GAMES_KEPT = 4

_numbers = count(1)


class EarlierGames:
    def __init__(self) -> None:
        self.states: dict[int, SessionState] = {}  # by number, the oldest first

    def add(self, state: SessionState) -> None:
        """A game with no play is not kept. To make room, one of agents alone goes before any of a person's."""
        if not state.played:
            return
        if len(self.states) >= GAMES_KEPT:
            del self.states[min(self.states, key=lambda number: self.states[number].is_a_persons)]
        self.states[next(_numbers)] = state

    def take(self, number: int) -> SessionState:
        if number not in self.states:
            raise InputError("that game is no longer kept", code="not_kept")
        return self.states.pop(number)

    def describe(self) -> list[dict[str, Any]]:
        """The newest first."""
        return [{"number": number, **_summary(state)} for number, state in reversed(self.states.items())]


def _summary(state: SessionState) -> dict[str, Any]:
    seats = state.played[0].seats
    return {
        "rules": seats[0].game.rules.name,
        "controllers": [seat.controller for seat in seats],
        "pieces": [seat.game.board.pieces for seat in seats],
    }
