"""Replays: writing them as a game goes on, and checking them. Both take the same memory for any length of game.

{"format": 1, "rules": {...}, "seed": 7, "agent": "dt10", "moves": [["j", 1, 0], ...], "result": {...}}

A move is piece, column and degrees. A piece that was slid under an overhang also has the row, from 0, of its bottom edge.
A move that holds first ends with the piece that goes into the hold, as in ["j", 1, 0, "hold:t"].
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from polystack.cancellation import INTERRUPTIONS
from polystack.checks import check_format, known_keys
from polystack.errors import InputError, ReplayError
from polystack.files import write_atomically
from polystack.game.board import Board
from polystack.game.game import Game, choose_seed
from polystack.game.moves import Move, move_of
from polystack.game.replay_checker import ReplayChecker, result_of
from polystack.game.replay_json import split_replay
from polystack.game.rules import NEWEST_FORMAT, Rules, format_for, plain_rules_json, rules_from_json, rules_to_json
from polystack.kernels.core.layout import MAX_PLACEMENTS, NOTHING, Array
from polystack.kernels.core.picture import FALL

_KEYS = ("format", "rules", "seed", "agent", "moves", "result")


class ReplayWriter:
    """Writes a replay to a binary stream. Give `seed` only if the pieces are that seed's, and call `finish` last."""

    def __init__(self, stream: BinaryIO, rules: Rules, seed: int | None = None, agent: str | None = None) -> None:
        self._stream, self._letters = stream, rules.letters
        self._separator, self._finished = b"\n", False
        moves = [move_of(action) for action in range(MAX_PLACEMENTS)]
        self._texts = [_move_text(letter, *move) for letter in rules.letters for move in moves]
        header = {"format": format_for(rules), "rules": rules_to_json(rules), "seed": seed, "agent": agent}
        stream.write(json.dumps(header)[:-1].encode() + b', "moves": [')

    def add(self, piece: str, move: Move | tuple[int, int], row: int | None = None) -> None:
        """One move, the losing one included. `row` is as in `Board.place`."""
        self._write(_move_text(piece, *move) if row is None else _move_text(piece, *move, row))

    def add_log(self, log: Array, *, with_rows: bool = False) -> None:
        """The moves of a `move_log`. `with_rows` is for one that has FALL for each piece that was dropped."""
        texts = [self._texts[key] for key in (log[:, 0] * MAX_PLACEMENTS + log[:, 1]).tolist()]
        rows = log[:, 2] if with_rows else np.full(len(log), FALL)
        for index in np.flatnonzero((rows != FALL) | (log[:, 3] != NOTHING)).tolist():
            piece, action, _, held = log[index].tolist()
            texts[index] = _move_text(*_listed(self._letters, piece, action, int(rows[index]), held))
        if texts:
            self._write(b",\n".join(texts))

    def _write(self, text: bytes) -> None:
        self._stream.write(self._separator + text)
        self._separator = b",\n"

    def finish(self, board: Board | None = None, end: str | None = None) -> None:
        """End the JSON, with the result if there is a board. `end` is None for a game that was left unfinished."""
        if self._finished:
            return
        self._finished = True
        result = "" if board is None else f', "result": {json.dumps(result_of(board, end))}'
        self._stream.write(f"\n]{result}}}\n".encode())


def _move_text(*parts: str | int) -> bytes:
    return ("[" + ",".join(f'"{part}"' if isinstance(part, str) else str(part) for part in parts) + "]").encode()


def _listed(letters: str, piece: int, action: int, row: int, held: int) -> list[Any]:
    """A line of a log as a file lists it."""
    more = ([] if row == FALL else [row], [] if held == NOTHING else [f"hold:{letters[held]}"])
    return [letters[piece], *move_of(action), *more[0], *more[1]]


@contextmanager
def recording(path: Path, game: Game, agent: str | None = None) -> Iterator[ReplayWriter]:
    """A writer to a file, which appears when the block ends. Ctrl-C leaves a valid replay of the moves so far."""
    with write_atomically(path, keep_interrupted=True) as file:
        writer = ReplayWriter(file, game.rules, game._known_seed, agent)
        try:
            yield writer
        except INTERRUPTIONS:
            writer.finish()  # with no result, since the board may be some moves ahead of the file
            raise


@dataclass(frozen=True)
class Replay:
    """A replay whose every move has been checked."""

    rules: Rules
    seed: int | None
    agent: str | None
    length: int  # moves, the losing one included
    result: dict[str, Any]  # pieces, lines, height and end, which is None for an unfinished game
    board: Board  # at the end, or after `until` moves
    log: Array  # a `move_log` with FALL for the row of a piece that was dropped; empty unless `keep_moves` was set

    @property
    def moves(self) -> list[list[Any]]:
        """The log as a file lists it."""
        return [_listed(self.rules.letters, *line) for line in self.log.tolist()]


def read_replay(source: Path | bytes, *, until: int | None = None, keep_moves: bool = False) -> Replay:
    """Read and check a replay. A broken file is an `InputError`; a game against the rules is a `ReplayError`."""
    name = "replay" if isinstance(source, bytes) else f"replay {source}"
    try:
        stream: BinaryIO = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
        with stream, split_replay(stream) as (header, batches):
            return _check(header, batches, until, keep_moves)
    except OSError as error:
        raise InputError(f"cannot read the {name}: {error.strerror}") from None
    except (InputError, ReplayError) as error:
        raise type(error)(f"{name}: {error}", code=error.code, **error.values) from None


def _check(header: dict[str, Any], batches: Iterator[list[Any]], until: int | None, keep_moves: bool) -> Replay:
    check_format(header.get("format", NEWEST_FORMAT), NEWEST_FORMAT)
    header = known_keys(header, _KEYS)
    for key in ("format", "rules", "moves"):
        if key not in header:
            raise InputError(f'it has no "{key}"')
    if not isinstance(header["moves"], list):
        raise InputError('"moves" must be a list')
    rules = rules_from_json(header["rules"])
    seed = None if header.get("seed") is None else choose_seed(header["seed"])
    checker = ReplayChecker(rules, seed, plain_rules_json(header["rules"]).get("max_pieces"), keep_moves)
    shown = None
    for batch in batches:
        if until is not None and 0 <= (before := until - checker.length) < len(batch):
            checker.play(batch[:before])
            shown, batch = checker.board.copy(), batch[before:]
        checker.play(batch)
    if until is not None and not 0 <= until <= checker.length:
        raise InputError(f"there is no move {until:,}; it has {checker.length:,}")
    agent = header["agent"] if isinstance(header.get("agent"), str) else None
    result = checker.confirm(header.get("result"))
    return Replay(rules, seed, agent, checker.length, result, shown or checker.board, np.concatenate(checker.logs))
