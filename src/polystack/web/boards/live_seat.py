"""A board in play, under a person or an agent."""

import asyncio
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polystack.errors import AgentError
from polystack.game.game import Game
from polystack.game.movement import Falling, spawn
from polystack.game.moves.packed import log_of
from polystack.game.records.playback import RecordedGame
from polystack.web.boards import jobs
from polystack.web.boards.clock import Clock, Turns
from polystack.web.boards.cores import SLICE_SECONDS, Cores
from polystack.web.boards.footage import Omission
from polystack.web.boards.recording import (
    MOVES_KEPT,
    Recording,
    RecordingMark,
    Sample,
    extend_chart,
    sample_of,
    samples_of,
)
from polystack.web.boards.roster import MANUAL, Roster
from polystack.web.boards.seat import Seat
from polystack.web.boards.workers import Worker

UNTENDED = "untended"  # the end of a person's board that no one has played

_NOTICE_SECONDS = 1.0  # before the page says that it is waiting for an answer


class Snapshot(NamedTuple):
    """All that undoing puts back."""

    game: Game
    recording: RecordingMark
    samples: list[Sample]
    edited: bool


class SeatState(NamedTuple):
    """All that a seat needs in order to go on. The piece in the air starts again from the top."""

    game: Game
    recording: Recording
    chart: list[Sample]
    controller: str
    players: list[str]
    edited: bool
    has_had_keys: bool
    is_stopped: bool
    fault: AgentError | None


