"""The recorded games that a replay shows, and what is known of how they were played."""

import io
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Literal, NamedTuple

from polystack.checks import known_keys
from polystack.errors import InputError
from polystack.files import decode_text
from polystack.game.records.fumen.pages import LARGEST_FILE, is_fumen
from polystack.game.records.json_stream import split_replay
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import replay_of_fumen
from polystack.game.records.writer import SECOND_BOARD
from polystack.game.situation import Situation

Omission = Literal["set_up", "length"]  # why the later moves of a game are not on record


class Footage(NamedTuple):
    """One game, two that are compared, or both sides of a versus game."""

    games: list[RecordedGame]
    side: int = 0  # the board, A or B, of the game that was asked for
    order: Sequence[int] | None = None  # in a fight whose boards did not move in step: the board of each move
    omission: Omission | None = None
    in_turns: bool = True  # as a replay file says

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
    """Read and check a replay file, or a file that holds a fumen."""
    if len(data) <= LARGEST_FILE and is_fumen(text := decode_text(data)):
        return fumen_footage(text)
    game = RecordedGame.read(data)
    return versus_footage(game, game.opponent, *_timing_in(data)) if game.opponent else Footage([game])


def fumen_footage(text: str) -> Footage:
    return Footage([RecordedGame.of_replay(replay_of_fumen(text))])


def versus_footage(first: RecordedGame, second: RecordedGame, order: Sequence[int], in_turns: bool) -> Footage:
    first.opponent = second
    second.opponent = first
    is_in_step = in_turns and not first.rules.pps
    return Footage([first, second], order=None if is_in_step else order, in_turns=in_turns)


def order_in_turns(counts: Sequence[int]) -> list[int]:
    """The board of each move, where the boards took turns to make so many."""
    return [side for turn in range(max(counts)) for side, count in enumerate(counts) if turn < count]


def with_frames(order: Sequence[int], situations: Sequence[Mapping[int, Situation]]) -> list[tuple[int, int]]:
    """The board and the frame of each move. `situations` are those of each board."""
    numbers = [count(), count()]
    return [(side, situations[side][next(numbers[side])].frame) for side in order]


def _timing_in(data: bytes) -> tuple[list[int], bool]:
    """The board of each move, and whether the game was played in turns."""
    with split_replay(io.BytesIO(data)) as (header, batches):
        order = [int(str(move[-1]).lower() == SECOND_BOARD) for batch in batches for move in batch]
        return order, known_keys(header, ["in_turns"]).get("in_turns", True)
