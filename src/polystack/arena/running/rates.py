"""The figures by which players of fights are usually told apart."""

from typing import NamedTuple

from polystack.game.figures import UNFINISHED
from polystack.game.situation import FRAMES_A_SECOND
from polystack.kernels.core.layout import Array


class Rates(NamedTuple):
    """Time is the game's own: 3 pieces a second, unless there is a clock."""

    attack_per_piece: float
    attack_per_minute: float
    pieces_per_second: float
    garbage_cleared: float  # rows in a game


def attack_a_piece(games: Array) -> float:
    return float(games["attack"].sum() / max(1, games["pieces"].sum()))


def rates_of(games: Array) -> Rates | None:
    """Over the finished games that took any time. A forfeit took none, and older result stores do not tell."""
    timed = games[(games["frames"] > 0) & (games["end"] != UNFINISHED)]
    if not len(timed):
        return None
    seconds = float(timed["frames"].sum()) / FRAMES_A_SECOND
    attack, pieces, garbage = (float(timed[name].sum()) for name in ("attack", "pieces", "garbage_cleared"))
    return Rates(attack_a_piece(timed), 60 * attack / seconds, pieces / seconds, garbage / len(timed))
