"""The table of rewards that the environments' kernels read; see `kernels.learning.episodes`."""

from typing import Any, NamedTuple

import numpy as np

from polystack.errors import InputError
from polystack.game.rules import Rules, most_rows_cleared, points_of
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import Array
from polystack.kernels.learning.episodes import FOR_ATTACK, FOR_GROWTH, FOR_OVERFLOW, FOR_WIN, REWARDS
from polystack.text import shown


class Rewards(NamedTuple):
    """As they were given. None stands for the usual one."""

    for_rows: Any = None  # a number for each of 0, 1, 2, ... rows cleared
    overflow: Any = None
    attack: Any = None  # for each line
    win: Any = None


def reward_table(rules: Rules, given: Rewards) -> Array:
    """By default the rewards add up to the rules' score, or in the tower to minus the height."""
    table = np.zeros(REWARDS)
    if given.attack is not None or given.win is not None:
        raise InputError(f"the {rules.name} rules have no attack and no opponent, so they take no rewards for those")
    if not rules.family.can_be_lost:
        if given.for_rows is not None or given.overflow is not None:
            raise InputError("no rows clear in the tower and it never overflows, so it takes no rewards for those")
        table[FOR_GROWTH] = -1
        return table
    table[: PIECE_SPAN + 1] = rewards_for_rows(rules, points_of(rules) if given.for_rows is None else given.for_rows)
    table[FOR_OVERFLOW] = check_reward("overflow", given.overflow)
    return table


def attack_reward_table(rules: Rules, given: Rewards, usual: Rewards) -> Array:
    """Rewards for rows replace the usual one for attack. A game that has none for a win has no opponent."""
    table = np.zeros(REWARDS)
    if given.win is not None and usual.win is None:
        raise InputError(f"the {rules.name} rules have no opponent, so they take no reward for a win")
    if given.for_rows is not None:
        table[: PIECE_SPAN + 1] = rewards_for_rows(rules, given.for_rows)
        usual = usual._replace(attack=None)
    for place, name in (FOR_OVERFLOW, "overflow"), (FOR_ATTACK, "attack"), (FOR_WIN, "win"):
        table[place] = check_reward(name, getattr(usual if getattr(given, name) is None else given, name))
    return table


def rewards_for_rows(rules: Rules, rewards: Any) -> Array:
    """Checked, and with one for each of 0 to PIECE_SPAN rows."""
    most = most_rows_cleared(rules)
    for_rows = _finite_numbers(rewards)
    if for_rows is None or for_rows.ndim != 1 or not most < len(for_rows) <= PIECE_SPAN + 1:
        raise InputError(f"the rewards must be a number for each of 0 to {most} rows cleared, not {shown(rewards, 60)}")
    return np.pad(for_rows, (0, PIECE_SPAN + 1 - len(for_rows)))


def check_reward(name: str, reward: Any) -> float:
    """None stands for 0."""
    number = _finite_numbers(0 if reward is None else reward)
    if number is None or number.ndim:
        raise InputError(f"the {name} reward must be a number, not {shown(reward)}")
    return float(number)


def _finite_numbers(values: Any) -> Array | None:
    try:
        numbers = np.asarray(values)
    except ValueError:
        return None
    return numbers if numbers.dtype.kind in "iuf" and np.isfinite(numbers).all() else None
