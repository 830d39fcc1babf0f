# A starter program. It reads, drops the pieces and answers; the idea is left to you, in the function cost.

import sys

# Each piece at 0, 90, 180 and 270 degrees. The rows go from the top, and # is a cell.
DRAWINGS = {
    "o": ["##/##", "##/##", "##/##", "##/##"],
    "j": ["#../###", ".#/.#/##", "###/..#", "##/#./#."],
    "l": ["..#/###", "##/.#/.#", "###/#..", "#./#./##"],
    "s": [".##/##.", "#./##/.#", ".##/##.", "#./##/.#"],
    "z": ["##./.##", ".#/##/#.", "##./.##", ".#/##/#."],
    "i": ["####", "#/#/#/#", "####", "#/#/#/#"],
}


class Board:
    def __init__(self, heights):
        self.heights = heights  # of each column


# A drawing's cells. x goes to the right and y upwards, from 0.
def cells_of(drawing):
    rows = reversed(drawing.split("/"))
    return [(x, y) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark == "#"]


# The row where the bottom of the piece stops, if its left edge is in column left. Both count from 0.
def landing_row(board, cells, left):
    return max(board.heights[left + x] - y for x, y in cells)


# A copy of the board, with the piece on it.
def drop(board, cells, left, row):
    after = Board(list(board.heights))
    for x, y in cells:
        after.heights[left + x] = max(after.heights[left + x], row + y + 1)
    return after


# YOUR IDEA GOES HERE. The move with the lowest cost is played. So far, only the row where it lands counts.
def cost(before, after, row):
    steps = 0
    for x in range(len(after.heights) - 1):
        steps += abs(after.heights[x] - after.heights[x + 1])
    return 5 * sum(after.heights) + steps + 2 * row


# Try every rotation in every column, answer with the cheapest, and return the board after it.
def play(board, letter):
    best = None
    for turns, drawing in enumerate(DRAWINGS[letter]):
        cells = cells_of(drawing)
        span = 1 + max(x for x, y in cells)
        for left in range(len(board.heights) - span + 1):
            row = landing_row(board, cells, left)
            after = drop(board, cells, left, row)
            price = cost(board, after, row)
            if best is None or price < best[0]:
                best = (price, left, turns, after)
    price, left, turns, after = best
    # The judge counts columns from 1, and sees nothing until the output is flushed.
    print("pos", left + 1, 90 * turns, flush=True)
    return after


# The game ends when the input closes.
def main():
    for line in sys.stdin:
        words = line.split()
        if words[0] == "start":
            width = int(words[1])
            board = Board([0] * width)
        else:
            board = play(board, words[1])


if __name__ == "__main__":
    main()
