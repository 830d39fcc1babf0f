"""A board that shows a replay, and can jump to any of its moves."""

import asyncio
from collections.abc import Callable

from polystack.game.move_log import log_of_one
from polystack.game.recorded import RecordedGame
from polystack.web.clock import FRAME_SECONDS, Clock, Turns
from polystack.web.jobs import Stretch
from polystack.web.records import Sample, sample_of, samples_of
from polystack.web.reviewer import Reviewer
from polystack.web.roster import REPLAY, Roster
from polystack.web.seat import Seat


class ReplaySeat(Seat):
    def __init__(self, replay: RecordedGame, clock: Clock, changed: Callable[[], None]) -> None:
        super().__init__(replay.game_after(0), REPLAY, clock, changed)
        self.replay = replay
        self.reviewer: Reviewer | None = None
        self._samples = samples_of(replay, len(replay))
        self.seek(0)

    @property
    def recorded(self) -> int:
        return min(self.board.pieces + self.board.overflowed, len(self.replay))  # garbage overflows without a move

    @property
    def piece(self) -> str | None:
        return self.game.piece if self.recorded < len(self.replay) else None

    @property
    def end(self) -> str | None:
        return None if self.piece else self.replay.end or "unfinished"

    def chart(self) -> list[Sample]:
        return [*self._samples[: self.recorded // self.replay.stride + 1], sample_of(self.board)]

    def seek(self, moves: int) -> None:
        self.game.board = self.replay.board_after(min(max(moves, 0), len(self.replay)))
        self.game._pending = self.replay.pending_after(self.board.pieces)
        self._speed.forget()
        self._new_position()
        turns = Turns(self._clock)
        self._drive(lambda: self._play_on(turns))

    def review_by(self, agent: str, roster: Roster) -> None:
        if self.reviewer and self.reviewer.agent == agent and not self.reviewer.problem:
            return
        self._stop_review()
        self.reviewer = Reviewer(agent, roster.start_worker(agent, self.replay.rules), self.replay, self._changed)

    def _stop_review(self) -> None:
        if self.reviewer:
            self.reviewer.close()

    async def _think(self, moves: int) -> Stretch:
        board = self.replay.board_after(min(self.recorded + moves, len(self.replay)))
        first = self.replay.placement_at(self.recorded, self.board)
        placed, into_hold = self.replay.piece_at(self.recorded), self.piece if first.hold else None
        return Stretch(board, log_of_one(self.replay.rules, placed, first, into_hold), [])

    async def _think_flat_out(self) -> Stretch:
        await asyncio.sleep(FRAME_SECONDS)
        return await self._think(2 * self.replay.stride + 32)

    def _note(self, stretch: Stretch) -> None:
        self.game._pending = self.replay.pending_after(stretch.board.pieces)

    def close(self) -> None:
        super().close()
        self._stop_review()
