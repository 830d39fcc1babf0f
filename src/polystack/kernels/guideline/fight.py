"""Two players in turns, all in compiled code: the twin of `game.versus` for training and for the environments."""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import HOLD, MOST_PACKETS, NOTHING, Array, State
from polystack.kernels.core.stream import Word
from polystack.kernels.core.supply import fill_queue, piece_for, start_afresh, use_up_piece
from polystack.kernels.guideline.attack import set_frame
from polystack.kernels.guideline.columns import columns_of
from polystack.kernels.guideline.garbage import READY, ROWS, TRAVEL_FRAMES, cross
from polystack.kernels.guideline.geometry import HEIGHT, KINDS, WIDTH
from polystack.kernels.guideline.moves import Flood, is_blocked
from polystack.kernels.guideline.referee import lock_placement
from polystack.kernels.jit import helper

MOST_PENDING = 32  # packets. One more is joined to the last, which has dozens of rows before it.


class Contenders(NamedTuple):
    """The first axis is the player. Numbers 2k and 2k + 1 fight each other."""

    states: Array
    pictures: Array
    pending: Array  # see `garbage`


def new_players(states: Array) -> Contenders:
    count = len(states)
    return Contenders(states, np.zeros((count, HEIGHT, WIDTH), np.uint8), np.zeros((count, MOST_PENDING, 2), np.int64))


@helper
def start_player(players: Contenders, player: int) -> None:
    """As at the start of a game, before any piece is dealt."""
    state = players.states[player]
    start_afresh(state, KINDS)
    state.attack = state.combo = state.streak = state.tally = 0
    state.garbage = state.garbage_rows = state.garbage_cleared = 0
    state.open_hole = NOTHING
    set_frame(state, 0)
    for y in range(HEIGHT):
        for x in range(WIDTH):
            players.pictures[player, y, x] = 0
    for k in range(MOST_PENDING):
        players.pending[player, k, ROWS] = 0


@helper
def play_placement(state: State, cells: Array, shapes: Array, key: Word, action: int) -> None:
    """Hold if a legal action says so, make its placement, and deal the next piece from the stream with this key."""
    lock_placement(state, cells, shapes, piece_for(state, action & HOLD), action)
    use_up_piece(state, action & HOLD)
    fill_queue(state, key, KINDS)


@helper
def _receive(pending: Array, sender: State) -> None:
    count = 0
    for k in range(MOST_PENDING):
        rows = pending[k, ROWS]
        pending[k, ROWS] = 0
        pending[count, ROWS] += rows
        pending[count, READY] = pending[k, READY]
        count += rows > 0
    for k in range(MOST_PACKETS):
        if sender.packets[k]:
            count = min(count + 1, MOST_PENDING)
            pending[count - 1, ROWS] += sender.packets[k]
            pending[count - 1, READY] = sender.frame + TRAVEL_FRAMES[sender.variant]


@helper
def deliver(players: Contenders, first: int) -> None:
    """Once both have moved and exchanged their garbage, each gets what the other has sent."""
    one = players.states[first]
    other = players.states[first + 1]
    cross(one.variant, one.packets, other.packets)
    _receive(players.pending[first], other)
    _receive(players.pending[first + 1], one)


@helper
def has_no_room(flood: Flood, state: State) -> bool:
    """Whether the player is blocked, and so loses at the next turn."""
    pieces = piece_for(state, 0), piece_for(state, HOLD)
    return is_blocked(flood, columns_of(state), state.variant, pieces[0], pieces[1], state.combo > 0)
