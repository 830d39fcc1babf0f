"""A small bot for the Tetris Bot Protocol. It needs only the standard library.

    polystack play --rules versus --agent tbp:examples/tbp_bot.py --opponent dt10 --think 0

It drops the current piece or the one that holding brings straight down, and suggests the tidiest results first. The
frontend plays the first of them that is legal. `cost` is the function to improve.
"""

import json
import sys
from itertools import pairwise

WIDTH = 10
FACINGS = ["north", "east", "south", "west"]
NORTH = {  # cells around the centre
    "I": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "O": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "T": [(-1, 0), (0, 0), (1, 0), (0, 1)],
    "L": [(-1, 0), (0, 0), (1, 0), (1, 1)],
    "J": [(-1, 0), (0, 0), (1, 0), (-1, 1)],
    "S": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "Z": [(-1, 1), (0, 1), (0, 0), (1, 0)],
}


def cells_at(location):
    cells = NORTH[location["type"]]
    for _ in range(FACINGS.index(location["orientation"])):
        cells = [(y, -x) for x, y in cells]
    return {(location["x"] + x, location["y"] + y) for x, y in cells}


def heights_of(stack):
    heights = [0] * WIDTH
    for x, y in stack:
        heights[x] = max(heights[x], y + 1)
    return heights


def drops(stack, piece):
    heights = heights_of(stack)
    for facing in FACINGS:
        for column in range(WIDTH):
            location = {"type": piece, "orientation": facing, "x": column, "y": 0}
            cells = cells_at(location)
            if all(0 <= x < WIDTH for x, _ in cells):
                yield location | {"y": max(heights[x] - y for x, y in cells)}


def after(stack, location):
    cells = cells_at(location)
    stack = stack | cells
    full = {y for _, y in cells if all((x, y) in stack for x in range(WIDTH))}
    return {(x, y - sum(row < y for row in full)) for x, y in stack if y not in full} if full else stack


def cost(stack):
    heights = heights_of(stack)
    holes, bumpiness = sum(heights) - len(stack), sum(abs(left - right) for left, right in pairwise(heights))
    return 6 * holes + bumpiness + sum(heights)


def say(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def main():
    say("info", name="tbp_bot.py", version="1", author="polystack", features=[])
    stack, queue, hold = set(), [], None
    for line in sys.stdin:
        message = json.loads(line)
        match message["type"]:
            case "rules":
                say("ready")
            case "start":
                stack = {(x, y) for y, row in enumerate(message["board"]) for x, cell in enumerate(row) if cell}
                queue, hold = message["queue"], message["hold"]
            case "suggest":
                pieces = [queue[0], hold] if hold else queue[:2]
                locations = [location for piece in pieces for location in drops(stack, piece)]
                locations.sort(key=lambda location: cost(after(stack, location)))
                say("suggestion", moves=[{"location": location, "spin": "none"} for location in locations])
            case "play":
                location, current = message["move"]["location"], queue.pop(0)
                if location["type"] != current:  # so it was held
                    if hold is None:
                        queue.pop(0)
                    hold = current
                stack = after(stack, location)
            case "new_piece":
                queue.append(message["piece"])
            case "quit":
                break


if __name__ == "__main__":
    main()
