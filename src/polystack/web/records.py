"""What a board remembers of its game, in bounded memory: the moves and the chart."""

import io
from array import array

import numpy as np

from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves import move_of
from polystack.game.replay import ReplayWriter
from polystack.kernels.core.layout import Array
from polystack.kernels.core.picture import FALL

MOVES_KEPT = 100_000
CHART_POINTS = 240

Sample = tuple[int, int, int, int, float]  # pieces, lines, height, holes, excess


def sample_of(board: Board) -> Sample:
    return board.pieces, board.lines, board.height, board.holes, round(board.excess, 2)


def chart_stride(pieces: int) -> int:
    """The pieces between two samples of a game this long: a power of two, so that thinning keeps them even."""
    return 1 << (pieces // CHART_POINTS).bit_length()


class Chart:
    def __init__(self) -> None:
        self.samples: list[Sample] = [(0, 0, 0, 0, 0)]

    def extend(self, samples: list[Sample]) -> None:
        """Add samples, and keep the first of each stride."""
        if not samples:
            return
        stride = chart_stride(samples[-1][0])
        if stride != chart_stride(self.samples[-1][0]):
            self.samples, samples = self.samples[:1], self.samples[1:] + samples
        for sample in samples:
            if sample[0] // stride > self.samples[-1][0] // stride:
                self.samples.append(sample)


class Recording:
    """The first `MOVES_KEPT` moves. It also stops at a position set up by hand, which no replay can express."""

    def __init__(self) -> None:
        self._numbers = array("i")  # piece, action and row of each move; FALL in place of the row unless it slid
        self._players: dict[str, None] = {}
        self.stopped = False

    def __len__(self) -> int:
        return len(self._numbers) // 3

    def add(self, player: str, log: Array, *, slid: bool = False) -> None:
        if self.stopped or not len(log):
            return
        kept = log[: MOVES_KEPT - len(self)].astype(np.intc)
        if not slid:
            kept[:, 2] = FALL
        self._numbers.frombytes(kept.tobytes())
        self._players[player] = None
        self.stopped = len(kept) < len(log)

    def copy(self) -> "Recording":
        twin = Recording()
        twin._numbers, twin._players, twin.stopped = self._numbers[:], dict(self._players), self.stopped
        return twin

    def to_replay(self, game: Game, end: str | None) -> bytes:
        """A replay file. It states a result only if it holds every move."""
        stream = io.BytesIO()
        writer = ReplayWriter(stream, game.rules, game.seed, ", ".join(self._players) or None)
        for piece, action, row in zip(*[iter(self._numbers)] * 3, strict=True):
            writer.add(game.rules.letters[piece], move_of(action), None if row == FALL else row)
        writer.finish(None if self.stopped else game.board, end)
        return stream.getvalue()
