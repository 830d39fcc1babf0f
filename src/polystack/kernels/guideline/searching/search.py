"""A beam search through the known pieces, with the hold, under a budget of nodes.

    ply 0        every placement of the current piece and of the held one
    ply 1, ...   the best nodes of the last ply, in order, each get all their children until this ply's share is spent

`values` gives a node's score. The choice is the first move towards the best node of the last ply that has any. Two orders
of the same moves are one node. Pending garbage is cancelled and rises along each line, as the rules have it.

An empty hold is searched as if it had the current piece, which offers the same choices.
"""

from typing import Any, NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MAX_PREVIEW
from polystack.kernels.core.layout import FULL, HOLD, NOTHING, Array, State
from polystack.kernels.core.state import spin_of
from polystack.kernels.core.vector import Vector, bit_count, lane_bits, largest, load_16, lowest_bit, store, total
from polystack.kernels.guideline.attack import Clear, attack_of, score_clear
from polystack.kernels.guideline.columns import (
    FIRST_LANE,
    LANES,
    UNKNOWN_HOLE,
    cells_of,
    columns_of,
    is_below,
    with_garbage,
    with_piece,
)
from polystack.kernels.guideline.garbage import rows_that_rise
from polystack.kernels.guideline.geometry import HEIGHT, TETRIO
from polystack.kernels.guideline.moves import MOST_PLACEMENTS, Flood, find_placements, is_blocked, new_flood
from polystack.kernels.guideline.searching import heap
from polystack.kernels.guideline.searching.inputs import Coming, coming_after
from polystack.kernels.guideline.searching.values import DISCOUNT, Side, Valuer, meet_rival, new_valuer, value_of
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.policies.net import Net

LOST = -1000.0  # the score of a position in which the game is lost
ANY_ACTION = -1
MOST_NODES = 4_000_000

_CHILDREN = 25  # that a node seldom has fewer than; it sizes the beam
_WIDEST = (1 << 15) - 1
_SCORE_STEPS = 1 << 16  # to 1 of a score, in a child's entry
_HASH_FACTORS = np.random.default_rng(0).integers(1 << 62, size=LANES + 1) * 2 + 1


class Variation(NamedTuple):
    """What the moves up to a node come to, apart from the board."""

    side: Side
    gain: float  # the part of the score that has been earned on the way
    sent: int  # the rows that have gone to the rival, where a net for fights values them
    garbage_rows: int  # the lowest rows, which rose as garbage


Node = Any  # one record of NODE
NODE = np.dtype(
    [("board", np.int64, LANES), ("gain", np.float64)]
    + [(name, np.int64) for name in (*Side._fields, "sent", "garbage_rows", "root")]
)
ROOT = np.dtype([("action", np.int64), ("score", np.float64), ("ply", np.int64)])  # its best node in its deepest ply


class GuidelineSearcher(NamedTuple):
    valuer: Valuer
    spin_bonus: float  # for training: the share that is added to a full spin's attack
    most_plies: int  # for training, which spends its few nodes on a wider beam
    # Room to work in:
    flood: Flood
    nodes: Array  # [ply % 2, rank]
    children: Array  # a heap of entries, each a score, a parent's rank and an action in one number
    met: Array  # hashes of this ply's children
    roots: Array  # the first moves


class Pending(NamedTuple):
    """Rows of garbage."""

    rows: int  # that wait for the player,
    ready: int  # those of them that can rise after the first move,
    rivals: int  # and those that wait for the rival


class Ply(NamedTuple):
    number: int
    state: State  # at the root, for the variant and the multiplier
    piece: int
    weight: float  # of its attack
    unready: int  # the pending rows that cannot rise after it yet
    coming: Coming
    only_action: int
    hold_of_twins: int  # HOLD or 0: which of its two equal choices a node gets, if it holds the piece that comes


class Found(NamedTuple):
    choice: int  # among the roots; -1 if there is no legal move
    roots: int
    nodes: int


