"""What a game's score is. Rankings, summaries, races and rewards all ask here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.records import LIMIT
from polystack.game.rules import Rules, most_rows_cleared, points_of
from polystack.kernels.core.layout import Array


class Scoring(ABC):
    name: str  # the score is the attribute of a `Board` with this name
    sign: int  # 1 where a higher score is better, or else -1
    never_worsens: bool  # as the game goes on
    is_cut_by_limit = False  # whether a game that the piece limit stops counts as not having shown its whole score
    figures: tuple[str, ...]  # what a table of games shows

    def merit(self, board: Board) -> int:
        """The score so far, with its sign: higher is better."""
        score: int = getattr(board, self.name)
        return self.sign * score

    def of_records(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record."""
        scores: Array = games[self.name]
        return scores

    @abstractmethod
    def within_limit(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record up to the piece limit. No fault scores better than playing on would."""


class LinesScoring(Scoring):
    name, sign, never_worsens = "lines", 1, True
    figures = ("lines", "height")
    is_cut_by_limit = True

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """Games that reach the limit all score the same, so what is left on their boards sets no agents apart."""
        if rules.max_pieces is None:
            return np.asarray(games["lines"], np.float64)
        most = rules.max_pieces * lines_per_piece(rules)
        return np.where(games["end"] == LIMIT, most, np.minimum(games["lines"], most))


class PointsScoring(Scoring):
    """Points a piece differ from agent to agent, so under a piece limit the score is the points within it."""

    name, sign, never_worsens = "score", 1, True
    figures = ("score", "lines", "height")

    def of_records(self, games: Array, rules: Rules) -> Array:
        for_none, *for_rows = points_of(rules)
        clears = games["clears"][..., : len(for_rows)]
        scores: Array = clears @ for_rows + for_none * (games["pieces"] - clears.sum(axis=-1))
        return scores

    def within_limit(self, games: Array, rules: Rules) -> Array:
        return self.of_records(games, rules).astype(np.float64)


class AttackScoring(Scoring):
    name, sign, never_worsens = "attack", 1, True
    figures = ("attack", "lines", "height")

    def within_limit(self, games: Array, rules: Rules) -> Array:
        return self.of_records(games, rules).astype(np.float64)


class VersusScoring(Scoring):
    """A win is 1 and a draw is a half. No board can tell that alone, so `game.versus` decides its races."""

    name, sign, never_worsens = "points", 1, True
    figures = ("points", "attack", "lines", "height")

    def of_records(self, games: Array, rules: Rules) -> Array:
        points: Array = games["half_points"] / 2
        return points

    within_limit = of_records


class HeightScoring(Scoring):
    name, sign, never_worsens = "height", -1, False
    figures = ("height", "excess", "waste")

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """Each piece that was not placed counts as the longest piece stood on top."""
        tallest = most_rows_cleared(rules)
        return np.asarray(games["height"] + tallest * ((rules.max_pieces or 0) - games["pieces"]), np.float64)


def scoring_of(rules: Rules) -> Scoring:
    if rules.is_guideline:
        return VersusScoring() if rules.is_versus else AttackScoring()
    if not rules.clears:
        return HeightScoring()
    return LinesScoring() if rules.score == "lines" else PointsScoring()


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
