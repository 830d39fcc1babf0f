"""Many games as one Gymnasium vector environment, stepped in a single compiled call."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from polystack.checks import instance_of, is_iterable, whole_number
from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import Board
from polystack.game.game import choose_seed
from polystack.game.moves.forms import AnyMove
from polystack.game.position import Position
from polystack.game.rules import MAX_PIECES, Rules, as_rules
from polystack.gym.batch import batch_for, one_game
from polystack.gym.env import PolystackEnv
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, check_mode, frame
from polystack.gym.options import check_options, start_in
from polystack.gym.rewards import Rewards
from polystack.gym.spaces import observation_space
from polystack.kernels.core.layout import Array
from polystack.text import shown

MAX_ENVS = 1 << 20

Observations = dict[str, Array]
Infos = dict[str, Any]


class PolystackVectorEnv(VectorEnv[Observations, Any, Array]):
    """Gives what a `SyncVectorEnv` of `PolystackEnv`s gives, step for step, in each autoreset mode.

    In a fight, boards 2k and 2k + 1 play each other.
    """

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
        observation: str = "board",
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        rewards: Sequence[float] | None = None,
        overflow_reward: float | None = None,
        attack_reward: float | None = None,
        win_reward: float | None = None,
        **settings: Any,
    ) -> None:
        self.rules = as_rules(rules, **settings)
        if max_episode_steps is not None:
            steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_PIECES)
            self.rules = self.rules.replace(max_pieces=min(steps, self.rules.max_pieces or steps))
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.render_mode = check_mode(render_mode)
        self.autoreset_mode = _check_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        given = Rewards(rewards, overflow_reward, attack_reward, win_reward)
        self._batch = batch_for(self.rules, self.num_envs, observation, given, keeps_pictures=render_mode is not None)
        self.sides = self._batch.sides
        self._members: list[PolystackEnv] = []
        self._new_seeds: dict[int, int] = {}  # by game: the seeds of resets that its member has yet to be told
        self.action_count = self._batch.observer.action_count
        self.single_action_space = gymnasium.spaces.Discrete(self.action_count)
        self.single_observation_space = observation_space(self._batch.observer)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """One seed `s` stands for `s, s + 1, ...`, one for each game. `options["reset_mask"]` chooses the games to reset.

        `options["position"]` is where each of them starts.
        """
        seeds = self._spread(seed)
        given = check_options(options, ("position", "reset_mask"))
        start = start_in(given, self.rules)
        chosen = _as_array(given.get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"the reset mask must be {self.num_envs} booleans")
        super().reset(seed=seeds[0])
        games = np.flatnonzero(chosen).tolist()
        self._batch.begin(games, [seeds[game] for game in games], self.np_random, start)
        self._new_seeds |= {game: own for game in games if (own := seeds[game]) is not None}
        return self._batch.observations(), self._infos(None if chosen.all() else chosen)

    def _spread(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if _as_array(seed).ndim == 0:
            first = choose_seed(seed, self.num_envs)
            return [first + game // self.sides for game in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return [None if each is None else choose_seed(each) for each in seed]

    def step(self, actions: Any) -> tuple[Observations, Array, Array, Array, Infos]:
        batch = self._batch
        given = _as_array(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise IllegalMoveError(f"expected {self.num_envs} whole numbers, not {given.dtype} of shape {given.shape}")
        if self.autoreset_mode is AutoresetMode.DISABLED and batch.ended().any():
            raise ResetNeeded('an episode has ended; call reset(options={"reset_mask": terminated | truncated})')
        batch.step(given.astype(np.int64))
        rewards = batch.episodes["reward"].copy()
        terminated = batch.episodes["terminated"].copy()
        truncated = batch.episodes["truncated"].copy()
        finals = self._restart_ended() if self.autoreset_mode is AutoresetMode.SAME_STEP else {}
        return batch.observations(), rewards, terminated, truncated, self._infos() | finals

    def _restart_ended(self) -> Infos:
        """Begin afresh the games that have just ended, and return their last observations and infos."""
        ended = self._batch.ended()
        if not (games := np.flatnonzero(ended).tolist()):
            return {}
        observations = self._batch.observations()
        last = np.full(self.num_envs, None)
        last[games] = [one_game(observations, game) for game in games]
        finals = {"final_obs": last, "_final_obs": ended, "final_info": self._infos(ended), "_final_info": ended.copy()}
        self._batch.begin(games, [None] * len(games), self.np_random)
        return finals

    def _infos(self, present: Array | None = None) -> Infos:
        """Gymnasium pairs each `name` with a mask `_name` of the games that have it. The others get zeros."""
        infos = self._batch.infos()
        marks = np.empty((len(infos), self.num_envs), bool)
        if present is None:
            marks.fill(True)
        else:
            marks[:] = present
            for array in infos.values():
                array[~present] = 0
        for index, name in enumerate(list(infos)):
            infos["_" + name] = marks[index]
        return infos

    @property
    def np_random(self) -> np.random.Generator:
        """The games share one generator. Setting it makes each next episode that is given no seed follow from it."""
        return super().np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._batch.draw_next_seeds(instance_of("np_random", generator, np.random.Generator))
        self._np_random = generator

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """The seed of each game, as `SyncVectorEnv` gives them."""
        return self.get_attr("np_random_seed")

    def _single_environments(self) -> list[PolystackEnv]:
        """An environment for each game, which acts on that game of the batch.

        They are made when first asked for, since most learners never ask, and there may be a million.
        """
        while len(self._members) < self.num_envs:
            member = PolystackEnv(
                self._batch.rules, observation=self._batch.observer.kind, render_mode=self.render_mode
            )
            self._members.append(member)
        for game, member in enumerate(self._members):
            member._batch = self._batch.view_of(game)
            if game in self._new_seeds:
                gymnasium.Env.reset(member, seed=self._new_seeds.pop(game))  # this only seeds its generator
        return self._members

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Call a method of `PolystackEnv` for each game, or read an attribute."""
        found = [getattr(env, name) for env in self._single_environments()]
        return tuple(each(*arguments, **keywords) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute for each game, from a list or a tuple of values, or else to one value."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"expected one value or {self.num_envs}, not {len(values)}")
        for env, value in zip(self._single_environments(), values, strict=True):
            setattr(env, name, value)

    def action_masks(self) -> Array:
        """`[game, action]`: true for each distinct placement of the game's current piece."""
        return self._batch.masks().view(bool)

    @property
    def positions(self) -> tuple[Position, ...]:
        """The position of each game. Without a `render_mode`, a board does not tell which piece a cell came from."""
        return tuple(map(self._batch.position, range(self.num_envs)))

    @property
    def boards(self) -> tuple[Board, ...]:
        return tuple(position.board for position in self.positions)

    @property
    def pieces(self) -> tuple[str, ...]:
        return tuple(position.piece for position in self.positions)

    def move_of(self, actions: Any) -> tuple[AnyMove, ...]:
        """The move that each game's action makes now."""
        return tuple(self._batch.move_of(*each) for each in enumerate(self._one_each(actions)))

    def action_of(self, moves: Any) -> Array:
        """The action in the mask that makes each game's move now."""
        return np.array([self._batch.action_of(*each) for each in enumerate(self._one_each(moves))], np.int64)

    def _one_each(self, values: Any) -> list[Any]:
        listed = list(values) if is_iterable(values) else []
        if len(listed) != self.num_envs:
            raise InputError(f"expected one for each of the {self.num_envs} games, not {shown(values)}")
        return listed

    def render(self) -> Any:
        return None if self.render_mode is None else tuple(frame(self.render_mode, each) for each in self.positions)


def _check_autoreset_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except (TypeError, ValueError):
        names = ", ".join(each.value for each in AutoresetMode)
        raise InputError(f"the autoreset mode must be one of {names}, not {shown(mode)}") from None


def _as_array(values: Any) -> Array:
    """Ragged lists become an array of objects, which the checks on shape and type then refuse."""
    try:
        return np.asarray(values)
    except ValueError:
        return np.fromiter(values, object)
