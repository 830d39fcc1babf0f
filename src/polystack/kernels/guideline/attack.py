"""What a clear sends."""

import math
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.layout import NO_SPIN, State
from polystack.kernels.guideline.geometry import TETRIO
from polystack.kernels.jit import helper, inlined, kernel

PERFECT_CLEAR = 10
_BY_SPIN_AND_ROWS = np.array([[0, 0, 1, 2, 4], [0, 0, 1, 2, 4], [0, 2, 4, 6, 4]], np.int64)
_BY_COMBO = np.array([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5], np.int64)
LONGEST_COMBO = len(_BY_COMBO) - 1  # that earns more than a shorter one under the guideline's own rules

# These are for TETR.IO's rules.
SURGE_STREAK = 5  # the shortest that releases a surge when it ends
_PERFECT_PACKET = 5
_STEADY_FRAMES = 10_800  # after these, the multiplier grows
_GROWTH = 0.008 / 60  # on each frame


class Clear(NamedTuple):
    """What a move did to the board."""

    rows: int
    spin: int
    empties: bool
    has_garbage: bool  # whether any of its rows had risen as garbage


class ScoredClear(NamedTuple):
    """The three parts of a move's attack, in the order in which they are sent, and the counts after it."""

    surge: int
    own: int
    perfect: int
    combo: int
    streak: int


@helper
def _score_tetrio(clear: Clear, combo: int, streak: int, multiplier: float) -> ScoredClear:
    is_special = clear.rows == 4 or clear.spin != NO_SPIN
    is_hard = is_special or clear.empties
    lines = (_BY_SPIN_AND_ROWS[clear.spin, clear.rows] + (is_hard and streak > 0)) * (1 + combo / 4)
    if combo >= 2:
        lines = max(lines, math.log(1 + 1.25 * combo))
    own = int(lines * multiplier) + (is_special and clear.has_garbage)
    surge = int((streak - 1) * multiplier) if streak >= SURGE_STREAK and not is_hard else 0
    perfect = int(_PERFECT_PACKET * multiplier) if clear.empties else 0
    return ScoredClear(surge, own, perfect, combo + 1, streak + 1 if is_hard else 0)


@inlined
def score_clear(state: State, clear: Clear, combo: int, streak: int) -> ScoredClear:
    """`state` gives the variant and the multiplier."""
    if clear.rows == 0:
        return ScoredClear(0, 0, 0, 0, streak)
    if state.variant == TETRIO:
        return _score_tetrio(clear, combo, streak, state.multiplier)
    is_hard = 1 if clear.rows == 4 or clear.spin != NO_SPIN else 0
    own = _BY_SPIN_AND_ROWS[clear.spin, clear.rows] + min(is_hard, streak) + _BY_COMBO[min(combo, LONGEST_COMBO)]
    return ScoredClear(0, PERFECT_CLEAR if clear.empties else own, 0, combo + 1, is_hard)


@inlined
def attack_of(scored: ScoredClear) -> int:
    return scored.surge + scored.own + scored.perfect


@helper
def note_clear(state: State, clear: Clear) -> None:
    """Count a move that has been made, and leave its attack in `state.packets`. A surge goes as three packets."""
    scored = score_clear(state, clear, state.combo, state.streak)
    state.combo = scored.combo
    state.streak = scored.streak
    state.attack += attack_of(scored)
    third = (scored.surge + 1) // 3
    state.packets[0] = state.packets[1] = third
    state.packets[2] = scored.surge - 2 * third
    state.packets[3] = scored.own
    state.packets[4] = scored.perfect


@kernel
def set_frame(state: State, frame: int) -> None:
    """The multiplier is summed a frame at a time, since its rounding errors decide when an attack grows by a row."""
    if frame < state.frame:
        state.frame = 0
        state.multiplier = 1
    for _ in range(max(state.frame, _STEADY_FRAMES), frame if state.variant == TETRIO else 0):
        state.multiplier += _GROWTH
    state.frame = frame
