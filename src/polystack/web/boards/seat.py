"""One of a match's boards, and the pace at which moves reach it. Only the event loop touches a seat."""

import asyncio
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any

from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.move_result import MoveResult, result_of_move
from polystack.game.movement import Falling, spawn
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import PackedMove, placement_of
from polystack.web.boards.clock import FLAT_OUT, Clock, Turns
from polystack.web.boards.jobs import Stretch
from polystack.web.boards.recording import Sample

_RATE_SECONDS = 0.5  # over which the pieces a second are counted


class SpeedMeter:
    """The pieces a second of unbroken flat-out play."""

    def __init__(self) -> None:
        self.rate: float | None = None
        self._lap: tuple[float, int] | None = None  # when it began, and the pieces by then

    def forget(self) -> None:
        self.rate = self._lap = None

    def break_off(self) -> None:
        """The last rate stays on show."""
        self._lap = None

    def note(self, pieces: int) -> None:
        now = time.perf_counter()
        if self._lap is None:
            self._lap = (now, pieces)
        elif now - self._lap[0] >= _RATE_SECONDS:
            self.rate = (pieces - self._lap[1]) / (now - self._lap[0])
            self._lap = (now, pieces)


class Seat(ABC):
    def __init__(self, game: Game, controller: str, clock: Clock, changed: Callable[[], None]) -> None:
        self.game = game
        self.controller = controller
        self.status = "playing"  # or "loading", "thinking", or "waiting" for a new game
        self.version = 0  # goes up with each new position or controller
        self.falling: Falling | None = None
        self.plan: Placement | None = None  # where the agent is about to put the piece
        self.landed: MoveResult | None = None  # the latest move, for the page to flash
        self.fault: AgentError | None = None
        self.meter = SpeedMeter()
        self._clock = clock
        self._changed = changed
        self._driver: asyncio.Task[None] | None = None

    @property
    def board(self) -> Board:
        return self.game.board

    @property
    @abstractmethod
    def piece(self) -> str | None:
        """The current piece, before any hold; None once the game is over."""

    @property
    def holds(self) -> bool:
        """Whether holding has brought the piece that is in the air."""
        return bool(self.falling and self.falling.holds)

    @property
    @abstractmethod
    def end(self) -> str | None: ...

    @property
    @abstractmethod
    def recorded(self) -> int:
        """The moves that lead here and are on record."""

    @abstractmethod
    def chart(self) -> list[Sample]: ...

    @abstractmethod
    async def _think(self, moves: int) -> Stretch:
        """Work out up to so many moves, without making them."""

    @abstractmethod
    async def _think_flat_out(self) -> Stretch: ...

    @abstractmethod
    def _apply(self, stretch: Stretch) -> None:
        """Make the moves in `game`, which gets a new board, and keep what should be kept of them."""

    def _drive(self, driver: Callable[[], Coroutine[Any, Any, None]] | None) -> None:
        """Put another task in charge. Whatever the last one was working out is dropped."""
        if self._driver:
            self._driver.cancel()
        self._driver = asyncio.create_task(self._guard(driver)) if driver else None

    async def _guard(self, driver: Callable[[], Coroutine[Any, Any, None]]) -> None:
        try:
            await driver()
        except AgentError as fault:
            self._fail(fault)
        except Exception as error:
            logging.getLogger("polystack").exception("a board stopped")
            self._fail(AgentError("crash", f"polystack failed: {error!r}"))

    def _fail(self, fault: AgentError) -> None:
        self.fault = fault
        self.status = "playing"
        self._new_position()

    async def _play_on(self, turns: Turns) -> None:
        clock = self._clock
        while self.piece:
            if not clock.flat_out:
                self.meter.break_off()
            if clock.flat_out:
                stretch = await self._think_flat_out()
                self.meter.note(stretch.board.pieces)
            elif clock.one_by_one:
                stretch = await self._think_and_show(turns)
            elif turns.owed:
                stretch = await self._think(turns.owed)
            else:
                await clock.change()
                continue
            turns.use(stretch.board.pieces - self.board.pieces)
            await self._deliver(stretch)

    async def _deliver(self, stretch: Stretch) -> None:
        """Make an agent's moves. A seat that must first wait for the other board does so here."""
        self._make(stretch)

    async def _think_and_show(self, turns: Turns) -> Stretch:
        """One move, whose plan is on show until it is due."""
        stretch = await self._think(1)
        if len(stretch.log):  # or else the agent failed, which is shown at once
            self.plan = placement_of(stretch.log[0])
            self._spawn(holds=self.plan.hold)
            while not turns.owed and not self._clock.flat_out:
                await self._clock.change()
        return stretch

    def _make(self, stretch: Stretch) -> None:
        before = self.board
        self._apply(stretch)
        self.fault = stretch.fault
        if self._clock.speed != FLAT_OUT:
            self.meter.forget()
        self._new_position()
        if len(stretch.log) == self.board.pieces - before.pieces == 1:
            self.landed = result_of_move(before, PackedMove(*stretch.log[0].tolist()), self.board)

    def _new_position(self) -> None:
        self.version += 1
        self.plan = self.landed = None
        self._spawn(holds=False)

    def _spawn(self, *, holds: bool) -> None:
        self.falling = spawn(self.game.position, holds) if self.piece else None
        self._changed()

    def close(self) -> None:
        self._drive(None)
