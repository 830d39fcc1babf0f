"""Checking what an environment is given: its rules, its actions, and the `options` of its `reset`."""

import operator
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from polystack.checks import instance_of
from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.position import Position, check_position
from polystack.game.rules import Rules, describe_apart, differ_only_in_length
from polystack.text import listed, shown


def check_action(action: Any, count: int) -> int:
    with suppress(TypeError):
        if 0 <= (number := operator.index(action)) < count:
            return number
    raise IllegalMoveError(f"an action is a whole number from 0 to {count - 1}, not {shown(action)}")


def check_options(options: Any, known: tuple[str, ...] = ("position",)) -> Mapping[str, Any]:
    checked: Mapping[str, Any] = {} if options is None else instance_of("the options", options, Mapping)
    for key in checked:
        if key not in known:
            raise InputError(f"reset has no option {shown(key)}; it takes {listed(known)}")
    return checked


def start_in(options: Mapping[str, Any], rules: Rules) -> Position | None:
    """The position to start from, on a copy of its board under the environment's rules; None for an empty board."""
    if (position := options.get("position")) is None:
        return None
    board = check_position(position).board
    if not differ_only_in_length(board.rules, rules):
        theirs, ours = describe_apart(board.rules, rules)
        raise InputError(f"the position is under other rules ({theirs}); this environment plays {ours}")
    start: Position = position._replace(board=Board.from_state(rules, board.state, board.picture.copy()))
    end = Game.from_position(start, 0).end
    if end == "limit":
        raise InputError(
            f"the position has {board.pieces:,} pieces placed, and an episode ends at {rules.max_pieces:,}"
        )
    if end:
        raise InputError("the position's game is over")
    return start
