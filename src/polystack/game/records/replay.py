"""Reading a replay and checking it, in the same memory for any length of game. `writer` describes the format."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from polystack.checks import check_format, known_keys
from polystack.errors import InputError, ReplayError
from polystack.game.board import Board
from polystack.game.game import choose_seed
from polystack.game.moves.packed import PackedMove
from polystack.game.records.checker import ReplayChecker
from polystack.game.records.fumen.games import FumenGame, read_game
from polystack.game.records.json_stream import split_replay
from polystack.game.records.versus_checker import VersusChecker
from polystack.game.records.writer import FORMAT, listed_move, result_of
from polystack.game.rules import Rules, plain_rules_json, rules_from_json
from polystack.game.situation import Situation
from polystack.kernels.core.layout import Array

_KEYS = ("format", "rules", "seed", "agent", "moves", "result")
_VERSUS_KEYS = ("opponent", "in_turns")


@dataclass(frozen=True)
class Replay:
    """A replay whose every move has been checked."""

    rules: Rules
    seed: int | None
    agent: str | None
    length: int  # moves, the losing one included
    result: dict[str, Any]  # pieces, lines, height and end, which is None for an unfinished game
    board: Board  # at the end, or after `until` moves
    last_board: Board  # the one that the result tells of
    log: Array  # empty unless `keep_moves` was set
    # In a fight:
    situations: dict[int, Situation] = field(default_factory=dict)  # by move from 0
    opponent: "Replay | None" = None
    fumen: FumenGame | None = None  # that it was read from

    @property
    def moves(self) -> list[list[Any]]:
        """The log as a file lists it."""
        return [listed_move(self.rules.letters, PackedMove(*line)) for line in self.log.tolist()]


def replay_of_fumen(text: str, rules: Rules | None = None, until: int | None = None) -> Replay:
    """By default under the guideline rules."""
    game = read_game(text, rules or Rules("guideline"))
    length = len(game.log)
    _check_has_move(until, length)
    last_board = game.board_after(length)
    result = result_of(last_board, None)
    board = game.board_after(length if until is None else until)
    return Replay(game.start.rules, None, None, length, result, board, last_board, game.log, fumen=game)


def _check_has_move(move: int | None, length: int) -> None:
    if move is not None and not 0 <= move <= length:
        raise InputError(f"there is no move {move:,}; it has {length:,}")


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
    check_format(header.get("format", FORMAT), FORMAT)
    header = known_keys(header, _KEYS + _VERSUS_KEYS)
    for key in ("format", "rules", "moves"):
        if key not in header:
            raise InputError(f'it has no "{key}"')
    if not isinstance(header["moves"], list):
        raise InputError('"moves" must be a list')
    rules = rules_from_json(header["rules"])
    seed = None if header.get("seed") is None else choose_seed(header["seed"])
    limit = plain_rules_json(header["rules"]).get("max_pieces")
    if rules.family.has_opponent:
        checker: ReplayChecker | VersusChecker = VersusChecker(rules, seed, limit, until, header.get("in_turns", True))
    else:
        checker = ReplayChecker(rules, seed, limit, until, keep_moves)
    for batch in batches:
        checker.play(batch)
    _check_has_move(until, max(side.length for side in checker.sides))
    names = [header[key] if isinstance(header.get(key), str) else None for key in ("agent", "opponent")]
    first, *others = (
        Replay(
            rules,
            seed,
            name,
            side.length,
            result,
            side.shown,
            side.game.board,
            np.concatenate(side.logs),
            side.situations,
        )
        for name, side, result in zip(names, checker.sides, checker.results(header.get("result")), strict=False)
    )
    return replace(first, opponent=others[0]) if others else first
