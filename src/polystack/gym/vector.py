"""Many games as one Gymnasium vector environment, stepped in a single compiled call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from polystack.errors import IllegalMoveError, InputError
from polystack.game.game import choose_seed
from polystack.game.rules import MAX_CLEARING_PIECES, Rules, whole_number
from polystack.gym.batch import Batch, make_rules, one_game
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, check_mode, frame
from polystack.kernels.layout import Array

MAX_ENVS = 1 << 20

Observations = dict[str, Array]
Infos = dict[str, Any]


class PolystackVectorEnv(VectorEnv[Observations, Any, Array]):
    """Gives what a `SyncVectorEnv` of `PolystackEnv`s gives, step for step, in each autoreset mode."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": FRAMES_A_SECOND,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        rules: Rules | str = "classic",
        *,
        num_envs: int = 1,
        width: int | None = None,
        height: int | None = None,
        pieces: str | Path | None = None,
        max_pieces: int | None = None,
        observation: str = "board",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.rules = make_rules(rules, width=width, height=height, pieces=pieces, max_pieces=max_pieces)
        if max_episode_steps is not None:
            steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_CLEARING_PIECES)
            self.rules = self.rules.replace(max_pieces=min(steps, self.rules.max_pieces or steps))
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.render_mode = check_mode(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._batch = Batch(self.rules, self.num_envs, observation, keeps_pictures=render_mode is not None)
        self.single_action_space = self._batch.action_space()
        self.single_observation_space = self._batch.observation_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """One seed `s` stands for `s, s + 1, ...`. `options["reset_mask"]` chooses the games to reset."""
        seeds = self._spread(seed)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"the reset mask must be {self.num_envs} booleans")
        super().reset(seed=seeds[0])
        games = np.flatnonzero(chosen).tolist()
        self._batch.begin(games, [seeds[game] for game in games], self.np_random)
        return self._batch.observations(), self._infos(None if chosen.all() else chosen)

    def _spread(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = choose_seed(seed, self.num_envs)
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return [None if each is None else choose_seed(each) for each in seed]

    def step(self, actions: Any) -> tuple[Observations, Array, Array, Array, Infos]:
        batch, given = self._batch, np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise IllegalMoveError(f"expected {self.num_envs} whole numbers, not {given.dtype} of shape {given.shape}")
        if self.autoreset_mode is AutoresetMode.DISABLED and batch.ended().any():
            raise ResetNeeded('an episode has ended; call reset(options={"reset_mask": terminated | truncated})')
        batch.step(given.astype(np.int64))
        rewards, terminated, truncated = (batch.episodes[name].copy() for name in ("reward", "terminated", "truncated"))
        finals = self._restart_ended() if self.autoreset_mode is AutoresetMode.SAME_STEP else {}
        return batch.observations(), rewards, terminated, truncated, self._infos() | finals

    def _restart_ended(self) -> Infos:
        """Begin afresh the games that have just ended, and return their last observations and infos."""
        ended = self._batch.ended()
        if not (games := np.flatnonzero(ended).tolist()):
            return {}
        observations, last = self._batch.observations(), np.full(self.num_envs, None)
        last[games] = [one_game(observations, game) for game in games]
        finals = {"final_obs": last, "_final_obs": ended, "final_info": self._infos(ended), "_final_info": ended.copy()}
        self._batch.begin(games, [None] * len(games), self.np_random)
        return finals

    def _infos(self, present: Array | None = None) -> Infos:
        """Gymnasium pairs each `name` with a mask `_name` of the games that have it. The others get zeros."""
        infos = self._batch.infos()
        marks = np.empty((len(infos), self.num_envs), bool)
        marks[:] = True if present is None else present
        if present is not None:
            for array in infos.values():
                array[~present] = 0
        return infos | {f"_{name}": marks[index] for index, name in enumerate(infos)}

    def action_masks(self) -> Array:
        """`[game, action]`: true for each distinct placement of the game's current piece."""
        return self._batch.masks().view(bool)

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        pieces = [self.rules.letters[number] for number in self._batch.pieces()]
        return tuple(frame(self.render_mode, self._batch.board(game), piece) for game, piece in enumerate(pieces))
