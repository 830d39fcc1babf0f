"""Many positions of the guideline game as the arrays that environments and batched agents show.

`kernels.learning.placements` describes the two kinds of action. With afterstates they are listed, and otherwise placed.
"""

import math

import numpy as np

from polystack.game.engine import engine_for
from polystack.game.families.guideline.placements import thread_flood
from polystack.game.families.placing import NO_ROOM, new_lanes
from polystack.game.moves.forms import AnyMove
from polystack.game.moves.packed import any_move_of
from polystack.game.observations.drops import Observer
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.game.situation import Opponent, write_opponent
from polystack.kernels.core.cells import padded_empty, unpack_rows
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.attack import LONGEST_COMBO
from polystack.kernels.guideline.garbage import READY, ROWS
from polystack.kernels.guideline.moves import MOST_PLACEMENTS
from polystack.kernels.learning import placements
from polystack.kernels.learning.placements import MOST_LISTED, PLACED_SHAPE, ListedAfterstates

PACKETS_SHOWN = 8  # the last stands for all the rest
MOST_SHOWN = 255  # of any count in a fight's observation


class PlacementObserver(Observer):
    def __init__(self, rules: Rules, kind: str) -> None:
        super().__init__(rules, kind)
        self.is_listed = self.kind != "board"
        self.action_count = 2 * MOST_LISTED if self.is_listed else math.prod(PLACED_SHAPE)

    def _legal(self, states: Array) -> tuple[Array, Array]:
        """`[game, hold, k]`, and how many of each there are."""
        legal = np.empty((len(states), 2, MOST_LISTED if self.is_listed else MOST_PLACEMENTS), np.int32)
        counts = np.empty((len(states), 2), np.int64)
        placements.show_legal(thread_flood(), states, legal, counts)
        return legal, counts

    def masks(self, states: Array) -> Array:
        legal, counts = self._legal(states)
        if self.is_listed:
            return (np.arange(MOST_LISTED) < counts[..., None]).view(np.int8).reshape(len(states), -1)
        masks = np.zeros((len(states), self.action_count), np.int8)
        placements.show_placed_masks(legal, counts, masks)
        return masks

    def kernel_actions(self, states: Array, choices: Array) -> Array:
        """A player who has no legal move gets `NO_ACTION`."""
        actions = np.empty(len(states), np.int64)
        placements.chosen_actions(*self._legal(states), self.is_listed, choices, actions)
        return actions

    def moves(self, states: Array, choices: Array) -> list[AnyMove]:
        actions = self.kernel_actions(states, choices).tolist()
        return [NO_ROOM if action == placements.NO_ACTION else any_move_of(action) for action in actions]

    def observe(self, states: Array) -> dict[str, Array]:
        shown = self._afterstates(states) if self.is_listed else {"board": self._boards(states)}
        shown |= {"piece": states["queue"][:, 0].astype(np.int64), **self._coming_pieces(states)}
        shown.setdefault("bag", np.ones((len(states), len(self.rules.pieces)), np.int8))
        return shown | {
            "combo": np.minimum(states["combo"], LONGEST_COMBO),
            "back_to_back": np.minimum(states["streak"], 1),
        }

    def _afterstates(self, states: Array) -> dict[str, Array]:
        engine = engine_for(self.rules)
        legal, counts = self._legal(states)
        height, width = self.board_shape
        has_boards = self.kind == "afterstate_boards"
        listed = ListedAfterstates(
            np.zeros((*legal.shape, len(self.rules.features)), np.float32),
            np.zeros(legal.shape, np.int32),
            np.zeros((*legal.shape, len(PLACED_SHAPE)), np.int8),
            np.zeros((*legal.shape, height * has_boards), np.uint32),
        )
        lanes = new_lanes(engine.tables)
        placements.show_listed(states, legal, counts, engine.tables.shapes, lanes, engine.scratch, listed)
        unused = (np.arange(MOST_LISTED) >= counts[..., None]).view(np.int8)
        shown = {
            "features": listed.features,
            "loses": unused,
            "attack": listed.attacks,
            "placements": listed.placements,
        }
        if has_boards:
            boards = padded_empty((legal.size, height, width), np.int8)
            unpack_rows(listed.rows.reshape(-1, height), height, boards, padded_empty((legal.size, width), np.int32))
            shown["boards"] = boards.reshape(*legal.shape, height, width)
        return {name: array.reshape(len(states), -1, *array.shape[3:]) for name, array in shown.items()}


class FightObserver(PlacementObserver):
    """It shows the player's own board with afterstates too."""

    def observe_fights(self, states: Array, pending: Array, rivals: Array, rivals_pending: Array) -> dict[str, Array]:
        """What a fight adds to `observe`. `pending[game, packet]` is as in `kernels.guideline.garbage`."""
        rows = pending[..., ROWS]
        is_ready = pending[..., READY] <= states["frame"][:, None]
        counts = {
            "pending": _oldest_first(rows),
            "ready": (rows * is_ready).sum(axis=1),
            "streak": states["streak"],
            "opponent_pending": _oldest_first(rivals_pending),
            "opponent_combo": rivals["combo"],
            "opponent_streak": rivals["streak"],
        }
        return {
            "board": self._boards(states),
            "opponent_board": self._boards(rivals),
            **{
                name: np.minimum(count, MOST_SHOWN).astype(np.int16).reshape(len(states), -1)
                for name, count in counts.items()
            },
            "multiplier": np.minimum(states["multiplier"], MOST_SHOWN).astype(np.float32)[:, None],
        }

    def observe_beyond(self, states: Array, position: Position) -> dict[str, Array]:
        opponent = position.opponent or Opponent()
        rivals = states.copy()
        rivals["rows"] = 0
        write_opponent(rivals[0], opponent)
        pending = np.zeros((len(position.pending_garbage), 2), np.int64)
        pending[:, ROWS] = position.pending_garbage
        pending[: len(position.garbage_delays), READY] = np.add(position.garbage_delays, position.board.frame)
        return self.observe_fights(states, pending[None], rivals, np.array([opponent.pending_garbage], np.int64))


def _oldest_first(rows: Array) -> Array:
    """`rows[game, packet]` as PACKETS_SHOWN numbers."""
    padded = np.pad(rows, [(0, 0), (0, max(0, PACKETS_SHOWN - rows.shape[1]))])
    return np.add.reduceat(padded, np.arange(PACKETS_SHOWN), axis=1)
