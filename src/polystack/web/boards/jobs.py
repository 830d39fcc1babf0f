"""The work that is given to an agent. It runs away from the event loop, on copies of the game."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.arena.reviewing.review import PricedMoves, price_moves
from polystack.arena.running.driver import play_on
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves.explanation import Candidate, Explanation
from polystack.game.moves.forms import split_hold, with_hold
from polystack.game.moves.packed import new_log
from polystack.game.position import Position
from polystack.game.records.playback import RecordedGame, even_stride
from polystack.kernels.core.layout import Array
from polystack.web.boards.recording import Sample, sample_of

_CHUNK_SECONDS = 0.004  # the least play between two looks at the time
_CHUNKS = 4  # in a longer stretch; each costs a round of Python, which in the browser is as dear as a hundred moves


class Stretch(NamedTuple):
    """Some moves, and the board after them."""

    board: Board
    log: Array  # only the first moves, if more were made than were to be logged
    samples: list[Sample]
    fault: AgentError | None = None  # what ended it early


def join(agent: Agent, game: Game) -> None:
    agent.load_for_play()
    agent.join_game(game)


def play(agent: Agent, game: Game, moves: int, seconds: float, logged: int) -> Stretch:
    """Make `moves` moves, or as many as there is time for but at least one, and log the first `logged`."""
    board = game.board
    logs = [new_log()]
    samples = []
    fault = None
    made = 0
    deadline = time.perf_counter() + seconds

    def take(log: Array) -> None:
        nonlocal made
        if made < logged:
            logs.append(log[: logged - made])
        made += len(log)
        if board.pieces % even_stride(max(0, board.pieces - len(log))) == 0:
            samples.append(sample_of(board))

    def allowed() -> int:
        """How many moves may come next: those up to the chart's next sample, if there is time."""
        if made and time.perf_counter() >= deadline:
            return 0
        stride = even_stride(board.pieces)
        return min(moves - made, stride - board.pieces % stride)

    try:
        play_on(agent, game, take, allowed, max(_CHUNK_SECONDS, seconds / _CHUNKS))
    except AgentError as error:
        fault = error
    return Stretch(board, np.concatenate(logs), samples, fault)


def explain(agent: Agent, game: Game, has_held: bool) -> Explanation:
    """A person who `has_held` is left with the moves that hold."""
    agent.join_game(game)  # so that a random agent chooses as it does in this game
    position = game.position
    explanation = agent.explain_position(position)
    if not has_held:
        return explanation
    if holding := [each for each in explanation.candidates if split_hold(each.move)[0]]:
        return Explanation(holding, next(iter(holding[0].values), None))
    alone = agent.explain_position(Position(position.board, position.piece_after_hold or position.piece))
    return replace(alone, candidates=[Candidate(with_hold(move), values) for move, values in alone.candidates])


def price(agent: Agent, game: RecordedGame, start: int, stop: int) -> PricedMoves | InputError:
    """An agent that cannot review is not at fault, so that error is returned and not raised."""
    try:
        return price_moves(agent, game, start, stop)
    except InputError as error:
        return error
