"""A policy that was trained on an environment, as an agent."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorEnv, VectorObservationWrapper

from polystack.agents.python.batched import Batched
from polystack.errors import InputError
from polystack.gym.batch import one_game
from polystack.gym.env import PolystackEnv
from polystack.gym.game_env import GameEnv
from polystack.gym.vector import PolystackVectorEnv
from polystack.kernels.core.layout import Array
from polystack.text import shown

Transform = Callable[[Any], Any]


def as_agent(policy: Any, env: Any) -> Batched:
    """An agent that shows the policy what `env` would, its observation wrappers included, and plays its actions.

    `policy` is a function of an observation, and of the action mask if it takes a second argument. For a vector
    environment these are of many games. A model with `predict`, as Stable-Baselines3 has, serves too.
    """
    fights = getattr(env, "__dict__", {}).get("vector")  # of a `parallel_env` that has no wrapper
    if isinstance(fights, PolystackVectorEnv):
        return _agent_of(policy, fights, [], takes_many=False)
    base = getattr(env, "unwrapped", None)
    takes_many = isinstance(base, VectorEnv)
    if isinstance(base, SyncVectorEnv):  # which serves a game that has no kernels for a batch
        base = base.envs[0]
    if not isinstance(base, PolystackEnv | PolystackVectorEnv | GameEnv):
        raise InputError(f"as_agent needs one of polystack's environments, wrapped or not; this is {shown(env, 60)}")
    if isinstance(base, GameEnv) and base.actions == "keys":
        raise InputError("as_agent needs a policy that chooses placements, not keys")
    return _agent_of(policy, base, _transforms(env), takes_many)


def _agent_of(
    policy: Any, base: PolystackEnv | PolystackVectorEnv | GameEnv, transforms: list[Transform], takes_many: bool
) -> Batched:
    if not callable(getattr(policy, "predict", policy)):
        raise InputError(
            f"the policy must be a function of an observation, or have `predict`; this is {shown(policy, 60)}"
        )
    space: Any = base.observation_space
    function = _PolicyCall(policy, list(space.keys()), transforms, takes_many)
    name = getattr(policy, "__name__", type(policy).__name__)
    kind = base.observer.kind if isinstance(base, GameEnv) else base._batch.observer.kind
    return Batched(function, kind, name=name, made_for=base.rules)


def _transforms(env: Any) -> list[Transform]:
    """What the wrappers do to an observation, the innermost first."""
    found: list[Transform] = []
    while env is not env.unwrapped:
        inner = env.env
        if isinstance(env, gymnasium.ObservationWrapper):
            found.insert(0, env.observation)
        elif isinstance(env, VectorObservationWrapper) or env.observation_space != inner.observation_space:
            raise InputError(
                f"as_agent cannot repeat what {type(env).__name__} does to observations; do it in the policy"
            )
        if env.action_space != inner.action_space or isinstance(env, gymnasium.ActionWrapper):
            raise InputError(f"as_agent cannot repeat what {type(env).__name__} does to actions; do it in the policy")
        env = inner
    return found


@dataclass
class _PolicyCall:
    """A batched agent's function."""

    policy: Any
    names: list[str]  # of what its environment showed, which is less than a fight does if it learned alone
    transforms: list[Transform]
    takes_many: bool

    def __call__(self, observations: dict[str, Array]) -> Any:
        masks = observations["action_mask"]
        observations = {name: observations[name] for name in self.names}
        if self.takes_many or (hasattr(self.policy, "predict") and not self.transforms):
            return self._ask(observations, masks)
        answers = []
        for game, mask in enumerate(masks):
            observation = one_game(observations, game)
            for transform in self.transforms:
                observation = transform(observation)
            answers.append(np.asarray(self._ask(observation, mask)))
        return np.stack(answers)

    def _ask(self, observation: Any, mask: Array) -> Any:
        """The policy is given the mask only if it has a parameter for it."""
        if hasattr(self.policy, "predict"):
            takes_mask = "action_masks" in inspect.signature(self.policy.predict).parameters
            return self.policy.predict(
                observation, deterministic=True, **({"action_masks": mask} if takes_mask else {})
            )[0]
        parameters = inspect.signature(self.policy).parameters.values()
        required = sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
        return self.policy(observation, mask) if required > 1 else self.policy(observation)
