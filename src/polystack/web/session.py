"""What one browser tab has on the server, and what each of its requests does."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from polystack.errors import InputError, quoted
from polystack.game.rules import whole_number
from polystack.web.advice import Adviser
from polystack.web.live import KEYS, Cores, LiveSeat
from polystack.web.match import Match
from polystack.web.setups import Offer, Setup, check_speed
from polystack.web.viewer import ReplaySeat, Tape
from polystack.web.views import Message

Value = TypeVar("Value")


def _field(request: Message, name: str, kind: type[Value]) -> Value:
    value = request.get(name)
    if type(value) is not kind:
        raise InputError(f'"{name}" must be of type {kind.__name__}')
    return value


class Session:
    def __init__(self, offer: Offer, cores: Cores, setup: Any) -> None:
        self.token = secrets.token_urlsafe(18)
        self.changed = asyncio.Event()
        self.outbox: deque[Message] = deque(maxlen=16)
        self._offer, self._cores = offer, cores
        self._adviser = Adviser(offer.roster, self._tell)
        self._shelved: Match | None = None  # the game that waits while a replay is open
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

    def handle(self, request: Message) -> None:
        """Carry out a request, or refuse it and change nothing."""
        kind = str(request.get("type"))
        try:
            if kind not in _HANDLERS:
                raise InputError(f"there is no request {quoted(kind)}")
            _HANDLERS[kind](self, request)
        except InputError as error:
            self._refuse(kind[:40], str(error))
        self.changed.set()

    def _show(self, match: Match) -> None:
        if self.match is not self._shelved:
            self.match.close()
        self._adviser.close()
        self.outbox.clear()
        self.match = match
        self.changed.set()

    def open_replay(self, tape: Tape) -> None:
        self.match.pause(True)
        self._shelved = self._shelved or self.match
        self._show(Match.of_replay(tape, self.match.clock.speed, self.changed.set))

    def _close_replay(self, _: Message) -> None:
        if self._shelved:
            self._show(self._shelved)
            self._shelved = None

    def _start(self, request: Message) -> None:
        setup, paused = self._offer.read(request.get("setup")), _field(request, "paused", bool)
        self._close_replay(request)
        self._show(self._new_match(setup))
        self.match.pause(paused)

    def _side(self, request: Message) -> int:
        return whole_number("the board", request.get("board"), 0, len(self.match.seats) - 1)

    def live_seat(self, request: Message) -> LiveSeat:
        seat = self.match.seats[self._side(request)]
        if not isinstance(seat, LiveSeat):
            raise InputError("close the replay first")
        return seat

    def _control(self, request: Message) -> None:
        self.live_seat(request).hand_to(self._offer.roster.check_controller(request.get("agent"), self.match.rules))

    def _key(self, request: Message) -> None:
        if request.get("key") not in KEYS:
            raise InputError(f"the keys are {', '.join(KEYS)}")
        self.live_seat(request).press(request["key"])

    def _pause(self, request: Message) -> None:
        self.match.pause(_field(request, "paused", bool))

    def _step(self, _: Message) -> None:
        self.match.step()

    def _speed(self, request: Message) -> None:
        self.match.clock.set(speed=check_speed(request.get("speed")))

    def _advise(self, request: Message) -> None:
        side, agent = self._side(request), self._offer.roster.check(request.get("agent"), self.match.rules)
        self._adviser.ask(side, self.match.seats[side], agent)

    def _edit(self, request: Message) -> None:
        rows = _field(request, "cells", list)
        if not all(isinstance(row, str) for row in rows):
            raise InputError("the cells must be rows of text")
        first = whole_number("the first row", request.get("first"), 0, 1 << 31)
        self.live_seat(request).set_up(first, rows, request.get("piece"))
        self.match.pause(True)

    def _seek(self, request: Message) -> None:
        seat = self.match.seats[0]
        if not isinstance(seat, ReplaySeat):
            raise InputError("no replay is open")
        move = seat.recorded + _field(request, "by", int) if "by" in request else _field(request, "move", int)
        self.match.pause(True)
        seat.seek(move)

    def close(self) -> None:
        self._close_replay({})
        self._adviser.close()
        self.match.close()


_HANDLERS: dict[str, Callable[[Session, Message], None]] = {
    "start": Session._start,
    "control": Session._control,
    "key": Session._key,
    "pause": Session._pause,
    "step": Session._step,
    "speed": Session._speed,
    "advise": Session._advise,
    "edit": Session._edit,
    "seek": Session._seek,
    "close_replay": Session._close_replay,
}
