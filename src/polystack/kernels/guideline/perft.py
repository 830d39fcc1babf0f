"""Counting the tree of moves, to check the flood fill against other engines' counts and to time it."""

import numpy as np

from polystack.kernels.core.layout import NO_SPIN, Array, aligned_zeros
from polystack.kernels.core.vector import Vector, as_int32, count_bits, do_not_unroll, full_like, load_16, store, total
from polystack.kernels.guideline.columns import LANES, empty_board, is_below, with_piece
from polystack.kernels.guideline.flood import (
    FITS,
    LOW_STACK,
    NARROW_STACK,
    REACHED,
    fill,
    get,
    resting,
    seed,
)
from polystack.kernels.guideline.geometry import DISTINCT_TURNS, GUIDELINE, LETTERS, PIECE_HEIGHTS, SPAWN_CHOICES
from polystack.kernels.guideline.moves import MOST_PLACEMENTS, Flood, list_places, new_flood
from polystack.kernels.jit import inlined, kernel


def count_leaves(queue: str, variant: int = GUIDELINE) -> int:
    """From an empty board, without the hold, and with spins not told apart."""
    pieces = np.array([LETTERS.index(letter) for letter in queue], np.int64)
    if PIECE_HEIGHTS[pieces[:-1]].max(axis=1).sum() > NARROW_STACK:
        raise ValueError(f"the pieces {queue} can stack higher than {NARROW_STACK} rows")
    boards = aligned_zeros((len(queue), LANES), np.int64)
    actions = np.zeros((len(queue), MOST_PLACEMENTS), np.int64)
    return _walk_tree(new_flood(), variant, pieces, boards, actions, np.zeros(len(queue), np.int64))


@inlined
def _flood(masks: Array, board: Vector, variant: int, piece: int) -> None:
    is_low = is_below(board, LOW_STACK)
    if seed(masks, board, piece, is_low):
        fill(masks, variant, piece, is_low, SPAWN_CHOICES[variant, 0], False)


@inlined
def _places(masks: Array, turn: int) -> Vector:
    return resting(get(masks, FITS, turn)) & get(masks, REACHED, turn)


@inlined
def _list_moves(flood: Flood, board: Vector, variant: int, piece: int, actions: Array) -> int:
    _flood(flood.narrow, board, variant, piece)
    count = 0
    for turn in range(DISTINCT_TURNS[piece]):
        count = list_places(flood, count, _places(flood.narrow, turn), turn, NO_SPIN)
    for k in range(count):
        actions[k] = flood.found[k]
    return count


@inlined
def _count(masks: Array, board: Vector, variant: int, piece: int) -> Vector:
    """The placements in each column. They are counted by their bits, and never listed."""
    _flood(masks, board, variant, piece)
    counts = count_bits(_places(masks, 0))
    for turn in range(1, DISTINCT_TURNS[piece]):
        do_not_unroll()
        counts += count_bits(_places(masks, turn))
    return counts


@inlined
def _count_replies(flood: Flood, board: Vector, variant: int, piece: int, actions: Array, next_piece: int) -> int:
    """The placements of the next piece after each of these."""
    counts = full_like(as_int32(board), 0)
    for action in actions:
        counts += _count(flood.narrow, with_piece(board, piece, action)[0], variant, next_piece)
    return total(counts)


@kernel
def _walk_tree(flood: Flood, variant: int, queue: Array, boards: Array, actions: Array, left: Array) -> int:
    """For each depth, `boards` has the board, `actions` its placements, and `left` how many are still to be tried."""
    leaves = 0
    depth = 0
    board = empty_board()
    while True:
        store(boards, (depth, 0), board)
        left[depth] = _list_moves(flood, board, variant, queue[depth], actions[depth])
        if len(queue) == 1:
            return left[depth]
        if depth == len(queue) - 2:
            leaves += _count_replies(flood, board, variant, queue[depth], actions[depth, : left[depth]], queue[-1])
            left[depth] = 0
        while left[depth] == 0:
            if depth == 0:
                return leaves
            depth -= 1
        left[depth] -= 1
        board = with_piece(load_16(boards, (depth, 0)), queue[depth], actions[depth, left[depth]])[0]
        depth += 1
