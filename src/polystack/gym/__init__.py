"""Gymnasium environments. Importing this registers `polystack/Tower-v0`, and likewise for each rule set."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'polystack.gym needs Gymnasium: pip install gymnasium, or install polystack with its "gym" extra',
        name=error.name,
    ) from error

from polystack.game.rules import RULE_SETS
from polystack.gym.env import PolystackEnv
from polystack.gym.game_env import GameEnv
from polystack.gym.making import parallel_env
from polystack.gym.policies import as_agent
from polystack.gym.vector import PolystackVectorEnv

__all__ = ["GameEnv", "PolystackEnv", "PolystackVectorEnv", "as_agent", "parallel_env"]


def register_environment(name: str) -> None:
    gymnasium.register(
        f"polystack/{name.title()}-v0",
        entry_point="polystack.gym.making:make_env",
        vector_entry_point="polystack.gym.making:make_vector_env",
        kwargs={"rules": name},
        # Wrappers would hide `action_masks`. The environment checks the order of calls itself.
        order_enforce=False,
        disable_env_checker=True,
    )


for _name in RULE_SETS:
    register_environment(_name)
