"""A game's figures and its ending as one record of an array, which is how runs of games are kept."""

from typing import Any

import numpy as np

from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import MILESTONES, Array, State
from polystack.text import phrase

FAULTS = (phrase("illegal"), phrase("malformed"), phrase("timeout"), phrase("crash"))  # the verdicts of an `AgentError`
ENDS = ("limit", "overflow", *FAULTS, "won")  # `end` in a record is a place in this,
UNFINISHED = -1  # or this
LIMIT = ENDS.index("limit")
OVERFLOW = ENDS.index("overflow")
WON = ENDS.index("won")

FIGURES = ["seed", "pieces", "lines", "height", "cells", "holes", "end"]
GUIDELINE_FIGURES = ["attack", "half_points"]  # the second only in a fight
FIGHT_FIGURES = ["garbage_cleared", "frames"]  # the second is how long the game took
GAME = np.dtype(
    [
        *((name, np.int64) for name in FIGURES + GUIDELINE_FIGURES + FIGHT_FIGURES),
        ("clears", np.int64, PIECE_SPAN),
        ("points", np.int64),  # these two are as in a state
        ("milestones", np.int64, MILESTONES),
    ]
)


def is_fault(ends: Any) -> Any:
    """Of a record's `end`, or of an array of them."""
    return (ends > OVERFLOW) & (ends != WON)


def blank_records(seeds: range) -> Array:
    games = np.zeros(len(seeds), GAME)
    games["seed"] = seeds.start + seeds.step * np.arange(len(seeds))
    games["end"] = UNFINISHED
    return games


def fill_record(record: Array, state: State, end: str | None) -> None:
    """Note a board's figures, or those of many. `end` is None for a game that is unfinished."""
    record["pieces"] = state["pieces"]
    record["lines"] = state["lines"]
    record["height"] = state["top"]
    record["cells"] = state["cells"]
    record["holes"] = state["heights"].sum(axis=-1) - state["cells"]
    record["clears"] = state["clears"]
    record["points"] = state["points"]
    record["milestones"] = state["milestones"]
    record["attack"] = state["attack"]
    record["garbage_cleared"] = state["garbage_cleared"]
    record["end"] = UNFINISHED if end is None else ENDS.index(end)
