"""The work that is given to an agent. It runs away from the event loop, on copies, and may cross to another process."""

import time
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent, CompiledAgent, Explanation
from polystack.arena.runner import advance
from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves import Move, action_of
from polystack.game.rules import Rules, piece_number
from polystack.kernels.layout import Array
from polystack.kernels.stream import dice_key
from polystack.web.records import Sample, chart_stride, sample_of

_CHUNK_SECONDS = 0.004  # of compiled play between two looks at the time


class Stretch(NamedTuple):
    """Some moves, and the board after them."""

    board: Board
    log: Array  # lines of (piece, action, row); the first of them, if there are more than were wanted
    samples: list[Sample]
    fault: AgentError | None = None  # what ended it early


def log_line(rules: Rules, piece: str, move: Move, row: int) -> Array:
    return np.array([[piece_number(rules, piece), action_of(move, rules.piece(piece), rules.width), row]])


def warm_up(agent: Agent) -> None:
    """Compile or load the machine code that playing needs."""
    if isinstance(agent, CompiledAgent):
        advance(agent, Game(agent.rules, 0), 1)


def play(agent: Agent, game: Game, moves: int, seconds: float, logged: int) -> Stretch:
    """Make `moves` moves, or as many as there is time for but at least one, and log the first `logged`."""
    logs, samples, fault = [np.zeros((0, 3), np.int64)], [], None
    made, started, elapsed = 0, time.perf_counter(), 0.0
    while made < moves and not game.over and (not made or elapsed < seconds):
        stride = chart_stride(game.board.pieces)
        chunk = min(8 * made, int(made * _CHUNK_SECONDS / max(elapsed, 1e-6)))
        try:
            log = advance(agent, game, min(moves - made, stride - game.board.pieces % stride, max(16, chunk)))
        except AgentError as error:
            fault = error
            break
        if made < logged:
            logs.append(log[: logged - made])
        if game.board.pieces % stride == 0:
            samples.append(sample_of(game.board))
        made, elapsed = made + len(log), time.perf_counter() - started
    return Stretch(game.board, np.concatenate(logs), samples, fault)


def play_piece(agent: Agent, game: Game, piece: str) -> Stretch:
    """Place a piece that a person chose, in place of the one that the game deals."""
    _lend_dice(agent, game)
    move = agent.choose(game.board, piece)
    row = game.board.place(piece, move)
    return Stretch(game.board, log_line(game.rules, piece, move, row), [sample_of(game.board)])


def explain(agent: Agent, game: Game, piece: str) -> Explanation:
    _lend_dice(agent, game)
    return agent.explain(game.board, piece)


def _lend_dice(agent: Agent, game: Game) -> None:
    """Have a random agent choose as it does in this game."""
    if isinstance(agent, CompiledAgent):
        agent.dice = dice_key(game.seed)
