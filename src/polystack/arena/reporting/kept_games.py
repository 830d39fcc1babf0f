"""An entrant's best, worst and faulted games, played back from the store and saved as replays."""

import io
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import accumulate, count
from typing import NamedTuple

import numpy as np

from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry
from polystack.arena.running.driver import play_game
from polystack.game.board import Board
from polystack.game.figures import ENDS, is_fault
from polystack.game.game import Game
from polystack.game.moves.packed import new_log
from polystack.game.records.writer import ReplayWriter
from polystack.game.rules import USUAL_PPS, Rules
from polystack.game.situation import frames_for_piece
from polystack.game.versus import SIDES, Versus
from polystack.kernels.core.layout import Array
from polystack.text import phrase

MOST_FAULTS_KEPT = 10  # at each width
LONGEST_KEPT = 100_000  # pieces


class KeptReplay(NamedTuple):
    label: str  # as a `KeptGame`'s
    seed: int
    file: str  # its usual name in the results folder


class KeptGame(NamedTuple):
    label: str  # "best", "worst", or the verdict
    seed: int
    end: str
    board: Board
    log: Array
    opponent: "KeptGame | None" = None
    order: Sequence[tuple[int, int]] = ()  # in a fight: the side and the frame of each move

    def file_name(self, seeds: range) -> str:
        """A game with a fault goes by its number, from 1."""
        number = f"-{seeds.index(self.seed) + 1}" if self.label == self.end else ""
        return f"w{self.board.rules.width}-{self.label}{number}.json"


class Extreme(NamedTuple):
    """An entry's best or worst game."""

    record: Array
    name: str  # what the pages call it, as in "worst game without a fault"

    @property
    def seed(self) -> int:
        return int(self.record["seed"])


def best_and_worst(entry: Entry, games: Array) -> tuple[Extreme, Extreme]:
    """They are among the games without a fault, if there are any. Where those score the same, both are the first."""
    scoring = entry.rules.scoring
    is_faulty = is_fault(games["end"])
    sound = games if is_faulty.all() else games[~is_faulty]
    game = phrase("game without a fault") if len(sound) < len(games) else phrase("game")
    merit = scoring.sign * scoring.within_limit(sound, entry.rules)
    if merit.min() < merit.max():
        best = Extreme(sound[merit.argmax()], f"best {game}")
        return best, Extreme(sound[merit.argmin()], phrase("worst {game}", game=game))
    name = phrase("first {game} (all {count:,} score the same)") if len(sound) > 1 else phrase("only {game}")
    first = Extreme(sound[0], name.format(game=game, count=len(sound)))
    return first, first


def games_to_keep(entry: Entry, games: Array, store: Store) -> Iterator[KeptGame]:
    best, worst = best_and_worst(entry, games)
    chosen = [("best", best.record), ("worst", worst.record)]
    chosen += [(ENDS[record["end"]], record) for record in games[is_fault(games["end"])][:MOST_FAULTS_KEPT]]
    for label, record in chosen:
        play_back = _play_back_versus if entry.opponent else _play_back_alone
        if kept := play_back(entry, label, record, store):
            yield kept


def _play_back_alone(entry: Entry, label: str, record: Array, store: Store) -> KeptGame | None:
    """The game of a record; None if it is too long to keep, or does not come out as the record says."""
    if record["pieces"] > LONGEST_KEPT:
        return None
    game = Game(entry.rules, int(record["seed"]), sequence=entry.sequence)
    log = _play_back(entry, game, store.moves(entry.number, game.seed))
    board = game.board
    if log is None or (board.pieces, board.lines, board.height) != record[["pieces", "lines", "height"]].item():
        return None
    return KeptGame(label, game.seed, ENDS[record["end"]], board, log)


def _play_back(entry: Entry, game: Game, actions: bytes | None) -> Array | None:
    """The moves of a compiled or a batched agent are not stored, so it plays again. A batched one may then differ."""
    if actions is not None:
        return game.play_actions(stored_actions(actions, entry.rules))
    if not (entry.agent and (entry.agent.runs_in_kernels or entry.agent.games_at_once > 1)):
        return None
    logs = [new_log()]
    with entry.agent.fork_for_worker() or nullcontext(entry.agent) as player:
        play_game(player, game, record=logs.append)
    return np.concatenate(logs)


def stored_actions(stored: bytes, rules: Rules) -> list[int]:
    kind = np.dtype(rules.family.stored_action)
    actions: list[int] = np.frombuffer(stored, kind, len(stored) // kind.itemsize).tolist()
    return actions


def _play_back_versus(entry: Entry, label: str, record: Array, store: Store) -> KeptGame | None:
    """The game of a record, with the opponent's side; None if it was forfeited."""
    seed = int(record["seed"])
    stored = [store.moves(number, seed) for number in entry.numbers]
    if None in stored:
        return None
    versus = Versus([Game(entry.own_rules, seed) for _ in SIDES])
    moves = []
    for side, number in enumerate(entry.numbers):
        actions = stored_actions(stored[side] or b"", entry.rules)
        frames = store.lock_frames(number, seed) or accumulate(frames_for_piece(n, USUAL_PPS) for n in count(1))
        moves += [(frame, side, action) for action, frame in zip(actions, frames, strict=False)]
    moves.sort()
    logs = [[new_log()] for _ in SIDES]
    for frame, side, action in moves:
        versus.move_on_to(side, frame)
        logs[side].append(versus.games[side].play_actions([action]))
        versus.note_move(side)
    ends = [ENDS[store.games(number, range(seed, seed + 1))["end"][0]] for number in entry.numbers]
    own, other = (
        KeptGame(label, seed, end, game.board, np.concatenate(log))
        for end, game, log in zip(ends, versus.games, logs, strict=True)
    )
    return own._replace(opponent=other, order=[(side, frame) for frame, side, _ in moves])


def replay_bytes(kept: KeptGame, entry: Entry) -> bytes:
    """One seed tells the pieces of all the games, so it is left out, except in a fight, where the garbage needs it."""
    file = io.BytesIO()
    other = kept.opponent
    seed = kept.seed if other else None
    writer = ReplayWriter(
        file, entry.own_rules, seed, entry.name, opponent=entry.opponent.name if entry.opponent else None
    )
    if other:
        writer.add_both([kept.log, other.log], kept.order)
    else:
        writer.add_log(kept.log)
    writer.finish(kept.board, kept.end, other and (other.board, other.end))
    return file.getvalue()
