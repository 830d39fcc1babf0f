"""The agent that plays by a model."""

import math
from dataclasses import replace

import numpy as np

from polystack.agents.base import Parameters
from polystack.agents.identity import Identity, identity_of_numbers
from polystack.agents.known_pieces import COST_DECIMALS, BeamAgent, main_value, new_beam
from polystack.agents.learned.known_piece_limits import beam_for, has_wide_beam, stages_for_a_bag
from polystack.agents.learned.model import Model, Stage
from polystack.agents.learned.searcher import search_arrays, searcher
from polystack.agents.pricing import RISK, WASTE, Price
from polystack.game.movement import placement_for
from polystack.game.moves.explanation import Candidate, Explanation, rank_candidates
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import PackedMove, action_of, log_of
from polystack.game.position import Position
from polystack.game.rules import Rules, piece_number
from polystack.kernels.core.layout import MAX_PLACEMENTS, Array
from polystack.kernels.core.policy import Policy
from polystack.kernels.policies.search import NO_MARGIN, Searcher
from polystack.kernels.policies.valuation import cost_placements

_NO_SCREEN = np.array([Stage(MAX_PLACEMENTS, MAX_PLACEMENTS, NO_MARGIN)], np.float64)


class LearnedAgent(BeamAgent):
    """A subclass says what the model's costs mean."""

    unit: str  # in which a move's price is given
    cost_per_unit = 1.0
    features_shown: tuple[str, ...] = ()  # are shown beside each candidate's cost

    def __init__(self, name: str, rules: Rules, model: Model) -> None:
        self.model = model
        self._searcher = searcher(model, rules)
        super().__init__(name, rules)

    def _new_policy(self) -> Searcher:
        return self._searcher._replace(**search_arrays(self._made_for, len(self._searcher.stages)))

    def _policy_for_games(self, policy: Policy) -> Policy:
        rules = self._made_for
        if rules.preview:
            model, limits = beam_for(self.model, rules)
            inner = searcher(model, rules)
            return new_beam(inner, inner.candidates[0], limits, rules)
        return searcher(replace(self.model, stages=stages_for_a_bag(self.model)), rules) if rules.has_bag else policy

    def risk_estimator(self) -> "LearnedAgent | None":
        return self if self.model.sees_whole(self._made_for) else None

    def parameters_for_export(self) -> Parameters:
        return Parameters(self.model.screen, self.model)

    def stored_identity(self) -> Identity:
        model = self.model
        settings = [model.height, model.scale, model.bound, model.roughness_cost, model.early_cost, model.early_pieces]
        stages = [tuple(stage) for stage in model.stages]
        numbers = [model.table, model.output, sorted(model.screen.items()), stages, settings]
        # A store may hold games that the same model played with the usual beam.
        if has_wide_beam(model, self._made_for):
            numbers.append(tuple(beam_for(model, self._made_for)[1]))
        return identity_of_numbers(numbers)

    def _searcher_for(self, position: Position) -> Searcher:
        """The policy that decides in a position for which no beam runs."""
        space = self.workspace
        policy: Searcher = space.game_policy if self._uses_more_than_the_piece(position) else space.policy
        return policy

    def _shortlist(self, policy: Searcher, position: Position) -> Array:
        """The placements that the policy weighs, its choice first."""
        self._check(position.board, position.piece)
        self.workspace.action_in(policy, position)
        listed: Array = policy.candidates[0]
        return listed[: np.argmax(listed["lane"] < 0)].copy()

    def _explain_choice(self, position: Position) -> Explanation:
        """Placements that were followed further ahead come first, so the values need not be in order throughout."""
        listed = self._shortlist(self._searcher_for(position), position)
        if not len(listed):
            return Explanation([Candidate(self.decide(position), {"risk": 1.0})], "risk")
        candidates = self._candidates(position, listed)
        closest = np.flatnonzero(listed["depth"] == listed["depth"][0])
        closest = closest[np.argsort(listed["lane"][closest])]
        merits = -listed["cost"][closest].round(COST_DECIMALS)
        choice = candidates[0].move
        ranked = rank_candidates([candidates[k] for k in closest], merits.tolist(), choice, main_value(candidates))
        return Explanation(candidates, ranked.decided_by, ranked.tied)

    def _explain_fully(self, position: Position) -> Explanation:
        """Every placement that does not lose, followed as far ahead as the choice was."""
        if self._searches_known_pieces(position):
            return self._explain_by_beam(position)
        policy = self._searcher_for(position)
        in_play = self._shortlist(policy, position)
        if not len(in_play):
            return self._explain_choice(position)
        listed = np.sort(self._shortlist(policy._replace(stages=_NO_SCREEN), position), order="lane")
        moves = position.board.legal_moves(position.piece)
        if depth := in_play["depth"][0]:
            placements = [placement_for(position.board, position.piece, moves[lane]) for lane in listed["lane"]]
            listed["cost"] = self._costs(position, placements, depth)
            listed["depth"] = depth
        listed["cost"] = listed["cost"].round(COST_DECIMALS)
        candidates = self._candidates(position, listed)
        return rank_candidates(
            candidates, (-listed["cost"]).tolist(), moves[in_play["lane"][0]], main_value(candidates)
        )

    def _candidates(self, position: Position, listed: Array) -> list[Candidate]:
        """In the tower, costs count from the least of those that were followed furthest."""
        board = position.board
        moves = board.legal_moves(position.piece)
        after = board.afterstates(position.piece)
        least = listed["cost"][listed["depth"] == listed["depth"].max()].min()
        candidates = []
        for cost, _, lane, depth in listed.tolist():
            features = {name: float(after[name][lane]) for name in self.features_shown}
            candidates.append(
                Candidate(moves[lane], self._values_of(board.rules, cost, least) | features | {"pieces_ahead": depth})
            )
        return candidates

    def _costs(self, position: Position, placements: list[Placement], depth: int) -> Array:
        rules = self._made_for
        piece = piece_number(rules, position.piece)
        moves = [
            PackedMove(piece, action_of(each.move, rules.pieces[piece], rules.width), each.row) for each in placements
        ]
        log = log_of(*moves)
        space = self.workspace
        costs = np.empty(len(log))
        policy = self._searcher_for(position)
        cost_placements(policy, space.state_of(position), space.tables, space.scratch, log, int(depth), costs)
        return costs

    def price_move(self, position: Position, played: Placement) -> Price:
        """Both moves are followed through the known pieces, or else through every next one."""
        choice = self.decide(position)
        loss = 0.0
        if self._searches_known_pieces(position):
            loss = self._loss_by_beam(position, choice, played)
        elif (chosen := placement_for(position.board, position.piece, choice)) != played:
            chosen_cost, played_cost = self._costs(position, [chosen, played], 1).round(COST_DECIMALS)
            loss = float(played_cost - chosen_cost)
        return Price(choice, loss / self.cost_per_unit, self.unit)


class RiskAgent(LearnedAgent):
    """Where rows clear, a cost is the logarithm of the chance of losing."""

    unit = RISK
    cost_per_unit = math.log(2)

    def _values_of(self, rules: Rules, cost: float, least: float) -> dict[str, float]:
        """On a board that the net cannot see whole, the risk would be that of its window."""
        return {"risk": math.exp(min(cost, 0))} if self.model.sees_whole(rules) else {"score": -cost}


class TowerAgent(LearnedAgent):
    """In the tower, a cost is the waste to expect."""

    unit = WASTE
    features_shown = ("waste",)

    def _values_of(self, rules: Rules, cost: float, least: float) -> dict[str, float]:
        return {"expected_cost": float(cost - least)}
