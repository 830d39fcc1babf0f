"""Two games on the same pieces that send each other garbage."""

from collections.abc import Sequence

from polystack.errors import InputError
from polystack.game.game import Game
from polystack.game.rules import Rules

LOSS, DRAW, WIN = range(3)  # in half points


def check_takes_sequence(rules: Rules) -> None:
    if rules.is_versus:
        raise InputError("versus takes no fixed sequence, since the seed also places the holes of the garbage")


def deliver_attacks(games: Sequence[Game]) -> None:
    """Make what each has sent pending for the other. In turns, this follows both moves; on the page, every move."""
    for sender, receiver in (games, games[::-1]):
        receiver._pending += sender._sent
        sender._sent = ()


def half_points(games: Sequence[Game], at_fault: Sequence[bool]) -> list[int] | None:
    """For each player, once the game is decided.

    A fault or an overflow loses at once. A player who has no legal move loses only at the next turn, and so later.
    """
    lost_now = [fault or game.board.overflowed for game, fault in zip(games, at_fault, strict=True)]
    lost = lost_now if any(lost_now) else [game.end == "overflow" for game in games]
    if lost[0] != lost[1]:
        return [LOSS if has_lost else WIN for has_lost in lost]
    return [DRAW, DRAW] if lost[0] or all(game.over for game in games) else None
