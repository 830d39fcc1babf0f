"""The agent that plays by a model."""

import math

import numpy as np

from polystack.agents.base import Parameters
from polystack.agents.compiled import CompiledAgent
from polystack.agents.identity import Identity, identity_of_numbers
from polystack.agents.learned.model import Model, Stage
from polystack.agents.learned.searcher import search_arrays, searcher
from polystack.agents.pricing import RISK, WASTE, Price
from polystack.agents.released_policies import released_searcher
from polystack.game.board import Board
from polystack.game.explanation import Candidate, Explanation, rank_candidates
from polystack.game.move_log import log_of_one
from polystack.game.movement import straight_drop
from polystack.game.moves import Placement
from polystack.game.position import Position
from polystack.game.rules import Rules, piece_number
from polystack.kernels.core.layout import MAX_PLACEMENTS, Array
from polystack.kernels.core.policy import decide
from polystack.kernels.policies.search import Searcher
from polystack.kernels.policies.valuation import cost_placements

_NO_SCREEN = np.array([Stage(MAX_PLACEMENTS, MAX_PLACEMENTS, 1e12)], np.float64)
_COST_DECIMALS = 9  # beyond these, mirror images differ only by the order of their sums


class LearnedAgent(CompiledAgent):
    def __init__(self, name: str, rules: Rules, model: Model) -> None:
        self.model = model
        self._searcher = searcher(model, rules)
        super().__init__(name, rules)

    def _new_policy(self) -> Searcher:
        return self._searcher._replace(**search_arrays(self._made_for, len(self._searcher.stages)))

    def risk_estimator(self) -> "LearnedAgent | None":
        return self if self.model.height == self._made_for.height else None

    def parameters_for_export(self) -> Parameters:
        return Parameters(self.model.screen, self.model)

    def stored_identity(self) -> Identity:
        model = self.model
        settings = [model.height, model.scale, model.bound, model.roughness_cost, model.early_cost, model.early_pieces]
        stages = [tuple(stage) for stage in model.stages]
        numbers = [model.table, model.output, sorted(model.screen.items()), stages, settings]
        return identity_of_numbers(numbers, released_searcher(self._searcher, self._made_for))

    def _last_shortlist(self) -> Array:
        listed: Array = self.workspace.policy.candidates[0]
        return listed[: np.argmax(listed["lane"] < 0)]

    def _explain_choice(self, board: Board, piece: str) -> Explanation:
        """Placements that were followed further ahead come first, so the values need not be in order throughout."""
        choice, listed = self.choose(board, piece), self._last_shortlist()
        if not len(listed):
            return Explanation([Candidate(choice, {"risk": 1.0})], "risk")
        candidates = self._candidates(board, piece, listed)
        closest = np.flatnonzero(listed["depth"] == listed["depth"][0])
        closest = closest[np.argsort(listed["lane"][closest])]
        merits = -listed["cost"][closest].round(_COST_DECIMALS)
        ranked = rank_candidates([candidates[k] for k in closest], merits.tolist(), choice, _main_value(candidates))
        return Explanation(candidates, ranked.decided_by, ranked.tied)

    def _explain_fully(self, board: Board, piece: str) -> Explanation:
        """Every placement that does not lose, followed as far ahead as the choice was."""
        in_play = self._explain_choice(board, piece)
        if not len(self._last_shortlist()):
            return in_play
        depth, space, after = self._last_shortlist()["depth"][0], self.workspace, board.afterstates(piece)
        unscreened = space.policy._replace(stages=_NO_SCREEN)
        decide(unscreened, space.state_of(board), piece_number(self._made_for, piece), space.tables, space.scratch)
        listed = np.sort(self._last_shortlist(), order="lane")
        if len(listed) < np.count_nonzero(~after.loses):  # the stack is above what the net sees, and the screen decides
            return after.explain(space.scratch.scores[: len(after)])
        if depth:
            moves = board.legal_moves(piece)
            placements = [straight_drop(board, piece, moves[lane]) for lane in listed["lane"]]
            listed["cost"], listed["depth"] = self._costs(board, piece, placements, depth), depth
        listed["cost"] = listed["cost"].round(_COST_DECIMALS)
        candidates = self._candidates(board, piece, listed)
        return rank_candidates(candidates, (-listed["cost"]).tolist(), in_play.move, _main_value(candidates))

    def _candidates(self, board: Board, piece: str, listed: Array) -> list[Candidate]:
        """In the tower, costs count from the least of those that were followed furthest."""
        moves, after = board.legal_moves(piece), board.afterstates(piece)
        least = listed["cost"][listed["depth"] == listed["depth"].max()].min()
        candidates = []
        for cost, _, lane, depth in listed.tolist():
            if self.model.height != board.rules.height:
                values = {"score": -cost}  # the risk on a board of another height
            elif board.rules.clears:
                values = {"risk": math.exp(min(cost, 0))}
            else:
                values = {"expected_cost": float(cost - least), "waste": float(after["waste"][lane])}
            candidates.append(Candidate(moves[lane], values | {"pieces_ahead": depth}))
        return candidates

    def _costs(self, board: Board, piece: str, placements: list[Placement], depth: int) -> Array:
        log = np.concatenate([log_of_one(self._made_for, piece, each.move, each.row) for each in placements])
        space, costs = self.workspace, np.empty(len(log))
        cost_placements(space.policy, space.state_of(board), space.tables, space.scratch, log, int(depth), costs)
        return costs

    def price_move(self, position: Position, played: Placement) -> Price:
        """Both moves are followed through every next piece, which also serves one that was slid under an overhang."""
        board, piece = position.board, position.piece
        choice = self.decide(position)
        chosen, loss = straight_drop(board, piece, choice), 0.0
        if chosen != played:
            chosen_cost, played_cost = self._costs(board, piece, [chosen, played], 1).round(_COST_DECIMALS)
            loss = float(played_cost - chosen_cost)
        return Price(choice, loss / math.log(2), RISK) if board.rules.clears else Price(choice, loss, WASTE)


def _main_value(candidates: list[Candidate]) -> str:
    return next(iter(candidates[0].values))
