"""One game as a Gymnasium environment."""

import operator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from polystack.checks import instance_of
from polystack.errors import IllegalMoveError
from polystack.game.board import Board
from polystack.game.engine import engine_for
from polystack.game.game import choose_seed
from polystack.game.moves import Move, action_of, move_of
from polystack.game.rules import Rules, as_rules
from polystack.gym.actions import flatten
from polystack.gym.batch import Batch, one_game
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, check_mode, frame
from polystack.kernels.core.layout import Array

Observation = dict[str, Any]


class PolystackEnv(gymnasium.Env[Observation, Any]):
    """A step places one piece. The reward is the rows cleared or, in the tower, minus the growth in height.

    `observation` is "board" or "afterstates", and `settings` are those of `Rules`.
    `reset(seed=s)` deals the same pieces as `Game(rules, s)`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "classic",
        *,
        observation: str = "board",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.rules = as_rules(rules, **settings)
        self.render_mode = check_mode(render_mode)
        self._batch = Batch(self.rules, 1, observation, keeps_pictures=True)
        self.action_space = self._batch.action_space()
        self.observation_space = self._batch.observation_space()

    @property
    def np_random(self) -> np.random.Generator:
        """Setting it makes the next episode that is given no seed follow from the new generator."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._batch.draw_next_seeds(instance_of("np_random", generator, np.random.Generator))
        self._np_random, self._np_random_seed = generator, -1  # Gymnasium's mark for an unknown seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        seed = None if seed is None else choose_seed(seed)
        super().reset(seed=seed)
        self._batch.begin([0], [seed], self.np_random)
        return one_game(self._batch.observations(), 0), one_game(self._batch.infos(), 0)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action makes the nearest legal move, which `move_of` tells."""
        batch = self._batch
        *_, terminated, truncated = batch.episodes.item(0)
        if terminated or truncated:
            raise ResetNeeded("the episode has ended; call reset()")
        batch.step(np.array([self._checked(action)], np.int64))
        *_, reward, terminated, truncated = batch.episodes.item(0)
        return one_game(batch.observations(), 0), reward, terminated, truncated, one_game(batch.infos(), 0)

    def _checked(self, action: Any) -> int:
        count = self._batch.actions.masks.shape[1]
        try:
            if 0 <= (number := operator.index(action)) < count:
                return number
        except TypeError:
            pass
        raise IllegalMoveError(f"an action is a whole number from 0 to {count - 1}, not {action!r:.40}")

    def action_masks(self) -> Array:
        """True for each distinct placement of the current piece, those that lose included."""
        mask: Array = self._batch.masks()[0].view(bool)
        return mask

    @property
    def board(self) -> Board:
        """A copy of the board, as the library's agents take it."""
        return self._batch.board(0)

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed."""
        return self.rules.letters[self._batch.pieces()[0]]

    def move_of(self, action: int) -> Move:
        """The move that an action makes with the current piece."""
        piece: int = self._batch.pieces()[0]
        lane: int = self._batch.actions.lanes[piece, self._checked(action)]
        return engine_for(self.rules).moves[piece][lane]

    def action_of(self, move: Move | tuple[int, int]) -> int:
        """The action in the mask that makes a move with the current piece."""
        width = self.rules.width
        plain = move_of(action_of(move, self.rules.piece(self.piece), width))
        return flatten(self.move_of(flatten(plain, width)), width)

    def render(self) -> Any:
        return None if self.render_mode is None else frame(self.render_mode, self.board, self.piece)
