"""The agent that plays the guideline game by a model."""

import math
import threading
from dataclasses import replace

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.identity import Identity, identity_of_numbers
from polystack.agents.learned.model import Model
from polystack.agents.pricing import ATTACK, WIN_CHANCE, Price
from polystack.checks import instance_of, whole_number
from polystack.game.board import Board
from polystack.game.engine import empty_states
from polystack.game.families.placing import NO_ROOM
from polystack.game.game import Game
from polystack.game.movement import overflows
from polystack.game.moves.explanation import Candidate, Explanation, as_explanation, rank_candidates
from polystack.game.moves.forms import AnyMove, Placement
from polystack.game.moves.packed import any_move_of
from polystack.game.position import Position, action_for, check_position, piece_of, write_position
from polystack.game.rules import Rules, other_rules_error
from polystack.game.situation import Opponent, write_opponent
from polystack.kernels.core.layout import HOLD, Array
from polystack.kernels.guideline.geometry import HEIGHT
from polystack.kernels.guideline.searching.search import (
    ANY_ACTION,
    LOST,
    MOST_NODES,
    Found,
    Pending,
    new_searcher,
    search,
)
from polystack.kernels.policies.net import Net

DEATH_VALUE = -30.0  # in lines of attack, both in training and in a review

_MOST_PENDING = 2 * HEIGHT  # rows; more make no difference
# For a position that shows none: four rows of garbage, and a stack with a well on top of them.
_USUAL_OPPONENT = Opponent((0b1111101111,) * 4 + (0b0111111111,) * 3 + (0b0001111100,))

_REVIEW_SHARE = 4  # each of the two moves that a review compares gets one node in so many
_REASONS_SHARE = 2  # and so does each move that an explanation follows
_REASONS_EFFORT = 4  # an explanation follows no further move once it has valued so many times the nodes of a search
_FINALISTS = 4  # the moves that an explanation follows, and as many again of those that hold
_CHILDREN = 50  # that a node has on average, with the hold
_NO_LIMIT = 16 * MOST_NODES
_SCORE_STEPS = 1 << 16  # to 1 of a score; the search tells no closer scores apart


def net_of(model: Model, rules: Rules) -> Net:
    return Net(model.table, model.layout(rules).mirror, model.output, float(model.scale))


class _SearchRoom(threading.local):
    """The arrays that a search works in. Each thread gets its own, so threads can share the agent."""

    def __init__(self, model: Model, rules: Rules, nodes: int) -> None:
        self.searcher = new_searcher(net_of(model, rules), model.fights is not None, rules.family.has_opponent, nodes)
        self.states = empty_states(rules, 2)  # the player's and the opponent's
        self.pending = Pending(0, 0, 0)