def new_searcher(net: Net, is_for_fights: bool, under_attack: bool, budget: int) -> GuidelineSearcher:
    width = min(max(budget // (MAX_PREVIEW - 2) // _CHILDREN, 1), _WIDEST)
    flood = new_flood()
    room = np.zeros((2, width), NODE), np.zeros(width, np.int64), np.zeros(1 << (budget // 2).bit_length(), np.int64)
    valuer = new_valuer(net, is_for_fights, under_attack, flood.narrow)
    return GuidelineSearcher(valuer, 0.0, MAX_PREVIEW + 1, flood, *room, np.zeros(2 * MOST_PLACEMENTS, ROOT))


@inlined
def _hole_to_expect(valuer: Valuer, board: Vector) -> int:
    """Where the holes will be is not known, so no plan may count on them. A net for fights has learned what rows without
    one are worth. For a net of attack they are under the tallest column, out of reach.
    """
    cells = cells_of(board)
    return UNKNOWN_HOLE if valuer.is_for_fights else max(0, lowest_bit(lane_bits(cells == largest(cells))) - FIRST_LANE)


@inlined
def _reward(searcher: GuidelineSearcher, clear: Clear, attack: int) -> float:
    """A net for fights values an attack by what it does to the rival, so there it earns nothing on the way."""
    if searcher.valuer.is_for_fights:
        return 0.0
    return attack * (1 + searcher.spin_bonus) if clear.spin == FULL else attack


@inlined
def _child(searcher: GuidelineSearcher, ply: Ply, parent: Node, action: int) -> tuple[Vector, Variation]:
    piece, held = (parent.held, ply.piece) if action & HOLD else (ply.piece, parent.held)
    board, cleared = with_piece(load_16(parent.board, 0), piece, action)
    dug = bit_count(cleared & ((1 << parent.garbage_rows) - 1))
    clear = Clear(bit_count(cleared), spin_of(action), cleared != 0 and is_below(board, 0), dug > 0)
    scored = score_clear(ply.state, clear, parent.combo, parent.streak)
    attack = attack_of(scored)
    cancelled = min(attack, parent.pending)
    rising = rows_that_rise(ply.state.variant, max(0, parent.pending - cancelled - ply.unready), cleared != 0)
    if rising:
        board = with_garbage(board, rising, _hole_to_expect(searcher.valuer, board))
    side = Side(held, scored.combo, scored.streak, parent.pending - cancelled - rising)
    gain = parent.gain + ply.weight * _reward(searcher, clear, attack)
    sent = (parent.sent + attack - cancelled) * searcher.valuer.is_for_fights
    return board, Variation(side, gain, sent, min(parent.garbage_rows - dug + rising, HEIGHT))


@inlined
def _is_new(met: Array, board: Vector, line: Variation) -> bool:
    side = line.side
    others = (int(line.gain * 64) << 20) + (side.held << 9) + (side.combo << 1) + (side.streak & 1)
    others += (side.streak >> 1 << 36) + (side.pending << 44) + (line.sent << 52)
    key = total(board * load_16(_HASH_FACTORS, 0)) + others * _HASH_FACTORS[LANES]
    slot = (np.uint64(key) >> np.uint64(40)) & np.uint64(len(met) - 1)
    is_new = met[slot] != key
    met[slot] = key
    return is_new


@inlined
def _is_lost(searcher: GuidelineSearcher, ply: Ply, board: Vector, side: Side) -> bool:
    """Under the guideline's own rules, a net of attack finds a blocked piece a ply later, when the node has no children."""
    variant = ply.state.variant
    if not is_below(board, HEIGHT):
        return True
    if ply.coming.piece == NOTHING or not (searcher.valuer.is_for_fights or variant == TETRIO):
        return False
    return is_blocked(searcher.flood, board, variant, ply.coming.piece, side.held, side.combo > 0)


@inlined
def _score(searcher: GuidelineSearcher, ply: Ply, board: Vector, line: Variation) -> float:
    if _is_lost(searcher, ply, board, line.side):
        return LOST
    value = value_of(searcher.valuer, board, ply.state.variant, line.side, ply.coming, line.sent)
    return line.gain + (value if searcher.valuer.is_for_fights else ply.weight * DISCOUNT * value)


@inlined
def _note_root(root: Any, ply: Ply, score: float) -> None:
    if root.ply < ply.number or score > root.score:
        root.ply = ply.number
        root.score = score


@inlined
def _expand(searcher: GuidelineSearcher, ply: Ply, rank: int, hold: int, kept: int, valued: int) -> tuple[int, int]:
    """Offer the heap a node's children with one piece. Return the entries kept, and the nodes valued in this ply."""
    parent = searcher.nodes[ply.number % 2, rank]
    piece = parent.held if hold else ply.piece
    for k in range(
        find_placements(searcher.flood, load_16(parent.board, 0), ply.state.variant, piece, parent.combo > 0)
    ):
        action = searcher.flood.found[k] + hold
        if ply.only_action not in (ANY_ACTION, action):
            continue
        board, line = _child(searcher, ply, parent, action)
        if ply.number and not _is_new(searcher.met, board, line):
            continue
        score = _score(searcher, ply, board, line)
        if ply.number:
            _note_root(searcher.roots[parent.root], ply, score)
        else:
            root = searcher.roots[valued]
            root.action = action
            root.score = score
            root.ply = 0
        valued += 1
        if score > LOST:
            origin = rank if ply.number else valued - 1  # a first move has one parent, so it names its root instead
            kept = heap.offer(searcher.children, kept, (int(score * _SCORE_STEPS) << 32) + (origin << 16) + action)
    return kept, valued


@inlined
def _grow(searcher: GuidelineSearcher, ply: Ply, parents: int, share: int) -> tuple[int, int]:
    """Value about `share` children of the best nodes. Return the entries kept, and the nodes valued."""
    kept = valued = 0
    for slot in range(len(searcher.met) if ply.number else 0):
        searcher.met[slot] = 0
    for rank in range(parents):
        held = searcher.nodes[ply.number % 2, rank].held
        for hold in range(0, 2 * HOLD, HOLD):
            is_known = (held if hold else ply.piece) != NOTHING
            if is_known and (held != ply.piece or hold == ply.hold_of_twins):
                kept, valued = _expand(searcher, ply, rank, hold, kept, valued)
        if valued >= share:
            break
    return kept, valued


@inlined
def _write_node(node: Node, board: Vector, line: Variation) -> None:
    store(node.board, 0, board)
    node.held, node.combo, node.streak, node.pending = line.side
    node.gain = line.gain
    node.sent = line.sent
    node.garbage_rows = line.garbage_rows


@inlined
def _make_nodes(searcher: GuidelineSearcher, ply: Ply, kept: int) -> None:
    """Of the heap's entries, the best first."""
    heap.sort(searcher.children, kept)
    for rank in range(kept):
        origin = searcher.children[rank] >> 16 & 0xFFFF
        action = searcher.children[rank] & 0xFFFF
        parent = searcher.nodes[ply.number % 2, origin if ply.number else 0]
        node = searcher.nodes[(ply.number + 1) % 2, rank]
        board, line = _child(searcher, ply, parent, action)
        _write_node(node, board, line)
        node.root = parent.root if ply.number else origin


@helper
def search_board(
    searcher: GuidelineSearcher,
    state: State,
    board: Vector,
    rival: State,
    pending: Pending,
    budget: int,
    only_action: int,
) -> Found:
    """`state` gives all but the board. The first move is `only_action`, unless that is ANY_ACTION."""
    first = 1 if state.held == NOTHING else 0  # in the queue; see above on an empty hold
    side = Side(np.int64(state.queue[0]) if first else state.held, state.combo, state.streak, pending.rows)  # type: ignore[arg-type]
    _write_node(searcher.nodes[0, 0], board, Variation(side, 0.0, 0, state.garbage_rows))
    if searcher.valuer.is_for_fights:
        meet_rival(searcher.valuer, rival, pending.rivals, side.held, coming_after(state.queue, 0, 0, state.bag))
    if only_action != ANY_ACTION:
        only_action ^= first * HOLD
    unready = pending.rows - pending.ready
    plies = min(max(state.known - first, 1), searcher.most_plies)
    parents = 1
    choice = -1
    roots = 0
    nodes = 0
    weight = 1.0
    for number in range(plies):
        coming = coming_after(state.queue, first + number + 1, state.known, state.bag)
        piece = np.int64(state.queue[first + number]) if first + number < state.known else NOTHING
        ply = Ply(number, state, piece, weight, unready, coming, only_action, first * HOLD)  # type: ignore[arg-type]
        parents, valued = _grow(searcher, ply, parents, (budget - nodes) // (plies - number))
        roots = roots or valued
        nodes = nodes + valued
        if parents == 0:
            break
        _make_nodes(searcher, ply, parents)
        choice = searcher.nodes[(number + 1) % 2, 0].root
        if nodes >= budget:
            break
        weight = weight * DISCOUNT
        unready = 0
        only_action = ANY_ACTION
    for k in range(roots):
        searcher.roots[k].action ^= first * HOLD
    return Found(max(choice, 0) if roots else -1, roots, nodes)


@kernel
def search(
    searcher: GuidelineSearcher, state: State, rival: State, pending: Pending, budget: int, only_action: int
) -> Found:
    return search_board(searcher, state, columns_of(state), rival, pending, budget, only_action)
