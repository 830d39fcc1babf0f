"""Where each input of `kernels.policies.net_inputs` has its row in a net's table, and which row is its mirror image."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import Array, aligned_copy, aligned_zeros
from polystack.kernels.policies import net_inputs

EDGE_PLACES = 3  # a net for several widths tells this many windows at each wall from those in the middle
MIN_SHARED_TOWER_WIDTH = 2 * EDGE_PLACES + 4  # from here on, every width has the same places, as `export` needs
MAX_WIDTH_FOR_ROWS = 10  # of a net that is given whole rows, each of which has 2 ** width codes

_BOARD_NUMBERS = 8

Place = tuple[int, int]  # the columns between a window and the left wall, and the right wall

_STEPS = 2 * net_inputs.NEAR + 1
_SIDES = 2 * net_inputs.SIDE + 1


class InputFamily(NamedTuple):
    span: int  # the columns in a window
    digits: tuple[int, ...]  # the range of each digit of a window's code
    reflect: Callable[[Array], Array]  # given rows[place, digits...], rearranges the digits as a mirror does


class Layout(NamedTuple):
    starts: Array  # [family, window]
    mirror: Array  # [row]
    row_start: int = 0  # see `net_inputs.BoardView`


def _unchanged(rows: Array) -> Array:
    return rows


def _swap_last_two(rows: Array) -> Array:
    return rows.swapaxes(-1, -2)


def _reverse_steps(rows: Array) -> Array:
    """Steps read from the other side come in reverse order, with the opposite sign."""
    digits = range(1, rows.ndim)
    return np.flip(rows, tuple(digits)).transpose(0, *reversed(digits))


def _reverse_cells(rows: Array) -> Array:
    """Mirror a code that has a digit for each cell, and then a last digit, which stays in place."""
    return rows.transpose(0, *range(rows.ndim - 2, 0, -1), rows.ndim - 1)


def board_layout(width: int, widths: list[int], rows_seen: int, sees_rows: bool, symmetric: bool) -> Layout:
    """The first number, how full the board is, has rows of its own at each of the net's `widths`."""
    families = [
        InputFamily(1, (rows_seen + 1, 1 << net_inputs.UNDER), _unchanged),
        InputFamily(1, (rows_seen + 1, _SIDES, _SIDES), _swap_last_two),
        InputFamily(4, (_STEPS,) * 3, _reverse_steps),
        InputFamily(1, (net_inputs.BELOW_HOLE + 1 + net_inputs.ABOVE_HOLE, 2), _unchanged),
    ]
    numbers = [widths.index(width), *range(len(widths), len(widths) + _BOARD_NUMBERS - 1)]
    if not sees_rows:
        return _lay_out(families, numbers, width, widths, symmetric)
    whole_rows = InputFamily(width, (2,) * (width + 1), _reverse_cells)
    starts, mirror, _ = _lay_out([*families, whole_rows], numbers, width, widths, symmetric)
    return Layout(aligned_copy(np.delete(starts, len(families), axis=0)), mirror, int(starts[len(families), 0]))


def skyline_layout(width: int, widths: list[int], bound: int, symmetric: bool) -> Layout:
    families = [
        InputFamily(3, (2 * bound + 1,) * 2, _reverse_steps),
        InputFamily(4, (_STEPS,) * 3, _reverse_steps),
        InputFamily(2, (net_inputs.DEEP + 1,) * 2, _swap_last_two),
    ]
    return _lay_out(families, [0, 1, 2], width, widths, symmetric)


def places_of(width: int, span: int, is_shared: bool) -> list[Place]:
    """The place of each window of `span` columns, from the left."""
    limit = EDGE_PLACES if is_shared else MAX_WIDTH
    return [(min(x, limit), min(width - span - x, limit)) for x in range(width - span + 1)]


def _left_to_right(place: Place) -> tuple[int, int]:
    left, right = place
    return left - right, left


def _lay_out(families: list[InputFamily], numbers: list[int], width: int, widths: list[int], symmetric: bool) -> Layout:
    """The families' rows in turn, then a block of rows for each of the `numbers` that describe the whole board."""
    starts = aligned_zeros((len(families) + 1, MAX_WIDTH), np.int32)
    mirrors = []
    used = 0
    is_shared = len(widths) > 1
    for index, (span, digits, reflect) in enumerate(families):
        places = sorted({place for each in widths for place in places_of(each, span, is_shared)}, key=_left_to_right)
        codes = math.prod(digits)
        for x, place in enumerate(places_of(width, span, is_shared)):
            starts[index, x] = used + places.index(place) * codes
        rows = used + np.arange(len(places) * codes).reshape(len(places), *digits)
        mirrors.append(reflect(rows)[[places.index((right, left)) for left, right in places]].ravel())
        used += rows.size
    starts[-1, : len(numbers)] = used + net_inputs.LEVELS * np.array(numbers)
    mirror = np.concatenate([*mirrors, used + np.arange((numbers[-1] + 1) * net_inputs.LEVELS)])
    if not symmetric:  # the second half of the net gets rows of its own
        mirror = np.roll(np.arange(2 * len(mirror)), len(mirror))
    return Layout(starts, mirror.astype(np.int32))
