"""The games of straight drops in which full rows clear: the classic board, and Farády's larger one."""

from polystack.game.board import Board
from polystack.game.families.family import Family
from polystack.kernels.core.layout import Array
from polystack.kernels.core.picture import place_all


class Classic(Family):
    runs_in_kernels = True
    batch = "polystack.gym.batch:Batch"
    batched_agent = "polystack.agents.python.batched:BatchedAgent"
    stored_action = "u1"

    def lock_at_once(self, board: Board, log: Array) -> int:
        return place_all(board.state, board.picture, board.engine.tables.shapes, log)


FARADY = Classic("farady", width=15, height=25, pieces="ojlszit")
CLASSIC = Classic("classic", width=10, height=20, pieces="ojlszit")
