"""A model and its rules as the arrays that the search for points works on."""

import numpy as np

from polystack.agents.learned.points.model import PointsModel
from polystack.game.engine import tables_for
from polystack.game.families.nes.placements import NO_TIMING
from polystack.game.rules import Rules
from polystack.game.settings.pieces import Piece
from polystack.kernels.core.dimensions import MAX_WIDTH, MOST_KINDS
from polystack.kernels.core.layout import NOTHING, Array, aligned_zeros
from polystack.kernels.nes import moves
from polystack.kernels.points.boards import WALL, new_skyline
from polystack.kernels.points.inputs import MOST_INPUTS, PointsView
from polystack.kernels.points.net import WORK_ROWS, PointsNet
from polystack.kernels.points.tree import OPTION, SearchRules, Tree, new_queue, node_type

DISCOUNT = 0.99  # of a piece, for the gains and the risks alike

_OPTIONS_A_NODE = 16  # that there is room for; the search stops early if they run out
_NARROW = 16


def new_search_rules(
    rules: Rules, letters: str, stages: Array, ceiling: int, timings: Array = NO_TIMING
) -> SearchRules:
    """The net numbers the pieces as `letters` has them."""
    pieces = [rules.piece(letter) for letter in letters]
    piece_lanes = np.zeros((len(pieces), 4, 2 * MAX_WIDTH), np.int32)
    for number, turn in np.ndindex(len(pieces), 4):
        for x, y in pieces[number].shapes[turn].cells:
            piece_lanes[number, turn, MAX_WIDTH + x] |= 1 << y
    odds = np.array(rules.family.chances or np.ones((len(pieces), len(pieces))))
    chances = np.zeros((len(pieces), MOST_KINDS), np.float32)
    chances[:, : len(pieces)] = odds / odds.sum(axis=1, keepdims=True)
    shapes = tables_for(rules).shapes[[rules.letters.index(letter) for letter in letters]]
    turns = np.array([len({shape.cells for shape in piece.shapes}) for piece in pieces], np.int64)
    return SearchRules(stages, timings, shapes, turns, piece_lanes, chances, ceiling, rules.preview > 0)


def new_tree(model: PointsModel, width: int, rules: SearchRules, nodes: int) -> Tree:
    """The net's table and heads are shared with the model, not copied."""
    rows_seen = model.height or 0
    spare = aligned_zeros((2, MAX_WIDTH), np.int32)
    viewer = PointsView(width, rows_seen - rules.ceiling, rows_seen + 1, model.points_layout(width).starts, spare)
    work = aligned_zeros((WORK_ROWS, model.table.shape[1]), np.float32)
    return Tree(
        rules,
        viewer,
        PointsNet(model.table, model.heads, float(model.scale), work),
        DISCOUNT,
        nodes=empty_nodes(width, nodes),
        options=np.zeros(nodes * _OPTIONS_A_NODE + 4 * moves.MOST_PLACEMENTS, OPTION),
        queue=new_queue(),
        actions=np.zeros(moves.MOST_PLACEMENTS, np.int32),
        inputs=aligned_zeros((MOST_INPUTS,), np.int32),
        skyline=new_skyline(),
        room=moves.new_room(),
    )


def with_ceiling(tree: Tree, ceiling: int) -> Tree:
    """The same arrays, for a board of this height."""
    if ceiling == tree.rules.ceiling:
        return tree
    viewer = tree.viewer._replace(floor=tree.viewer.levels - 1 - ceiling)
    return tree._replace(rules=tree.rules._replace(ceiling=ceiling), viewer=viewer)


def empty_nodes(width: int, count: int) -> Array:
    """The first has an empty board and an empty hold."""
    nodes = np.zeros(count, node_type(_NARROW if width <= _NARROW else MAX_WIDTH))
    nodes["board"][0, width:] = WALL
    nodes["held"][0] = NOTHING
    return nodes


def by_outline(rules: Rules) -> str:
    """The letters in an order that does not depend on the pieces' names, order or rotations."""
    return "".join(piece.name for piece in sorted(rules.pieces, key=Piece.outline))
