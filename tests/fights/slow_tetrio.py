"""TETR.IO's rules played slowly, on sets of cells, straight from docs/fights.md. It shares no code with polystack."""

import math
from dataclasses import dataclass, field

from guideline import slow_rules
from guideline.slow_rules import ATTACK, OFFSETS, USUAL, around, cells_at, fits, is_solid, shift

NORTH, EAST, SOUTH, WEST = range(4)
HALF_TURNS = {
    (NORTH, SOUTH): [(0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0)],
    (SOUTH, NORTH): [(0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0)],
    (EAST, WEST): [(1, 0), (1, 2), (1, 1), (0, 2), (0, 1)],
    (WEST, EAST): [(-1, 0), (-1, 2), (-1, 1), (0, 2), (0, 1)],
}
I_TURNS = {
    (NORTH, EAST): [(1, 0), (-2, 0), (-2, -1), (1, 2)],
    (NORTH, WEST): [(-1, 0), (2, 0), (2, -1), (-1, 2)],
    (SOUTH, EAST): [(-2, 0), (1, 0), (-2, 1), (1, -2)],
    (SOUTH, WEST): [(2, 0), (-1, 0), (2, 1), (-1, -2)],
    (EAST, NORTH): [(-1, 0), (2, 0), (-1, -2), (2, 1)],
    (WEST, NORTH): [(1, 0), (-2, 0), (1, -2), (-2, 1)],
    (EAST, SOUTH): [(-1, 0), (2, 0), (-1, 2), (2, -1)],
    (WEST, SOUTH): [(1, 0), (-2, 0), (1, 2), (-2, -1)],
    (NORTH, SOUTH): [(0, 1)],
    (SOUTH, NORTH): [(0, -1)],
    (EAST, WEST): [(1, 0)],
    (WEST, EAST): [(-1, 0)],
}


def spawn(stack, piece, has_cleared):
    return next(
        ((4, y, NORTH) for y in range(21, 40 if has_cleared else 22) if fits(stack, piece, (4, y, NORTH))), None
    )


def kicks(piece, old, new):
    if piece in "io":
        return I_TURNS[old, new] if piece == "i" else []
    quarter = [(a - c, b - d) for (a, b), (c, d) in zip(USUAL[old], USUAL[new], strict=True)][1:]
    return HALF_TURNS.get((old, new), quarter)


def spin_at(stack, piece, place, kick):
    corners = [is_solid(stack, *cell) for cell in around(*place, [(-1, 1), (1, 1), (-1, -1), (1, -1)])]
    if piece == "t" and sum(corners) >= 3:
        return "full" if all(corners[:2]) or kick in [(1, -2), (-1, -2)] else "mini"
    return "none" if any(shift(stack, piece, place, *step) for step in [(-1, 0), (1, 0), (0, 1), (0, -1)]) else "mini"


def turn(stack, piece, place, quarters):
    """Where so many quarter turns clockwise lead and with what spin, or None."""
    x, y, old = place
    new = (old + quarters) % 4
    (old_x, old_y), (new_x, new_y) = (OFFSETS.get(piece, USUAL)[facing][0] for facing in (old, new))
    for kick in [(0, 0), *kicks(piece, old, new)]:
        if fits(stack, piece, target := (x + old_x - new_x + kick[0], y + old_y - new_y + kick[1], new)):
            return target, spin_at(stack, piece, target, kick)
    return None


def placements(stack, piece, has_cleared):
    """The set of (cells, spin)."""
    start = spawn(stack, piece, has_cleared)
    reached, waiting = ({(start, "none")}, [start]) if start else (set(), [])
    places = set(waiting)
    while waiting:
        place = waiting.pop()
        steps = [shift(stack, piece, place, *step) for step in [(-1, 0), (1, 0), (0, -1)]]
        for found in filter(None, steps + [turn(stack, piece, place, quarters) for quarters in (1, 2, 3)]):
            reached.add(found)
            if found[0] not in places:
                places.add(found[0])
                waiting.append(found[0])
    return {(cells_at(piece, place), spin) for place, spin in reached if not shift(stack, piece, place, 0, -1)}


def multiplier(frame):
    value = 1.0
    for _ in range(10_800, frame):
        value += 0.008 / 60
    return value


@dataclass
class Packet:
    rows: int
    ready: int
    hole: int | None = None


@dataclass
class Player:
    seed: int
    stack: frozenset = frozenset()
    garbage_rows: int = 0
    pending: list = field(default_factory=list)
    pieces: int = 0
    combo: int = 0
    streak: int = 0
    tally: int = 0
    attack: int = 0
    risen: int = 0
    dug: int = 0

    def lock(self, cells, spin, frame):
        """Return the packets that are sent."""
        self.pieces += 1
        stack = self.stack | cells
        full = [y for y in range(40) if all((x, y) in stack for x in range(10))]
        self.stack = frozenset((x, y - sum(row < y for row in full)) for x, y in stack if y not in full)
        if not full:
            self.combo = 0
            self._raise_garbage(frame)
            return []
        dug = sum(y < self.garbage_rows for y in full)
        self.garbage_rows -= dug
        self.dug += dug
        packets = self._packets(len(full), spin, dug, multiplier(frame))
        self.attack += sum(packets)
        sent = [rows for rows in map(self._cancel, packets) if rows > 0]
        self.tally += sum(sent[:1])
        return sent

    def _packets(self, rows, spin, dug, times):
        is_special = rows == 4 or spin != "none"
        is_hard = is_special or not self.stack
        lines = (ATTACK[spin][rows] + (is_hard and self.streak > 0)) * (1 + self.combo / 4)
        if self.combo >= 2:
            lines = max(lines, math.log(1 + 1.25 * self.combo))
        packets = [math.floor(lines * times) + (is_special and dug > 0)]
        if not is_hard and self.streak >= 5:
            surge = math.floor((self.streak - 1) * times)
            packets[:0] = round(surge / 3), round(surge / 3), surge - 2 * round(surge / 3)
        self.combo += 1
        self.streak = self.streak + 1 if is_hard else 0
        return [rows for rows in packets + [math.floor(5 * times)] * (not self.stack) if rows]

    def _cancel(self, rows):
        is_opener = self.pieces <= 14 and sum(packet.rows for packet in self.pending) >= self.tally
        for _ in range(2 * rows if is_opener else rows):
            if self.pending:
                self._take_row()
                rows -= 1
        return rows

    def _take_row(self):
        self.pending[0].rows -= 1
        self.pending = [packet for packet in self.pending if packet.rows]

    def _raise_garbage(self, frame):
        for _ in range(8):
            if self.pending and (packet := self.pending[0]).ready <= frame:
                packet.hole = slow_rules.holes(self.seed, self.risen, 1)[0] if packet.hole is None else packet.hole
                self.stack = slow_rules.raised(self.stack, packet.hole)
                self.risen += 1
                self.garbage_rows += 1
                self._take_row()


def crossed(first, second):
    """What is left of two players' packets that were sent at once. It goes a row at a time."""
    first, second = list(first), list(second)
    while first and second:
        first[0] -= 1
        second[0] -= 1
        first, second = [rows for rows in first if rows], [rows for rows in second if rows]
    return first, second
