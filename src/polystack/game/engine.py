"""What all the boards of one rule set share."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from polystack.game.moves import move_of
from polystack.game.rules import Rules
from polystack.game.tables import tables_for
from polystack.kernels.core.afterstates import clearing_afterstates, tower_afterstates
from polystack.kernels.core.layout import ACTION, Scratch, new_scratch
from polystack.kernels.core.picture import place


class Engine(threading.local):
    """The kernels' tables, each piece's distinct moves in lane order, and a scratch for each thread."""

    def __init__(self, rules: Rules) -> None:
        self.tables = tables_for(rules)
        self.scratch: Scratch = new_scratch(self.tables)
        self.feature_columns = {name: column for column, name in enumerate(rules.features)}
        lanes = zip(self.tables.placements, self.tables.counts, strict=True)
        self.moves = [tuple(map(move_of, fields[ACTION, :count])) for fields, count in lanes]
        self.move_arrays = [np.array(moves) for moves in self.moves]
        for array in self.move_arrays:
            array.flags.writeable = False
        self.place = self._direct("place", place)
        self.afterstates = self._direct("afterstates", clearing_afterstates if rules.clears else tower_afterstates)

    def _direct(self, name: str, kernel: Any) -> Callable[..., Any]:
        """A kernel that, once called, gives way to its machine code for those types of argument.

        Finding the types takes longer than the work, and under one rule set they never change.
        """

        def first_call(*arguments: Any) -> Any:
            types = tuple(map(kernel.typeof_pyval, arguments))
            # `compile` waits for any other thread that is compiling, even if it has nothing to do itself.
            setattr(self, name, kernel.get_overload(types) if types in kernel.signatures else kernel.compile(types))
            return getattr(self, name)(*arguments)

        return first_call


engine_for = lru_cache(maxsize=128)(Engine)
