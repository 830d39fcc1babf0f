"""What each move would lead to, as NumPy arrays."""

from functools import cached_property

import numpy as np

from polystack.errors import InputError
from polystack.game.engine import Engine
from polystack.game.moves import Move
from polystack.game.rules import Rules
from polystack.kernels.afterstates import clearing_afterstates, tower_afterstates
from polystack.kernels.layout import PIECE_SPAN, Array, State


class Afterstates:
    """The distinct placements of one piece. Every array has one entry per placement along its first axis.

    `moves` holds (column, degrees). `features` has a column for each name in `Rules.features`, and `self[name]` is
    that column. Where `loses` is set, the piece is shown where it rests and no row has cleared.
    """

    def __init__(self, rules: Rules, engine: Engine, state: State, piece: int) -> None:
        self._rules = rules
        self._moves = engine.moves[piece]
        count = len(self._moves)
        self.moves: Array = engine.move_arrays[piece]
        self.features: Array = np.empty((count, len(rules.features)))
        self.loses: Array = np.zeros(count, bool)
        if rules.height:
            self._rows = np.zeros((count, rules.height + PIECE_SPAN), np.uint32)
            clearing_afterstates(state, piece, engine.tables, engine.scratch, self.features, self.loses, self._rows)
        else:
            self.heights = np.empty((count, rules.width), np.int64)
            tower_afterstates(state, piece, engine.tables, engine.scratch, self.features, self.heights)

    def __len__(self) -> int:
        return len(self._moves)

    def __getitem__(self, feature: str) -> Array:
        if feature not in self._rules.features:
            raise InputError(f"there is no feature {feature!r}; these rules have {', '.join(self._rules.features)}")
        return self.features[:, self._rules.features.index(feature)]

    def _all_cells(self) -> Array:
        return (self._rows[:, :, None] >> np.arange(self._rules.width, dtype=np.uint32) & 1).astype(bool)

    @cached_property
    def cells(self) -> Array:
        """`cells[placement, row, column]`, true where full, with row 0 at the floor."""
        if not self._rules.clears:
            raise InputError("the tower's afterstates have heights, not cells")
        return self._all_cells()[:, : self._rules.height]

    @cached_property
    def heights(self) -> Array:
        """`heights[placement, column]`."""
        levels = np.arange(1, self._rows.shape[1] + 1)[:, None]
        heights: Array = (self._all_cells() * levels).max(axis=1)
        return heights

    def best(self, scores: Array) -> Move:
        """The move with the highest score among those that do not lose, if there are any; of equals, the first."""
        if np.shape(scores) != self.loses.shape:
            raise InputError(f"expected one score for each of the {len(self)} placements, not shape {np.shape(scores)}")
        safe = np.flatnonzero(~self.loses)
        return self._moves[safe[np.asarray(scores)[safe].argmax()] if len(safe) else 0]
