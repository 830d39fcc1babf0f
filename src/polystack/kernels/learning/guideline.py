"""Temporal-difference learning of the guideline game's value, while playing one move deep.

    value(board after a move) <- attack of the next move + discount x value(board after that)

Between the two, garbage may rise unannounced, at a rate that is drawn afresh now and then. In some spells none comes,
and the net is told so: the model then serves the solo game, and fights too.
"""

from typing import Any, NamedTuple

import numpy as np

from polystack.kernels.core.layout import HOLD, NOTHING, Array, State
from polystack.kernels.core.state import spin_of
from polystack.kernels.core.stream import TRAINING, Word, draw, fraction, stream_key, word
from polystack.kernels.core.supply import bag_before, fill_queue, piece_for, start_afresh, use_up_piece
from polystack.kernels.core.vector import Vector, bit_count, load_16, store
from polystack.kernels.guideline.attack import Clear, attack_of, score_clear
from polystack.kernels.guideline.columns import empty_board, is_below, with_garbage_row, with_piece
from polystack.kernels.guideline.garbage import next_hole
from polystack.kernels.guideline.geometry import KINDS
from polystack.kernels.guideline.searching.inputs import ROWS_SEEN, Coming, coming_after
from polystack.kernels.guideline.searching.search import ANY_ACTION, GuidelineSearcher, Pending, search_board
from polystack.kernels.guideline.searching.values import VALUE_UNIT, Side, describe
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.policies.net import FloatTable, evaluate, gradient_step

_ATTACKS = np.array([1, 1, 2, 2, 4, 5, 5, 5, 5, 7], np.int64)  # about those of a strong player
_MEAN_ATTACK = float(_ATTACKS.mean())
_LARGEST_ERROR = 2.0


class Spell(NamedTuple):
    """A stretch of training."""

    learning_rate: float
    garbage_rate: float  # lines a piece, before cancelling
    death_value: float  # in lines of attack
    floats: FloatTable
    board: Array  # on which play goes on
    inputs: Array  # room to work in


@inlined
def _play(state: State, board: Vector, action: int, key: Word) -> tuple[Vector, int]:
    """Return the new board and the attack."""
    board, cleared = with_piece(board, piece_for(state, action & HOLD), action)
    clear = Clear(bit_count(cleared), spin_of(action), is_below(board, 0), False)
    scored = score_clear(state, clear, state.combo, state.streak)
    state.combo = scored.combo
    state.streak = scored.streak
    use_up_piece(state, action & HOLD)
    state.pieces += 1
    fill_queue(state, key, KINDS)
    return board, attack_of(scored)


@helper
def as_searched(state: State, shown: int) -> tuple[int, Coming]:
    """The held piece and the coming ones, as a search would see them deep in its tree, where only so many are known."""
    first = 1 if state.held == NOTHING else 0
    bag: Any = np.int64(state.bag)
    for k in range(state.known - 1, first + shown - 1, -1):
        bag = bag_before(bag, state.queue[k], KINDS)
    coming = coming_after(state.queue, first, min(first + shown, state.known), bag)
    return np.int64(state.queue[0]) if first else state.held, coming  # type: ignore[return-value]


@inlined
def _with_random_garbage(board: Vector, key: Word, rate: float, cancelled: int) -> Vector:
    if fraction(key, 0) < rate / _MEAN_ATTACK:
        hole = NOTHING
        for row in range(_ATTACKS[draw(key, 1, len(_ATTACKS))] - cancelled):
            hole = next_hole(key, 1 + row, hole)
            board = with_garbage_row(board, hole)
    return board


@inlined
def _update(searcher: GuidelineSearcher, spell: Spell, count: int, target: float) -> float:
    error = target / VALUE_UNIT - evaluate(searcher.valuer.net, spell.inputs, count)
    step = spell.learning_rate * max(-_LARGEST_ERROR, min(_LARGEST_ERROR, error)) / count
    gradient_step(searcher.valuer.net, spell.floats, spell.inputs, count, step)
    return error


@kernel
def learn(searcher: GuidelineSearcher, spell: Spell, state: State, seed: int, moves: int) -> float:
    """Go on from the board for some moves, and return the sum of the squared errors."""
    key = stream_key(seed, TRAINING)
    board = load_16(spell.board, 0)
    count = 0  # the inputs of the present board, which has none until a move has made it
    squares = 0.0
    for move in range(moves):
        fill_queue(state, key, KINDS)
        found = search_board(searcher, state, board, state, Pending(0, 0, 0), np.int64(1), np.int64(ANY_ACTION))  # type: ignore[arg-type]
        is_alive = found.choice >= 0 and is_below(board, ROWS_SEEN)
        if count:
            target = searcher.roots[found.choice].score if is_alive else spell.death_value
            squares += _update(searcher, spell, count, target) ** 2
        luck = word(key, -1 - move)  # the key of this move's chances; the pieces take the words from 0 up
        if not is_alive:
            start_afresh(state, KINDS)
            state.combo = state.streak = count = 0
            board = empty_board()
            key = luck  # or else the same pieces would come again
            continue
        board, attack = _play(state, board, searcher.roots[found.choice].action, key)
        held, coming = as_searched(state, draw(luck, -1, state.known))
        side = Side(held, state.combo, state.streak, 0)
        count = describe(searcher.valuer, spell.inputs, board, state.variant, side, coming, 0)[0]
        board = _with_random_garbage(board, luck, spell.garbage_rate, attack)
    store(spell.board, 0, board)
    return squares
