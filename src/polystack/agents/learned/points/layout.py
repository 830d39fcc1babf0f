"""Where each input of `kernels.points.inputs` has its row in a net's table."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from polystack.agents.learned.inputs import places_of
from polystack.kernels.core.dimensions import MAX_WIDTH, MOST_KINDS
from polystack.kernels.core.layout import Array, aligned_zeros
from polystack.kernels.points import inputs

SITUATIONS = 40


class PointsLayout(NamedTuple):
    starts: Array  # [mode, family, column]
    families: Array  # [row]
    modes: Array  # [row]: whose it is; those that the modes share are the first's


def _codes_and_spans(levels: int) -> dict[int, tuple[int, int]]:
    """For each family, the number of its codes, and the columns of a window whose place matters to it, or 0."""
    return {
        inputs.LEVEL: (levels * inputs.PIT_DEPTHS, 1),
        inputs.STEPS: ((2 * inputs.STEP + 1) ** 3, 4),
        inputs.TOP: (1 << 10, 0),
        inputs.CAVE: (3 << 10, 0),
        inputs.BURIED: (8 * 4, 1),
        inputs.ROW: ((inputs.MOST_LACKING + 1) * 4 * 2, 0),
        inputs.WELL: ((inputs.MOST_READY + 1) * 4, 1),
        inputs.REACH: (2 * levels**2, 0),
        inputs.COLOUR: (inputs.MOST_SURPLUS + 1, 0),
        inputs.HELD: (MOST_KINDS + 1, 0),
        inputs.SITUATION: (SITUATIONS, 0),
    }


def points_layout(width: int, widths: list[int], rows_seen: int, modes: int, by_mode: Collection[int]) -> PointsLayout:
    """Each mode has rows of its own for the families `by_mode`."""
    starts = aligned_zeros((modes, inputs.FAMILIES, MAX_WIDTH), np.int32)
    is_shared = len(widths) > 1
    blocks = []
    used = 0
    for family, (codes, span) in _codes_and_spans(rows_seen + 1).items():
        places = sorted({place for each in widths for place in places_of(each, span, is_shared)}) if span else []
        offsets = np.zeros(MAX_WIDTH, np.int32)
        for x, place in enumerate(places_of(width, span, is_shared) if span else []):
            offsets[x] = codes * places.index(place)
        for mode in range(modes if family in by_mode else 1):
            starts[mode:, family] = used + offsets
            blocks.append((family, mode, codes * max(len(places), 1)))
            used += blocks[-1][-1]
    families, owners, sizes = np.transpose(blocks)
    return PointsLayout(starts, families.repeat(sizes), owners.repeat(sizes))
