"""What the agents that play for points share: the search, its reasons, and the price of a move."""

import math
import threading
from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.identity import Identity, identity_of_numbers
from polystack.agents.learned.points.model import PointsModel
from polystack.agents.learned.points.trees import with_ceiling
from polystack.agents.pricing import POINTS, Price
from polystack.checks import whole_number
from polystack.game.board import Board
from polystack.game.dealing.supply import bag_mask
from polystack.game.game import Game
from polystack.game.movement import overflows
from polystack.game.moves.explanation import Candidate, Explanation, as_explanation, rank_candidates
from polystack.game.moves.forms import AnyMove, Move, Placement, first_alike
from polystack.game.moves.packed import action_of, with_row
from polystack.game.position import Position, check_position, piece_of
from polystack.game.rules import Rules, other_rules_error
from polystack.kernels.core.layout import HOLD, NOTHING, Array
from polystack.kernels.points.search import search_points
from polystack.kernels.points.tree import ANY_ACTION, Tree

MOST_NODES = 100_000

_HEADROOM = 5  # rows that the search sees above the stack, where it cannot see all
_REVIEW_SHARE = 2  # each of the two moves that a review compares gets one node in so many


class Prospects(NamedTuple):
    """Of each first move that was searched."""

    actions: Array
    points: Array  # to come
    risks: Array


class _TreeRoom(threading.local):
    """Each thread gets a tree of its own, so threads can share the agent."""

    def __init__(self, new_tree: Callable[[], Tree]) -> None:
        self.tree = new_tree()


