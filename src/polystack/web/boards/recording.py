"""What a board remembers of its game, in bounded memory: the moves and the chart."""

import io
from array import array
from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves.packed import LOG_COLUMNS
from polystack.game.records.playback import BOARDS_KEPT, RecordedGame, even_stride
from polystack.game.records.writer import ReplayWriter
from polystack.game.situation import Situation
from polystack.kernels.core.layout import Array

MOVES_KEPT = 100_000
CHART_POINTS = BOARDS_KEPT

Sample = tuple[int, int, int, int, float, int]  # pieces, lines, height, holes, excess, score


def sample_of(board: Board) -> Sample:
    return board.pieces, board.lines, board.height, board.holes, round(board.excess, 2), board.score


def samples_of(game: RecordedGame, moves: int) -> list[Sample]:
    """The chart of its first moves."""
    return [sample_of(each.board) for each in game.kept_games[: moves // game.stride + 1]]


def extend_chart(chart: list[Sample], samples: list[Sample]) -> None:
    """Add samples, and keep the first of each stride. When the stride grows, the older samples are thinned too."""
    if not samples:
        return
    stride = even_stride(samples[-1][0])
    if stride != even_stride(chart[-1][0]):
        samples = chart[1:] + samples
        del chart[1:]
    for sample in samples:
        if sample[0] // stride > chart[-1][0] // stride:
            chart.append(sample)


class RecordingMark(NamedTuple):
    moves: int
    players: tuple[str, ...]
    stopped: bool


class Recording:
    """The first `MOVES_KEPT` moves. It also stops at a position set up by hand, which no replay can express."""

    def __init__(self) -> None:
        self._numbers = array("i")  # the log's lines, end to end
        self._players: dict[str, None] = {}
        self.situations: dict[int, Situation] = {}  # in a fight, by move from 0
        self.stopped = False

    @classmethod
    def of(cls, game: RecordedGame, *, stopped: bool) -> "Recording":
        """One that goes on from the end of a recorded game, unless it has `stopped`."""
        recording = cls()
        recording.add("", game.log)
        recording._players = dict.fromkeys((game.agent or "").split(", "))
        recording.situations = dict(game.situations)
        recording.stopped |= stopped
        return recording

    def copy(self) -> "Recording":
        twin = Recording()
        twin._numbers = self._numbers[:]
        twin._players = dict(self._players)
        twin.situations = dict(self.situations)
        twin.stopped = self.stopped
        return twin

    def __len__(self) -> int:
        return len(self._numbers) // LOG_COLUMNS

    def add(self, player: str, log: Array) -> None:
        if self.stopped or not len(log):
            return
        kept = log[: MOVES_KEPT - len(self)].astype(np.intc)
        self._numbers.frombytes(kept.tobytes())
        self._players[player] = None
        self.stopped = len(kept) < len(log)

    def note_situation(self, situation: Situation) -> None:
        """That of the move that is about to be added."""
        if not self.stopped:
            self.situations[len(self)] = situation

    def mark(self) -> RecordingMark:
        return RecordingMark(len(self), tuple(self._players), self.stopped)

    def rewind(self, mark: RecordingMark) -> None:
        del self._numbers[LOG_COLUMNS * mark.moves :]
        self._players = dict.fromkeys(mark.players)
        self.stopped = mark.stopped

    @property
    def names(self) -> str | None:
        return ", ".join(filter(None, self._players)) or None

    @property
    def log(self) -> Array:
        return np.array(self._numbers).reshape(-1, LOG_COLUMNS)

    def to_recorded(self, game: Game, end: str | None) -> RecordedGame:
        end = None if self.stopped else end
        return RecordedGame(game.rules, game.known_seed, self.names, self.log, end, dict(self.situations))

    def to_replay(self, game: Game, end: str | None) -> bytes:
        """A replay file. It states a result only if it holds every move."""
        stream = io.BytesIO()
        writer = ReplayWriter(stream, game.rules, game.known_seed, self.names)
        writer.add_log(self.log)
        writer.finish(None if self.stopped else game.board, end)
        return stream.getvalue()
