"""Many guideline games or fights stepped together, and what a learner sees of them. `episodes` does this for drops.

A *choice* is an environment's action, of one of two kinds:

    placed    an index into [hold, spin, turn, row, x]
    listed    an index into [hold, k], for the k-th legal placement of that piece

A choice that is not legal stands for the nearest that is.
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.afterstates import fill_lanes
from polystack.kernels.core.features import EVERY_FEATURE, measure
from polystack.kernels.core.layout import HOLD, LANDING_HEIGHT, MAX_PLACEMENTS, SPINS, Array, Scratch, State, Tables
from polystack.kernels.core.state import row_of, spin_of, turn_of, x_of
from polystack.kernels.core.stream import PIECES, stream_key
from polystack.kernels.core.supply import fill_queue, piece_for
from polystack.kernels.core.sweep import reach
from polystack.kernels.core.vector import LANES
from polystack.kernels.guideline.attack import set_frame
from polystack.kernels.guideline.fight import Contenders, deliver, has_no_room, play_placement, start_player
from polystack.kernels.guideline.garbage import exchange_garbage
from polystack.kernels.guideline.geometry import HEIGHT, KINDS, TURNS, WIDTH
from polystack.kernels.guideline.moves import Flood
from polystack.kernels.guideline.referee import list_placements, score_all
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.learning.episodes import FOR_ATTACK, FOR_OVERFLOW, FOR_WIN, NEXT_SEED, begin_episode

PLACED_SHAPE = (2, len(SPINS), TURNS, HEIGHT, WIDTH)
# Of a step along each of its axes. A hold matters most, and a spin least.
DISTANCES = np.array([10_000, 1, 1000, 3, 100])
MOST_LISTED = MAX_PLACEMENTS  # of one piece, which only a board that was made for it exceeds
NO_ACTION = -1  # for a player who has no legal move

_SIZES = np.array(PLACED_SHAPE)


class Terms(NamedTuple):
    """What stays the same from step to step."""

    shapes: Array
    sides: int  # of a game: 1, or 2 in a fight
    limit: int  # of its pieces
    piece_frames: float  # from one lock to the next
    rewards: Array  # see `episodes`


@inlined
def _parts_of(action: int) -> tuple[int, int, int, int, int]:
    return (action & HOLD) // HOLD, spin_of(action), turn_of(action), row_of(action), x_of(action)


@inlined
def _placed_choice(action: int) -> int:
    hold, spin, turn, row, x = _parts_of(action)
    return (((hold * len(SPINS) + spin) * TURNS + turn) * HEIGHT + row) * WIDTH + x


@helper
def _distance(choice: int, other: int) -> int:
    distance = 0
    for axis in range(len(_SIZES) - 1, -1, -1):
        distance += DISTANCES[axis] * abs(choice % _SIZES[axis] - other % _SIZES[axis])
        choice //= _SIZES[axis]
        other //= _SIZES[axis]
    return distance


@kernel
def show_legal(flood: Flood, states: Array, legal: Array, counts: Array) -> None:
    """List the actions of `states[game]` in `legal[game, hold]`, with their `counts`. A lost game has none."""
    for n in range(len(states)):
        is_lost = states[n].over or has_no_room(flood, states[n])
        for half in range(2):
            count = 0 if is_lost else list_placements(flood, states[n], piece_for(states[n], half * HOLD))
            counts[n, half] = min(count, legal.shape[2])
            for k in range(counts[n, half]):
                legal[n, half, k] = flood.found[k] + half * HOLD


@kernel
def show_placed_masks(legal: Array, counts: Array, masks: Array) -> None:
    """Into the zeroed `masks[game, choice]`."""
    for n in range(len(legal)):
        for half in range(2):
            for action in legal[n, half, : counts[n, half]]:
                masks[n, _placed_choice(action)] = 1


@helper
def _placed_action(legal: Array, counts: Array, choice: int) -> int:
    for half in range(2):
        for action in legal[half, : counts[half]]:
            if _placed_choice(action) == choice:
                return action
    least = 1 << 62
    nearest = NO_ACTION
    for half in range(2):
        for action in legal[half, : counts[half]]:
            placed = _placed_choice(action)
            far = _distance(choice, placed) << 16 | placed  # the lower choice wins a tie
            nearest = action if far < least else nearest
            least = min(least, far)
    return nearest


@helper
def _listed_action(legal: Array, counts: Array, choice: int) -> int:
    half, k = divmod(choice, MOST_LISTED)
    half = half if counts[half] else 1 - half
    return legal[half, min(k, counts[half] - 1)] if counts[half] else NO_ACTION


@kernel
def chosen_actions(legal: Array, counts: Array, is_listed: bool, choices: Array, actions: Array) -> None:
    """For choices that are within range."""
    for n in range(len(legal)):
        if is_listed:
            actions[n] = _listed_action(legal[n], counts[n], choices[n])
        else:
            actions[n] = _placed_action(legal[n], counts[n], choices[n])


class ListedAfterstates(NamedTuple):
    """Zeroed arrays, each indexed by [game, hold, k] first."""

    features: Array
    attacks: Array
    placements: Array  # the parts of each as a placed choice
    rows: Array  # of each board, as bit masks; with no rows if they are not wanted


@helper
def _measure_listed(state: State, tables: Tables, scratch: Scratch, count: int, features: Array, rows: Array) -> None:
    for first in range(0, count, LANES):
        measure(state, 0, tables, scratch, first, EVERY_FEATURE)
    for k in range(count):
        for feature in range(features.shape[1]):
            features[k, feature] = scratch.features[feature, k]
        features[k, LANDING_HEIGHT] /= 2
        for y in range(min(rows.shape[1], reach(state, tables, 0))):
            rows[k, y] = scratch.rows[y, k]


@kernel
def show_listed(
    states: Array, legal: Array, counts: Array, shapes: Array, lanes: Tables, scratch: Scratch, shown: ListedAfterstates
) -> None:
    """`lanes` is room for `fill_lanes`."""
    for n in range(len(states)):
        for half in range(2):
            piece = piece_for(states[n], half * HOLD)
            actions = legal[n, half, : counts[n, half]]
            fill_lanes(states[n], shapes, piece, actions, lanes)
            _measure_listed(states[n], lanes, scratch, len(actions), shown.features[n, half], shown.rows[n, half])
            score_all(states[n], shapes, piece, actions, shown.attacks[n, half])
            for k in range(len(actions)):
                for axis, part in enumerate(_parts_of(actions[k])):
                    shown.placements[n, half, k, axis] = part


@helper
def _set_next_frame(state: State, terms: Terms) -> None:
    set_frame(state, round((state.pieces + 1) * terms.piece_frames))


@helper
def _begin(players: Contenders, episodes: Array, terms: Terms, first: int, seed: int) -> None:
    """Both sides of a fight get the first's seed."""
    seed = episodes[first].next_seed if seed == NEXT_SEED else seed
    for n in range(first, first + terms.sides):
        start_player(players, n)
        begin_episode(episodes[n], seed)
        fill_queue(players.states[n], stream_key(seed, PIECES), KINDS)
        _set_next_frame(players.states[n], terms)