class GuidelineAgent(Agent):
    """It values about `nodes` positions for each move, however long that takes, so its games repeat."""

    runs_in_kernels = True
    errors_are_faults = False

    def __init__(self, name: str, rules: Rules, model: Model, nodes: int | None = None) -> None:
        super().__init__(name, rules)
        self.model = model
        self.nodes = rules.family.usual_nodes if nodes is None else whole_number("the nodes", nodes, 1, MOST_NODES)
        self._room = _SearchRoom(model, rules, self.nodes)

    def __reduce__(self) -> tuple[object, ...]:
        return GuidelineAgent, (self.name, self.rules, self.model, self.nodes)

    def search(self, position: Position, nodes: int) -> tuple[Found, Array]:
        """What was found, and the first moves with their scores. Those are good until the next search."""
        rules = check_position(position).board.rules
        if not self.model.can_play(rules.family):
            raise other_rules_error(self.name, self.rules, rules)
        room = self._room
        room.states[0] = position.board.state
        write_position(room.states[0], position, rules)
        opponent = position.opponent or _USUAL_OPPONENT
        write_opponent(room.states[1], opponent)
        rows = sum(position.pending_garbage), position.ready_garbage, sum(opponent.pending_garbage)
        room.pending = Pending(*(min(each, _MOST_PENDING) for each in rows))
        found = search(room.searcher, room.states[0], room.states[1], room.pending, nodes, ANY_ACTION)
        return found, room.searcher.roots[: found.roots]

    def choose(self, board: Board, piece: str) -> Placement:  # type: ignore[override]
        return self.decide(_alone(instance_of("the board", board, Board), piece))  # type: ignore[return-value]

    def decide(self, position: Position) -> AnyMove:
        """Where no piece can spawn, it gives `NO_ROOM`, which loses."""
        found, roots = self.search(position, self.nodes)
        return any_move_of(int(roots["action"][found.choice])) if found.roots else NO_ROOM

    def _explain_choice(self, position: Position) -> Explanation:
        """All the values are of one depth. The moves that were not followed so far have none, and come last."""
        found, roots = self.search(position, self.nodes)
        if not found.roots:
            return as_explanation(NO_ROOM)
        is_other = np.arange(len(roots)) != found.choice
        ranked = roots[np.lexsort((-roots["score"], -roots["ply"], is_other))]
        actions = ranked["action"].tolist()
        depth, chosen = self._deciding_depth(position, ranked)
        scores = [chosen, *np.where(ranked["ply"] == depth, ranked["score"], LOST)[1:].tolist()]
        if depth:
            self._follow_finalists(position, actions, scores, depth)
        scores = [math.trunc(score * _SCORE_STEPS) / _SCORE_STEPS for score in scores]
        name = WIN_CHANCE if self.model.fights else "expected_attack"
        candidates = [
            Candidate(any_move_of(action), {name: self._shown(score), "pieces_ahead": depth} if score > LOST else {})
            for action, score in zip(actions, scores, strict=True)
        ]
        explanation = rank_candidates(candidates, scores, candidates[0].move, name)
        return replace(explanation, decided_by="search_order") if explanation.tied else explanation

    _explain_fully = _explain_choice

    def _shown(self, score: float) -> float:
        """A score as people are told it: the chance of winning in percent, or the lines of attack to come."""
        if self.model.fights:
            return 50 + 50 * math.tanh(score / 2)
        return score if score > LOST else DEATH_VALUE

    def _deciding_depth(self, position: Position, ranked: Array) -> tuple[int, float]:
        """The depth at which to compare the moves, and the score there of the choice, which is the first of `ranked`.

        A narrow beam drops the last rival within one piece ahead, where scores are exact, and then follows the choice
        alone. Single lines that go deeper would rank the moves by luck. The exception is a rival that led until it died.
        """
        action, score, depth = ranked[0].item()
        _, rivals_score, parting = ranked[:2][-1].item()
        if parting < min(depth, 2):
            early_score, _ = self._follow(position, action, parting, effort=0)
            if early_score > rivals_score - 1 / _SCORE_STEPS:
                return parting, early_score
        return depth, score

    def _follow_finalists(self, position: Position, actions: list[int], scores: list[float], depth: int) -> None:
        """Give the first moves a search each, and raise their `scores` to those of the best lines that are then known.

        The best move that holds is always among them, since a person who has held can make no other kind.
        """
        holding = [index for index, action in enumerate(actions) if action & HOLD][:_FINALISTS]
        needed = {*range(min(_FINALISTS, len(actions))), *holding[:1]}
        spent = 0
        for index in sorted(needed.union(holding)):
            if index in needed or spent < _REASONS_EFFORT * self.nodes:
                score, nodes = self._follow(position, actions[index], depth, self.nodes // _REASONS_SHARE)
                scores[index] = max(scores[index], score)
                spent += nodes

    def _follow(self, position: Position, action: int, depth: int, effort: int) -> tuple[float, int]:
        """A move's score exactly `depth` pieces ahead, or LOST if no line got so far; and the nodes that this took.

        It must follow a `search` of the same position. The kernel stops only at the last known piece, or after the ply
        that uses up its budget. So the beam's width sets the effort, and an earlier stop is found by trying budgets.
        """
        room = self._room
        is_last = depth >= len(position.queue) - (position.hold is None)
        width = max(1, effort // (max(depth, 1) * _CHILDREN)) if is_last else 1
        searcher = room.searcher._replace(children=room.searcher.children[:width])
        budget = _NO_LIMIT if is_last else max(1, (2 * depth - 1) * _CHILDREN // 2)
        spent = 0
        while True:
            found = search(searcher, room.states[0], room.states[1], room.pending, budget, action)
            spent += found.nodes
            _, score, ply = searcher.roots[0].item()
            if not found.roots or (ply < depth and found.nodes < budget):
                return LOST, spent
            if ply == depth:
                return score, spent
            # A beam of one goes the same way under any budget, so one more node takes it exactly one ply further.
            budget = found.nodes + 1 if ply < depth else budget // 2

    def price_move(self, position: Position, played: Placement) -> Price:
        """Both moves are followed as far ahead as the choice was, with equal effort."""
        unit = WIN_CHANCE if self.model.fights else ATTACK
        found, roots = self.search(position, self.nodes)
        if not found.roots:
            return Price(NO_ROOM, math.nan, unit)
        best, _, depth = roots[found.choice].item()
        choice = any_move_of(best)
        if overflows(position.board, piece_of(position, played), played):
            return Price(choice, math.nan, unit)
        actions = [_without_idle_hold(position, action_for(position, move)) for move in (choice, played)]
        if actions[0] == actions[1]:
            return Price(choice, 0.0, unit)
        scores = [self._follow(position, action, depth, self.nodes // _REVIEW_SHARE)[0] for action in actions]
        return Price(choice, self._shown(scores[0]) - self._shown(scores[1]), unit)

    def load_for_play(self) -> None:
        self.search(Game(self.rules, 0).position, 1)

    def fork_for_worker(self) -> Agent:
        return self

    def stored_identity(self) -> Identity:
        model = self.model
        return identity_of_numbers([model.table, model.output, model.scale, self.nodes])


def _alone(board: Board, piece: str) -> Position:
    return Position(board, piece, combo=board.combo, streak=board.streak)


def _without_idle_hold(position: Position, action: int) -> int:
    """A swap of two pieces that are alike changes nothing, and the search does not list it."""
    return action & ~HOLD if position.piece_after_hold == position.piece else action
