"""A minimal player for the tower contest. It needs nothing but Python.

polystack judge -- examples/bot.py
"""

import sys

# The rows of each piece at 0 degrees, from the top.
DRAWINGS = {"o": "## ##", "j": "#.. ###", "l": "..# ###", "s": ".## ##.", "z": "##. .##", "i": "####", "t": ".#. ###"}


def rotations(piece):
    """The degrees and the cells (x, y), with y rising, of each quarter turn counter-clockwise."""
    rows = DRAWINGS[piece].split()[::-1]
    cells = [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]
    for degrees in (0, 90, 180, 270):
        yield degrees, cells
        top = max(y for _, y in cells)
        cells = [(top - y, x) for x, y in cells]


def drop(heights, cells, left):
    """The columns' heights once the cells have fallen with their left edge in column `left`, from 0."""
    row = max(heights[left + x] - y for x, y in cells)
    after = list(heights)
    for x, y in cells:
        after[left + x] = max(after[left + x], row + y + 1)
    return after


def cost(heights):
    """Lower is better: it punishes covered gaps (by the sum), steps between neighbours, and columns left behind."""
    lowest = min(heights)
    steps = sum(abs(heights[x] - heights[x + 1]) for x in range(len(heights) - 1))
    return 40 * sum(heights) + 8 * steps + sum((height - lowest) ** 2 for height in heights)


def main():
    heights = []
    for line in sys.stdin:  # the game ends when the input closes
        word, value = line.split()[:2]
        if word == "start":
            heights = [0] * int(value)
            continue
        options = [
            (drop(heights, cells, left), left, degrees)
            for degrees, cells in rotations(value)
            for left in range(len(heights) - max(x for x, _ in cells))
        ]
        heights, left, degrees = min(options, key=lambda option: cost(option[0]))
        print("pos", left + 1, degrees, flush=True)  # without the flush, the judge waits in vain


if __name__ == "__main__":
    main()
