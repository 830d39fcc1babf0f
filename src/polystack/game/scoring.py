"""What a game's score is. Rankings, summaries, races and rewards all ask here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.figures import LIMIT
from polystack.game.rules import Rules, points_of
from polystack.kernels.core.layout import Array
from polystack.text import phrase


class Scoring:
    """By default a score is the attribute of a `Board`, and the field of a game's record, that has its `name`."""

    name: str
    figures: tuple[str, ...]  # what a table of games shows
    sign = 1  # or -1, where a lower score is better
    never_worsens = True  # as the game goes on
    is_cut_by_limit = False  # whether a game that the piece limit stops counts as not having shown its whole score
    is_a_share = False  # of the points, from 0 to 1
    chart = "Survival"  # that shows how the games went, in a report
    result_key: str | None = None  # under which a replay's result gives `Board.score`, if no other key tells it
    note: str | None = None  # what the reader of a ranking must know; `{limit}` stands for the piece limit
    fault_rule = phrase("A fault ends the game as a death, with the score so far.")
    skill_name = phrase("typical score")  # for the geometric mean of `skill_of`

    def of_board(self, board: Board) -> int:
        score: int = getattr(board, self.name)
        return score

    def of_records(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record."""
        scores: Array = games[self.name]
        return scores

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record up to the piece limit. No fault scores better than playing on would."""
        return self.of_records(games, rules).astype(np.float64)

    def skill_of(self, games: Array, rules: Rules) -> Array:
        """What tells of the player's skill in each game without a fault. Halving or doubling it is one step of skill."""
        return self.within_limit(games, rules)


class LinesScoring(Scoring):
    name = "lines"
    figures = ("lines", "height")
    is_cut_by_limit = True
    fault_rule = phrase("A fault ends the game as a death, with the lines cleared so far.")
    skill_name = phrase("typical lines")

    def within_limit(self, games: Array, rules: Rules) -> Array:
        """Games that reach the limit all score the same, so what is left on their boards sets no agents apart."""
        if rules.max_pieces is None:
            return np.asarray(games["lines"], np.float64)
        most = rules.max_pieces * lines_per_piece(rules)
        return np.where(games["end"] == LIMIT, most, np.minimum(games["lines"], most))


class PointsScoring(Scoring):
    """Points a piece differ from agent to agent, so under a piece limit the score is the points within it."""

    name = result_key = "score"
    figures = ("score", "lines", "height")
    note = "A score counts the points within the first {limit:,} pieces; --max-pieces sets that."

    def of_board(self, board: Board) -> int:
        return int(self.of_records(board.state, board.rules))

    def of_records(self, games: Array, rules: Rules) -> Array:
        for_none, *for_rows = points_of(rules)
        clears = games["clears"][..., : len(for_rows)]
        scores: Array = clears @ for_rows + for_none * (games["pieces"] - clears.sum(axis=-1))
        return scores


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
    scoring = racers[0].board.rules.scoring
    final = all(racer.ended for racer in racers)
    first, second = ((not racer.at_fault, scoring.sign * racer.board.score) for racer in racers)
    if first == second or all(racer.at_fault for racer in racers):
        return RaceResult(None, True) if final else None
    winner = 0 if first > second else 1
    loser = racers[1 - winner]
    is_decided = final or loser.at_fault or (loser.ended and scoring.never_worsens)
    return RaceResult(winner, final) if is_decided else None
