"""A game whose moves are all known, and which can show its position before any of them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.garbage import exchange_garbage
from polystack.game.move_log import placement_of
from polystack.game.movement import placement_for
from polystack.game.moves import Placement
from polystack.game.replay import Replay, read_replay
from polystack.game.rules import Rules
from polystack.kernels.core.layout import NOTHING, Array
from polystack.kernels.core.picture import FALL

BOARDS_KEPT = 240


def even_stride(moves: int) -> int:
    """The moves between two kept boards of a game this long: a power of two, so that thinning keeps them even."""
    return 1 << (moves // BOARDS_KEPT).bit_length()


class RecordedGame:
    """`log` is a `move_log` of legal moves, which may have FALL for rows. Making one plays it through once."""

    opponent: "RecordedGame | None" = None  # in versus

    def __init__(
        self,
        rules: Rules,
        seed: int | None,
        agent: str | None,
        log: Array,
        end: str | None,
        pending_at: Mapping[int, tuple[int, ...]] = {},
    ) -> None:
        self.rules, self.seed, self.agent, self.log, self.end = rules, seed, agent, log, end
        self._pending_at = pending_at  # the garbage, by move from 0
        self.stride = even_stride(len(log))
        self.boards = [Board(rules)]  # after 0 moves, after `stride` moves, and so on
        for start in range(0, len(log) - self.stride + 1, self.stride):
            self.boards.append(self._played(self.boards[-1], start, start + self.stride))

    @classmethod
    def of_replay(cls, replay: Replay) -> "RecordedGame":
        game = cls(replay.rules, replay.seed, replay.agent, replay.log, replay.result["end"], replay.pending_at)
        game.opponent = cls.of_replay(replay.opponent) if replay.opponent else None
        return game

    @classmethod
    def read(cls, source: Path | bytes) -> "RecordedGame":
        return cls.of_replay(read_replay(source, keep_moves=True))

    def __len__(self) -> int:
        return len(self.log)

    def _played(self, board: Board, start: int, stop: int) -> Board:
        board = board.copy()
        for index in sorted(self._pending_at.keys() & range(start, stop)) if self._pending_at else []:
            board._place_log(self.log[start:index].astype(np.int64))
            attack, start = board.attack, index + 1
            board._place_log(self.log[index:start].astype(np.int64))
            exchange_garbage(board, self.seed or 0, self._pending_at[index], board.attack - attack)
        board._place_log(self.log[start:stop].astype(np.int64))
        return board

    def pending_after(self, moves: int) -> tuple[int, ...]:
        return self._pending_at.get(moves, ())

    def board_after(self, moves: int) -> Board:
        return self._played(self.boards[moves // self.stride], moves - moves % self.stride, moves)

    @cached_property
    def _sequence(self) -> str | None:
        """The pieces in the order in which they were dealt, where no seed tells it."""
        if self.seed is not None:
            return None
        placed, held = self.log[:, 0], self.log[:, 3]
        dealt, holds = np.where(held == NOTHING, placed, held), np.flatnonzero(held != NOTHING)
        if len(holds):  # the first hold also takes the next piece
            dealt = np.insert(dealt, holds[0] + 1, placed[holds[0]])
        return np.frombuffer(self.rules.letters.encode(), np.uint8)[dealt].tobytes().decode()

    @cached_property
    def _start(self) -> Game:
        return Game(self.rules, self.seed or 0, sequence=self._sequence)

    def game_after(self, moves: int) -> Game:
        """A game that goes on from there with the same pieces. Without a seed, it ends where the recorded ones do."""
        game = self._start.copy()
        game.board, game._pending = self.board_after(moves), self.pending_after(moves)
        return game

    def piece_at(self, index: int) -> str:
        """The piece that a move, counted from 0, placed."""
        return self.rules.letters[self.log[index, 0]]

    def placement_at(self, index: int, board: Board) -> Placement:
        """Where a move, counted from 0, put its piece. `board` is the one before it."""
        placement = placement_of(self.log[index])
        return placement_for(board, self.piece_at(index), placement.whole_move) if placement.row == FALL else placement

    def walk(self, start: int, stop: int) -> Iterator[tuple[Game, Placement]]:
        """Each of these moves, counted from 0, with the game before it. That is one object, which changes."""
        game = self.game_after(start)
        for index in range(start, stop):
            yield game, self.placement_at(index, game.board)
            game.board, game._pending = self._played(game.board, index, index + 1), self.pending_after(index + 1)
