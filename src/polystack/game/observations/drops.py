"""Many positions as the arrays that environments and batched agents show. The games are along the first axis."""

from functools import cache
from pkgutil import resolve_name

import numpy as np

from polystack.errors import InputError
from polystack.game.engine import engine_for
from polystack.game.moves.forms import AnyMove
from polystack.game.moves.packed import any_move_of
from polystack.game.observations.flat_actions import action_count, actions_for
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.kernels.core.cells import padded_empty, unpack_states
from polystack.kernels.core.layout import STATE, Array
from polystack.kernels.learning import episodes
from polystack.text import shown

OBSERVATIONS = ("board", "afterstates", "afterstate_boards")
TOWER_ROWS_SEEN = 20

_GAMES_AT_ONCE = 16  # whose afterstates stay in the processor's cache


def check_observation(kind: object) -> str:
    if not isinstance(kind, str) or kind not in OBSERVATIONS:
        raise InputError(f"the observation must be one of {', '.join(OBSERVATIONS)}, not {shown(kind)}")
    return kind


def observer_for(rules: Rules, kind: str) -> "Observer":
    observer: Observer = resolve_name(rules.family.observer)(rules, kind)
    return observer


@cache
def _keep_freed_memory() -> None:
    """glibc returns freed blocks to the system unless it has seen a larger one freed.

    A network's arrays for many boards would be paged in afresh at each move, which takes longer than its sums.
    """
    np.empty(30 << 20, np.uint8)


class Observer:
    """Its methods take an array of states whose queues are full, and return new arrays."""

    def __init__(self, rules: Rules, kind: str) -> None:
        self.rules = rules
        self.kind = check_observation(kind)
        self.actions = actions_for(rules)
        self.board_shape = (rules.height or TOWER_ROWS_SEEN, rules.width)
        self._halves = 2 if rules.hold else 1
        self.action_count = action_count(rules)
        _keep_freed_memory()

    def masks(self, states: Array) -> Array:
        if not self.rules.hold:
            return self.actions.masks.take(states["queue"][:, 0], axis=0)
        masks = np.empty((len(states), self._halves, self.actions.masks.shape[1]), np.int8)
        episodes.show_masks(states, self.actions.masks, masks)
        return masks.reshape(len(states), -1)

    def observe(self, states: Array) -> dict[str, Array]:
        shown = {"board": self._boards(states)} if self.kind == "board" else self._afterstates(states)
        if self.kind == "afterstate_boards":
            shown["boards"] = self._afterstate_boards(states)
        shows_more = self.rules.preview or self.rules.has_bag
        if self.kind == "board" or shows_more:
            shown["piece"] = states["queue"][:, 0].astype(np.int64)
        return shown | self._coming_pieces(states) if shows_more else shown

    def observe_beyond(self, states: Array, position: Position) -> dict[str, Array]:
        """What one position shows that its state, which is the only one here, does not hold."""
        return {}

    def kernel_actions(self, states: Array, choices: Array) -> Array:
        """For flat actions that are within range."""
        actions = np.empty(len(states), np.int64)
        episodes.actions_of(states, engine_for(self.rules).tables, self.actions.lanes, choices, actions)
        return actions

    def moves(self, states: Array, choices: Array) -> list[AnyMove]:
        return list(map(any_move_of, self.kernel_actions(states, choices).tolist()))

    def _boards(self, states: Array) -> Array:
        boards = padded_empty((len(states), *self.board_shape), np.int8)
        unpack_states(states, boards)
        return boards

    def _afterstates(self, states: Array) -> dict[str, Array]:
        engine = engine_for(self.rules)
        lanes = self.actions.lanes
        count = len(states)
        loses = np.empty((count, self._halves, lanes.shape[1]), np.int8)
        features = np.empty((*loses.shape, len(self.rules.features)), np.float32)
        episodes.show_afterstates(states, engine.tables, engine.scratch, lanes, features, loses)
        return {"features": features.reshape(count, self.action_count, -1), "loses": loses.reshape(count, -1)}

    def _afterstate_boards(self, states: Array) -> Array:
        each = self.action_count
        tables = engine_for(self.rules).tables
        boards = padded_empty((len(states) * each, *self.board_shape), np.int8)
        after = np.empty((min(len(states), _GAMES_AT_ONCE), each), STATE)
        for first in range(0, len(states), _GAMES_AT_ONCE):
            part = states[first : first + _GAMES_AT_ONCE]
            episodes.make_afterstates(part, tables, self.actions.lanes, after)
            unpack_states(after[: len(part)].reshape(-1), boards[first * each :])
        return boards.reshape(len(states), each, *self.board_shape)

    def _coming_pieces(self, states: Array) -> dict[str, Array]:
        rules = self.rules
        count = len(states)
        queues = np.empty((count, rules.preview), np.int64)
        holds = np.empty(count, np.int64)
        bags = np.empty((count, len(rules.pieces) if rules.has_bag else 0), np.int8)
        episodes.show_pieces(states, len(rules.pieces), queues, holds, bags)
        arrays: dict[str, Array] = {"queue": queues, "hold": holds, "bag": bags}
        is_shown = {"queue": rules.preview > 0, "hold": rules.hold, "bag": rules.has_bag}
        return {name: array for name, array in arrays.items() if is_shown[name]}
