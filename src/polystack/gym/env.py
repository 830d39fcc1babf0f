"""One game as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from polystack.checks import instance_of
from polystack.game.board import Board
from polystack.game.game import choose_seed
from polystack.game.moves.forms import AnyMove
from polystack.game.position import Position
from polystack.game.rules import Rules, as_rules
from polystack.gym.batch import batch_for, one_game
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, check_mode, frame
from polystack.gym.options import check_action, check_options, start_in
from polystack.gym.rewards import Rewards
from polystack.gym.spaces import observation_space
from polystack.kernels.core.layout import Array

Observation = dict[str, Any]


class PolystackEnv(gymnasium.Env[Observation, Any]):
    """A step places one piece. The reward is what it adds to the score or, in the tower, minus the growth in height.

    `observation` is "board", "afterstates" or "afterstate_boards", and `settings` are those of `Rules`.
    `rewards` has a number for each of 0, 1, 2, ... rows cleared, and `overflow_reward` is for the move that loses.
    `attack_reward` is for each line of attack, and `win_reward` for winning a fight.
    `reset(seed=s)` deals the same pieces as `Game(rules, s)`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "classic",
        *,
        observation: str = "board",
        render_mode: str | None = None,
        rewards: Sequence[float] | None = None,
        overflow_reward: float | None = None,
        attack_reward: float | None = None,
        win_reward: float | None = None,
        **settings: Any,
    ) -> None:
        self.rules = as_rules(rules, **settings)
        self.render_mode = check_mode(render_mode)
        given = Rewards(rewards, overflow_reward, attack_reward, win_reward)
        self._batch = batch_for(self.rules, 1, observation, given, keeps_pictures=True)
        self.action_space = gymnasium.spaces.Discrete(self._batch.observer.action_count)
        self.observation_space = observation_space(self._batch.observer)

    @property
    def np_random(self) -> np.random.Generator:
        """Setting it makes the next episode that is given no seed follow from the new generator."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._batch.draw_next_seeds(instance_of("np_random", generator, np.random.Generator))
        self._np_random = generator
        self._np_random_seed = -1  # Gymnasium's mark for an unknown seed

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options["position"]` is where the episode starts, as in `Game.from_position(position, seed)`."""
        start = start_in(check_options(options), self.rules)
        seed = None if seed is None else choose_seed(seed)
        super().reset(seed=seed)
        self._batch.begin([0], [seed], self.np_random, start)
        return one_game(self._batch.observations(), 0), one_game(self._batch.infos(), 0)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked action makes the nearest legal move, which `move_of` tells."""
        batch = self._batch
        *_, terminated, truncated = batch.episodes.item(0)
        if terminated or truncated:
            raise ResetNeeded("the episode has ended; call reset()")
        batch.step(np.array([check_action(action, batch.observer.action_count)], np.int64))
        *_, reward, terminated, truncated = batch.episodes.item(0)
        return one_game(batch.observations(), 0), reward, terminated, truncated, one_game(batch.infos(), 0)

    def action_masks(self) -> Array:
        """True for each distinct placement of the current piece, and of the one that holding brings."""
        mask: Array = self._batch.masks()[0].view(bool)
        return mask

    @property
    def position(self) -> Position:
        """All that the rules show, as the library's agents take it. Its board is a copy."""
        return self._batch.position(0)

    @property
    def board(self) -> Board:
        """A copy of the board."""
        return self.position.board

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed."""
        return self.position.piece

    def move_of(self, action: int) -> AnyMove:
        """The move that an action makes now."""
        return self._batch.move_of(0, action)

    def action_of(self, move: AnyMove | tuple[int, int]) -> int:
        """The action in the mask that makes a move now."""
        return self._batch.action_of(0, move)

    def render(self) -> Any:
        return None if self.render_mode is None else frame(self.render_mode, self.position)
