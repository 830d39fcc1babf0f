"""Many games stepped together, and what a learner sees of them.

A *choice* is an environment's action, `turn * width + x`. `lanes[piece, choice]` is the placement that it makes.
Where there is a hold, as many choices again follow, which hold first.
"""

import numpy as np

from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.features import EVERY_FEATURE, measure
from polystack.kernels.core.layout import ACTION, FALL, HOLD, LANDING_HEIGHT, NOTHING, Array, Scratch, State, Tables
from polystack.kernels.core.picture import place
from polystack.kernels.core.skyline import measure_skyline
from polystack.kernels.core.state import drop
from polystack.kernels.core.stream import PIECES, TRAINING, stream_key
from polystack.kernels.core.supply import fill_queue, piece_for, start_afresh, use_up_piece
from polystack.kernels.core.vector import LANES, lane_bits
from polystack.kernels.jit import helper, inlined, kernel

EPISODE = np.dtype(
    [
        ("seed", np.int64),
        ("next_seed", np.int64),  # of the episode after this one
        ("reward", np.float64),  # of the last step
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)
NEXT_SEED = -1  # in place of a seed: the episode's `next_seed`
ALL_STEPPED = -1
# Places in `rewards`, after those for 0, 1, 2, ... rows, and its length.
FOR_OVERFLOW, FOR_GROWTH, FOR_ATTACK, FOR_WIN, REWARDS = range(PIECE_SPAN + 1, PIECE_SPAN + 6)


@inlined
def _action_of(state: State, tables: Tables, lanes: Array, choice: int) -> int:
    hold = HOLD if choice >= lanes.shape[1] else 0
    piece = piece_for(state, hold)
    return hold + tables.placements[piece, ACTION, lanes[piece, choice - lanes.shape[1] if hold else choice]]


@kernel
def actions_of(states: Array, tables: Tables, lanes: Array, choices: Array, actions: Array) -> None:
    """For choices that are within range."""
    for n in range(len(states)):
        actions[n] = _action_of(states[n], tables, lanes, choices[n])


@inlined
def begin_episode(episode: State, seed: int) -> None:
    episode.seed = seed
    episode.next_seed = np.int64(stream_key(seed, TRAINING) >> np.uint64(1))
    episode.reward = 0.0
    episode.terminated = episode.truncated = False


@helper
def _begin(state: State, episode: State, cells: Array, tables: Tables, seed: int) -> None:
    if state.ceiling:  # the tower's ring of rows is wiped as it grows
        for y in range(len(cells)):
            for x in range(state.width):
                cells[y, x] = 0
    start_afresh(state, len(tables.counts))
    begin_episode(episode, episode.next_seed if seed == NEXT_SEED else seed)
    fill_queue(state, stream_key(episode.seed, PIECES), len(tables.counts))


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
    rewards: Array,
    choices: Array,
) -> int:
    """Make a move in each game, or begin the next where one has ended. `cells[game]` is a picture, or has no rows.

    Return ALL_STEPPED, or else the first game whose choice is out of range, with nothing changed.
    """
    for n in range(len(states)):
        in_range = 0 <= choices[n] < lanes.shape[1] * (1 + states[n].can_hold)
        if not (in_range or episodes[n].terminated or episodes[n].truncated):
            return n
    for n in range(len(states)):
        state, episode = states[n], episodes[n]
        if episode.terminated or episode.truncated:
            _begin(state, episode, cells[n], tables, NEXT_SEED)
            continue
        action = _action_of(state, tables, lanes, choices[n])
        lines = state.lines
        top = state.top
        if cells.shape[1]:
            place(state, cells[n], tables.shapes, piece_for(state, action), action & (HOLD - 1), FALL)
        else:
            drop(state, tables.shapes, piece_for(state, action), action & (HOLD - 1))
        episode.terminated = state.over != 0
        episode.truncated = state.pieces + state.over >= limit
        if state.over:
            episode.reward = rewards[FOR_OVERFLOW]
            continue
        episode.reward = rewards[state.lines - lines] + rewards[FOR_GROWTH] * (state.top - top)
        use_up_piece(state, action)
        fill_queue(state, stream_key(episode.seed, PIECES), len(tables.counts))
    return ALL_STEPPED


@kernel
def show_pieces(states: Array, count: int, queues: Array, holds: Array, bags: Array) -> None:
    """Fill `queues[game, k]`, `holds[game]`, which is `count` where it is empty, and `bags[game, piece]`."""
    for n in range(len(states)):
        state = states[n]
        holds[n] = count if state.held == NOTHING else state.held
        for k in range(queues.shape[1]):
            queues[n, k] = state.queue[k + 1]
        for piece in range(bags.shape[1]):
            bags[n, piece] = state.bag >> piece & 1


@kernel
def show_masks(states: Array, by_piece: Array, masks: Array) -> None:
    """Fill `masks[game, without or with holding, choice]` from `by_piece[piece, choice]`."""
    for n in range(len(states)):
        for half in range(masks.shape[1]):
            source = by_piece[piece_for(states[n], half * HOLD)]
            target = masks[n, half]
            for choice in range(len(source)):
                target[choice] = source[choice]


@inlined
def _measure_all(state: State, piece: int, tables: Tables, scratch: Scratch, lanes: Array, loses: Array) -> None:
    """Fill the scratch, and `loses[choice]`."""
    for first in range(0, tables.counts[piece], LANES):
        if state.ceiling:
            fits = lane_bits(measure(state, piece, tables, scratch, first, EVERY_FEATURE))
        else:
            fits = lane_bits(measure_skyline(state, piece, tables, scratch, first))
        for choice in range(len(loses)):
            if first <= lanes[piece, choice] < first + LANES:
                loses[choice] = not fits >> (lanes[piece, choice] - first) & 1


@kernel
def show_afterstates(
    states: Array, tables: Tables, scratch: Scratch, lanes: Array, features: Array, loses: Array
) -> None:
    """Fill `features[game, without or with holding, choice, feature]`, and `loses` likewise."""
    for n in range(len(states)):
        for half in range(loses.shape[1]):
            piece = piece_for(states[n], half * HOLD)
            _measure_all(states[n], piece, tables, scratch, lanes, loses[n, half])
            for choice in range(lanes.shape[1]):
                lane = np.uint64(lanes[piece, choice])
                shown = features[n, half, choice]
                for feature in range(len(shown)):
                    shown[feature] = scratch.features[feature, lane]
                shown[LANDING_HEIGHT] /= 2


@kernel
def make_afterstates(states: Array, tables: Tables, lanes: Array, after: Array) -> None:
    """Fill the states `after[game, choice]`. One whose move overflows has the board as it was."""
    for n in range(len(states)):
        for choice in range(after.shape[1]):
            after[n, choice] = states[n]
            action = _action_of(states[n], tables, lanes, choice)
            drop(after[n, choice], tables.shapes, piece_for(states[n], action), action & (HOLD - 1))
