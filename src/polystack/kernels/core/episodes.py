"""Many games stepped together, and what a learner sees of them.

A *choice* is an environment's action, `turn * width + x`. `lanes[piece, choice]` is the placement that it makes.
"""

import numpy as np

from polystack.kernels.core.features import EVERY_FEATURE, measure
from polystack.kernels.core.layout import ACTION, LANDING_HEIGHT, Array, Scratch, State, Tables
from polystack.kernels.core.picture import FALL, place
from polystack.kernels.core.skyline import measure_skyline
from polystack.kernels.core.state import drop, reset
from polystack.kernels.core.stream import PIECES, TRAINING, draw, stream_key
from polystack.kernels.core.vector import LANES, lane_bits
from polystack.kernels.jit import helper, inlined, kernel

EPISODE = np.dtype(
    [
        ("seed", np.int64),
        ("next_seed", np.int64),  # of the episode after this one
        ("piece", np.int64),  # the one to be placed
        ("reward", np.float64),  # of the last step
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)
NEXT_SEED = -1  # in place of a seed: the episode's `next_seed`
ALL_STEPPED = -1


@inlined
def _deal(state: State, episode: State, tables: Tables) -> None:
    episode.piece = draw(stream_key(episode.seed, PIECES), state.pieces, len(tables.counts))


@helper
def _begin(state: State, episode: State, cells: Array, tables: Tables, seed: int) -> None:
    if state.ceiling:  # the tower's ring of rows is wiped as it grows
        for y in range(len(cells)):
            for x in range(state.width):
                cells[y, x] = 0
    reset(state)
    episode.seed = episode.next_seed if seed == NEXT_SEED else seed
    episode.next_seed = np.int64(stream_key(episode.seed, TRAINING) >> np.uint64(1))
    episode.reward, episode.terminated, episode.truncated = 0.0, False, False
    _deal(state, episode, tables)


@kernel
def begin(states: Array, episodes: Array, cells: Array, tables: Tables, chosen: Array, seeds: Array) -> None:
    """Start game `chosen[k]` afresh with `seeds[k]`."""
    for k in range(len(chosen)):
        _begin(states[chosen[k]], episodes[chosen[k]], cells[chosen[k]], tables, seeds[k])


@kernel
def step(
    states: Array,
    episodes: Array,
    cells: Array,
    tables: Tables,
    lanes: Array,
    limit: int,
    per_line: int,
    per_growth: int,
    choices: Array,
) -> int:
    """Make a move in each game, or begin the next where one has ended. `cells[game]` is a picture, or has no rows.

    The reward is `per_line` for each row cleared, and `per_growth` for each row that the stack grows.
    Return ALL_STEPPED, or else the first game whose choice is out of range, with nothing changed.
    """
    for n in range(len(states)):
        if not (0 <= choices[n] < lanes.shape[1] or episodes[n].terminated or episodes[n].truncated):
            return n
    for n in range(len(states)):
        state, episode = states[n], episodes[n]
        if episode.terminated or episode.truncated:
            _begin(state, episode, cells[n], tables, NEXT_SEED)
            continue
        action = tables.placements[episode.piece, ACTION, lanes[episode.piece, choices[n]]]
        lines, top = state.lines, state.top
        if cells.shape[1]:
            place(state, cells[n], tables.shapes, episode.piece, action, FALL)
        else:
            drop(state, tables.shapes, episode.piece, action)
        episode.reward = per_line * (state.lines - lines) + per_growth * (state.top - top)
        episode.terminated, episode.truncated = state.over != 0, state.pieces + state.over >= limit
        _deal(state, episode, tables)
    return ALL_STEPPED


@kernel
def show_afterstates(
    states: Array, episodes: Array, tables: Tables, scratch: Scratch, lanes: Array, features: Array, loses: Array
) -> None:
    """Fill `features[game, choice, feature]` and `loses[game, choice]`."""
    for n in range(len(states)):
        state, piece = states[n], episodes[n].piece
        for first in range(0, tables.counts[piece], LANES):
            if state.ceiling:
                fits = lane_bits(measure(state, piece, tables, scratch, first, EVERY_FEATURE))
            else:
                fits = lane_bits(measure_skyline(state, piece, tables, scratch, first))
            for choice in range(lanes.shape[1]):
                lane = lanes[piece, choice]
                if first <= lane < first + LANES:
                    loses[n, choice] = not fits >> (lane - first) & 1
                    for feature in range(features.shape[2]):
                        features[n, choice, feature] = scratch.features[feature, np.uint64(lane)]
                    features[n, choice, LANDING_HEIGHT] /= 2
