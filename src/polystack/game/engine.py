"""What all the boards of one rule set share."""

import threading
from functools import lru_cache

import numpy as np

from polystack.game.moves import move_of
from polystack.game.rules import Rules
from polystack.game.tables import tables_for
from polystack.kernels.layout import ACTION, Scratch, new_scratch


class Engine(threading.local):
    """The kernels' tables, each piece's distinct moves in lane order, and a scratch for each thread."""

    def __init__(self, rules: Rules) -> None:
        self.tables = tables_for(rules)
        self.scratch: Scratch = new_scratch(self.tables)
        lanes = zip(self.tables.placements, self.tables.counts, strict=True)
        self.moves = [tuple(map(move_of, fields[ACTION, :count])) for fields, count in lanes]
        self.move_arrays = [np.array(moves) for moves in self.moves]
        for array in self.move_arrays:
            array.flags.writeable = False


engine_for = lru_cache(maxsize=128)(Engine)
