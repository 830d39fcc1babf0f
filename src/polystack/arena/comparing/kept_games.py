"""An entrant's best, worst and faulted games, played back from the store and saved as replays."""

import io
from collections.abc import Iterator
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry
from polystack.arena.running.driver import play_game
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.move_log import new_log
from polystack.game.moves import Move, move_of
from polystack.game.records import ENDS, OVERFLOW
from polystack.game.replay import ReplayWriter
from polystack.game.scoring import scoring_of
from polystack.kernels.core.layout import Array

MOST_FAULTS_KEPT = 10  # at each width
LONGEST_KEPT = 100_000  # pieces


class KeptGame(NamedTuple):
    label: str  # "best", "worst", or the verdict
    seed: int
    end: str
    board: Board
    log: Array

    @property
    def file_name(self) -> str:
        seed = f"-{self.seed}" if self.label == self.end else ""
        return f"w{self.board.rules.width}-{self.label}{seed}.json"

    @property
    def moves(self) -> list[tuple[str, Move]]:
        return [(self.board.rules.letters[piece], move_of(action)) for piece, action, *_ in self.log.tolist()]


def games_to_keep(entry: Entry, number: int, games: Array, store: Store) -> Iterator[KeptGame]:
    """The best and the worst are among the games without a fault, if there are any."""
    scoring, is_faulty = scoring_of(entry.rules), games["end"] > OVERFLOW
    sound = games if is_faulty.all() else games[~is_faulty]
    merit = scoring.sign * scoring.within_limit(sound, entry.rules)
    chosen = [("best", sound[merit.argmax()]), ("worst", sound[merit.argmin()])]
    chosen += [(ENDS[record["end"]], record) for record in games[is_faulty][:MOST_FAULTS_KEPT]]
    for label, record in chosen:
        game = Game(entry.rules, int(record["seed"]), sequence=entry.sequence)
        log = _play_back(entry, game, store.moves(number, game.seed)) if record["pieces"] <= LONGEST_KEPT else None
        board = game.board
        if (
            log is not None
            and (board.pieces, board.lines, board.height) == record[["pieces", "lines", "height"]].item()
        ):
            yield KeptGame(label, game.seed, ENDS[record["end"]], board, log)


def _play_back(entry: Entry, game: Game, actions: bytes | None) -> Array | None:
    """The moves of a compiled or a batched agent are not stored, so it plays again. A batched one may then differ."""
    if actions is not None:
        return game._play_actions(list(actions))
    if not (entry.agent and (entry.agent.runs_in_kernels or entry.agent.games_at_once > 1)):
        return None
    logs = [new_log()]
    with entry.agent.fork_for_worker() or nullcontext(entry.agent) as player:
        play_game(player, game, record=logs.append)
    return np.concatenate(logs)


def replay_bytes(kept: KeptGame, entry: Entry) -> bytes:
    file = io.BytesIO()
    writer = ReplayWriter(file, entry.rules, kept.seed if entry.sequence is None else None, entry.entrant.name)
    writer.add_log(kept.log)
    writer.finish(kept.board, kept.end)
    return file.getvalue()
