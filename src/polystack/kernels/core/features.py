"""Features of the boards that `sweep` leaves in its lanes, for the games that clear rows.

Each function passes over `rows[:top, lane : lane + LANES]` once. `full` is the mask of a full row.
"""

from polystack.kernels.core.dimensions import CLEARING_FEATURES
from polystack.kernels.core.layout import HEIGHT, LANDING_HEIGHT, Array, Scratch, State, Tables
from polystack.kernels.core.state import full_row
from polystack.kernels.core.sweep import clear, fitting, land, overlay, reach
from polystack.kernels.core.vector import Vector, count_bits, full_like, lane_bits, load, maximum, minimum, store, where
from polystack.kernels.jit import inlined

(
    ERODED_CELLS,
    ROW_TRANSITIONS,
    COLUMN_TRANSITIONS,
    HOLES,
    WELLS_BY_CELL,
    WELLS_BY_RUN,
    HOLE_DEPTH,
    ROWS_WITH_HOLES,
    DIVERSITY,
    LINES,
    MAX_HEIGHT,
    TOTAL_HEIGHT,
    BUMPINESS,
) = range(1, len(CLEARING_FEATURES))
EVERY_FEATURE = (1 << len(CLEARING_FEATURES)) - 1


@inlined
def gaps(rows: Array, lane: int, top: int, full: int) -> tuple[Vector, Vector, Vector, Vector]:
    """Runs of empty cells along rows, roofed runs up columns, holes, and rows with holes.

    ##..#     2 + 2 runs along rows, each with two transitions
    #.#..     1 run with a roof, 2 holes, 1 row with holes
    """
    runs = roofs = holes = holed_rows = above = covered = load(rows, (top, lane))
    for y in range(top - 1, -1, -1):
        row = load(rows, (y, lane))
        empty = row ^ full
        runs += count_bits(empty & ~(empty << 1))
        roofs += count_bits(empty & above)
        holes_here = count_bits(empty & covered)
        holes += holes_here
        holed_rows += minimum(holes_here, 1)
        covered |= row
        above = row
    return runs, roofs, holes, holed_rows


@inlined
def cover(rows: Array, lane: int, top: int) -> Vector:
    """Full cells above their column's lowest empty cell."""
    cells = seen_empty = load(rows, (top, lane))
    for y in range(top):
        row = load(rows, (y, lane))
        cells += count_bits(row & seen_empty)
        seen_empty |= ~row
    return cells


@inlined
def wells(rows: Array, lane: int, top: int, full: int, by_run: bool) -> Vector:
    """The sum, over empty cells, of a counter that each column keeps on the way down and resets at a full cell.

            by cell  by run
    #.#        1        1       By cell, the counter rises at each cell with both sides full.
    #..        1        2       By run, once started, it rises at every cell.
    #.#        2        3

    The counters are bit-sliced: `ones` has a column's bit set where its counter is odd, and so on.
    """
    depth = started = ones = twos = fours = eights = sixteens = thirty_twos = sixty_fours = load(rows, (top, lane))
    lasting = full_like(depth, -1 if by_run else 0)
    for y in range(top - 1, -1, -1):
        empty = load(rows, (y, lane)) ^ full
        started = empty & (~((empty << 1) | (empty >> 1)) | (started & lasting))
        ones, carry = (ones & empty) ^ started, ones & started
        twos, carry = (twos & empty) ^ carry, twos & carry
        fours, carry = (fours & empty) ^ carry, fours & carry
        depth += count_bits(ones) + (count_bits(twos) << 1) + (count_bits(fours) << 2)
        if y < top - 7 and lane_bits((carry | eights | sixteens | thirty_twos | sixty_fours) != 0):
            eights, carry = (eights & empty) ^ carry, eights & carry
            sixteens, carry = (sixteens & empty) ^ carry, sixteens & carry
            thirty_twos, carry = (thirty_twos & empty) ^ carry, thirty_twos & carry
            sixty_fours = (sixty_fours & empty) ^ carry
            depth += (count_bits(eights) << 3) + (count_bits(sixteens) << 4) + (count_bits(thirty_twos) << 5)
            depth += count_bits(sixty_fours) << 6
    return depth


