"""Where pieces come from: the queue, the hold and the bag.

    bag {t, z}  -->  queue [j | l s o]  -->  the board        `known` is 4: the current piece and a preview of 3
                            |
                          held

Piece n is a draw of the seed's stream: out of the whole set, out of what is left in the bag, or by chances that
depend on the piece before it.
"""

import numpy as np

from polystack.kernels.core.layout import HOLD, NOTHING, Array, State
from polystack.kernels.core.state import drop, reset
from polystack.kernels.core.stream import PIECES, Word, below, stream_key, word
from polystack.kernels.core.vector import bit_count, lowest_bit
from polystack.kernels.jit import inlined, kernel


@inlined
def may_come(bag: int, piece: int) -> bool:
    return bag == 0 or (bag >> piece & 1) == 1


@inlined
def bag_without(bag: int, piece: int, count: int) -> int:
    """A bag that this empties is filled again. 0, for no bag, stays 0."""
    rest = bag & ~(1 << piece)
    return rest if rest or bag == 0 else (1 << count) - 1


@inlined
def bag_before(bag: int, piece: int, count: int) -> int:
    """The inverse of `bag_without`, for a bag that is not 0."""
    return 1 << piece if bag == (1 << count) - 1 else bag | 1 << piece


@inlined
def nth_in_bag(bag: int, n: int) -> int:
    for _ in range(n):
        bag &= bag - 1
    return lowest_bit(bag)


@inlined
def _draw_piece(random: Word, bag: int, count: int) -> int:
    return nth_in_bag(bag, below(random, bit_count(bag))) if bag else below(random, count)


@inlined
def _draw_by_chances(random: Word, chances: Array) -> int:
    total = 0
    for piece in range(len(chances)):
        total += chances[piece]
    left = below(random, total)
    piece = 0
    while left >= chances[piece]:
        left -= chances[piece]
        piece += 1
    return piece


@inlined
def add_to_queue(state: State, piece: int, count: int) -> None:
    state.queue[np.uint64(state.known)] = piece
    state.known += 1
    state.bag = bag_without(state.bag, piece, count)


@inlined
def next_word(state: State, key: Word) -> Word:
    """The word that decides the next piece to be dealt. A move does not change it."""
    return word(key, state.pieces + (state.held != NOTHING) + state.known)


@inlined
def fill_queue_from(state: State, key: Word, coming: Word, count: int) -> Word:
    """`coming` is the `next_word`, and the new one is returned. A game loop that keeps it never waits for it."""
    while state.known <= state.preview:
        add_to_queue(state, _draw_piece(coming, state.bag, count), count)
        coming = next_word(state, key)
    return coming


@inlined
def fill_queue(state: State, key: Word, count: int) -> None:
    """Deal until the current piece and the whole preview are known."""
    fill_queue_from(state, key, next_word(state, key), count)


@inlined
def piece_for(state: State, action: int) -> int:
    """The piece that an action places."""
    if action < HOLD:
        return np.int64(state.queue[0])  # type: ignore[return-value]
    return state.held if state.held != NOTHING else np.int64(state.queue[1])  # type: ignore[return-value]


@inlined
def use_up_piece(state: State, action: int) -> None:
    """Move the queue on after a placement. Holding with an empty hold takes two pieces off it."""
    taken = 1
    if action >= HOLD:
        taken += state.held == NOTHING
        state.held = state.queue[0]
    state.known -= taken
    for k in range(state.known):
        state.queue[np.uint64(k)] = state.queue[np.uint64(k + taken)]


@inlined
def play_action(state: State, shapes: Array, action: int) -> int:
    """Hold if the action says so, drop the piece, and return its row. An overflow leaves the queue as it was."""
    row = drop(state, shapes, piece_for(state, action), action & (HOLD - 1))
    if not state.over:
        use_up_piece(state, action)
    return row


@inlined
def start_afresh(state: State, count: int) -> None:
    """An empty board, hold and queue, and a full bag if there is one."""
    reset(state)
    state.held = NOTHING
    state.known = 0
    state.bag = (1 << count) - 1 if state.bag else 0


@kernel
def deal(seed: int, count: int, start: int, bag: int, first: int, pieces: Array, bags: Array) -> None:
    """Fill `pieces` from number `first` on, and `bags` with what is left after each. Piece `start` is drawn from `bag`."""
    key = stream_key(seed, PIECES)
    n = first
    if bag:
        n = start
        refill = start + bit_count(bag)
        if first >= refill:  # skip to the bag that holds piece `first`
            n = first - (first - refill) % count
            bag = (1 << count) - 1
    while n < first + len(pieces):
        piece = _draw_piece(word(key, n), bag, count)
        bag = bag_without(bag, piece, count)
        if n >= first:
            pieces[n - first] = piece
            bags[n - first] = bag
        n += 1


@kernel
def deal_in_chain(seed: int, chances: Array, start: int, last: int, first: int, pieces: Array) -> None:
    """As `deal`, where `chances[piece, the next]` are whole numbers. Piece `start` follows `last`, which may be NOTHING."""
    key = stream_key(seed, PIECES)
    for n in range(start, first + len(pieces)):
        last = below(word(key, n), len(chances)) if last == NOTHING else _draw_by_chances(word(key, n), chances[last])
        if n >= first:
            pieces[n - first] = last
