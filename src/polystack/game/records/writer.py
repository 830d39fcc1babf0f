"""Writing a replay as a game goes on, in the same memory for any length of game.

{"format": 4, "rules": {...}, "seed": 7, "agent": "dt10", "moves": [["j", 1, 0], ...], "result": {...}}

A move is piece, column and degrees. A piece that was slid under an overhang also has the row, from 0, of its bottom edge.
A move that holds first ends with the piece that goes into the hold, as in ["j", 1, 0, "hold:t"].

Under the guideline and nes rules a move has its row, and after that its spin if it has one: ["t", 4, 180, 0, "full"].
A fight's replay has the moves of both boards in the order in which they were made, and those of the second end with
"board:2". It also names the "opponent", and says whether the game was played "in_turns". Under a clock, and out of
turns, each move has its time before that, as in "frame:125". The garbage follows from all this.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from polystack.cancellation import INTERRUPTIONS
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves.packed import PackedMove, move_of
from polystack.game.rules import Rules, rules_to_json
from polystack.kernels.core.layout import DROPPED, MAX_PLACEMENTS, NO_SPIN, NOTHING, SPINS, Array
from polystack.saving import FileKind, saving

# Format 2 added the preview, the hold, the bag and the score, 3 the guideline game, and 4 tetrio, nes and the clock.
FORMAT = 4
SECOND_BOARD = "board:2"

# The first line that `ReplayWriter` writes.
_NAME = rb'(?:null|"(?:[^"\\]|\\.)*")'
_FIRST_LINE = re.compile(
    rb'\{"format": \d+, "rules": \{.*\}, "seed": (?:null|\d+), "agent": %b'
    rb'(?:, "opponent": %b, "in_turns": \w+)?, "moves": \[\n' % (_NAME, _NAME)
)
_LONGEST_FIRST_LINE = 1 << 13  # bytes


def _was_recorded(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_FIRST_LINE.fullmatch(file.readline(_LONGEST_FIRST_LINE)))
    return False


REPLAY = FileKind("a replay", _was_recorded)


class ReplayWriter:
    """Writes a replay to a binary stream. Give `seed` only if the pieces are that seed's, and call `finish` last."""

    def __init__(
        self,
        stream: BinaryIO,
        rules: Rules,
        seed: int | None = None,
        agent: str | None = None,
        opponent: str | None = None,
        in_turns: bool = True,
    ) -> None:
        self._stream = stream
        self._letters = rules.letters
        self._separator = b"\n"
        self._finished = False
        self._writes_frames = rules.pps is not None or not in_turns
        self._drops = [
            _text([letter, *move_of(action)]) for letter in rules.letters for action in range(MAX_PLACEMENTS)
        ]
        header = {"format": FORMAT, "rules": rules_to_json(rules), "seed": seed, "agent": agent}
        header |= {"opponent": opponent, "in_turns": in_turns} if rules.family.has_opponent else {}
        stream.write(json.dumps(header)[:-1].encode() + b', "moves": [')

    def add_log(self, log: Array, side: int = 0, frame: int | None = None) -> None:
        """Straight drops without a hold, which are nearly all moves, have their texts ready."""
        words = [f"frame:{frame}"] * (self._writes_frames and frame is not None) + [SECOND_BOARD] * side
        texts = [self._drops[key] for key in (log[:, 0] * MAX_PLACEMENTS + log[:, 1]).tolist()]
        for index in np.flatnonzero((log[:, 4] != DROPPED) | (log[:, 3] != NOTHING) | bool(words)).tolist():
            texts[index] = _text(listed_move(self._letters, PackedMove(*log[index].tolist())) + words)
        if texts:
            self._stream.write(self._separator + b",\n".join(texts))
            self._separator = b",\n"

    def add_both(self, logs: Sequence[Array], order: Iterable[tuple[int, int | None]]) -> None:
        """The logs of a fight. `order` has the board and the frame of each move, in the order in which they were made."""
        written = [0, 0]
        for side, frame in order:
            self.add_log(logs[side][written[side] : written[side] + 1], side, frame)
            written[side] += 1

    def finish(
        self, board: Board | None = None, end: str | None = None, opponent: tuple[Board, str | None] | None = None
    ) -> None:
        """End the JSON, with the result if there is a board. `end` is None for a game that was left unfinished."""
        if self._finished:
            return
        self._finished = True
        other = {"opponent": result_of(*opponent)} if opponent else {}
        result = "" if board is None else f', "result": {json.dumps(result_of(board, end) | other)}'
        self._stream.write(f"\n]{result}}}\n".encode())


def _text(move: list[Any]) -> bytes:
    return json.dumps(move, separators=(",", ":")).encode()


def listed_move(letters: str, move: PackedMove) -> list[Any]:
    """A move as a file lists it."""
    parts: list[Any] = [letters[move.piece], *move_of(move.action)]
    if move.spin != DROPPED:
        parts += [move.row] if move.spin == NO_SPIN else [move.row, SPINS[move.spin]]
    return parts if move.into_hold == NOTHING else [*parts, f"hold:{letters[move.into_hold]}"]


def result_of(board: Board, end: str | None) -> dict[str, Any]:
    key = board.rules.scoring.result_key
    score = {key: board.score} if key else {}
    return {"pieces": board.pieces, "lines": board.lines, "height": board.height, **score, "end": end}


@contextmanager
def recording(path: Path, game: Game, agent: str | None = None, opponent: str | None = None) -> Iterator[ReplayWriter]:
    """A writer to a file, which appears when the block ends. Ctrl-C leaves a valid replay of the moves so far."""
    with saving(path, REPLAY, keep_interrupted=True) as file:
        writer = ReplayWriter(file, game.rules, game.known_seed, agent, opponent)
        try:
            yield writer
        except INTERRUPTIONS:
            writer.finish()  # with no result, since the board may be some moves ahead of the file
            raise
