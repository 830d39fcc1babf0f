"""The recorded games that a replay shows, and what is known of how they were played."""

import io
from collections.abc import Sequence
from typing import Literal, NamedTuple

from polystack.checks import known_keys
from polystack.errors import InputError
from polystack.game.records.json_stream import split_replay
from polystack.game.records.playback import RecordedGame
from polystack.game.records.writer import SECOND_BOARD

Omission = Literal["set_up", "length"]  # why the later moves of a game are not on record


class Footage(NamedTuple):
    """One game, two that are compared, or both sides of a versus game."""

    games: list[RecordedGame]
    side: int = 0  # the board, A or B, of the game that was asked for
    order: Sequence[int] | None = None  # in versus that was not played in turns: the board of each move
    omission: Omission | None = None

    @property
    def subject(self) -> int:
        """The place in `games` of the one that was asked for."""
        return min(self.side, len(self.games) - 1)

    @property
    def is_versus(self) -> bool:
        return self.games[0].opponent is not None

    def alone(self) -> "Footage":
        return self if self.is_versus else self._replace(games=[self.games[self.subject]])

    def beside(self, other: "Footage") -> "Footage":
        """With the other game on the free board."""
        if self.is_versus:
            raise InputError("a versus game fills both boards, so it cannot be compared", code="not_in_versus")
        games = [other.games[0]]
        games.insert(self.side, self.games[self.subject])
        return self._replace(games=games)


def read_footage(data: bytes) -> Footage:
    """Read and check a replay file."""
    game = RecordedGame.read(data)
    return versus_footage(game, game.opponent, _order_in(data)) if game.opponent else Footage([game])


def versus_footage(first: RecordedGame, second: RecordedGame, order: Sequence[int] | None) -> Footage:
    first.opponent = second
    second.opponent = first
    return Footage([first, second], order=order)


def order_in_turns(counts: Sequence[int]) -> list[int]:
    """The board of each move, where the boards took turns to make so many."""
    return [side for turn in range(max(counts)) for side, count in enumerate(counts) if turn < count]


def _order_in(data: bytes) -> list[int] | None:
    with split_replay(io.BytesIO(data)) as (header, batches):
        if known_keys(header, ["in_turns"]).get("in_turns", True):
            return None
        return [int(str(move[-1]).lower() == SECOND_BOARD) for batch in batches for move in batch]
