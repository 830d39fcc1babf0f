"""A board in play, under a person or an agent."""

import asyncio
import sys
from collections.abc import Callable

import numpy as np

from polystack.arena.running.executors import count_workers
from polystack.errors import AgentError, InputError
from polystack.game.board import NO_PIECE, TOWER_ROWS_KEPT
from polystack.game.game import Game
from polystack.game.move_log import log_of_one
from polystack.game.movement import rows_in_play
from polystack.web import jobs
from polystack.web.clock import Clock, Turns
from polystack.web.records import MOVES_KEPT, Chart, Recording, Sample, sample_of
from polystack.web.roster import MANUAL, Roster
from polystack.web.seat import Seat
from polystack.web.workers import Worker

KEYS = ("left", "right", "down", "rotate", "drop")

_SLICE_SECONDS = 0.1  # of flat-out play between two frames
_SHORTEST_SLICE = 0.004
_NOTICE_SECONDS = 1.0  # before the page says that it is waiting for an answer


class Cores:
    """Shares the processor among the boards that run flat out, and leaves a core for the server and the browser."""

    def __init__(self) -> None:
        self._count = max(1, count_workers() - 1)
        self._free = asyncio.Semaphore(self._count)
        self._boards = 0

    async def play(self, worker: Worker, game: Game, logged: int) -> jobs.Stretch:
        self._boards += 1
        try:
            async with self._free:
                seconds = max(_SHORTEST_SLICE, _SLICE_SECONDS * min(1, self._count / self._boards))
                return await worker.run(jobs.play, game, sys.maxsize, seconds, logged)
        finally:
            self._boards -= 1


class LiveSeat(Seat):
    def __init__(
        self, game: Game, controller: str, clock: Clock, changed: Callable[[], None], roster: Roster, cores: Cores
    ) -> None:
        super().__init__(game, controller, clock, changed)
        self.recording = Recording()
        self.edited = False
        self._roster, self._cores = roster, cores
        self._chart = Chart()
        self._worker: Worker | None = None
        self._begin()

    @property
    def piece(self) -> str | None:
        return None if self.end else self.game.piece

    @property
    def end(self) -> str | None:
        return self.fault.verdict if self.fault else self.game.end

    @property
    def recorded(self) -> int:
        return len(self.recording)

    def chart(self) -> list[Sample]:
        return [*self._chart.samples, sample_of(self.board)]

    def hand_to(self, controller: str) -> None:
        """The new controller gets the current piece at the top. This is also a second chance after a fault."""
        if controller != self.controller or self.fault:
            self.controller = controller
            self._stop_worker()
            self._begin()

    def _begin(self) -> None:
        self.fault, self.rate, self.status = None, None, "playing"
        self._new_position()
        if not self.piece:
            self._drive(None)
        elif self.controller == MANUAL:
            self._drive(self._let_fall)
        elif self._roster.is_program(self.controller) and (self.board.pieces or self.edited):
            self.status = "waiting"
            self.close()
        else:
            self.status = "loading"
            turns = Turns(self._clock)
            self._drive(lambda: self._let_agent_play(turns))

    def _running_worker(self) -> Worker:
        self._worker = self._worker or self._roster.start_worker(self.controller, self.game.rules)
        return self._worker

    def _stop_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    async def _let_agent_play(self, turns: Turns) -> None:
        await self._running_worker().run(jobs.join, self.game.copy())
        self._set_status("playing")
        await self._play_on(turns)
        self._stop_worker()

    def _fail(self, fault: AgentError) -> None:
        self._stop_worker()
        super()._fail(fault)

    @property
    def _moves_wanted(self) -> int:
        """For the recording, which must see one more than it keeps to know that it is cut short."""
        return 1 if self.recording.stopped else MOVES_KEPT - len(self.recording) + 1

    async def _think(self, moves: int) -> jobs.Stretch:
        worker, game = self._running_worker(), self.game.copy()
        notice = asyncio.get_running_loop().call_later(_NOTICE_SECONDS, self._set_status, "thinking")
        try:
            stretch = await worker.run(jobs.play, game, moves, _SLICE_SECONDS, self._moves_wanted)
        finally:
            notice.cancel()
        self.status = "playing"
        return stretch

    def _set_status(self, status: str) -> None:
        self.status = status
        self._changed()

    async def _think_flat_out(self) -> jobs.Stretch:
        if not self._roster.is_compiled(self.controller):  # a slow bot must not hold a core
            return await self._think(sys.maxsize)
        return await self._cores.play(self._running_worker(), self.game.copy(), self._moves_wanted)

    def _note(self, stretch: jobs.Stretch) -> None:
        slid = self.controller == MANUAL and self.falling is not None and self.falling.has_slid
        self.recording.add(self.controller, stretch.log, slid=slid)
        self._chart.extend(stretch.samples)

    async def _let_fall(self) -> None:
        while falling := self.falling:
            await self._clock.sleep(falling.seconds_to_next_step)
            if falling.shift(rows=-1):
                self._changed()
            else:
                self._lock()

    def press(self, key: str) -> None:
        falling = self.falling
        if self.controller != MANUAL or not falling or self._clock.paused:
            return
        if key == "rotate":
            falling.rotate()
        elif key in ("left", "right"):
            falling.shift(columns=-1 if key == "left" else 1)
        elif key == "drop":
            self._lock()
            self._drive(self._let_fall)
        elif falling.shift(rows=-1):
            self._drive(self._let_fall)  # gravity counts from this row
        self._changed()

    def _lock(self) -> None:
        assert self.falling and self.piece
        spot, board = self.falling.landing, self.board.copy()
        board.place(self.piece, spot.move, row=spot.row)
        if self._clock.follows_person:
            self._clock.beat()
        self._make(jobs.Stretch(board, log_of_one(board.rules, self.piece, spot.move, spot.row), [sample_of(board)]))

    def set_up(self, first: int, rows: list[str], piece: str | None) -> None:
        """Replace the rows from `first` upward, drawn as `views` draws them. The counts of pieces and lines go on."""
        old, rules = self.board, self.game.rules
        marks = {mark: number for number, mark in enumerate("." + rules.letters)} | {"#": NO_PIECE}
        if len(rows) > rows_in_play(rules) or any(len(row) != rules.width or set(row) - set(marks) for row in rows):
            raise InputError(f"a position has at most {rows_in_play(rules)} rows of {rules.width} cells")
        if old.base or first + len(rows) > TOWER_ROWS_KEPT:
            raise InputError(f"only a position below row {TOWER_ROWS_KEPT:,} can be set up by hand")
        if piece is not None:
            rules.piece(piece)
        cells = np.zeros((first + len(rows), rules.width), np.int64)
        below = old.cells[:first]
        cells[: len(below)] = below
        cells[first:] = np.reshape([[marks[mark] for mark in row] for row in rows], (len(rows), rules.width))
        self.game.board = old._with_cells(cells)
        self.game._force_piece(piece)
        self.edited = self.recording.stopped = True
        self._begin()

    def close(self) -> None:
        super().close()
        self._stop_worker()
