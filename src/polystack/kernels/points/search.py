"""The search for points. It grows a `tree` best first, one node at a time.

Each round goes down from the root. At a node it takes the next piece that has had the least of its share of the visits,
and the option that could be the best for that piece: its value counts for more the less it has been visited. Where the
tree ends, it adds a node, and then corrects the values on the way back up.
"""

import math

import numpy as np

from polystack.kernels.core.layout import State
from polystack.kernels.core.supply import bag_without
from polystack.kernels.core.vector import lane_bits, largest, load_field, lowest_bit, store, total
from polystack.kernels.jit import helper, inlined, kernel
from polystack.kernels.points.tree import (
    ANY_ACTION,
    NO_NODE,
    WORST,
    Tree,
    add_options,
    back_up,
    board_after,
    drop_poor_options,
    known_piece,
)

GAME_ENDS = -1  # in place of an option

# The *doubt* at a node is how far off the net may be: so much of its unit, and this share of what the risk costs.
_DOUBT_OF_GAIN = 0.15
_DOUBT_OF_RISK = 0.5
_DOUBTS_KEPT = 2.0  # an option is kept if it is within so many of the best


@inlined
def _doubt_at(tree: Tree, node: State) -> float:
    """In points."""
    stage = tree.rules.stages[node.stage]
    return _DOUBT_OF_GAIN * stage.unit + _DOUBT_OF_RISK * min(node.risk, 1 - node.risk) * stage.price


@inlined
def _piece_due(node: State, visited: State) -> int:
    """By the visits of the node itself, or of one of its options."""
    due = load_field(node.chances) / (load_field(visited.visits) + 1)
    return lowest_bit(lane_bits(due == largest(due)))


@inlined
def _standing(tree: Tree, node: State, option: State, piece: int) -> tuple[float, float]:
    """The value and the visits by which an option is chosen."""
    if tree.rules.has_preview:
        return option.values[np.uint64(piece)], option.visits[np.uint64(piece)]
    return total(load_field(option.values) * load_field(node.chances)), total(load_field(option.visits))


@inlined
def best_option(tree: Tree, node: State, piece: int, doubt: float) -> int:
    """Of a node that has options, when this piece comes next. Each gets the benefit of the doubt that is left."""
    chosen = node.first
    highest = WORST
    for k in range(node.first, node.stop):
        value, visits = _standing(tree, node, tree.options[np.uint64(k)], piece)
        hope = value + doubt / math.sqrt(1 + visits)
        if hope > highest:
            highest = hope
            chosen = k
    return chosen


@inlined
def _descend(tree: Tree) -> tuple[int, int, int]:
    """Return the node, the option and the piece at which the tree ends."""
    stages = tree.rules.stages
    index = 0
    while True:
        node = tree.nodes[np.uint64(index)]
        if node.stop == node.first:
            return index, GAME_ENDS, 0
        piece = _piece_due(node, node)
        chosen = best_option(tree, node, piece, _doubt_at(tree, node))
        option = tree.options[np.uint64(chosen)]
        if not tree.rules.has_preview:  # the piece is seen only after the option is chosen
            piece = _piece_due(node, option)
        node.visits[piece] += 1
        option.visits[piece] += 1
        if not stages[stages[node.stage].following[option.cleared]].unit:
            return index, GAME_ENDS, 0
        if option.children[piece] == NO_NODE:
            return index, chosen, piece
        index = option.children[piece]


@inlined
def step_to(tree: Tree, parent: State, option: State, piece: int, node: State) -> None:
    """Give the node the position after an option, with this piece to be placed."""
    board, cleared, held = board_after(tree, parent, option.action)
    store(node.board, 0, board)
    node.stage = tree.rules.stages[parent.stage].following[cleared]
    node.held = held
    node.bag = (
        parent.bag if known_piece(tree, parent) == piece else bag_without(parent.bag, piece, len(tree.rules.turns))
    )
    node.piece = piece


@inlined
def _pass_up(tree: Tree, index: int) -> None:
    while index != NO_NODE:
        node = tree.nodes[np.uint64(index)]
        parent = tree.nodes[np.uint64(node.parent)]
        option = tree.options[np.uint64(node.option)]
        reward = tree.rules.stages[parent.stage].rewards[option.cleared]
        option.values[node.piece] = reward + tree.discount * node.value
        option.risks[node.piece] = tree.discount * node.risk
        back_up(tree, parent)
        index = node.parent


@helper
def _add_node(tree: Tree, index: int, parent_index: int, chosen: int, piece: int, first_option: int) -> None:
    parent = tree.nodes[np.uint64(parent_index)]
    option = tree.options[np.uint64(chosen)]
    node = tree.nodes[np.uint64(index)]
    step_to(tree, parent, option, piece, node)
    node.ply = parent.ply + 1
    node.parent = parent_index
    node.option = chosen
    option.children[piece] = index
    add_options(tree, node, first_option, True, ANY_ACTION)
    back_up(tree, node)
    drop_poor_options(tree, node, _DOUBTS_KEPT * _doubt_at(tree, node))


@kernel
def search_points(tree: Tree, nodes: int, only: int, may_hold: bool) -> int:
    """From the position in the first node, whose options are the tree's first. Return how many it has.

    `only` is the one first move to be searched, or ANY_ACTION. `may_hold` is for the first move too.
    """
    root = tree.nodes[0]
    add_options(tree, root, 0, may_hold, only)
    back_up(tree, root)
    count = 1
    for _ in range(nodes - 1):
        used = tree.nodes[np.uint64(count - 1)].stop
        if len(tree.options) - used < 2 * len(tree.actions):
            break
        parent, chosen, piece = _descend(tree)
        if chosen != GAME_ENDS:
            _add_node(tree, count, parent, chosen, piece, used)
            _pass_up(tree, count)
            count += 1
    return root.stop
