"""The compiled game loops. Each call does a bounded amount of work, so that Python can notice Ctrl-C in between."""

from polystack.kernels.core.layout import Array, Scratch, State, Tables
from polystack.kernels.core.policy import Policy, choose
from polystack.kernels.core.state import drop, reset
from polystack.kernels.core.stream import AGENT, PIECES, draw, stream_key
from polystack.kernels.jit import kernel


@kernel
def advance(policy: Policy, state: State, tables: Tables, scratch: Scratch, seed: int, budget: int, log: Array) -> int:
    """Make up to `budget` moves of the game with this seed, and return how many were made.

    A log that is not empty gets a line of (piece, action, row) for each move.
    """
    key = stream_key(seed, PIECES)
    state.random_key = stream_key(seed, AGENT)
    moves = 0
    while moves < budget and not state.over:
        piece = draw(key, state.pieces, len(tables.counts))
        action = choose(policy, (state, piece, tables, scratch))
        row = drop(state, tables.shapes, piece, action)
        if len(log):
            log[moves, 0], log[moves, 1], log[moves, 2] = piece, action, row
        moves += 1
    return moves


@kernel
def play_games(
    policy: Policy, state: State, tables: Tables, scratch: Scratch, games: Array, limit: int, budget: int, no_log: Array
) -> tuple[int, int]:
    """Play the games' seeds in turn and fill in their results. Return the games finished and the moves made.

    `state` is empty, or holds the first game where an earlier call's budget ran out.
    """
    finished = moves = 0
    while finished < len(games) and moves < budget:
        game = games[finished]
        if state.pieces == 0:
            reset(state)
        moves += advance(policy, state, tables, scratch, game.seed, min(budget - moves, limit - state.pieces), no_log)
        if state.over or state.pieces == limit:
            game.pieces, game.lines, game.height, game.cells = state.pieces, state.lines, state.top, state.cells
            game.end = state.over
            game.holes = -state.cells
            for x in range(state.width):
                game.holes += state.heights[x]
            state.pieces = 0
            finished += 1
    return finished, moves
