"""What a move cost in an agent's judgement, beside the move that the agent would have made."""

import math
from typing import NamedTuple

from polystack.errors import InputError
from polystack.game.explanation import Explanation
from polystack.game.movement import straight_drop
from polystack.game.moves import AnyMove, Placement, first_alike
from polystack.game.position import Position, piece_of

WASTE = "waste"  # cells of expected waste
RISK = "risk"  # doublings of the chance of losing
SCORE = "score"  # points of the agent's own score
RANK = "rank"  # places in the agent's own order


class Price(NamedTuple):
    choice: AnyMove
    loss: float  # NaN for a move that the agent cannot value
    unit: str | None  # None where the agent had nothing to weigh


def _as_listed(position: Position, move: AnyMove) -> AnyMove:
    return first_alike(position.board.rules.piece(piece_of(position, move)), move)


def price_by_explanation(agent: str, explanation: Explanation, position: Position, played: Placement) -> Price:
    """The difference of the two moves' scores, or failing those, of their places in the list."""
    board = position.board
    choice, chosen_values = explanation.candidates[explanation.choice_rank]
    if not chosen_values:
        if not board.afterstates(position.piece).loses.all():
            raise InputError(
                f"{agent} gives no scores, so it cannot review a game; use best, or return `after.explain(scores)`",
                code="no_scores",
                agent=agent,
            )
        return Price(choice, 0.0, None)
    unit = SCORE if "score" in chosen_values else RANK
    listed = [_as_listed(position, candidate.move) for candidate in explanation.candidates]
    move = _as_listed(position, played.whole_move)
    if move not in listed or played.row != straight_drop(board, piece_of(position, move), move).row:
        return Price(choice, math.nan, unit)
    rank = listed.index(move)
    if unit == RANK:
        return Price(choice, rank - explanation.choice_rank, unit)
    return Price(choice, chosen_values["score"] - explanation.candidates[rank].values.get("score", math.nan), unit)
