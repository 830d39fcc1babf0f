"""Which agent `best` stands for."""

import logging
from functools import cache

from polystack.agents.base import Agent
from polystack.agents.greedy import greedy
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.learned.model import Model
from polystack.agents.learned.shipped import shipped_file, shipped_model
from polystack.agents.linear import PUBLISHED, LinearAgent
from polystack.game.pieces import TETROMINOES
from polystack.game.rules import Rules

_TALL = 14  # from this height on, `dt20` outlives `dt10`


def best(rules: Rules) -> Agent:
    if stand_in := stand_in_for_best(rules):
        _suggest_training(rules, stand_in)
    agent = strongest_agent(rules)
    agent.name = "best"
    return agent


def strongest_agent(rules: Rules) -> Agent:
    """`best` without its notice, and under the name of its stand-in if it has one."""
    model = shipped_model(rules)
    return agent_of_model("best", rules, model) if model else general_agent(rules)


def agent_of_model(name: str, rules: Rules, model: Model) -> Agent:
    return (GuidelineAgent if model.is_guideline else LearnedAgent)(name, rules, model)


def stand_in_for_best(rules: Rules) -> str | None:
    """The agent that `best` plays as, where no model comes with the rules."""
    return None if shipped_file(rules) else _general_name(rules)


def _general_name(rules: Rules) -> str:
    if rules.height is None:
        return "greedy"
    return "dt20" if rules.height >= _TALL else "dt10"


def general_agent(rules: Rules) -> LinearAgent:
    """The strongest of the agents that need no model."""
    name = _general_name(rules)
    return LinearAgent(name, rules, PUBLISHED[name]) if rules.clears else greedy(rules)


@cache  # once is enough
def _suggest_training(rules: Rules, stand_in: str) -> None:
    size = f"--width {rules.width}" + (f" --height {rules.height}" if rules.clears else "")
    pieces = rules.letters if all(piece in TETROMINOES.values() for piece in rules.pieces) else "FILE"
    logging.getLogger("polystack").warning(
        f"no model comes with these rules, so best plays as {stand_in}. For a stronger agent, run "
        f"`polystack train --rules {rules.name} {size} --pieces {pieces} --out my.zip` and use `--agent my.zip`."
    )
