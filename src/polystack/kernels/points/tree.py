"""The tree that the search for points grows, and how a node gets its options.

    node            a board, and the piece to be placed on it
      option        one placement, with a value for each piece that may come next
        node        the board after it and one such piece, once the search has gone there

A value is in points, and tells how much better a position is than is usual at its *stage* of the game. So dying is worth
minus the stage's `price`, which is the score that is usually still to come.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from polystack.kernels.core.dimensions import MAX_PREVIEW, MOST_KINDS, PIECE_SPAN
from polystack.kernels.core.layout import HOLD, NOTHING, Array, State
from polystack.kernels.core.vector import (
    Vector,
    full_like,
    lane_bits,
    load_8,
    load_16,
    load_field,
    maximum,
    store,
    total,
    where,
)
from polystack.kernels.jit import helper, inlined
from polystack.kernels.nes.moves import find_tapped
from polystack.kernels.points.boards import find_drops, with_placement
from polystack.kernels.points.inputs import PointsView, describe_board
from polystack.kernels.points.net import PointsNet, gains_and_risks

NO_NODE = 0  # the root is no option's child
ANY_ACTION = -1
WORST = -1e30
KINDS = np.arange(MOST_KINDS, dtype=np.int32)

STAGE = np.dtype(
    [
        ("rewards", np.float32, PIECE_SPAN + 1),  # by the rows cleared: their points, less the drop in the price
        ("following", np.int32, PIECE_SPAN + 1),  # the stage that they lead to
        ("unit", np.float32),  # the points in 1 of the net's gain; 0 where the game is over
        ("price", np.float32),
        ("mode", np.int32),
        ("situation", np.int32),
    ]
)

OPTION = np.dtype(
    [
        ("values", np.float32, MOST_KINDS),
        ("risks", np.float32, MOST_KINDS),  # of dying soon
        ("visits", np.float32, MOST_KINDS),
        ("children", np.int32, MOST_KINDS),
        ("action", np.int32),
        ("cleared", np.int32),
    ]
)


@cache
def node_type(lanes: int) -> np.dtype:
    numbers = [
        "stage",
        "piece",
        "held",
        "bag",  # that the next piece is drawn from, as in a state
        "ply",  # the moves from the root
        "parent",
        "option",  # of the parent, which leads here
        "first",  # its options are a run of the tree's
        "stop",
    ]
    arrays = [("board", np.int32, lanes), ("chances", np.float32, MOST_KINDS), ("visits", np.float32, MOST_KINDS)]
    return np.dtype([*arrays, ("value", np.float32), ("risk", np.float32), *((name, np.int32) for name in numbers)])


class SearchRules(NamedTuple):
    """The rules, as the search reads them."""

    stages: Array
    timings: Array  # by stage, in the NES game; empty where the pieces drop straight down
    shapes: Array  # as in `Tables`
    turns: Array  # [piece]: how many of its turns differ
    piece_lanes: Array  # see `with_placement`
    chances: Array  # [piece, the next]; a bag narrows them
    ceiling: int
    has_preview: bool  # or else a move is chosen before the next piece is seen


class Tree(NamedTuple):
    """A thread needs its own."""

    rules: SearchRules
    viewer: PointsView
    net: PointsNet
    discount: float
    nodes: Array
    options: Array
    queue: Array  # [ply]: the known piece after each ply's, or NOTHING
    # Room to work in:
    actions: Array
    inputs: Array
    skyline: Array
    room: Array


def new_queue() -> Array:
    return np.full(MAX_PREVIEW + 1, NOTHING, np.int32)


@inlined
def known_piece(tree: Tree, node: State) -> int:
    """The one after the node's, or NOTHING."""
    return tree.queue[np.uint64(min(node.ply, MAX_PREVIEW))]


@inlined
def _chances_after(tree: Tree, node: State) -> Vector:
    """Those of the piece after the node's."""
    kinds = load_8(KINDS, 0)
    chances = load_8(tree.rules.chances, (node.piece, 0))
    known = known_piece(tree, node)
    if known != NOTHING:
        return where(kinds == known, full_like(chances, 1), 0)
    if node.bag:
        chances = where((node.bag >> kinds & 1) != 0, chances, 0)
        return chances / total(chances)
    return chances


