"""Which class serves an environment's rules and options. Gymnasium's `make` and `make_vec` come here."""

from functools import partial
from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode, SyncVectorEnv

from polystack.game.rules import Rules, as_rules
from polystack.gym.env import PolystackEnv
from polystack.gym.game_env import GameEnv
from polystack.gym.vector import PolystackVectorEnv

if TYPE_CHECKING:
    from polystack.gym.parallel import FightEnv


def _is_compiled(rules: Rules | str, actions: Any) -> bool:
    """Python referees a game that is played by keys, and any family that has no kernels for its environment."""
    return isinstance(actions, str) and actions == "placements" and as_rules(rules).family.batch is not None


def make_env(rules: Rules | str, actions: str = "placements", **options: Any) -> PolystackEnv | GameEnv:
    return (
        PolystackEnv(rules, **options) if _is_compiled(rules, actions) else GameEnv(rules, actions=actions, **options)
    )


def make_vector_env(
    rules: Rules | str,
    num_envs: int = 1,
    actions: str = "placements",
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    **options: Any,
) -> PolystackVectorEnv | SyncVectorEnv:
    if _is_compiled(rules, actions):
        return PolystackVectorEnv(rules, num_envs=num_envs, autoreset_mode=autoreset_mode, **options)
    return SyncVectorEnv(
        [partial(GameEnv, rules, actions=actions, **options)] * num_envs, autoreset_mode=autoreset_mode
    )


def parallel_env(rules: Rules | str = "versus", **options: Any) -> "FightEnv":
    """A fight under "versus" or "tetrio" as a PettingZoo parallel environment, with the options of the other ones."""
    from polystack.gym.parallel import FightEnv  # only this needs PettingZoo

    return FightEnv(rules, **options)
