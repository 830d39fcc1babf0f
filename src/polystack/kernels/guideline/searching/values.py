"""What a position is worth to the search. There are two kinds of net.

    a net of attack     score = the discounted attack on the way + the value of the player's side, in lines
    a net for fights    score = the value of the player's side - the value of the rival's, as the log odds of winning

In a fight, what the player sends is pending on the rival's side, and each side's inputs include a look at the other. The
rival's board stands still during a search, so its few values are kept as they are needed.
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import Array, State, aligned_zeros
from polystack.kernels.core.vector import Vector, load_16, store
from polystack.kernels.guideline.columns import LANES, columns_of
from polystack.kernels.guideline.searching.fight_inputs import (
    LOOKS,
    MOST_COUNTED,
    describe_fight,
    describe_slots,
    heights_of,
    look_of,
)
from polystack.kernels.guideline.searching.inputs import ROOM, Coming, describe_board, describe_supply
from polystack.kernels.jit import helper, inlined
from polystack.kernels.policies.net import Net, evaluate

DISCOUNT = 0.985  # of an attack, for each piece that it lies ahead
VALUE_UNIT = 4.0  # the lines of attack that 1 from a net of attack stands for
ODDS_UNIT = 0.5  # the log odds that 1 from a net for fights stands for

_UNKNOWN = np.float32(np.inf)


class Side(NamedTuple):
    """All of one player's side that a net sees, apart from the board and the coming pieces."""

    held: int
    combo: int
    streak: int
    pending: int  # rows


_RIVAL = np.dtype(
    [("board", np.int64, LANES), ("values", np.float32, LOOKS * (MOST_COUNTED + 1))]  # by look, then by pending rows
    + [(name, np.int64) for name in (*Side._fields, "look", *Coming._fields)]
)


class Valuer(NamedTuple):
    net: Net
    is_for_fights: int
    under_attack: int  # 1 where garbage may come
    # Room to work in:
    inputs: Array
    masks: Array
    rival: Array  # one record


def new_valuer(net: Net, is_for_fights: bool, under_attack: bool, masks: Array) -> Valuer:
    room = aligned_zeros((ROOM,), np.int32), masks, aligned_zeros((1,), _RIVAL)
    return Valuer(net, int(is_for_fights), int(under_attack), *room)


@helper
def describe(
    valuer: Valuer, inputs: Array, board: Vector, variant: int, side: Side, coming: Coming, rivals_look: int
) -> tuple[int, int]:
    """Write a side's inputs. Return how many there are, and how it looks to the rival."""
    count = describe_board(inputs, board, valuer.under_attack)
    count = describe_supply(inputs, count, side.held, side.combo, min(side.streak, 1), coming)
    if not valuer.is_for_fights:
        return count, 0
    heights = heights_of(board)
    count = describe_slots(inputs, count, valuer.masks, board, variant, side.held, coming.waits)
    count = describe_fight(inputs, count, heights, side.pending, side.combo, side.streak, rivals_look)
    return count, look_of(heights[0], side.combo, side.streak)


@helper
def meet_rival(valuer: Valuer, state: State, pending: int, held: int, coming: Coming) -> None:
    """Before a search. The rival's pieces are not shown, so the player's own stand in for them."""
    rival = valuer.rival[0]
    store(rival.board, 0, columns_of(state))
    rival.held = held
    rival.combo = state.combo
    rival.streak = state.streak
    rival.pending = pending
    rival.look = look_of(state.top, state.combo, state.streak)
    rival.piece = coming.piece
    rival.waits = coming.waits
    for k in range(len(rival.values)):
        rival.values[k] = _UNKNOWN


@helper
def _evaluate_side(
    valuer: Valuer, board: Vector, variant: int, side: Side, coming: Coming, look: int
) -> tuple[float, int]:
    count, own_look = describe(valuer, valuer.inputs, board, variant, side, coming, look)
    return evaluate(valuer.net, valuer.inputs, count), own_look


@inlined
def _rivals_value(valuer: Valuer, variant: int, look: int, sent: int) -> float:
    rival = valuer.rival[0]
    pending = min(rival.pending + sent, MOST_COUNTED)
    place = np.uint64(look * (MOST_COUNTED + 1) + pending)
    if rival.values[place] == _UNKNOWN:
        side = Side(rival.held, rival.combo, rival.streak, pending)
        coming = Coming(rival.piece, rival.waits)
        rival.values[place] = _evaluate_side(valuer, load_16(rival.board, 0), variant, side, coming, look)[0]
    return rival.values[place]


@inlined
def value_of(valuer: Valuer, board: Vector, variant: int, side: Side, coming: Coming, sent: int) -> float:
    """Of the position after a move. `sent` counts the rows that have gone to the rival since the search began."""
    value, look = _evaluate_side(valuer, board, variant, side, coming, valuer.rival[0].look)
    if valuer.is_for_fights:
        return ODDS_UNIT * (value - _rivals_value(valuer, variant, look, sent))
    return VALUE_UNIT * value
