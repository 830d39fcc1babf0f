"""A game whose moves are all known, and which can show its position before any of them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from polystack.game.dealing.supply import pieces_dealt_in
from polystack.game.game import Game
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import placement_of
from polystack.game.records.fumen.games import FumenGame
from polystack.game.records.replay import Replay, read_replay
from polystack.game.rules import Rules
from polystack.game.situation import Situation
from polystack.kernels.core.layout import Array

BOARDS_KEPT = 240


def even_stride(moves: int) -> int:
    """The moves between two kept boards of a game this long: a power of two, so that thinning keeps them even."""
    return 1 << (moves // BOARDS_KEPT).bit_length()


class RecordedGame:
    """`log` has the moves as a game made them. Making one plays it through once."""

    opponent: "RecordedGame | None" = None  # in a fight

    def __init__(
        self,
        rules: Rules,
        seed: int | None,
        agent: str | None,
        log: Array,
        end: str | None,
        situations: Mapping[int, Situation] = {},
        fumen: FumenGame | None = None,
    ) -> None:
        self.rules = rules
        self.seed = seed
        self.agent = agent
        self.log = log
        self.end = end
        self.situations = situations  # in a fight, by move from 0
        self.stride = even_stride(len(log))
        self.fumen = fumen  # that it was read from
        self._setups = fumen.setups if fumen else {}
        sequence = pieces_dealt_in(log, rules.letters) if seed is None else None
        first = fumen.start.copy() if fumen else Game(rules, seed or 0, sequence=sequence)
        first.pps = None if situations else first.pps
        self.kept_games = [self._played(first, 0, 0)]  # after 0 moves, after `stride` moves, and so on
        for start in range(0, len(log) - self.stride + 1, self.stride):
            self.kept_games.append(self._played(self.kept_games[-1].copy(), start, start + self.stride))

    @classmethod
    def of_replay(cls, replay: Replay) -> "RecordedGame":
        end = replay.result["end"]
        game = cls(replay.rules, replay.seed, replay.agent, replay.log, end, replay.situations, replay.fumen)
        game.opponent = cls.of_replay(replay.opponent) if replay.opponent else None
        return game

    @classmethod
    def read(cls, source: Path | bytes) -> "RecordedGame":
        return cls.of_replay(read_replay(source, keep_moves=True))

    def __len__(self) -> int:
        return len(self.log)

    def _played(self, game: Game, start: int, stop: int) -> Game:
        """The game, which stood after `start` moves, played on to `stop`."""
        for index in range(start, stop + 1) if self.situations or self._setups else [stop]:
            game.play_log(self.log[start:index].astype(np.int64))
            game.situation = self.situations.get(index, game.situation)
            if index in self._setups:
                game.board = game.board.with_cells(self._setups[index])
            start = index
        return game

    def game_after(self, moves: int) -> Game:
        """A game that goes on from there with the same pieces. Without a seed, it ends where the recorded ones do."""
        return self._played(self.kept_games[moves // self.stride].copy(), moves - moves % self.stride, moves)

    def piece_at(self, index: int) -> str:
        """The piece that a move, counted from 0, placed."""
        return self.rules.letters[self.log[index, 0]]

    def walk(self, start: int, stop: int) -> Iterator[tuple[Game, Placement]]:
        """Each of these moves, counted from 0, with the game before it. That is one object, which changes."""
        game = self.game_after(start)
        for index in range(start, stop):
            yield game, placement_of(self.log[index])
            self._played(game, index, index + 1)
