"""A game's figures and its ending as one record of an array, which is how runs of games are kept."""

import numpy as np

from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import Array, State

FAULTS = ("illegal", "malformed", "timeout", "crash")  # the verdicts of an `AgentError`
ENDS = ("limit", "overflow", *FAULTS)  # `end` in a record is a place in this,
UNFINISHED = -1  # or this
LIMIT, OVERFLOW = ENDS.index("limit"), ENDS.index("overflow")

FIGURES = ["seed", "pieces", "lines", "height", "cells", "holes", "end"]
GAME = np.dtype([*((name, np.int64) for name in FIGURES), ("clears", np.int64, PIECE_SPAN)])


def blank_records(seeds: range) -> Array:
    games = np.zeros(len(seeds), GAME)
    games["seed"] = seeds.start + seeds.step * np.arange(len(seeds))
    games["end"] = UNFINISHED
    return games


def fill_record(record: Array, state: State, end: str | None) -> None:
    """Note a board's figures, or those of many. `end` is None for a game that is unfinished."""
    record["pieces"], record["lines"], record["height"] = state["pieces"], state["lines"], state["top"]
    record["cells"], record["holes"] = state["cells"], state["heights"].sum(axis=-1) - state["cells"]
    record["clears"] = state["clears"]
    record["end"] = UNFINISHED if end is None else ENDS.index(end)
