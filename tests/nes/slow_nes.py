"""The NES game frame by frame, on plain sets of cells. It shares nothing with the kernels."""

from functools import cache
from itertools import product

ARMS = {
    "t": [(-1, 0), (1, 0), (0, -1)],
    "j": [(-1, 0), (1, 0), (1, -1)],
    "l": [(-1, 0), (1, 0), (-1, -1)],
    "z": [(-1, 0), (0, -1), (1, -1)],
    "s": [(1, 0), (-1, -1), (0, -1)],
    "i": [(-2, 0), (-1, 0), (1, 0)],
    "o": [(-1, 0), (-1, -1), (0, -1)],
}
FRAMES_A_ROW = [48, 43, 38, 33, 28, 23, 18, 13, 8, 6, 5, 5, 5, 4, 4, 4, 3, 3, 3] + [2] * 10 + [1] * 10
GAPS = {30: 2, 20: 3, 15: 4, 12: 5}
CHANCES = {
    "t": [1, 5, 6, 5, 5, 5, 5],
    "j": [6, 1, 5, 5, 5, 5, 5],
    "z": [5, 6, 1, 5, 5, 5, 5],
    "o": [5, 5, 5, 2, 5, 5, 5],
    "s": [5, 5, 5, 5, 2, 5, 5],
    "l": [6, 5, 5, 5, 5, 1, 5],
    "i": [5, 5, 5, 5, 6, 5, 1],
}
SPAWN = 5, 19, 0  # x, y, and the turns made clockwise

# Each tuck is the (shift, turn) of one frame, or of two in a row.
_SHIFTS = [(-1, 0), (1, 0)]
_TURNS = [(0, -1), (0, 1)]
TUCKS = [
    *([press] for press in [*_SHIFTS, *_TURNS, *product((-1, 1), repeat=2)]),
    *map(list, product(_SHIFTS, _TURNS)),
    *map(list, product(_TURNS, _SHIFTS)),
]


def level_after(start, lines):
    level, next_rise = start, min(10 * start + 10, max(100, 10 * start - 50))
    while lines >= next_rise:
        level, next_rise = level + 1, next_rise + 10
    return level


def rows_after_frame(level, frame):
    return 2 if level >= 39 else int((frame + 1) % FRAMES_A_ROW[level] == 0)


@cache
def cells_at(piece, x, y, turns):
    quarters = {"o": 0, "i": turns % 2, "s": -(turns % 2), "z": -(turns % 2)}.get(piece, turns) % 4
    arms = ARMS[piece]
    for _ in range(quarters):
        arms = [(dy, -dx) for dx, dy in arms]
    return frozenset((x + dx, y + dy) for dx, dy in [(0, 0), *arms])


def fit_test(stack, piece):
    return cache(lambda *spot: all(0 <= x < 10 and y >= 0 and (x, y) not in stack for x, y in cells_at(piece, *spot)))


def placements(stack, piece, level, tap_rate):
    """An agent's, each as its cells."""
    fits = fit_test(stack, piece)
    gap = GAPS[tap_rate]

    def one_frame(spot, rows, press):
        """The spot after it and whether the piece has locked; or None if an input does not fit."""
        x, y, turns = spot[0] + press[0], spot[1], spot[2]
        if not (fits(x, y, turns) and fits(x, y, turns := (turns + press[1]) % 4)):
            return None
        for _ in range(rows):
            if not fits(x, y - 1, turns):
                return (x, y, turns), True
            y -= 1
        return (x, y, turns), False

    def play(spot, falls, presses):
        """As `one_frame`, for a press on each of some frames."""
        after = spot, False
        for rows, press in zip(falls, presses, strict=False):
            if after[1] or not (after := one_frame(after[0], rows, press)):
                return None
        return after

    @cache
    def rest(x, y, turns):
        return rest(x, y - 1, turns) if fits(x, y - 1, turns) else cells_at(piece, x, y, turns)

    @cache
    def tucked(spot, *falls):
        return {rest(*after[0]) for tuck in TUCKS if (after := play(spot, falls, tuck))}

    falls = [rows_after_frame(level, frame) for frame in range(30 * FRAMES_A_ROW[min(level, 29)])]
    first_turns = (-1, 0, 1, 2) if piece in "tjl" else (-1, 0, 1)  # two would bring any other back to its first facing
    found = set()
    for shifts, turns in product(range(-5, 6), first_turns) if fits(*SPAWN) else ():
        taps = max(abs(shifts), abs(turns))
        presses = [(0, 0)] * (taps * gap)
        for tap in range(taps):
            presses[tap * gap] = [(tap < abs(due)) * (-1 if due < 0 else 1) for due in (shifts, turns)]
        presses = presses[: (taps - 1) * gap + 1]
        if not (tapped := play(SPAWN, falls, presses)):
            continue
        spot, is_locked = tapped
        found.add(rest(*spot))
        frame = len(presses)
        while not is_locked:
            if frame >= taps * gap:
                found |= tucked(spot, *falls[frame : frame + 2])
            spot, is_locked = one_frame(spot, falls[frame], (0, 0))
            frame += 1
    return {cells for cells in found if max(y for _, y in cells) < 20}


def steered(stack, piece):
    """A person's."""
    fits = fit_test(stack, piece)
    seen, frontier = set(), [SPAWN]
    while frontier:
        x, y, turns = spot = frontier.pop()
        if spot not in seen and fits(*spot):
            seen.add(spot)
            frontier += [(x - 1, y, turns), (x + 1, y, turns), (x, y - 1, turns)]
            frontier += [(x, y, (turns + 1) % 4), (x, y, (turns - 1) % 4)]
    return {cells_at(piece, x, y, turns) for x, y, turns in seen if not fits(x, y - 1, turns)}
