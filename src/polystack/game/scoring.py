"""What a game's score is. Rankings, summaries, races and rewards all ask here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.records import LIMIT
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array


class Scoring(ABC):
    name: str  # the score is the attribute of a `Board`, and the field of a game's record, with this name
    sign: int  # 1 where a higher score is better, or else -1
    never_worsens: bool  # as the game goes on. A game that the piece limit stops has then not shown its whole score.
    figures: tuple[str, ...]  # what a table of games shows
    reward_weights: tuple[int, int]  # what a move earns for each row that it clears, and each row that the stack grows

    def merit(self, board: Board) -> int:
        """The score so far, with its sign: higher is better."""
        score: int = getattr(board, self.name)
        return self.sign * score

    @abstractmethod
    def within_limit(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record up to the piece limit. No fault scores better than playing on would."""


class LinesScoring(Scoring):
    name, sign, never_worsens = "lines", 1, True
    figures = ("lines", "height")
    reward_weights = (1, 0)

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """Games that reach the limit all score the same, so what is left on their boards sets no agents apart."""
        if rules.max_pieces is None:
            return np.asarray(games["lines"], np.float64)
        most = rules.max_pieces * lines_per_piece(rules)
        return np.where(games["end"] == LIMIT, most, np.minimum(games["lines"], most))


class HeightScoring(Scoring):
    name, sign, never_worsens = "height", -1, False
    figures = ("height", "excess", "waste")
    reward_weights = (0, -1)

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """Each piece that was not placed counts as the longest piece stood on top."""
        tallest = max(shape.height for piece in rules.pieces for shape in piece.shapes)
        return np.asarray(games["height"] + tallest * ((rules.max_pieces or 0) - games["pieces"]), np.float64)


def scoring_of(rules: Rules) -> Scoring:
    return LinesScoring() if rules.clears else HeightScoring()


def lines_per_piece(rules: Rules) -> float:
    """In the long run."""
    return sum(len(piece.shapes[0].cells) for piece in rules.pieces) / len(rules.pieces) / rules.width


class Racer(NamedTuple):
    board: Board
    ended: bool
    at_fault: bool


class RaceResult(NamedTuple):
    winner: int | None  # None for a draw
    final: bool  # False while the winner plays on


def race_result(racers: Sequence[Racer]) -> RaceResult | None:
    """Of two boards on the same pieces, once it can no longer change. The better score wins, and a fault loses."""
    scoring = scoring_of(racers[0].board.rules)
    final = all(racer.ended for racer in racers)
    first, second = ((not racer.at_fault, scoring.merit(racer.board)) for racer in racers)
    if first == second or all(racer.at_fault for racer in racers):
        return RaceResult(None, True) if final else None
    winner = 0 if first > second else 1
    loser = racers[1 - winner]
    is_decided = final or loser.at_fault or (loser.ended and scoring.never_worsens)
    return RaceResult(winner, final) if is_decided else None
