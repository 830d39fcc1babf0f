"""The games of straight drops in which full rows clear: the classic board, and Farády's larger one."""

from polystack.game.board import Board
from polystack.game.families.family import Family
from polystack.game.rules import Rules, plain_rules
from polystack.game.scoring import Payoff
from polystack.kernels.core.dimensions import MOST_KINDS
from polystack.kernels.core.layout import Array
from polystack.kernels.core.picture import place_all

POINTS_MODELS = "points"


class Classic(Family):
    runs_in_kernels = True
    batch = "polystack.gym.batch:Batch"
    batched_agent = "polystack.agents.python.batched:BatchedAgent"
    stored_action = "u1"

    def lock_at_once(self, board: Board, log: Array) -> int:
        return place_all(board.state, board.picture, board.engine.tables.shapes, log)

    def aims_for_points(self, rules: Rules) -> bool:
        return rules.score != "lines" and len(rules.pieces) <= MOST_KINDS and Payoff.of(rules).has_aim

    def shipped_name(self, rules: Rules) -> str:
        return POINTS_MODELS if self.aims_for_points(rules) else self.models_of

    def trainer_for(self, rules: Rules) -> str:
        return "polystack.learn.points.drops:DropsFitting" if self.aims_for_points(rules) else self.trainer

    def training_rules(self, rules: Rules) -> Rules:
        return rules if self.aims_for_points(rules) else plain_rules(rules)


FARADY = Classic("farady", width=15, height=25, pieces="ojlszit")
CLASSIC = Classic("classic", width=10, height=20, pieces="ojlszit")
