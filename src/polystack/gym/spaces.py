"""The observation spaces. Each keeps its keys in the order given here, which is that of a flattened observation."""

import copy
from typing import Any

import numpy as np
from gymnasium import spaces

from polystack.game.board import picture_rows
from polystack.game.families.guideline.observer import MOST_SHOWN, PACKETS_SHOWN, FightObserver, PlacementObserver
from polystack.game.observations.drops import Observer
from polystack.game.observations.placements import PositionObserver
from polystack.game.rules import Rules
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.learning.placements import PLACED_SHAPE

_MOST_LINES = 500  # of a game that shows them


def observation_space(observer: Observer) -> spaces.Dict:
    """The space of what an `Observer` shows of one game."""
    rules = observer.rules
    kinds = len(rules.pieces)
    parts: dict[str, spaces.Space[Any]] = {}
    if observer.kind == "board":
        parts["board"] = spaces.Box(0, 1, observer.board_shape, np.int8)
    else:
        parts |= afterstate_parts(observer)
    if isinstance(observer, PlacementObserver):
        return spaces.Dict(list((parts | _placement_parts(observer)).items()))
    if observer.kind == "board" or rules.preview or rules.has_bag:
        parts["piece"] = spaces.Discrete(kinds)
    if rules.preview:
        parts["queue"] = spaces.MultiDiscrete([kinds] * rules.preview)
    if rules.hold:
        parts["hold"] = spaces.Discrete(kinds + 1)
    if rules.has_bag:
        parts["bag"] = spaces.Box(0, 1, (kinds,), np.int8)
    return spaces.Dict(list(parts.items()))


def afterstate_parts(observer: Observer | PositionObserver) -> dict[str, spaces.Space[Any]]:
    rules = observer.rules
    count = observer.action_count
    parts: dict[str, spaces.Space[Any]] = {
        "features": spaces.Box(*rules.family.feature_range(rules), (count, len(rules.features)), np.float32),
        "loses": spaces.Box(0, 1, (count,), np.int8),
    }
    if observer.kind == "afterstate_boards":
        parts["boards"] = spaces.Box(0, 1, (count, *observer.board_shape), np.int8)
    return parts


def _placement_parts(observer: PlacementObserver) -> dict[str, spaces.Space[Any]]:
    parts = dict(game_observation_space(observer.rules, by_keys=False).spaces)
    board = parts.pop("board")
    count = observer.action_count
    if observer.is_listed:
        parts["attack"] = spaces.Box(0, np.iinfo(np.int32).max, (count,), np.int32)
        parts["placements"] = spaces.Box(0, np.tile(np.array(PLACED_SHAPE, np.int8) - 1, (count, 1)), dtype=np.int8)
    if isinstance(observer, FightObserver):
        parts |= {"board": board, "opponent_board": copy.copy(board)}
        for name in ("pending", "ready", "streak", "opponent_pending", "opponent_combo", "opponent_streak"):
            parts[name] = spaces.Box(0, MOST_SHOWN, (PACKETS_SHOWN if name.endswith("pending") else 1,), np.int16)
        parts["multiplier"] = spaces.Box(1, MOST_SHOWN, (1,), np.float32)
    return parts


def game_observation_space(rules: Rules, by_keys: bool) -> spaces.Dict:
    """The space of what a `GameEnv` shows."""
    kinds = len(rules.pieces)
    board_shape = picture_rows(rules), rules.width
    parts: dict[str, spaces.Space[Any]] = {
        "board": spaces.Box(0, 1, board_shape, np.int8),
        "piece": spaces.Discrete(kinds),
        **({"queue": spaces.MultiDiscrete([kinds] * rules.preview)} if rules.preview else {}),
        "hold": spaces.Discrete(kinds + 1),
        "bag": spaces.Box(0, 1, (kinds,), np.int8),
        "combo": spaces.Discrete(LONGEST_COMBO + 1),
        "back_to_back": spaces.Discrete(2),
        "lines": spaces.Box(0, _MOST_LINES, (1,), np.int32),
        "level": spaces.Box(0, _MOST_LINES // 10, (1,), np.int32),
    }
    parts = {name: parts[name] for name in rules.family.observed if name in parts}
    if by_keys:
        parts |= {
            "falling": spaces.Box(0, 1, board_shape, np.int8),
            "turn": spaces.Discrete(4),
            "has_held": spaces.Discrete(2),
        }
    return spaces.Dict(list(parts.items()))
