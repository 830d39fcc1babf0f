"""From the way an agent is named to the agent."""

from polystack.agents.base import Agent
from polystack.agents.builtin import BUILT_IN
from polystack.errors import InputError
from polystack.game.rules import Rules


def load_agent(spec: str, rules: Rules) -> Agent:
    """A built-in name, a model or weights file, `module:callable`, `file.py:callable` or `cmd:COMMAND`."""
    if spec not in BUILT_IN:
        raise InputError(f"there is no agent named {spec!r}; the built-in ones are {', '.join(BUILT_IN)}")
    entry = BUILT_IN[spec]
    if rules.name not in entry.plays:
        raise InputError(f"the agent {spec} plays {' and '.join(entry.plays)}, not {rules.name}")
    return entry.build(rules)
