"""One step of gradient descent for the net of points.

The step is *implicit*: it shrinks with the length of the gradient, so that an output never passes its target, whatever the
rate. Rates that learn fast would otherwise make the net diverge.
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MOST_KINDS
from polystack.kernels.core.layout import Array
from polystack.kernels.core.vector import as_int16, full_like, load_8, load_16, load_64, store, total, where
from polystack.kernels.jit import inlined
from polystack.kernels.points.net import ACTIVATIONS, BLOCK, GAIN_GRADIENT, RISK_GRADIENT, SLOPES, SUMS, PointsNet
from polystack.kernels.points.tree import KINDS
from polystack.kernels.policies.net import ROUNDER, FloatTable, row_rate

_SETTLING = 2000.0  # the visits after which a new row's boost has halved
# As shares of the table's rate:
_HEAD_RATE = 0.1  # of the outputs for the piece at hand
_OTHERS_RATE = 0.04  # of those for the other pieces, which are much alike
_BIAS_RATE = 10.0  # times those


class Descent(NamedTuple):
    rate: float
    floats: FloatTable


@inlined
def _squared_length(work: Array, row: int) -> float:
    squares = 0.0
    for unit in range(0, work.shape[1], BLOCK):
        squares += total(load_64(work, (row, unit)) * load_64(work, (row, unit)))
    return squares


@inlined
def _move_head(net: PointsNet, head: Array, piece: int, gain_step: float, risk_step: float) -> None:
    work = net.work
    is_piece = load_8(KINDS, 0) == piece
    rates = where(is_piece, full_like(load_8(work, (SUMS, 0)), _HEAD_RATE), _OTHERS_RATE)
    store(work, (SUMS, 0), rates * gain_step)
    store(work, (SUMS, MOST_KINDS), rates * risk_step)
    steps = load_16(work, (SUMS, 0))
    units = work.shape[1]
    for unit in range(units):
        store(head, (unit, 0), load_16(head, (unit, 0)) + steps * work[ACTIVATIONS, unit])
    store(head, (units, 0), load_16(head, (units, 0)) + steps * _BIAS_RATE)


@inlined
def _move_table(net: PointsNet, descent: Descent, inputs: Array, gain_step: float, risk_step: float) -> None:
    floats = descent.floats
    for unit in range(0, net.table.shape[1], BLOCK):
        change = (
            load_64(net.work, (GAIN_GRADIENT, unit)) * gain_step + load_64(net.work, (RISK_GRADIENT, unit)) * risk_step
        )
        for k in range(len(inputs)):
            row = inputs[k]
            changed = load_64(floats.table, (row, unit)) + change * row_rate(floats, row, _SETTLING)
            store(floats.table, (row, unit), changed)
            store(net.table, (row, unit), as_int16(changed * (1 / net.scale) + ROUNDER - ROUNDER))
    for k in range(len(inputs)):
        floats.visits[inputs[k]] += 1


@inlined
def descend(
    net: PointsNet,
    descent: Descent,
    mode: int,
    piece: int,
    errors: tuple[float, float],
    steepness: float,
    inputs: Array,
) -> None:
    """It must follow `gains_and_risks` of these inputs.

    `errors` are those of the piece's gain and risk. `steepness` is how fast the second falls as the log odds rise.
    """
    head = net.heads[np.uint64(mode)]
    work = net.work
    for unit in range(work.shape[1]):
        work[GAIN_GRADIENT, unit] = head[unit, np.uint64(piece)] * work[SLOPES, unit]
        work[RISK_GRADIENT, unit] = head[unit, np.uint64(MOST_KINDS + piece)] * work[SLOPES, unit]
    shares = 0.0
    for k in range(len(inputs)):
        shares += row_rate(descent.floats, inputs[k], _SETTLING)
    by_head = _HEAD_RATE * (_squared_length(work, ACTIVATIONS) + _BIAS_RATE)
    rate = descent.rate
    gain_step = rate * errors[0] / (1 + rate * (shares * _squared_length(work, GAIN_GRADIENT) + by_head))
    risk_step = rate * errors[1] / (1 + rate * steepness * (shares * _squared_length(work, RISK_GRADIENT) + by_head))
    _move_table(net, descent, inputs, gain_step, risk_step)
    _move_head(net, head, piece, gain_step, risk_step)
