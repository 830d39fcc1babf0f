"""The guideline game played slowly, on sets of cells, straight from docs/guideline.md. It shares no code with polystack.

A piece is at (x, y, facing): its centre, and its quarter turns clockwise.
"""

from typing import NamedTuple

NORTH = {
    "i": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "o": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "t": [(-1, 0), (0, 0), (1, 0), (0, 1)],
    "l": [(-1, 0), (0, 0), (1, 0), (1, 1)],
    "j": [(-1, 0), (0, 0), (1, 0), (-1, 1)],
    "s": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "z": [(-1, 1), (0, 1), (0, 0), (1, 0)],
}
USUAL = [
    [(0, 0)] * 5,
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
    [(0, 0)] * 5,
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
]
OFFSETS = {
    "i": [
        [(0, 0), (-1, 0), (2, 0), (-1, 0), (2, 0)],
        [(-1, 0), (0, 0), (0, 0), (0, 1), (0, -2)],
        [(-1, 1), (1, 1), (-2, 1), (1, 0), (-2, 0)],
        [(0, 1), (0, 1), (0, 1), (0, -1), (0, 2)],
    ],
    "o": [[(0, 0)], [(0, -1)], [(-1, -1)], [(-1, 0)]],
}
ATTACK = {"none": [0, 0, 1, 2, 4], "mini": [0, 0, 1, 2], "full": [0, 2, 4, 6]}
COMBO = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4]


def around(x, y, facing, offsets):
    for _ in range(facing):
        offsets = [(dy, -dx) for dx, dy in offsets]
    return [(x + dx, y + dy) for dx, dy in offsets]


def cells_at(piece, place):
    return frozenset(around(*place, NORTH[piece]))


def is_solid(stack, x, y):
    return not 0 <= x < 10 or y < 0 or (x, y) in stack


def fits(stack, piece, place):
    return not any(is_solid(stack, x, y) or y >= 40 for x, y in cells_at(piece, place))


def spawn(stack, piece):
    return next((place for place in [(4, 19, 0), (4, 20, 0)] if fits(stack, piece, place)), None)


def turn(stack, piece, place, way):
    """Where a quarter turn leads and with what spin, or None. `way` is 1 for clockwise, or else -1."""
    x, y, facing = place
    table, new = OFFSETS.get(piece, USUAL), (facing + way) % 4
    for test, ((old_x, old_y), (new_x, new_y)) in enumerate(zip(table[facing], table[new], strict=True)):
        if fits(stack, piece, target := (x + old_x - new_x, y + old_y - new_y, new)):
            corners = [is_solid(stack, *cell) for cell in around(*target, [(-1, 1), (1, 1), (-1, -1), (1, -1)])]
            if piece != "t" or sum(corners) < 3:
                return target, "none"
            return target, "full" if all(corners[:2]) or test == 4 else "mini"
    return None


def shift(stack, piece, place, dx, dy):
    target = (place[0] + dx, place[1] + dy, place[2])
    return (target, "none") if fits(stack, piece, target) else None


def placements(stack, piece):
    """The set of (cells, spin)."""
    start = spawn(stack, piece)
    reached, waiting = {(start, "none")} if start else set(), [start] if start else []
    places = set(waiting)
    while waiting:
        place = waiting.pop()
        steps = [shift(stack, piece, place, *step) for step in [(-1, 0), (1, 0), (0, -1)]]
        for found in filter(None, [*steps, turn(stack, piece, place, 1), turn(stack, piece, place, -1)]):
            reached.add(found)
            if found[0] not in places:
                places.add(found[0])
                waiting.append(found[0])
    return {(cells_at(piece, place), spin) for place, spin in reached if not shift(stack, piece, place, 0, -1)}


class Outcome(NamedTuple):
    stack: frozenset
    attack: int
    combo: int
    back_to_back: bool


def lock(stack, cells, spin, combo, back_to_back):
    stack = stack | cells
    full = [y for y in range(40) if all((x, y) in stack for x in range(10))]
    if not full:
        return Outcome(stack, 0, 0, back_to_back)
    stack = frozenset((x, y - sum(row < y for row in full)) for x, y in stack if y not in full)
    is_difficult = len(full) == 4 or spin != "none"
    attack = ATTACK[spin][len(full)] + (is_difficult and back_to_back) + (COMBO[combo] if combo < len(COMBO) else 5)
    return Outcome(stack, attack if stack else 10, combo + 1, is_difficult)


def cancel(pending, attack):
    """The attacks that still rise, and the rows that are sent. It goes a row at a time."""
    pending = list(pending)
    while attack and pending:
        attack, pending[0] = attack - 1, pending[0] - 1
        pending = [rows for rows in pending if rows]
    return pending, attack


def _word(key, n):
    mixed = (key + (n + 1) * 0x9E3779B97F4A7C15) % 2**64
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
    return mixed ^ mixed >> 31


def holes(seed, risen, rows):
    """Those of one attack, after `risen` rows in the game so far."""
    key, found = _word(_word(seed, 0), 3), []
    for n in range(risen, risen + rows):
        column, chance = _word(key, 2 * n) >> 32, _word(key, 2 * n + 1) / 2**64
        if not found:
            found.append(column * 10 >> 32)
        else:
            found.append((found[-1] + 1 + (column * 9 >> 32)) % 10 if chance < 0.3 else found[-1])
    return found


def raised(stack, hole):
    return frozenset({(x, y + 1) for x, y in stack} | {(x, 0) for x in range(10) if x != hole})
