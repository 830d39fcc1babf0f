"""A sparse net with one hidden layer. A board is a short list of inputs, and each input is a row of a table.

    inputs    --sum of their rows-->  hidden units --activation--> weighted sum --+
                                                                            +--> value
    mirrored  --sum of their rows-->  hidden units --activation--> weighted sum --+

Both halves use one table, so a board and its mirror image have the same value. The table is 16-bit, which halves
the memory traffic. Learning keeps a single-precision copy of it, and rounds each row that it changes.
"""

from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import UNIT_BLOCK, Array
from polystack.kernels.core.vector import (
    Vector,
    as_float,
    as_int16,
    full_like,
    load_units,
    maximum,
    minimum,
    store,
    total,
)
from polystack.kernels.jit import helper, inlined

_NEW_ROW_BOOST = 4.0  # a row learns this much faster at first
_SETTLING = 1000.0  # the visits after which that boost has halved
_BIAS_RATE = 0.3
ROUNDER = 1.5 * 2**23  # in single precision, adding this leaves no bits for a fraction


class Net(NamedTuple):
    table: Array  # [input, unit]
    mirror: Array  # [input]: the input that stands for its mirror image
    output: Array  # [unit], then the bias. Only the bias learns.
    scale: float  # what 1 in the table stands for


class FloatTable(NamedTuple):
    table: Array
    visits: Array  # [input]
    shares: Array  # [input, and then the bias]: the share of the learning rate at which it learns


@inlined
def _hidden(net: Net, inputs: Array, count: int, unit: int) -> tuple[Vector, Vector]:
    plain = mirrored = full_like(load_units(net.table, (0, unit)), 0)
    for k in range(count):
        row = inputs[np.uint64(k)]
        plain += load_units(net.table, (row, unit))
        mirrored += load_units(net.table, (net.mirror[np.uint64(row)], unit))
    return as_float(plain) * net.scale, as_float(mirrored) * net.scale


@inlined
def slope_at(hidden: Vector) -> Vector:
    return minimum(maximum(hidden, 0), 1)


@inlined
def activation(hidden: Vector) -> Vector:
    """0 below 0, a parabola up to 1, and then a straight line."""
    slope = slope_at(hidden)
    return slope * (hidden - slope * 0.5)


@inlined
def evaluate(net: Net, inputs: Array, count: int) -> float:
    units = net.table.shape[1]
    value = full_like(load_units(net.output, 0), 0)
    for unit in range(0, units, UNIT_BLOCK):
        plain, mirrored = _hidden(net, inputs, count, unit)
        value += (activation(plain) + activation(mirrored)) * load_units(net.output, unit)
    return total(value) + net.output[units]


@inlined
def row_rate(floats: FloatTable, row: int, settling: float) -> float:
    """What the learning rate is multiplied by for this row."""
    return floats.shares[row] * (1 + _NEW_ROW_BOOST * settling / (settling + floats.visits[row]))


@inlined
def _add(net: Net, floats: FloatTable, row: int, unit: int, change: Vector) -> None:
    changed = load_units(floats.table, (row, unit)) + change * row_rate(floats, row, _SETTLING)
    store(floats.table, (row, unit), changed)
    store(net.table, (row, unit), as_int16(changed * (1 / net.scale) + ROUNDER - ROUNDER))


@helper
def gradient_step(net: Net, floats: FloatTable, inputs: Array, count: int, step: float) -> None:
    """Move the table along the gradient of the value of these inputs, by `step`."""
    units = net.table.shape[1]
    for unit in range(0, units, UNIT_BLOCK):
        plain, mirrored = _hidden(net, inputs, count, unit)
        weights = load_units(net.output, unit) * step
        plain, mirrored = slope_at(plain) * weights, slope_at(mirrored) * weights
        for k in range(count):
            _add(net, floats, inputs[k], unit, plain)
            _add(net, floats, net.mirror[inputs[k]], unit, mirrored)
    for k in range(count):
        floats.visits[inputs[k]] += 1
        floats.visits[net.mirror[inputs[k]]] += 1
    net.output[units] += step * _BIAS_RATE * floats.shares[-1]
