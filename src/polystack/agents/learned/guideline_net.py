"""Where the guideline game's inputs have their rows in a net's table, and which row is each one's mirror image."""

from itertools import pairwise

import numpy as np

from polystack.agents.learned.inputs import Layout
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.geometry import LETTERS
from polystack.kernels.guideline.searching import fight_inputs, inputs

_MIRRORED_PIECES = [LETTERS.index(letter) for letter in LETTERS.translate(str.maketrans("jlsz", "ljzs"))]


def rows_by_family(is_for_fights: bool) -> dict[str, Array]:
    """Each family's rows of the table, indexed by the digits of its code."""
    return {
        name: np.arange(start, stop).reshape(digits)
        for part in (inputs, fight_inputs)[: 1 + is_for_fights]
        for (name, digits), (start, stop) in zip(part.FAMILIES.items(), pairwise(part.STARTS), strict=True)
    }


def guideline_layout(is_for_fights: bool) -> Layout:
    """The net treats the game as symmetric, though the spawn and the I piece's kicks are not quite so."""
    rows = rows_by_family(is_for_fights)
    pieces = [0, *(1 + piece for piece in _MIRRORED_PIECES)]  # 0 is for none
    mirrored = rows | {
        "surface": rows["surface"].swapaxes(0, 1),
        "heights": rows["heights"][::-1],
        "steps": np.flip(rows["steps"]).transpose(0, 3, 2, 1),
        "hole": rows["hole"].swapaxes(0, 1),
        "pieces": rows["pieces"][np.ix_(pieces, pieces)],
    }
    if is_for_fights:
        mirrored["slots"] = rows["slots"][[*_MIRRORED_PIECES, -1]]  # the last is for a T that spins fully
    starts = np.cumsum([0, *(each.size for each in rows.values())])
    return Layout(starts, np.concatenate([each.ravel() for each in mirrored.values()]).astype(np.int32))
