"""The guideline game on a `Board`'s state and picture: its legal moves, and making them."""

from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import (
    DROPPED,
    FALL,
    HOLD,
    SHAPE_ROWS,
    Array,
    State,
)
from polystack.kernels.core.picture import place
from polystack.kernels.core.state import full_row, landing_row, row_of, spin_of, turn_of, x_of
from polystack.kernels.guideline.attack import Clear, attack_of, note_clear, score_clear
from polystack.kernels.guideline.columns import columns_of
from polystack.kernels.guideline.geometry import DISTINCT_TURNS, WIDTH
from polystack.kernels.guideline.moves import Flood, find_placements
from polystack.kernels.jit import helper, kernel


@kernel
def list_placements(flood: Flood, state: State, piece: int) -> int:
    return find_placements(flood, columns_of(state), state.variant, piece, state.combo > 0)


@helper
def _clear_by(state: State, shapes: Array, piece: int, action: int) -> tuple[Clear, int]:
    """What a placement would clear, and how many of those rows rose as garbage."""
    rows = garbage = 0
    for k in range(PIECE_SPAN):
        y = row_of(action) + k
        if state.rows[y] | shapes[piece, turn_of(action), SHAPE_ROWS + k] << x_of(action) == full_row(state):
            rows += 1
            garbage += y < state.garbage_rows
    return Clear(rows, spin_of(action), state.cells + 4 == rows * WIDTH, garbage > 0), garbage


@helper
def lock_placement(state: State, cells: Array, shapes: Array, piece: int, action: int) -> None:
    """Make a legal placement, whose action has its row and its spin. A hold in it is left to the caller."""
    clear, garbage = _clear_by(state, shapes, piece, action)
    place(state, cells, shapes, piece, action & (HOLD - 1), row_of(action))
    note_clear(state, clear)
    state.garbage_rows -= garbage
    state.garbage_cleared += garbage


@kernel
def place_if_legal(state: State, cells: Array, shapes: Array, legal: Array, move: Array) -> None:
    """Make a line of a log, given the legal actions of its piece, and write its row and its spin into it.

    A straight drop, whose row is FALL, takes its least spin. It is an overflow if the piece cannot get there.
    """
    piece = move[0]
    action = move[1]
    if move[2] == FALL:
        move[2] = landing_row(state, shapes, piece, action)
        move[4] = DROPPED
    turn = turn_of(action) % DISTINCT_TURNS[piece]
    for found in legal:
        is_there = turn_of(found) == turn and x_of(found) == x_of(action) and row_of(found) == move[2]
        if is_there and move[4] in (DROPPED, spin_of(found)):
            move[4] = spin_of(found)
            lock_placement(state, cells, shapes, piece, found)
            return
    state.over = move[4] == DROPPED
    move[4] = DROPPED


@kernel
def score_all(state: State, shapes: Array, piece: int, actions: Array, attacks: Array) -> None:
    """The attack of each action."""
    for k in range(len(actions)):
        clear = _clear_by(state, shapes, piece, actions[k])[0]
        attacks[k] = attack_of(score_clear(state, clear, state.combo, state.streak))
