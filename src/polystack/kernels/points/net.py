"""A sparse net with two outputs for each piece that may come next: the gain, and the risk of dying soon.

    inputs --sum of their rows--> hidden units --activation--> the mode's head --> 8 gains | 8 log odds of dying

A *mode* is a kind of play, such as that at one speed. The modes share the hidden units. The table is 16-bit, and learning
keeps a single-precision copy of it, as `policies.net` does.
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MOST_KINDS
from polystack.kernels.core.layout import Array
from polystack.kernels.core.vector import (
    Vector,
    as_float,
    full_like,
    load_8,
    load_16,
    load_64,
    maximum,
    minimum,
    store,
)
from polystack.kernels.jit import inlined
from polystack.kernels.policies.net import activation, slope_at

OUTPUTS = 2 * MOST_KINDS
BLOCK = 64  # a net has a whole number of blocks of hidden units


# The rows of a net's `work`.
WORK_ROWS = 5
ACTIVATIONS, SLOPES, SUMS, GAIN_GRADIENT, RISK_GRADIENT = range(WORK_ROWS)


class PointsNet(NamedTuple):
    table: Array  # [input, unit]
    heads: Array  # [mode, unit and then the bias, output]
    scale: float  # what 1 in the table stands for
    work: Array  # a thread needs its own


@inlined
def _activate(net: PointsNet, inputs: Array, count: int) -> None:
    for unit in range(0, net.table.shape[1], BLOCK):
        sums = full_like(load_64(net.table, (0, unit)), 0)
        for k in range(count):
            sums += load_64(net.table, (inputs[np.uint64(k)], unit))
        hidden = as_float(sums) * net.scale
        store(net.work, (SLOPES, unit), slope_at(hidden))
        store(net.work, (ACTIVATIONS, unit), activation(hidden))


@inlined
def _chance(log_odds: Vector) -> Vector:
    """Nearly the logistic function. (1 + x / 64) ^ 64 stands for e ^ x, and is the same on every processor."""
    odds = minimum(maximum(log_odds, -16), 16) * (1 / 64) + 1
    for _ in range(6):
        odds *= odds
    return odds / (odds + 1)


@inlined
def gains_and_risks(net: PointsNet, mode: int, inputs: Array, count: int) -> tuple[Vector, Vector]:
    _activate(net, inputs, count)
    units = net.table.shape[1]
    head = net.heads[np.uint64(mode)]
    first = load_16(head, (units, 0))
    second = third = fourth = full_like(first, 0)  # four sums, so that no addition waits for the one before it
    for unit in range(0, units, 4):
        first += load_16(head, (unit, 0)) * net.work[ACTIVATIONS, np.uint64(unit)]
        second += load_16(head, (unit + 1, 0)) * net.work[ACTIVATIONS, np.uint64(unit + 1)]
        third += load_16(head, (unit + 2, 0)) * net.work[ACTIVATIONS, np.uint64(unit + 2)]
        fourth += load_16(head, (unit + 3, 0)) * net.work[ACTIVATIONS, np.uint64(unit + 3)]
    store(net.work, (SUMS, 0), (first + second) + (third + fourth))
    return load_8(net.work, (SUMS, 0)), _chance(load_8(net.work, (SUMS, MOST_KINDS)))
