"""What a move cost in an agent's judgement, beside the move that the agent would have made."""

import math
from typing import NamedTuple

from polystack.errors import InputError
from polystack.game.movement import placement_for
from polystack.game.moves.explanation import Explanation
from polystack.game.moves.forms import AnyMove, Placement, first_alike, split_hold
from polystack.game.position import Position, piece_of

WASTE = "waste"  # cells of expected waste
RISK = "risk"  # doublings of the chance of losing
ATTACK = "attack"  # lines of expected attack
WIN_CHANCE = "win_chance"  # percentage points of the chance of winning a fight
POINTS = "points"  # of the game, to be expected
SCORE = "score"  # points of the agent's own score
RANK = "rank"  # places in the agent's own order


class Price(NamedTuple):
    choice: AnyMove
    loss: float  # NaN for a move that the agent cannot value
    unit: str | None  # None where the agent had nothing to weigh
    risks: tuple[float, float] = (math.nan, math.nan)  # of dying soon, after the played move and after the choice


def _leads_to(position: Position, move: AnyMove, played: Placement) -> bool:
    if move.column != played.column or split_hold(move)[0] != played.hold:
        return False
    letter = piece_of(position, move)
    piece = position.board.rules.piece(letter)
    return first_alike(piece, placement_for(position.board, letter, move)) == first_alike(piece, played)


def price_by_explanation(agent: str, explanation: Explanation, position: Position, played: Placement) -> Price:
    """The difference of the two moves' scores, or failing those, of their places in the list."""
    choice, chosen_values = explanation.candidates[explanation.choice_rank]
    if not chosen_values:
        if not position.board.drops(position.piece).loses.all():
            raise InputError(
                f"{agent} gives no scores, so it cannot review a game; use best, or return `after.explain(scores)`",
                code="no_scores",
                agent=agent,
            )
        return Price(choice, 0.0, None)
    unit = SCORE if "score" in chosen_values else RANK
    rank = next((k for k, (move, _) in enumerate(explanation.candidates) if _leads_to(position, move, played)), None)
    if rank is None:
        return Price(choice, math.nan, unit)
    if unit == RANK:
        return Price(choice, rank - explanation.choice_rank, unit)
    return Price(choice, chosen_values["score"] - explanation.candidates[rank].values.get("score", math.nan), unit)
