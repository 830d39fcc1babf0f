"""The agent that plays a game of straight drops for the points of its `score`.

An agent is not told how long a game is, so there is one stage, and dying has a fixed price. A mode is a score that the net
has learned. The search counts the rules' own points, and uses the mode that aims for the same number of rows.
"""

import numpy as np

from polystack.agents.learned.points.agent import PointsAgent
from polystack.agents.learned.points.model import SPREADS_IN_A_UNIT, PointsModel
from polystack.agents.learned.points.trees import by_outline, new_search_rules, new_tree
from polystack.game.moves.forms import AnyMove, Hold
from polystack.game.moves.packed import move_of
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.game.scoring import Payoff, lines_per_piece
from polystack.kernels.core.layout import HOLD, Array
from polystack.kernels.points.tree import STAGE, SearchRules, Tree

USUAL_NODES = 40

_PIECES_AT_STAKE = 3000  # dying costs the points of so many pieces
_LEAST_PRICE = 20  # in the net's unit
_WIDEST_TOLD = 17  # the net tells widths apart up to this


def drop_stages(rules: Rules, model: PointsModel, pieces_at_stake: int) -> Array:
    """Under a score for which it has no mode, the net plays for the points that it learned first."""
    learned = model.payoffs
    payoff = Payoff.of(rules)
    mode = next((mode for mode, each in enumerate(learned) if payoff.has_aim and each.aim == payoff.aim), None)
    if mode is None:
        mode = 0
        payoff = learned[0]
    a_line = payoff.a_line(model.paces[mode].share)
    stages = np.zeros(1, STAGE)
    stages["rewards"] = payoff.by_rows - a_line * np.arange(len(payoff.by_rows))
    stages["unit"] = SPREADS_IN_A_UNIT * payoff.spread
    a_piece = payoff.points[0] + a_line * lines_per_piece(rules)
    stages["price"] = np.maximum(pieces_at_stake * a_piece, _LEAST_PRICE * stages["unit"])
    stages["mode"] = mode
    stages["situation"] = 2 * min(rules.width, _WIDEST_TOLD) + (rules.preview > 0)
    return stages


def drop_search_rules(rules: Rules, model: PointsModel) -> SearchRules:
    ceiling = min(rules.height or 0, model.height or 0)
    return new_search_rules(rules, by_outline(rules), drop_stages(rules, model, _PIECES_AT_STAKE), ceiling)


class DropsAgent(PointsAgent):
    def __init__(self, name: str, rules: Rules, model: PointsModel, nodes: int = USUAL_NODES) -> None:
        self.letters = by_outline(rules)
        super().__init__(name, rules, model, nodes)

    def _new_tree(self) -> Tree:
        return new_tree(self.model, self._made_for.width, drop_search_rules(self._made_for, self.model), self.nodes)

    def _move_of(self, action: int) -> AnyMove:
        return Hold(*move_of(action)) if action & HOLD else move_of(action)

    def _losing_move(self, position: Position) -> AnyMove:
        return position.legal_moves()[0]