class LiveSeat(Seat):
    most_moves_at_once = sys.maxsize

    def __init__(
        self, game: Game, controller: str, clock: Clock, changed: Callable[[], None], roster: Roster, cores: Cores
    ) -> None:
        super().__init__(game, controller, clock, changed)
        self.recording = Recording()
        self.players: dict[str, None] = {}  # the controllers that have placed pieces
        self.edited = False  # whether a position has been set up by hand
        self.has_had_keys = False
        self._is_stopped = False  # as untended
        self._roster = roster
        self._cores = cores
        self._chart: list[Sample] = [(0, 0, 0, 0, 0, 0)]
        self._worker: Worker | None = None
        self._begin()

    @property
    def piece(self) -> str | None:
        return None if self.end else self.game.piece

    @property
    def end(self) -> str | None:
        return UNTENDED if self._is_stopped else self.result_end

    @property
    def result_end(self) -> str | None:
        """The end as a replay gives it."""
        return self.fault.verdict if self.fault else self.game.end

    @property
    def recorded(self) -> int:
        return len(self.recording)

    def chart(self) -> list[Sample]:
        return [*self._chart, sample_of(self.board)]

    def continue_from(self, recorded: RecordedGame, moves: int) -> None:
        """Take over the record of the moves that led to the first position."""
        self.recording.add(recorded.agent or "", recorded.log[:moves])
        extend_chart(self._chart, samples_of(recorded, moves))
        if recorded.fumen:  # whose pieces and boards a replay cannot express
            self.edited = self.recording.stopped = True

    @property
    def is_unplayed(self) -> bool:
        """Whether it is a person's board on which only gravity has placed pieces."""
        is_a_persons = self.controller == MANUAL and self.players.keys() <= {MANUAL}
        return is_a_persons and not (self.has_had_keys or self.edited)

    @property
    def omission(self) -> Omission | None:
        if not self.recording.stopped:
            return None
        return "set_up" if self.edited else "length"

    @property
    def player(self) -> str:
        """The name under which a result credits the next move."""
        return self.controller

    def stop_untended(self) -> None:
        self._is_stopped = True
        self._drive(None)
        self._new_position()

    def hand_to(self, controller: str) -> None:
        """The new controller gets the current piece at the top. This is also a second chance after a fault."""
        if controller != self.controller or self.fault or self._is_stopped:
            self.controller = controller
            self._stop_worker()
            self._begin()

    def _begin(self) -> None:
        self.fault = None
        self.status = "playing"
        self._is_stopped = False
        self.meter.forget()
        self._new_position()
        if not self.piece:
            self._drive(None)
        elif self.controller == MANUAL:
            self._drive(self._let_fall)
        elif not self._roster.can_join_mid_game(self.controller) and (self.board.pieces or self.edited):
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
        """The moves to log for the recording, which must see one more than it keeps to know that it is cut short."""
        return 1 if self.recording.stopped else MOVES_KEPT - len(self.recording) + 1

    async def _think(self, moves: int) -> jobs.Stretch:
        worker = self._running_worker()
        game = self.game.copy()
        moves = min(moves, self.most_moves_at_once)
        notice = asyncio.get_running_loop().call_later(_NOTICE_SECONDS, self._set_status, "thinking")
        try:
            stretch = await worker.run(jobs.play, game, moves, SLICE_SECONDS, self._moves_wanted)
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
        return await self._cores.play(
            self._running_worker(), self.game.copy(), self.most_moves_at_once, self._moves_wanted
        )

    def _apply(self, stretch: jobs.Stretch) -> None:
        self.game.board = stretch.board
        self.recording.add(self.controller, stretch.log)
        if len(stretch.log):
            self.players[self.player] = None
        extend_chart(self._chart, stretch.samples)

    async def _let_fall(self) -> None:
        late = 0.0  # each wait makes up for the last, or fast gravity would run slow
        while falling := self.falling:
            late = await self._clock.sleep(falling.seconds_to_next_step - late)
            if steer_on_the_clock(falling, "down") and not falling.must_lock:
                self._changed()
            else:
                self._lock()

    def press(self, key: str) -> None:
        falling = self.falling
        if self.controller != MANUAL or not falling or self._clock.paused:
            return
        self.has_had_keys = True
        if key == "hold":
            self._hold()
        elif key != "drop" and steer_on_the_clock(falling, key):
            self._drive(self._let_fall)
        if (key == "drop" and falling.has_hard_drop) or (falling is self.falling and falling.must_lock):
            self._lock()
            self._drive(self._let_fall)
        self._changed()

    def _hold(self) -> None:
        if not self.holds and spawn(self.game.position, holds=True):
            self.version += 1
            self._spawn(holds=True)
            self._drive(self._let_fall)

    def _lock(self) -> None:
        assert self.falling is not None
        game = self.game.copy()
        move = self.falling.move
        made = game.make(move, move.row)
        if self._clock.follows_person:
            self._clock.beat()
        self._make_persons_move(jobs.Stretch(game.board, log_of(made), [sample_of(game.board)]))

    def _make_persons_move(self, stretch: jobs.Stretch) -> None:
        self._make(stretch)

    def shows(self, game: Game) -> bool:
        """Whether the game stands as this board's does."""
        here = self.board
        there = game.board
        same_counts = (here.pieces, here.lines, here.overflowed) == (there.pieces, there.lines, there.overflowed)
        return same_counts and game.position[1:] == self.game.position[1:] and np.array_equal(here.cells, there.cells)

    def set_up(self, game: Game) -> None:
        self.game = game
        self._chart[1:] = [sample for sample in self._chart[1:] if sample[0] <= game.board.pieces]
        self.edited = True
        self.recording.stopped = True
        self._begin()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.game.copy(), self.recording.mark(), list(self._chart), self.edited)

    def restore(self, snapshot: Snapshot) -> None:
        if self.shows(snapshot.game) and self.edited == snapshot.edited:
            return
        self.game = snapshot.game
        self._chart = snapshot.samples
        self.edited = snapshot.edited
        self.recording.rewind(snapshot.recording)
        if not self._roster.can_join_mid_game(self.controller):  # the agent's own board cannot go back
            self._stop_worker()
        self._begin()

    def state(self) -> SeatState:
        return SeatState(
            game=self.game.copy(),
            recording=self.recording.copy(),
            chart=list(self._chart),
            controller=self.controller,
            players=list(self.players),
            edited=self.edited,
            has_had_keys=self.has_had_keys,
            is_stopped=self._is_stopped,
            fault=self.fault,
        )

    def resume(self, state: SeatState) -> None:
        """Go on from the state, under the controller that this seat was made with."""
        self.game = state.game.copy()
        self.recording = state.recording.copy()
        self._chart = list(state.chart)
        self.players = dict.fromkeys(state.players)
        self.edited = state.edited
        self.has_had_keys = state.has_had_keys
        self._begin()
        if state.fault:
            self._drive(None)
            self._fail(state.fault)
        elif state.is_stopped:
            self.stop_untended()

    def close(self) -> None:
        super().close()
        self._stop_worker()


def steer_on_the_clock(falling: Falling, key: str) -> bool:
    """Return whether the wait for gravity or for the lock begins afresh."""
    was_resting = falling.resting
    return falling.steer(key) and (falling.restarts_delay(was_resting) or key in ("down", "floor"))
