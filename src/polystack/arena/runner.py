"""Playing games with one agent. Compiled agents run in the compiled loops, in slices that leave Ctrl-C its turn."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import numpy as np

from polystack.agents.base import Agent, CompiledAgent
from polystack.errors import AgentError
from polystack.game.game import MAX_SEED, Game
from polystack.game.moves import action_of
from polystack.game.rules import piece_number
from polystack.game.tables import empty_states
from polystack.kernels import loop
from polystack.kernels.layout import Array, State
from polystack.kernels.stream import dice_key

ENDS = ("limit", "overflow", "illegal", "malformed", "timeout", "crash")  # `end` in GAME is a place in this
UNFINISHED = -1  # or this
GAME = np.dtype([(name, np.int64) for name in ("seed", "pieces", "lines", "height", "cells", "holes", "end")])

Progress = Callable[[int, int], None]  # told the games finished and the moves made since the last call; may raise

_SLICE_SECONDS = 0.05
_NO_LOG = np.zeros((0, 3), np.int64)


@dataclass
class Results:
    games: Array  # of GAME, in the order of the seeds
    seconds: float = 0.0  # playing time, without start-up
    faults: dict[int, str] = field(default_factory=dict)  # by seed: what the agent did wrong


def blank_results(seeds: range) -> Results:
    games = np.zeros(len(seeds), GAME)
    games["seed"] = seeds.start + seeds.step * np.arange(len(seeds))
    games["end"] = UNFINISHED
    return Results(games)


def summarise(game: Game, end: str | None = None) -> tuple[int, ...]:
    """A game as a record of GAME."""
    board = game.board
    cells = int(board.heights.sum()) - board.holes
    code = UNFINISHED if end is None else ENDS.index(end)
    return game.seed, board.pieces, board.lines, board.height, cells, board.holes, code


def advance(agent: Agent, game: Game, moves: int) -> Array:
    """Let the agent make up to `moves` moves in a game that is not over. Return lines of (piece, action, row).

    Only a compiled agent on seeded pieces makes more than one. An `AgentError` loses no move.
    """
    if isinstance(agent, CompiledAgent) and game._sequence is None:
        log = np.empty((min(moves, game._limit - game.board.pieces), 3), np.int64)
        state = agent.state_of(game.board)
        try:
            made = loop.advance(agent.policy, state, agent.tables, agent.scratch, game.seed, len(log), log)
        except AgentError:  # from a user's scorer: keep the moves before it, and let the next call raise
            if not (made := state["pieces"] - game.board.pieces):
                raise
        game.board._place_log(log[:made])
        return log[:made]
    if isinstance(agent, CompiledAgent):
        agent.dice = dice_key(game.seed)
    piece = game.piece
    move = agent.choose(game.board, piece)
    number = piece_number(game.rules, piece)
    action = action_of(move, game.rules.pieces[number], game.rules.width)
    return np.array([[number, action, game.board.place(piece, move)]])


class Pacer:
    """Sizes slices of compiled work so that each takes about a twentieth of a second, whatever the agent."""

    def __init__(self) -> None:
        self.moves = 64
        self._started = time.perf_counter()

    def lap(self, made: int) -> None:
        """Note that `made` moves were made since the last lap."""
        now = time.perf_counter()
        self.moves = max(1, min(4 * self.moves, int(made * _SLICE_SECONDS / max(now - self._started, 1e-6))))
        self._started = now


def play_game(
    agent: Agent, game: Game, progress: Progress | None = None, record: Callable[[Array], None] | None = None
) -> Results:
    """Play a game to its end. `record` gets each stretch of moves as `advance` returns it.

    The first move pays for compiling or for starting a program, so it is timed at the rate of the others.
    """
    results, pacer = blank_results(range(game.seed, game.seed + 1)), Pacer()
    made, started = 0, 0.0
    try:
        while (end := game.end) is None:
            log = advance(agent, game, pacer.moves if made else 1)
            made, started = made + len(log), started if made else time.perf_counter()
            pacer.lap(len(log))
            if record:
                record(log)
            if made > 1:
                results.seconds = (time.perf_counter() - started) * made / (made - 1)
            if progress:
                progress(0, len(log))
    except AgentError as fault:
        end, results.faults[game.seed] = fault.verdict, str(fault)
    finally:
        agent.end_game()
    results.games[0] = summarise(game, end)
    if progress:
        progress(1, 0)
    return results


def play_seeds(agent: Agent, seeds: range, progress: Progress | None = None, threads: int = 1) -> Results:
    """Play a game for each seed. Only a compiled agent uses more than one thread."""
    results = blank_results(seeds)
    if not isinstance(agent, CompiledAgent):
        for index, seed in enumerate(seeds):
            played = play_game(agent, Game(agent.rules, seed), progress)
            results.games[index] = played.games[0]
            results.seconds += played.seconds
            results.faults |= played.faults
        return results
    fill_results(agent, results, progress, threads)
    return results


def fill_results(agent: CompiledAgent, results: Results, progress: Progress | None = None, threads: int = 1) -> None:
    """Play the games of blank results. After an interruption they hold what was played, unfinished games included."""
    _play_slice(agent, empty_states(agent.rules), results.games[:0], 0)  # compiles or loads, off the clock
    started = time.perf_counter()
    try:
        if threads == 1 or len(results.games) == 1:
            _play_compiled(agent, results.games, progress)
        else:
            _play_on_threads(agent, results.games, progress, threads)
    finally:
        results.seconds = time.perf_counter() - started


def _play_slice(agent: CompiledAgent, states: Array, games: Array, moves: int) -> tuple[int, int]:
    limit = agent.rules.max_pieces or MAX_SEED
    return loop.play_games(agent.policy, states[0], agent.tables, agent.scratch, games, limit, moves, _NO_LOG)


def _play_compiled(agent: CompiledAgent, games: Array, progress: Progress | None) -> None:
    states, pacer = empty_states(agent.rules), Pacer()
    while len(games):
        finished, made = _play_slice(agent, states, games, pacer.moves)
        pacer.lap(made)
        games = games[finished:]
        if len(games) and states["pieces"][0]:
            _note_unfinished(games[0], states[0])
        if progress:
            progress(finished, made)


def _note_unfinished(game: Array, state: State) -> None:
    game["pieces"], game["lines"], game["height"] = state["pieces"], state["lines"], state["top"]
    game["cells"], game["holes"] = state["cells"], state["heights"].sum() - state["cells"]


def _play_on_threads(agent: CompiledAgent, games: Array, progress: Progress | None, threads: int) -> None:
    stopping, reporting = threading.Event(), threading.Lock()

    def report(finished: int, made: int) -> None:
        if stopping.is_set():
            raise InterruptedError
        if progress:
            with reporting:
                progress(finished, made)

    def play(batch: Array) -> None:
        _play_compiled(agent.fork(), batch, report)

    with ThreadPoolExecutor(threads) as pool:
        try:
            batches = [pool.submit(play, batch) for batch in np.array_split(games, min(len(games), 64 * threads))]
            for batch in wait(batches, return_when=FIRST_EXCEPTION).done:
                batch.result()
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)
