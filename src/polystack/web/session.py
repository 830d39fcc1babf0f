"""What one browser tab has on the server, and what each of its requests does."""

import asyncio
import secrets
from collections import deque
from typing import Any

from polystack.checks import whole_number
from polystack.errors import InputError
from polystack.web import requests
from polystack.web.advice import Adviser
from polystack.web.live import Cores, LiveSeat
from polystack.web.match import Match
from polystack.web.seat import Seat
from polystack.web.setups import Offer, Setup, check_speed
from polystack.web.viewer import LoadedReplay, ReplaySeat
from polystack.web.views import Message


class Session:
    def __init__(self, offer: Offer, cores: Cores, setup: Any) -> None:
        self.token = secrets.token_urlsafe(18)
        self.changed = asyncio.Event()
        self.outbox: deque[Message] = deque(maxlen=16)
        self._offer, self._cores = offer, cores
        self._adviser = Adviser(offer.roster, self._tell)
        self._waiting: Match | None = None  # the game that waits while a replay is open
        try:
            self.match = self._new_match(offer.read(setup))
        except InputError as error:
            self._refuse("hello", f"the link cannot be followed: {error}")
            self.match = self._new_match(offer.default())

    def _new_match(self, setup: Setup) -> Match:
        return Match.live(setup, self._offer.roster, self._cores, self.changed.set)

    def _tell(self, message: Message) -> None:
        self.outbox.append(message)
        self.changed.set()

    def _refuse(self, request: str, text: str) -> None:
        self._tell({"type": "refusal", "request": request, "text": text})

    def handle(self, message: Message) -> None:
        """Carry out a request, or refuse it and change nothing."""
        try:
            self._carry_out(requests.parse_request(message))
        except InputError as error:
            self._refuse(str(message.get("type"))[:40], str(error))
        self.changed.set()

    def _carry_out(self, request: requests.Request) -> None:
        roster, rules = self._offer.roster, self.match.rules
        match request:
            case requests.NewMatch(setup, paused):
                self._start(self._offer.read(setup), paused)
            case requests.Control(board, agent):
                self.live_seat(board).hand_to(roster.check_controller(agent, rules))
            case requests.Press(board, key):
                self.live_seat(board).press(key)
            case requests.Pause(paused):
                self.match.pause(paused)
            case requests.Step():
                self.match.step()
            case requests.Speed(speed):
                self.match.clock.set(speed=check_speed(speed))
            case requests.Advise(board, agent):
                self._adviser.ask(board, self._seat(board), roster.check(agent, rules))
            case requests.Edit(board, first, cells, piece):
                self.live_seat(board).set_up(first, cells, piece)
                self.match.pause(True)
            case requests.Seek(move, by):
                self._seek(move, by)
            case requests.CloseReplay():
                self._close_replay()

    def _show(self, match: Match) -> None:
        if self.match is not self._waiting:
            self.match.close()
        self._adviser.close()
        self.outbox.clear()
        self.match = match
        self.changed.set()

    def open_replay(self, replay: LoadedReplay) -> None:
        self.match.pause(True)
        self._waiting = self._waiting or self.match
        self._show(Match.of_replay(replay, self.match.clock.speed, self.changed.set))

    def _close_replay(self) -> None:
        if self._waiting:
            self._show(self._waiting)
            self._waiting = None

    def _start(self, setup: Setup, paused: bool) -> None:
        self._close_replay()
        self._show(self._new_match(setup))
        self.match.pause(paused)

    def _seat(self, board: int) -> Seat:
        return self.match.seats[whole_number("the board", board, 0, len(self.match.seats) - 1)]

    def live_seat(self, board: int) -> LiveSeat:
        seat = self._seat(board)
        if not isinstance(seat, LiveSeat):
            raise InputError("close the replay first")
        return seat

    def _seek(self, move: int, by: int | None) -> None:
        seat = self.match.seats[0]
        if not isinstance(seat, ReplaySeat):
            raise InputError("no replay is open")
        self.match.pause(True)
        seat.seek(move if by is None else seat.recorded + by)

    def close(self) -> None:
        self._close_replay()
        self._adviser.close()
        self.match.close()
