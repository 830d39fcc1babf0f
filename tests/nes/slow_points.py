"""The net of points on a grid of cells, in plain Python. Its inputs are part of the model format."""

import numpy as np

from polystack.kernels.points import inputs


def clip(value, low, high):
    return min(max(value, low), high)


def bits(cells):
    return sum(int(cell) << k for k, cell in enumerate(cells))


def codes(grid, floor, levels):
    """(family, column, code) for each input that describes the board `grid[row, column]`."""
    width = grid.shape[1]

    def is_full(x, y):
        return y < 0 or not 0 <= x < width or (y < len(grid) and grid[y, x])

    heights = [max((y + 1 for y in range(len(grid)) if grid[y, x]), default=0) for x in range(width)]
    holes = [[y for y in range(heights[x]) if not grid[y, x]] for x in range(width)]
    beside = [32, *heights, 32]
    lacking = [sum(not is_full(x, y) for x in range(width)) - 1 for y in range(len(grid) + 10)]
    well = max(x for x in range(width) if heights[x] == min(heights))
    for y in range(max(heights)):
        covered = sum(y in column for column in holes)
        yield inputs.ROW, 0, (min(lacking[y], 9) * 4 + min(covered, 3)) * 2 + (y >= heights[well])
    for x, height in enumerate(heights):
        yield inputs.LEVEL, x, (height + floor) * 4 + clip(min(beside[x], beside[x + 2]) - height, 0, 3)
        if x + 3 < width:
            yield inputs.STEPS, x, int(np.clip(np.diff(heights[x : x + 4]) + 3, 0, 6) @ [49, 7, 1])
        sides = bits(is_full(side, height + k) for side in (x + 1, x - 1) for k in range(3))
        near = [min(lacking[y], 3) if y < max(heights) else 3 for y in (height, height + 1)]
        yield inputs.TOP, x, sides << 4 | bits([near[0] & 1, near[1] & 1, near[0] >> 1, near[1] >> 1])
        if holes[x]:
            at = holes[x][-1]
            around = [(x, at - 2), (x, at - 1), *((side, at + k) for side in (x + 1, x - 1) for k in range(-1, 3))]
            yield (
                inputs.CAVE,
                x,
                ((beside[x] <= at) + (beside[x + 2] <= at)) << 10 | bits(is_full(*xy) for xy in around),
            )
            yield inputs.BURIED, x, clip(height - at - 2, 0, 7) * 4 + min(len(holes[x]) - 1, 3)
    yield inputs.REACH, 0, (max(heights[1 : width // 2 + 1]) + floor) * levels + heights[0] + floor
    yield inputs.REACH, 0, (levels + max(heights[width // 2 : -1]) + floor) * levels + heights[-1] + floor
    ready = next(k for k in range(9) if k == 8 or lacking[heights[well] + k])
    yield inputs.WELL, well, ready * 4 + min(sum(map(bool, holes)), 3)
    yield inputs.COLOUR, 0, min(abs(sum(height % 2 * (-1) ** x for x, height in enumerate(heights))), 7)


def gains_and_risks(model, grid, mode, situation, held):
    """For each piece that may come next. `held` counts from 1."""
    starts = model.points_layout(grid.shape[1]).starts[mode]
    found = [*codes(grid, model.height - len(grid), model.height + 1), (inputs.HELD, 0, held)]
    rows = [starts[family, x] + code for family, x, code in [*found, (inputs.SITUATION, 0, situation)]]
    hidden = model.table[rows].sum(axis=0) * model.scale
    slopes = hidden.clip(0, 1)
    gains, log_odds = np.split(np.append(slopes * (hidden - slopes / 2), 1) @ model.heads[mode], 2)
    odds = (1 + log_odds.clip(-16, 16) / 64) ** 64
    return gains, odds / (1 + odds)
