"""Gymnasium environments. Importing this registers `polystack/Tower-v0`, and likewise Farady, Classic and Guideline."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'polystack.gym needs Gymnasium: pip install gymnasium, or install polystack with its "gym" extra',
        name=error.name,
    ) from error

from polystack.game.rules import PRESETS, Rules
from polystack.gym.env import PolystackEnv
from polystack.gym.guideline_env import GuidelineEnv
from polystack.gym.policies import as_agent
from polystack.gym.vector import PolystackVectorEnv

__all__ = ["GuidelineEnv", "PolystackEnv", "PolystackVectorEnv", "as_agent"]

gymnasium.register(
    "polystack/Guideline-v0",
    entry_point="polystack.gym.guideline_env:GuidelineEnv",
    order_enforce=False,
    disable_env_checker=True,
)
for _name in (name for name in PRESETS if not Rules(name).is_guideline):
    gymnasium.register(
        f"polystack/{_name.title()}-v0",
        entry_point="polystack.gym.env:PolystackEnv",
        vector_entry_point="polystack.gym.vector:PolystackVectorEnv",
        kwargs={"rules": _name},
        # Wrappers would hide `action_masks`. The environment checks the order of calls itself.
        order_enforce=False,
        disable_env_checker=True,
    )
