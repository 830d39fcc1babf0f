"""A board that shows a replay, and can jump to any of its moves."""

import asyncio
from collections.abc import Callable

from polystack.game.records.playback import RecordedGame
from polystack.web.boards.clock import FRAME_SECONDS, Clock, Turns
from polystack.web.boards.jobs import Stretch
from polystack.web.boards.recording import Sample, sample_of, samples_of
from polystack.web.boards.reviewer import Reviewer
from polystack.web.boards.roster import PLAYBACK, Roster
from polystack.web.boards.seat import Seat


class ReplaySeat(Seat):
    def __init__(self, replay: RecordedGame, clock: Clock, changed: Callable[[], None]) -> None:
        super().__init__(replay.game_after(0), PLAYBACK, clock, changed)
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

    def seek(self, moves: int, *, plays_on: bool = True) -> None:
        """Unless it `plays_on`, the board stays there while the clock runs."""
        self.game = self.replay.game_after(min(max(moves, 0), len(self.replay)))
        self.meter.forget()
        self._new_position()
        turns = Turns(self._clock)
        self._drive((lambda: self._play_on(turns)) if plays_on else None)

    def review_by(self, agent: str, roster: Roster) -> None:
        if self.reviewer and self.reviewer.agent == agent and not self.reviewer.problem:
            return
        self._stop_review()
        self.reviewer = Reviewer(agent, roster.start_worker(agent, self.replay.rules), self.replay, self._changed)

    def _stop_review(self) -> None:
        if self.reviewer:
            self.reviewer.close()

    async def _think(self, moves: int) -> Stretch:
        self._ahead = self.replay.game_after(min(self.recorded + moves, len(self.replay)))
        return Stretch(self._ahead.board, self.replay.log[self.recorded : self.recorded + 1], [])

    async def _think_flat_out(self) -> Stretch:
        await asyncio.sleep(FRAME_SECONDS)
        return await self._think(2 * self.replay.stride + 32)

    def _apply(self, stretch: Stretch) -> None:
        self.game = self._ahead

    def close(self) -> None:
        super().close()
        self._stop_review()
