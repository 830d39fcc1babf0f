"""The work that is given to an agent. It runs away from the event loop, on copies of the game."""

import time
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent, Explanation
from polystack.arena.running.driver import play_on
from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.move_log import new_log
from polystack.kernels.core.layout import Array
from polystack.web.records import Sample, chart_stride, sample_of

_CHUNK_SECONDS = 0.004  # of play between two looks at the time


class Stretch(NamedTuple):
    """Some moves, and the board after them."""

    board: Board
    log: Array  # lines of (piece, action, row); the first of them, if there are more than were wanted
    samples: list[Sample]
    fault: AgentError | None = None  # what ended it early


def join(agent: Agent, game: Game) -> None:
    agent.load_for_play()
    agent.join_game(game)


def play(agent: Agent, game: Game, moves: int, seconds: float, logged: int) -> Stretch:
    """Make `moves` moves, or as many as there is time for but at least one, and log the first `logged`."""
    board, logs, samples, fault = game.board, [new_log()], [], None
    made, deadline = 0, time.perf_counter() + seconds

    def take(log: Array) -> None:
        nonlocal made
        if made < logged:
            logs.append(log[: logged - made])
        made += len(log)
        if board.pieces % chart_stride(max(0, board.pieces - len(log))) == 0:
            samples.append(sample_of(board))

    def allowed() -> int:
        """Up to the chart's next sample."""
        if made and time.perf_counter() >= deadline:
            return 0
        stride = chart_stride(board.pieces)
        return min(moves - made, stride - board.pieces % stride)

    try:
        play_on(agent, game, take, allowed, _CHUNK_SECONDS)
    except AgentError as error:
        fault = error
    return Stretch(board, np.concatenate(logs), samples, fault)


def explain(agent: Agent, game: Game, piece: str) -> Explanation:
    agent.join_game(game)  # so that a random agent chooses as it does in this game
    return agent.explain(game.board, piece)
