"""Where each input of `kernels.policies.views` has its row in a net's table, and which row is its mirror image."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import Array, aligned_zeros
from polystack.kernels.policies import views

EDGE_PLACES = 3  # a net for several widths tells this many windows at each wall from those in the middle
MIN_SHARED_WIDTH = 2 * EDGE_PLACES + 4

_STEPS = 2 * views.NEAR + 1
_SIDES = 2 * views.SIDE + 1


class InputFamily(NamedTuple):
    windows: int
    digits: tuple[int, ...]  # the range of each digit of a window's code
    reflect: Callable[[Array], Array]  # given rows[place, digits...], rearranges the digits as a mirror does


class Layout(NamedTuple):
    starts: Array  # [family, window]
    mirror: Array  # [row]


def _unchanged(rows: Array) -> Array:
    return rows


def _swap_last_two(rows: Array) -> Array:
    return rows.swapaxes(-1, -2)


def _reverse_steps(rows: Array) -> Array:
    """Steps read from the other side come in reverse order, with the opposite sign."""
    digits = range(1, rows.ndim)
    return np.flip(rows, tuple(digits)).transpose(0, *reversed(digits))


def board_layout(width: int, height: int, symmetric: bool) -> Layout:
    families = [
        InputFamily(width, (height + 1, 1 << views.UNDER), _unchanged),
        InputFamily(width, (height + 1, _SIDES, _SIDES), _swap_last_two),
        InputFamily(width - 3, (_STEPS,) * 3, _reverse_steps),
        InputFamily(width, (views.BELOW_HOLE + 1 + views.ABOVE_HOLE, 2), _unchanged),
    ]
    return _lay_out(families, 8, symmetric, any_width=False)


def skyline_layout(width: int, bound: int, symmetric: bool, any_width: bool) -> Layout:
    families = [
        InputFamily(width - 2, (2 * bound + 1,) * 2, _reverse_steps),
        InputFamily(width - 3, (_STEPS,) * 3, _reverse_steps),
        InputFamily(width - 1, (views.DEEP + 1,) * 2, _swap_last_two),
    ]
    return _lay_out(families, 3, symmetric, any_width)


def _lay_out(families: list[InputFamily], board_numbers: int, symmetric: bool, any_width: bool) -> Layout:
    """The families' rows in turn, then those of the numbers that describe the whole board."""
    starts = aligned_zeros((len(families) + 1, MAX_WIDTH), np.int32)
    mirrors, used = [], 0
    for index, (windows, digits, reflect) in enumerate(families):
        places = np.arange(windows)
        if any_width:
            places = np.minimum(places, EDGE_PLACES) + np.maximum(places - (windows - 1 - EDGE_PLACES), 0)
        codes, count = int(np.prod(digits)), places.max(initial=-1) + 1
        starts[index, :windows] = used + places * codes
        mirrors.append(reflect(used + np.arange(count * codes).reshape(count, *digits))[::-1].ravel())
        used += count * codes
    starts[-1, :board_numbers] = used + views.LEVELS * np.arange(board_numbers)
    mirror = np.concatenate([*mirrors, used + np.arange(board_numbers * views.LEVELS)])
    if not symmetric:  # the second half of the net gets rows of its own
        mirror = np.roll(np.arange(2 * len(mirror)), len(mirror))
    return Layout(starts, mirror.astype(np.int32))
