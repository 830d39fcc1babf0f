"""A Gymnasium environment over a `Game`. It serves play by keys, and any family that has no kernels for a batch."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.game import MAX_SEED, Game, choose_seed
from polystack.game.moves.forms import AnyMove
from polystack.game.observations import placements
from polystack.game.position import Position
from polystack.game.rules import Rules, as_rules
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, check_mode, frame
from polystack.gym.keys import KEYS, KeyPlay
from polystack.gym.options import check_action, check_options, start_in
from polystack.gym.rewards import check_reward, rewards_for_rows
from polystack.gym.spaces import afterstate_parts, game_observation_space
from polystack.kernels.core.layout import Array
from polystack.text import shown

Observation = dict[str, Any]


class GameEnv(gymnasium.Env[Observation, Any]):
    """With `actions="placements"` a step places one piece, and with "keys" it presses one key.

    The reward is what a step adds to the score, unless `rewards` has one for a placement that clears 0, 1, 2, ... rows.
    `overflow_reward` is added when the game is lost. `reset(seed=s)` deals the same pieces as `Game(rules, s)`.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules | str = "guideline",
        *,
        actions: str = "placements",
        observation: str = "board",
        render_mode: str | None = None,
        rewards: Sequence[float] | None = None,
        overflow_reward: float = 0.0,
        **settings: Any,
    ) -> None:
        self.rules = as_rules(rules, **settings)
        offered = self.rules.family.environment_actions
        if not isinstance(actions, str) or actions not in offered:
            choices = " or ".join(f'"{each}"' for each in offered)
            raise InputError(f"the actions must be {choices} under the {self.rules.name} rules, not {shown(actions)}")
        self.observer = placements.PositionObserver(self.rules, observation)
        if actions == "keys" and self.observer.is_listed:
            raise InputError('by keys, the "board" is observed; `position.board.afterstates` has the afterstates')
        self._rewards = None if rewards is None else rewards_for_rows(self.rules, rewards)
        self._overflow_reward = check_reward("overflow", overflow_reward)
        self.render_mode = check_mode(render_mode)
        self.actions = actions
        self.action_space = gymnasium.spaces.Discrete(len(KEYS) if actions == "keys" else self.observer.action_count)
        parts = game_observation_space(self.rules, by_keys=actions == "keys").spaces
        parts |= afterstate_parts(self.observer) if self.observer.is_listed else {}
        self.observation_space = gymnasium.spaces.Dict(list(parts.items()))
        self._current: Game | None = None
        self._keys: KeyPlay | None = None

    @property
    def _game(self) -> Game:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options["position"]` is where the episode starts, as in `Game.from_position(position, seed)`."""
        start = start_in(check_options(options), self.rules)
        seed = None if seed is None else choose_seed(seed)
        super().reset(seed=seed)
        game_seed = int(self.np_random.integers(MAX_SEED)) if seed is None else seed
        self._current = Game(self.rules, game_seed) if start is None else Game.from_position(start, game_seed)
        self._keys = KeyPlay(self._current) if self.actions == "keys" else None
        return self._look()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A masked placement makes the nearest legal one, which `move_of` tells. A masked key does nothing."""
        game = self._game
        if game.over:
            raise ResetNeeded("the episode has ended; call reset()")
        before = game.board.copy()
        if self._keys:
            self._keys.press(KEYS[check_action(action, len(KEYS))])
        else:
            game.play(self.move_of(action))
        is_lost = game.end == "overflow"
        observation, info = self._look()
        reward = self._reward_since(before) + (self._overflow_reward if is_lost else 0.0)
        return observation, reward, is_lost, game.end == "limit", info

    def _reward_since(self, before: Board) -> float:
        board = self._game.board
        if self._rewards is None:
            return self.rules.scoring.sign * (board.score - before.score)
        return float(self._rewards[board.lines - before.lines]) if board.pieces > before.pieces else 0.0

    def _look(self) -> tuple[Observation, dict[str, Any]]:
        board = self._game.board
        position = self._game.position
        if self._keys:
            self._mask = self._keys.mask()
        else:
            self._legal = self.observer.legal_table(position)
            self._mask = (self._legal.ravel() != placements.NOT_LEGAL).view(np.int8)
        observation = self.observer.observe(position) | (self._keys.observe() if self._keys else {})
        counters = {name: getattr(board, name) for name in ("pieces", "lines", "height")}
        if key := self.rules.scoring.result_key:
            counters[key] = board.score
        return observation, {"action_mask": self._mask.copy(), **counters}

    def action_masks(self) -> Array:
        """True for each legal placement, or for each key that would do something."""
        _ = self._game  # refuses a call before the first reset
        return self._mask.astype(bool)

    @property
    def position(self) -> Position:
        """All that the rules show, as the library's agents take it. Its board is a copy."""
        return self._game.copy().position

    @property
    def board(self) -> Board:
        """A copy of the board."""
        return self.position.board

    @property
    def piece(self) -> str:
        """The letter of the piece to be placed, before any hold."""
        return self._game.piece

    def move_of(self, action: int) -> AnyMove:
        """The placement that an action makes now."""
        self._check_placements()
        return placements.nearest_move(self._legal, check_action(action, self._legal.size))

    def action_of(self, move: AnyMove | tuple[int, int]) -> int:
        """The action that makes a move now."""
        position = self._check_placements().position
        return placements.flat_action_of(self._legal, position, move)

    def _check_placements(self) -> Game:
        if self.actions == "keys":
            raise InputError("here an action is a key, not a move")
        return self._game

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        position = self._game.position
        return frame(self.render_mode, position._replace(board=self._keys.picture()) if self._keys else position)
