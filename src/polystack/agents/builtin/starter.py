"""How a course's starter programs play. It sets the bottom of the scale of marks."""

from polystack.agents.base import Agent
from polystack.game.board import Board
from polystack.game.moves.forms import Move
from polystack.game.rules import Rules
from polystack.game.settings.pieces import DEGREES

STARTER = "starter"


class Starter(Agent):
    """Drops the piece where its bottom row is lowest. Of equal places it takes the least turned, and then the leftmost."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(STARTER, rules)

    def choose(self, board: Board, piece: str) -> Move:
        heights = board.heights.tolist()
        _, degrees, left = min(
            (max([heights[left + x] - y for x, y in shape.cells]), degrees, left)
            for degrees, shape in zip(DEGREES, board.rules.piece(piece).shapes, strict=True)
            for left in range(len(heights) - shape.width + 1)
        )
        return Move(left + 1, degrees)
