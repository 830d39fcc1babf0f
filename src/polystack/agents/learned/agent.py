"""The agent that plays by a model."""

import math
from typing import Any

import numpy as np

from polystack.agents.base import Candidate, Explanation, Parameters
from polystack.agents.compiled import CompiledAgent
from polystack.agents.identity import Identity, identity_of_numbers
from polystack.agents.learned.model import Model
from polystack.agents.linear import linear_policy
from polystack.agents.released_policies import released_searcher
from polystack.game.board import Board
from polystack.game.rules import Rules
from polystack.game.tables import empty_states, tables_for
from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.layout import FAR, SHAPE_TOPS, Array, aligned_copy, aligned_zeros
from polystack.kernels.policies.net import Net
from polystack.kernels.policies.search import Searcher, new_candidates
from polystack.kernels.policies.views import FEATURES_SEEN, MAX_INPUTS, BoardView, SkylineView

_NO_STARTS = np.zeros((0, MAX_WIDTH), np.int32)


def skyline_view(model: Model, rules: Rules, starts: Array = _NO_STARTS) -> SkylineView:
    profiles = np.full((len(rules.pieces), 4, 2 * MAX_WIDTH), -FAR, np.int16)
    profiles[:, :, MAX_WIDTH : MAX_WIDTH + PIECE_SPAN] = np.maximum(tables_for(rules).shapes[:, :, SHAPE_TOPS:], -FAR)
    place_values = aligned_zeros((MAX_WIDTH,), np.int32)
    if model.is_exact:
        place_values[: rules.width - 1] = (2 * model.bound + 1) ** np.arange(rules.width - 1)
    costs = map(float, (model.roughness_cost, model.early_cost, model.early_pieces))
    return SkylineView(starts, profiles, place_values, model.bound, *costs)


def _search_arrays(rules: Rules, plies: int) -> dict[str, Any]:
    inputs = aligned_zeros((MAX_INPUTS,), np.int32)
    return {"candidates": new_candidates(plies), "states": empty_states(rules, plies), "inputs": inputs}


def searcher(model: Model, rules: Rules) -> Searcher:
    """The model as a policy. A net's table is shared with the model, not copied."""
    if model.is_exact:
        starts, mirror = _NO_STARTS, np.zeros(0, np.int32)
        table, exact = np.zeros((0, 0), np.int16), model.table
    else:
        starts, mirror = model.layout(rules)
        table, exact = model.table, np.zeros(0, np.int16)
    column_bits = aligned_copy((1 << np.arange(MAX_WIDTH)).astype(tables_for(rules).placements.dtype))
    view = BoardView(starts, column_bits, model.height) if model.height else skyline_view(model, rules, starts)
    net = Net(table, mirror, model.output, float(model.scale))
    stages = np.array(model.stages, np.float64)
    screen = linear_policy(rules, model.screen)
    screen = screen._replace(wanted=screen.wanted | (FEATURES_SEEN if rules.clears else 0))
    return Searcher(screen, view, net, exact, stages, **_search_arrays(rules, len(stages)))


class LearnedAgent(CompiledAgent):
    def __init__(self, name: str, rules: Rules, model: Model) -> None:
        self.model = model
        self._searcher = searcher(model, rules)
        super().__init__(name, rules)

    def _new_policy(self) -> Searcher:
        return self._searcher._replace(**_search_arrays(self._made_for, len(self._searcher.stages)))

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

    def explain(self, board: Board, piece: str) -> Explanation:
        """Placements that were followed further ahead come first, so the values need not be in order throughout."""
        move = self.choose(board, piece)
        listed = self.workspace.policy.candidates[0]
        listed = listed[: np.argmax(listed["lane"] < 0)]
        if not len(listed):
            return Explanation([Candidate(move, {"risk": 1.0})], "risk")
        moves, after = board.legal_moves(piece), board.afterstates(piece)
        candidates = []
        for cost, _, lane, depth in listed.tolist():
            if self.model.height != board.rules.height:
                values = {"score": -cost}  # the risk on a board of another height
            elif board.rules.clears:
                values = {"risk": math.exp(min(cost, 0))}
            else:
                values = {"expected_cost": cost - listed[0]["cost"], "waste": float(after["waste"][lane])}
            candidates.append(Candidate(moves[lane], values | {"pieces_ahead": depth}))
        return Explanation(candidates, next(iter(candidates[0].values)))
