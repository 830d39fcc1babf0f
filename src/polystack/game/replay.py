"""Replays: writing them as a game goes on, and checking them. Both take the same memory for any length of game.

{"format": 1, "rules": {...}, "seed": 7, "agent": "dt10", "moves": [["j", 1, 0], ...], "result": {...}}

A move is piece, column and degrees. A piece that was slid under an overhang also has the row, from 0, of its bottom edge.
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from polystack.cancellation import INTERRUPTIONS
from polystack.checks import check_format, known_keys
from polystack.errors import IllegalMoveError, InputError, ReplayError
from polystack.files import write_atomically
from polystack.game.board import Board
from polystack.game.game import Game, choose_seed
from polystack.game.move_log import new_log
from polystack.game.moves import Move, action_of, move_of
from polystack.game.pieces import DEGREES
from polystack.game.records import FAULTS
from polystack.game.replay_json import split_replay
from polystack.game.rules import NEWEST_FORMAT, Rules, format_for, plain_rules_json, rules_from_json, rules_to_json
from polystack.kernels.core.layout import MAX_PLACEMENTS, Array
from polystack.kernels.core.picture import FALL
from polystack.kernels.core.stream import deal

_KEYS = ("format", "rules", "seed", "agent", "moves", "result")


class ReplayWriter:
    """Writes a replay to a binary stream. Give `seed` only if the pieces are that seed's, and call `finish` last."""

    def __init__(self, stream: BinaryIO, rules: Rules, seed: int | None = None, agent: str | None = None) -> None:
        self._stream = stream
        self._separator, self._finished = b"\n", False
        moves = [move_of(action) for action in range(MAX_PLACEMENTS)]
        self._texts = [_move_text(letter, *move) for letter in rules.letters for move in moves]
        header = {"format": format_for(rules), "rules": rules_to_json(rules), "seed": seed, "agent": agent}
        stream.write(json.dumps(header)[:-1].encode() + b', "moves": [')

    def add(self, piece: str, move: Move | tuple[int, int], row: int | None = None) -> None:
        """One move, the losing one included. `row` is as in `Board.place`."""
        self._write(_move_text(piece, *move) if row is None else _move_text(piece, *move, row))

    def add_log(self, log: Array) -> None:
        """The moves of a `move_log`."""
        if len(log):
            self._write(b",\n".join([self._texts[key] for key in (log[:, 0] * MAX_PLACEMENTS + log[:, 1]).tolist()]))

    def _write(self, text: bytes) -> None:
        self._stream.write(self._separator + text)
        self._separator = b",\n"

    def finish(self, board: Board | None = None, end: str | None = None) -> None:
        """End the JSON, with the result if there is a board. `end` is None for a game that was left unfinished."""
        if self._finished:
            return
        self._finished = True
        result = "" if board is None else f', "result": {json.dumps(_result(board, end))}'
        self._stream.write(f"\n]{result}}}\n".encode())


def _move_text(piece: str, *numbers: int) -> bytes:
    return f'["{piece}",{",".join(map(str, numbers))}]'.encode()


def _result(board: Board, end: str | None) -> dict[str, Any]:
    return {"pieces": board.pieces, "lines": board.lines, "height": board.height, "end": end}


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
        return [
            [self.rules.letters[piece], *move_of(action), *([] if row == FALL else [row])]
            for piece, action, row in self.log.tolist()
        ]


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
    checker = _Checker(rules, seed, plain_rules_json(header["rules"]).get("max_pieces"), keep_moves)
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


class _Checker:
    """Plays a replay's moves. A batch of plain, legal moves takes one kernel call; any other goes move by move."""

    def __init__(self, rules: Rules, seed: int | None, limit: int | None, keep_moves: bool) -> None:
        self.board = Board(rules)
        self.length = 0
        self.logs = [new_log().astype(np.int32)]
        self._rules, self._seed, self._limit, self._keeps_moves = rules, seed, limit, keep_moves
        self._legal = {
            (piece.name, column, degrees): (number, action_of((column, degrees), piece, rules.width), FALL)
            for number, piece in enumerate(rules.pieces)
            for degrees in DEGREES
            for column in range(1, rules.width - piece.shape(degrees).width + 2)
        }

    def play(self, moves: list[Any]) -> None:
        dealt = np.empty(len(moves), np.int64)
        if self._seed is not None:
            deal(self._seed, self.length, len(self._rules.pieces), dealt)
        if moves and not self._play_at_once(moves, dealt):
            for move, piece in zip(moves, dealt.tolist(), strict=True):
                self._play_one(move, piece)
        if moves and self._keeps_moves:
            self.logs.append(np.array([self._log_line(*move) for move in moves], np.int32))

    def _log_line(self, piece: str, column: int, degrees: int, row: int = FALL) -> tuple[int, int, int]:
        number, action, _ = self._legal[piece.lower(), column, degrees]
        return number, action, row

    def _play_at_once(self, moves: list[Any], dealt: Array) -> bool:
        try:
            log = np.array([self._legal[tuple(move)] for move in moves], np.int64)
        except (KeyError, TypeError):
            return False
        if not set(map(type, chain.from_iterable(moves))) <= {str, int}:  # 1.0 and true are equal to 1
            return False
        if (self._seed is not None and (log[:, 0] != dealt).any()) or self._is_past_limit(self.length + len(log)):
            return False
        trial = self.board.copy()
        trial._place_log(log)
        if not trial.overflowed:
            self.board, self.length = trial, self.length + len(log)
        return not trial.overflowed

    def _is_past_limit(self, length: int) -> bool:
        return self._limit is not None and length > self._limit

    def _play_one(self, move: Any, dealt: int) -> None:
        self.length += 1
        if not isinstance(move, list) or [type(part) for part in move] not in ([str, int, int], [str, int, int, int]):
            raise InputError(f'{self._name(move)}: a move is [piece, column, degrees], as in ["j", 1, 90]')
        piece = move[0].lower()
        try:
            if self.board.overflowed or self._is_past_limit(self.length):
                raise IllegalMoveError("the game was already over")
            if self._seed is not None and piece != self._rules.letters[dealt]:
                raise IllegalMoveError(f"seed {self._seed} deals {self._rules.letters[dealt]} here")
            self.board.place(piece, (move[1], move[2]), row=move[3] if move[3:] else None)
        except (IllegalMoveError, InputError) as error:
            raise ReplayError(f"{self._name(move)}: {error}", code="illegal_move", move=self.length) from None

    def _name(self, move: Any) -> str:
        return f"move {self.length}, {json.dumps(move):.60}"

    def confirm(self, claimed: Any) -> dict[str, Any]:
        """The result of the moves, which must agree with what the file says of it."""
        if not isinstance(claimed, dict | None):
            raise InputError('"result" must be an object')
        claimed = known_keys(claimed or {}, _result(self.board, None))
        end = "overflow" if self.board.overflowed else "limit" if self.length == self._limit else None
        unconfirmable = FAULTS if self._seed is not None else (*FAULTS, "limit")  # by the moves alone
        if end is None and claimed.get("end") in unconfirmable:
            end = claimed["end"]
        result = _result(self.board, end)
        for key, value in result.items():
            if claimed.get(key) not in (None, value):
                said = f"{json.dumps(claimed[key]):.40}"
                message = f'its result says "{key}": {said}, but the moves give {json.dumps(value)}'
                raise ReplayError(message, code="false_result")
        return result
