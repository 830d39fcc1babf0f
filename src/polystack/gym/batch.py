"""The games behind an environment. The single environment is a batch of one, so the two cannot disagree."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import TOWER_ROWS_KEPT, Board
from polystack.game.engine import engine_for
from polystack.game.game import MAX_SEED, choose_seed
from polystack.game.rules import Rules
from polystack.game.scoring import scoring_of
from polystack.game.tables import empty_states
from polystack.gym.actions import actions_for
from polystack.kernels.core import episodes
from polystack.kernels.core.cells import padded_empty, unpack_states
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.kernels.core.layout import Array

OBSERVATIONS = ("board", "afterstates")
TOWER_ROWS_SEEN = 20


class Batch:
    """Every array that a method returns is new, with the games along its first axis."""

    def __init__(self, rules: Rules, count: int, observation: str, keeps_pictures: bool) -> None:
        if not isinstance(observation, str) or observation not in OBSERVATIONS:
            raise InputError(f'the observation must be "board" or "afterstates", not {observation!r:.40}')
        self.rules = rules
        self.actions = actions_for(rules)
        self.episodes: Array = np.zeros(count, episodes.EPISODE)
        self.observation = observation
        self._engine = engine_for(rules)
        self._states = empty_states(rules, count)
        picture_rows = (rules.height or TOWER_ROWS_KEPT) if keeps_pictures else 0
        self._cells = np.zeros((count, picture_rows, rules.width), np.uint8)
        self._reward_weights = scoring_of(rules).reward_weights
        self._board_shape = (rules.height or TOWER_ROWS_SEEN, rules.width)
        self._limit = rules.max_pieces or MAX_SEED
        self._begun = False

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.actions.masks.shape[1])

    def observation_space(self) -> spaces.Dict:
        rules, count = self.rules, self.actions.masks.shape[1]
        if self.observation == "board":
            return spaces.Dict(
                board=spaces.Box(0, 1, self._board_shape, np.int8), piece=spaces.Discrete(len(rules.pieces))
            )
        rows = rules.height + PIECE_SPAN if rules.height else PIECE_SPAN * (self._limit + 1)
        most = rules.width * rows * (rows if rules.clears else PIECE_SPAN)  # wells grow with the square of their depth
        return spaces.Dict(
            features=spaces.Box(0 if rules.clears else -most, most, (count, len(rules.features)), np.float32),
            loses=spaces.Box(0, 1, (count,), np.int8),
        )

    def begin(self, games: Sequence[int], seeds: Sequence[int | None], random: np.random.Generator) -> None:
        """Start these games afresh. With no seed, a game takes the one that follows from its last, or a random one."""
        if len(games) < len(self._states):
            self._check_begun()
        fresh = np.full(len(games), episodes.NEXT_SEED) if self._begun else random.integers(MAX_SEED, size=len(games))
        chosen = [other if seed is None else choose_seed(seed) for seed, other in zip(seeds, fresh, strict=True)]
        numbers = np.array([games, chosen], np.int64)
        episodes.begin(self._states, self.episodes, self._cells, self._engine.tables, *numbers)
        self._begun = True

    def draw_next_seeds(self, random: np.random.Generator) -> None:
        """Have each game's next episode follow from this generator. The first episodes do so anyway."""
        if self._begun:
            self.episodes["next_seed"] = random.integers(MAX_SEED, size=len(self.episodes))

    def view_of(self, game: int) -> "Batch":
        """A batch of that one game, which shares its arrays with this one."""
        view, part = copy.copy(self), slice(game, game + 1)
        view.episodes, view._states, view._cells = self.episodes[part], self._states[part], self._cells[part]
        return view

    def _check_begun(self) -> None:
        if not self._begun:
            raise ResetNeeded("call reset() first")

    def step(self, actions: Array) -> None:
        """Make a move in each game. One that has ended ignores its action and begins afresh."""
        self._check_begun()
        lanes = self.actions.lanes
        wrong = episodes.step(
            self._states,
            self.episodes,
            self._cells,
            self._engine.tables,
            lanes,
            self._limit,
            *self._reward_weights,
            actions,
        )
        if wrong != episodes.ALL_STEPPED:
            raise IllegalMoveError(f"an action is a whole number from 0 to {lanes.shape[1] - 1}, not {actions[wrong]}")

    def ended(self) -> Array:
        ended: Array = self.episodes["terminated"] | self.episodes["truncated"]
        return ended

    def pieces(self) -> Array:
        self._check_begun()
        return self.episodes["piece"].copy()

    def masks(self) -> Array:
        return self.actions.masks.take(self.pieces(), axis=0)

    def observations(self) -> dict[str, Array]:
        states = self._states
        if self.observation == "board":
            boards = padded_empty((len(states), *self._board_shape), np.int8)
            unpack_states(states, boards)
            return {"board": boards, "piece": self.pieces()}
        engine, lanes = self._engine, self.actions.lanes
        loses = np.empty((len(states), lanes.shape[1]), np.int8)
        features = np.empty((*loses.shape, len(self.rules.features)), np.float32)
        episodes.show_afterstates(states, self.episodes, engine.tables, engine.scratch, lanes, features, loses)
        return {"features": features, "loses": loses}

    def infos(self) -> dict[str, Array]:
        states = self._states
        return {
            "action_mask": self.masks(),
            "pieces": states["pieces"].copy(),
            "lines": states["lines"].copy(),
            "height": states["top"].copy(),
        }

    def board(self, game: int) -> Board:
        """A copy of one game's board."""
        self._check_begun()
        if not self._cells.size:
            raise InputError("a vector environment keeps whole boards only if it has a render_mode")
        return Board._assemble(self.rules, self._engine, self._states[game].tobytes(), self._cells[game].copy())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved, _engine=engine_for(saved["rules"]))


def one_game(batched: dict[str, Array], game: int) -> dict[str, Any]:
    """One game's part of observations or infos."""
    return {name: array[game] for name, array in batched.items()}