@inlined
def diversity(rows: Array, lane: int, top: int, full: int) -> Vector:
    """How many of the steps -2 to 2 occur: a column's peak has a neighbour's peak 0, 1 or 2 rows above it."""
    covered = peaks1 = peaks2 = level = up1 = up2 = down1 = down2 = load(rows, (top, lane))
    for y in range(top - 1, -2, -1):
        row = load(rows, (y, lane)) if y >= 0 else full_like(covered, full)
        peaks = row & ~covered
        left, right = peaks >> 1, peaks << 1
        level |= peaks & left
        up1, up2 = up1 | (peaks1 & right), up2 | (peaks2 & right)
        down1, down2 = down1 | (peaks1 & left), down2 | (peaks2 & left)
        covered, peaks1, peaks2 = covered | row, peaks, peaks1
    return _is_set(level) + _is_set(up1) + _is_set(up2) + _is_set(down1) + _is_set(down2)


@inlined
def _is_set(bits: Vector) -> Vector:
    return minimum(count_bits(bits), 1)


@inlined
def outline(rows: Array, lane: int, top: int, full: int) -> tuple[Vector, Vector, Vector]:
    """The tallest column, the sum of the heights, and the sum of the steps between neighbours."""
    tallest = area = steps = covered = load(rows, (top, lane))
    inner = full_like(covered, full) >> 1
    for y in range(top - 1, -1, -1):
        covered |= load(rows, (y, lane))
        tallest += _is_set(covered)
        area += count_bits(covered)
        steps += count_bits((covered ^ (covered >> 1)) & inner)
    return tallest, area, steps


@inlined
def measure(state: State, piece: int, tables: Tables, scratch: Scratch, lane: int, wanted: int) -> Vector:
    """Fill the scratch's rows and at least the features whose bits are in `wanted`. Return which lanes fit.

    A placement that overflows is measured where it rests, with no row cleared.
    """
    rows, features, full = scratch.rows, scratch.features, full_row(state)
    landing = land(state, tables.placements, piece, lane)
    fits = fitting(state, tables.placements, piece, lane, landing)
    top = reach(state, tables, piece)
    lines, own_cells = overlay(state, tables.placements, piece, lane, landing, top, rows)
    lines = where(fits, lines, 0)
    clear(rows, lane, top, full, lines)
    store(features, (LANDING_HEIGHT, lane), landing + landing + load(tables.placements, (piece, HEIGHT, lane)) - 1)
    store(features, (LINES, lane), lines)
    store(features, (ERODED_CELLS, lane), lines * own_cells)

    runs, roofs, holes, holed_rows = gaps(rows, lane, top, full)
    rows_counted = maximum(landing + load(tables.placements, (piece, HEIGHT, lane)), state.ceiling)
    store(features, (ROW_TRANSITIONS, lane), (runs + rows_counted - top) << 1)
    store(features, (COLUMN_TRANSITIONS, lane), (roofs << 1) + state.width)
    store(features, (HOLES, lane), holes)
    store(features, (ROWS_WITH_HOLES, lane), holed_rows)
    if wanted >> WELLS_BY_CELL & 1:
        store(features, (WELLS_BY_CELL, lane), wells(rows, lane, top, full, False))
    if wanted >> WELLS_BY_RUN & 1:
        store(features, (WELLS_BY_RUN, lane), wells(rows, lane, top, full, True))
    if wanted >> HOLE_DEPTH & 1:
        store(features, (HOLE_DEPTH, lane), cover(rows, lane, top))
    if wanted >> DIVERSITY & 1:
        store(features, (DIVERSITY, lane), diversity(rows, lane, top, full))
    if wanted >> MAX_HEIGHT:
        tallest, area, steps = outline(rows, lane, top, full)
        store(features, (MAX_HEIGHT, lane), tallest)
        store(features, (TOTAL_HEIGHT, lane), area)
        store(features, (BUMPINESS, lane), steps)
    return fits