@inlined
def _find_placements(tree: Tree, node: State, piece: int) -> int:
    rules = tree.rules
    if len(rules.timings):
        return find_tapped(tree.room, rules.timings[node.stage], load_16(node.board, 0), piece, tree.actions)
    board = load_field(node.board)
    return find_drops(tree.skyline, rules.shapes[piece], rules.turns[piece], rules.ceiling, board, tree.actions)


@inlined
def board_after(tree: Tree, node: State, action: int) -> tuple[Vector, int, int]:
    """Also the rows that cleared, and the piece that is then held."""
    holds = action & HOLD != 0
    board, cleared = with_placement(
        load_field(node.board), tree.rules.piece_lanes, node.held if holds else node.piece, action
    )
    return board, cleared, node.piece if holds else node.held


@helper
def judge(tree: Tree, board: Vector, stage: State, held: int) -> tuple[Vector, Vector, int]:
    """The net's gains and risks, and the number of its inputs, which are left in the tree's."""
    count = describe_board(tree.viewer, board, stage.mode, stage.situation, held, tree.inputs)
    gains, risks = gains_and_risks(tree.net, stage.mode, tree.inputs, count)
    return gains, risks, count


@inlined
def _value_option(tree: Tree, node: State, action: int, option: State) -> None:
    board, cleared, held = board_after(tree, node, action)
    stage = tree.rules.stages[node.stage]
    following = tree.rules.stages[stage.following[cleared]]
    gains, risks, _ = judge(tree, board, following, held)
    risks *= tree.discount if following.unit else 0.0
    store(option.values, 0, gains * (tree.discount * following.unit) - risks * following.price + stage.rewards[cleared])
    store(option.risks, 0, risks)
    store(option.visits, 0, full_like(gains, 0))
    store(option.children, 0, full_like(load_8(KINDS, 0), NO_NODE))
    option.action = action
    option.cleared = cleared


@helper
def add_options(tree: Tree, node: State, first: int, may_hold: bool, only: int) -> None:
    """Value every placement of the node's piece, and of the held one, from the tree's option `first` on.

    An action as `only` is the one option instead. It need not be one that the search would find.
    """
    store(node.chances, 0, _chances_after(tree, node))
    store(node.visits, 0, full_like(load_field(node.chances), 0))
    node.first = node.stop = first
    has_choice = may_hold and only == ANY_ACTION and node.held != NOTHING and node.held != node.piece
    for holds in range(1 + has_choice):
        tree.actions[0] = only
        count = _find_placements(tree, node, node.held if holds else node.piece) if only == ANY_ACTION else 1
        for k in range(count):
            _value_option(tree, node, tree.actions[k] + holds * HOLD, tree.options[node.stop])
            node.stop += 1


@inlined
def _values_to_choose_by(tree: Tree, node: State, values: Vector) -> Vector:
    """For each next piece. Without a preview, they are all the mean."""
    return values if tree.rules.has_preview else full_like(values, total(values * load_field(node.chances)))


@helper
def back_up(tree: Tree, node: State) -> None:
    """The node's value and risk are the means, over the next piece, of those of the best option."""
    chances = load_field(node.chances)
    best = full_like(chances, WORST)
    risks = full_like(chances, 1)
    for k in range(node.first, node.stop):
        option = tree.options[np.uint64(k)]
        values = _values_to_choose_by(tree, node, load_field(option.values))
        risks = where(values > best, load_field(option.risks), risks)
        best = maximum(best, values)
    node.value = total(best * chances) if node.stop > node.first else -tree.rules.stages[node.stage].price
    node.risk = total(risks * chances)


@helper
def drop_poor_options(tree: Tree, node: State, margin: float) -> None:
    """Keep those that are within `margin` points of the best, for some piece that may come."""
    chances = load_field(node.chances)
    best = full_like(chances, WORST)
    for k in range(node.first, node.stop):
        best = maximum(best, _values_to_choose_by(tree, node, load_field(tree.options[np.uint64(k)].values)))
    kept = node.first
    for k in range(node.first, node.stop):
        values = _values_to_choose_by(tree, node, load_field(tree.options[np.uint64(k)].values))
        if lane_bits((values >= best - margin) & (chances > 0)):
            tree.options[np.uint64(kept)] = tree.options[np.uint64(k)]
            kept += 1
    node.stop = kept