class PointsAgent(Agent):
    """It looks at `nodes` positions for each move, with all their placements. So its games repeat, however long they take."""

    runs_in_kernels = True
    errors_are_faults = False
    letters: str  # in the order in which the net numbers the pieces

    def __init__(self, name: str, rules: Rules, model: PointsModel, nodes: int) -> None:
        super().__init__(name, rules)
        self.model = model
        self.nodes = whole_number("the nodes", nodes, 1, MOST_NODES)
        self._made_for = rules
        self._room = _TreeRoom(self._new_tree)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.rules, self.model, self.nodes)

    @abstractmethod
    def _new_tree(self) -> Tree: ...

    @abstractmethod
    def _move_of(self, action: int) -> AnyMove: ...

    @abstractmethod
    def _losing_move(self, position: Position) -> AnyMove:
        """For a position in which every move loses."""

    def _stage_of(self, board: Board) -> int:
        return 0

    def _rows_seen(self, board: Board) -> range:
        """Those of a board that is taller than the net can see rise with the stack."""
        height = board.rules.height or 0
        count = min(height, self.model.height or 0)
        base = max(0, min(board.height + _HEADROOM, height) - count)
        return range(base, base + count)

    def _fits(self, rules: Rules) -> bool:
        """Whether the search's arrays serve boards of these rules."""
        own = self._made_for
        return (rules.width, rules.features) == (own.width, own.features) and set(rules.pieces) <= set(own.pieces)

    def _tree_at(self, position: Position) -> Tree:
        """With the position at its root."""
        board = position.board
        rules = board.rules
        if not (rules is self._made_for or self._fits(rules)):
            raise other_rules_error(self.name, self._made_for, rules)
        rows = self._rows_seen(board)
        tree = with_ceiling(self._room.tree, len(rows))
        full = board.picture[rows.start : rows.stop] != 0
        root = tree.nodes[0]
        root["board"][: rules.width] = (1 << np.arange(len(full))) @ full
        root["stage"] = self._stage_of(board)
        root["piece"] = self.letters.index(position.piece)
        root["held"] = NOTHING if position.hold is None else self.letters.index(position.hold)
        root["bag"] = bag_mask(self.letters, position.bag)
        tree.queue[:] = NOTHING
        tree.queue[: len(position.queue)] = [self.letters.index(letter) for letter in position.queue]
        return tree

    def _search(self, position: Position, nodes: int, only: int = ANY_ACTION, fills_hold: bool = False) -> Prospects:
        """With `fills_hold`, the moves are those that put the piece into the empty hold."""
        tree = self._tree_at(position.with_supply(position.supply.after_hold()) if fills_hold else position)
        count = search_points(tree, nodes, only & ~HOLD if fills_hold and only != ANY_ACTION else only, not fills_hold)
        root = tree.nodes[0]
        options = tree.options[:count]
        values = (options["values"] * root["chances"]).sum(axis=1, dtype=np.float64)
        risks = (options["risks"] * root["chances"]).sum(axis=1, dtype=np.float64)
        usual_points = tree.rules.stages["price"][root["stage"]]
        return Prospects(options["action"] | HOLD * fills_hold, usual_points + values, risks)

    def _prospects(self, position: Position) -> Prospects:
        """An empty hold is filled at once, since that costs nothing and gives a choice ever after."""
        may_fill = check_position(position).hold is None and position.piece_after_hold is not None
        found = self._search(position, self.nodes, fills_hold=may_fill)
        return self._search(position, self.nodes) if may_fill and not len(found.actions) else found

    def choose(self, board: Board, piece: str) -> Move:
        return self.decide(Position(board, piece))  # type: ignore[return-value]

    def decide(self, position: Position) -> AnyMove:
        actions, points, _ = self._prospects(position)
        return self._move_of(int(actions[points.argmax()])) if len(actions) else self._losing_move(position)

    def _explain_choice(self, position: Position) -> Explanation:
        """A poor move is followed less far than a good one, so its figures are rougher."""
        actions, points, risks = self._prospects(position)
        if not len(actions):
            return as_explanation(self._losing_move(position))
        candidates = [
            Candidate(self._move_of(action), {"expected_points": expected, "death_risk": 100 * risk})
            for action, expected, risk in zip(actions.tolist(), points.tolist(), risks.tolist(), strict=True)
        ]
        return rank_candidates(candidates, points.tolist(), candidates[points.argmax()].move, "expected_points")

    _explain_fully = _explain_choice

    def price_move(self, position: Position, played: Placement) -> Price:
        """Both moves get a search of their own. Whether to fill an empty hold is not judged."""
        fills_hold = check_position(position).hold is None and played.hold
        actions, points, risks = self._search(position, self.nodes, fills_hold=fills_hold)
        if not len(actions):
            return Price(self._losing_move(position), math.nan, POINTS)
        best = int(points.argmax())
        choice = self._move_of(int(actions[best]))
        if overflows(position.board, piece_of(position, played), played):
            return Price(choice, math.nan, POINTS)
        compared = self._action_of(position, played), int(actions[best])
        if compared[0] == compared[1]:
            return Price(choice, 0.0, POINTS, (risks[best], risks[best]))
        nodes = max(1, self.nodes // _REVIEW_SHARE)
        own, chosen = (self._search(position, nodes, action, fills_hold) for action in compared)
        return Price(choice, chosen.points[0] - own.points[0], POINTS, (own.risks[0], chosen.risks[0]))

    def _action_of(self, position: Position, played: Placement) -> int:
        """As the search has it, which lists no swap of two pieces that are alike."""
        piece = self._made_for.piece(piece_of(position, played))
        action = action_of(first_alike(piece, played.move), piece, self._made_for.width)
        rows = self._rows_seen(position.board)
        row = min(max(played.row - rows.start, 0), len(rows) - piece.shape(played.degrees).height)
        return with_row(action, row) + HOLD * (played.hold and position.hold != position.piece)

    def load_for_play(self) -> None:
        self._search(Game(self._made_for, 0).position, 1)

    def fork_for_worker(self) -> Agent:
        return self

    def stored_identity(self) -> Identity:
        model = self.model
        paces = [tuple(pace) for pace in model.paces]
        return identity_of_numbers([model.table, model.output, model.scale, model.scores, paces, self.nodes])
