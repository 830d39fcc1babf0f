"""What a game's score is. Rankings, summaries, races and rewards all ask here."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from polystack.game.board import Board
from polystack.game.figures import LIMIT
from polystack.game.rules import Rules, most_rows_cleared, points_of
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import Array
from polystack.text import phrase


class Extra(NamedTuple):
    """A figure that results give beside the score."""

    key: str
    heading: str
    format: str
    most: float = math.inf  # that it can be


class Scoring:
    """By default a score is the attribute of a `Board`, and the field of a game's record, that has its `name`."""

    name: str
    figures: tuple[str, ...]  # what a table of games shows
    extras: tuple[Extra, ...] = ()
    sign = 1  # or -1, where a lower score is better
    never_worsens = True  # as the game goes on
    is_cut_by_limit = False  # whether a game that the piece limit stops counts as not having shown its whole score
    is_a_share = False  # of the points, from 0 to 1
    chart = "Survival"  # that shows how the games went, in a report
    result_key: str | None = None  # under which a replay's result gives `Board.score`, if no other key tells it
    note: str | None = None  # what the reader of a ranking must know; `{limit}` stands for the piece limit
    fault_rule = phrase("A fault ends the game as a death, with the score so far.")
    skill_name = phrase("typical score")  # for the geometric mean of `skill_of`

    @property
    def goal(self) -> str:
        """The template in `course/handout/goals/` that tells a class of this score."""
        return self.name

    def of_board(self, board: Board) -> int:
        score: int = getattr(board, self.name)
        return score

    def of_records(self, games: Array, rules: Rules) -> Array:
        """The score of each game's record."""
        scores: Array = games[self.name]
        return scores

    def extras_of(self, games: Array, rules: Rules) -> list[Array]:
        """Each of the `extras`, for some games' records or for a board's state. It is NaN where a game has none."""
        return []

    def extras_in(self, game: Array, rules: Rules) -> dict[str, float | None]:
        """Those of one record or state, as JSON gives them."""
        values = map(float, self.extras_of(game, rules))
        plain = (None if math.isnan(value) else int(value) if value.is_integer() else value for value in values)
        return dict(zip((extra.key for extra in self.extras), plain, strict=True))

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


class Payoff(NamedTuple):
    """A table of points, as a player sees it who has only so many lines to clear."""

    points: tuple[int, ...]  # for 0, 1, 2, ... rows

    @classmethod
    def of(cls, rules: Rules) -> "Payoff":
        return cls(points_of(rules)[: most_rows_cleared(rules) + 1])

    @property
    def by_rows(self) -> Array:
        """What clearing 0 to PIECE_SPAN rows adds to the points of any move."""
        return np.pad(np.subtract(self.points, self.points[0]), (0, PIECE_SPAN + 1 - len(self.points)))

    @property
    def _by_line(self) -> list[float]:
        return [(points - self.points[0]) / rows for rows, points in enumerate(self.points) if rows]

    @property
    def has_aim(self) -> bool:
        """Whether a line earns more in some clears than in others. If not, all that counts is to live long."""
        return len(set(self._by_line)) > 1

    @property
    def aim(self) -> int:
        """The rows of the clear in which a line earns the most."""
        return 1 + int(np.argmax(self._by_line))

    @property
    def spread(self) -> float:
        """From the least that a line can earn to the most."""
        return max(self._by_line) - min(self._by_line)

    def a_line(self, share: Any) -> Any:
        """The points of a line that earns this share of the spread."""
        return min(self._by_line) + share * self.spread

    def share_of(self, a_line: float) -> float:
        return min(max((a_line - min(self._by_line)) / self.spread, 0.0), 1.0)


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
