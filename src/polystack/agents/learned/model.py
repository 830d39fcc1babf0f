"""A learned agent's numbers, and the rules that they are for."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from polystack.agents.learned.guideline_net import guideline_layout
from polystack.agents.learned.inputs import (
    MAX_WIDTH_FOR_ROWS,
    MIN_SHARED_TOWER_WIDTH,
    Layout,
    board_layout,
    skyline_layout,
)
from polystack.agents.linear.agent import linear_policy
from polystack.errors import InputError
from polystack.game.families.family import Family
from polystack.game.rules import MIN_HEIGHT, Rules
from polystack.kernels.core.dimensions import MAX_HEIGHT
from polystack.kernels.core.layout import UNIT_BLOCK, Array, aligned_copy


class Stage(NamedTuple):
    """One stage of the search; see `kernels.policies.search`."""

    breadth: int
    inner_breadth: int
    margin: float
    threshold: float = -1e30


def outlines(rules: Rules, mirrored: bool = False) -> list[int]:
    """The piece set, whatever its names, order and rotations."""
    return sorted(piece.outline(mirrored) for piece in rules.pieces)


def as_learned(rules: Rules) -> Rules:
    """The rules that the models for this game learned under, with their usual pieces, at the same size and tap rate."""
    return Rules(rules.family.models_of, width=rules.width, height=rules.height, tap_rate=rules.tap_rate)


def has_usual_pieces(rules: Rules) -> bool:
    return outlines(rules) == outlines(as_learned(rules))


def is_symmetric(rules: Rules) -> bool:
    return outlines(rules) == outlines(rules, mirrored=True)


@dataclass
class Model:
    widths: list[int]
    height: int | None  # the rows that it sees, from the ceiling down; None for the tower
    letters: str  # only for messages
    outlines: list[int]
    screen: dict[str, float]  # the weights that pick the placements worth valuing
    stages: list[Stage]
    # A net's [input, unit], or the exact value of each numbered skyline:
    table: Array = field(default_factory=lambda: np.zeros(0, np.int16))
    output: Array = field(default_factory=lambda: np.zeros(1, np.float32))
    scale: float = 1 / 512
    # The tower's settings; see `kernels.policies.net_inputs.SkylineView`.
    bound: int = 0
    roughness_cost: float = 0.0
    early_cost: float = 0.0
    early_pieces: float = 1.0
    is_guideline: bool = False  # if so, it has no screen and no stages
    fights: str | None = None  # for a guideline net that tells who will win: the rule set that it learned on
    # Where rows clear; see `kernels.policies.net_inputs.BoardView`.
    heights: list[int] = field(default_factory=list)  # the lowest board and the tallest, if not just `height`
    sees_rows: bool = False

    @property
    def rule_set(self) -> str:
        """The name of the rule set that the model learned on."""
        return (self.fights or "guideline") if self.is_guideline else "classic" if self.height else "tower"

    @property
    def agent(self) -> str | None:
        """The class that plays by it, as "module:name", if that is not the family's `learned_agent`."""
        return None

    @property
    def is_exact(self) -> bool:
        return self.table.ndim == 1

    def quantised(self) -> Self:
        """A copy of this single-precision model, with its table in 16-bit multiples of the scale."""
        scale = max(self.scale, float(np.abs(self.table).max()) / 32000) if self.is_exact else self.scale
        table = np.clip(np.rint(self.table / scale), -32767, 32767).astype(np.int16)
        return replace(self, table=aligned_copy(table), output=aligned_copy(self.output), scale=scale)

    def suits(self, rules: Rules) -> bool:
        same_board = rules.width in self.widths and self._serves_height(rules.height)
        return same_board and outlines(rules) == self.outlines and self.can_play(rules.family)

    def can_play(self, family: Family) -> bool:
        return self.rule_set in (family.models_of, *family.other_models)

    def sees_whole(self, rules: Rules) -> bool:
        """Whether the model sees every row. Otherwise it plays by a window; see `kernels.policies.window`."""
        return (rules.height or 0) <= (self.height or 0)

    def _serves_height(self, height: int | None) -> bool:
        return self.heights[0] <= (height or 0) <= self.heights[-1] if self.heights else height == self.height

    def layout(self, rules: Rules) -> Layout:
        if self.is_guideline:
            return guideline_layout(self.fights is not None)
        # A model may stand in for other pieces than its own, and those of the usual sets are symmetric.
        symmetric = is_symmetric(rules) or outlines(rules) != self.outlines
        if self.height:
            return board_layout(rules.width, self.widths, self.height, self.sees_rows, symmetric)
        return skyline_layout(rules.width, self.widths, self.bound, symmetric)

    def _has_a_layout(self) -> bool:
        if self.height:
            return not self.sees_rows or (len(self.widths) == 1 and self.widths[0] <= MAX_WIDTH_FOR_ROWS)
        return len(self.widths) == 1 or min(self.widths) >= MIN_SHARED_TOWER_WIDTH

    def check_fit(self, rules: Rules) -> None:
        """Refuse a model from a file whose sizes are not those that the kernels would read under rules that it suits."""
        linear_policy(rules, self.screen)
        if not (self.stages or self.is_guideline):
            raise InputError("it has no stages")
        if self.height and not MIN_HEIGHT <= self.height <= MAX_HEIGHT:
            raise InputError(f"the rows that it sees must number {MIN_HEIGHT} to {MAX_HEIGHT}")
        if self.is_exact:
            fits = not self.height and len(self.table) == (2 * self.bound + 1) ** (rules.width - 1)
        elif not self._has_a_layout():
            fits = False
        else:
            units = len(self.output) - 1
            fits = units > 0 and units % UNIT_BLOCK == 0 and self.table.shape == (len(self.layout(rules).mirror), units)
        if not fits:
            raise InputError("its table has the wrong size")

    def __str__(self) -> str:
        if self.is_guideline:
            return "the versus and tetrio rules" if self.fights else "the guideline, versus and tetrio rules"
        size = f"the tower at width {_range_text(self.widths)}"
        if self.height:
            size = f"line clearing on {_range_text(self.widths)} x {_range_text(self.heights or [self.height])}"
        return f"{size} with pieces {self.letters}"


def _range_text(numbers: list[int]) -> str:
    return f"{numbers[0]}" if numbers[0] == numbers[-1] else f"{numbers[0]} to {numbers[-1]}"
