"""A board that shows a replay, and can jump to any of its moves."""

import asyncio
import io
from collections.abc import Callable
from functools import cache

import numpy as np

from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.move_log import log_of_one
from polystack.game.movement import straight_drop
from polystack.game.moves import Move, move_of
from polystack.game.replay import read_replay
from polystack.game.replay_json import split_replay
from polystack.kernels.core.layout import Array
from polystack.kernels.core.picture import FALL
from polystack.web.clock import FRAME_SECONDS, Clock, Turns
from polystack.web.jobs import Stretch
from polystack.web.records import Sample, chart_stride, sample_of
from polystack.web.roster import REPLAY
from polystack.web.seat import Seat

MAX_REPLAY_BYTES = 64 << 20


class LoadedReplay:
    """A checked replay's moves, and its board at even intervals. Making one takes a while, so not on the event loop."""

    def __init__(self, data: bytes) -> None:
        self.replay = read_replay(data)
        self.log = self._read_log(data)
        self.stride = chart_stride(len(self.log))
        self._boards = [Board(self.replay.rules)]
        for start in range(0, len(self.log) - self.stride + 1, self.stride):
            self._boards.append(self._played(self._boards[-1], start, start + self.stride))
        self.samples = [sample_of(board) for board in self._boards]

    def _read_log(self, data: bytes) -> Array:
        @cache
        def numbers(piece: str, column: int, degrees: int) -> list[int]:
            line: list[int] = log_of_one(self.replay.rules, piece.lower(), Move(column, degrees), FALL)[0].tolist()
            return line

        log, done = np.empty((self.replay.length, 3), np.int32), 0
        with split_replay(io.BytesIO(data)) as (_, batches):
            for batch in batches:
                lines = [[*numbers(*move[:3])[:2], move[3]] if move[3:] else numbers(*move) for move in batch]
                log[done : done + len(batch)] = lines
                done += len(batch)
        return log

    def _played(self, board: Board, start: int, stop: int) -> Board:
        board = board.copy()
        board._place_log(self.log[start:stop].astype(np.int64))
        return board

    def board_after(self, moves: int) -> Board:
        return self._played(self._boards[moves // self.stride], moves - moves % self.stride, moves)


class ReplaySeat(Seat):
    def __init__(self, loaded: LoadedReplay, clock: Clock, changed: Callable[[], None]) -> None:
        super().__init__(Game(loaded.replay.rules, loaded.replay.seed or 0), REPLAY, clock, changed)
        self.loaded = loaded
        self.seek(0)

    @property
    def recorded(self) -> int:
        return self.board.pieces + self.board.overflowed

    @property
    def piece(self) -> str | None:
        log = self.loaded.log
        return self.game.rules.letters[log[self.recorded, 0]] if self.recorded < len(log) else None

    @property
    def end(self) -> str | None:
        return None if self.piece else self.loaded.replay.result["end"] or "unfinished"

    def chart(self) -> list[Sample]:
        return [*self.loaded.samples[: self.recorded // self.loaded.stride + 1], sample_of(self.board)]

    def seek(self, moves: int) -> None:
        self.game.board = self.loaded.board_after(min(max(moves, 0), len(self.loaded.log)))
        self._new_position()
        turns = Turns(self._clock)
        self._drive(lambda: self._play_on(turns))

    async def _think(self, moves: int) -> Stretch:
        board = self.loaded.board_after(min(self.recorded + moves, len(self.loaded.log)))
        line = self.loaded.log[self.recorded :][:1].copy()
        if line[0, 2] == FALL:
            assert self.piece
            line[0, 2] = straight_drop(self.board, self.piece, move_of(line[0, 1])).row
        return Stretch(board, line, [])

    async def _think_flat_out(self) -> Stretch:
        await asyncio.sleep(FRAME_SECONDS)
        return await self._think(2 * self.loaded.stride + 32)

    def _note(self, stretch: Stretch) -> None:
        """The replay has it all."""