@kernel
def begin_games(players: Contenders, episodes: Array, terms: Terms, chosen: Array, seeds: Array) -> None:
    """Start the game of player `chosen[k]` afresh with `seeds[k]`. Each game's sides follow each other in the list."""
    for k in range(0, len(chosen), terms.sides):
        _begin(players, episodes, terms, chosen[k], seeds[k])


@helper
def _play(players: Contenders, episode: State, terms: Terms, n: int, action: int) -> None:
    state = players.states[n]
    lines = state.lines
    attack = state.attack
    play_placement(state, players.pictures[n], terms.shapes, stream_key(episode.seed, PIECES), action)
    episode.reward = terms.rewards[state.lines - lines] + terms.rewards[FOR_ATTACK] * (state.attack - attack)
    if terms.sides > 1:
        exchange_garbage(state, players.pictures[n], episode.seed, players.pending[n])


@helper
def _judge(flood: Flood, states: Array, episodes: Array, terms: Terms) -> None:
    """The end of one game's turn, as `Versus.half_points` has it. A lone player is both the first and the last side."""
    is_at_limit = states[0].pieces >= terms.limit
    lost = states[0].over != 0, states[-1].over != 0
    if not (lost[0] or lost[1] or is_at_limit):
        lost = has_no_room(flood, states[0]), has_no_room(flood, states[-1])
    for side in range(terms.sides):
        episodes[side].terminated = lost[0] or lost[1]
        episodes[side].truncated = is_at_limit
        if lost[0] != lost[1] or (lost[0] and terms.sides == 1):
            episodes[side].reward += terms.rewards[FOR_OVERFLOW if lost[side] else FOR_WIN]


@kernel
def step_games(flood: Flood, players: Contenders, episodes: Array, terms: Terms, actions: Array) -> None:
    """Make each player's legal action, or begin the next game where one has ended."""
    for first in range(0, len(actions), terms.sides):
        last = first + terms.sides
        if episodes[first].terminated or episodes[first].truncated:
            _begin(players, episodes, terms, first, NEXT_SEED)
            continue
        for n in range(first, last):
            _play(players, episodes[n], terms, n, actions[n])
        if terms.sides > 1:
            deliver(players, first)
        for n in range(first, last):
            _set_next_frame(players.states[n], terms)
        _judge(flood, players.states[first:last], episodes[first:last], terms)
