"""Which agent `best` stands for."""

import logging
from functools import cache

from polystack.agents.compiled import CompiledAgent
from polystack.agents.greedy import greedy
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.shipped import shipped_model
from polystack.agents.linear import PUBLISHED, LinearAgent
from polystack.game.pieces import TETROMINOES
from polystack.game.rules import Rules

_TALL = 14  # from this height on, `dt20` outlives `dt10`


def best(rules: Rules) -> CompiledAgent:
    if model := shipped_model(rules):
        return LearnedAgent("best", rules, model)
    agent = general_agent(rules)
    _suggest_training(rules, agent.name)
    agent.name = "best"
    return agent


def general_agent(rules: Rules) -> LinearAgent:
    """The strongest of the agents that need no model."""
    if rules.height is None:
        return greedy(rules)
    name = "dt20" if rules.height >= _TALL else "dt10"
    return LinearAgent(name, rules, PUBLISHED[name])


@cache  # once is enough
def _suggest_training(rules: Rules, stand_in: str) -> None:
    size = f"--width {rules.width}" + (f" --height {rules.height}" if rules.clears else "")
    pieces = rules.letters if all(piece in TETROMINOES.values() for piece in rules.pieces) else "FILE"
    logging.getLogger("polystack").warning(
        f"no model comes with these rules, so best plays as {stand_in}. For a stronger agent, run "
        f"`polystack train --rules {rules.name} {size} --pieces {pieces} --out my.zip` and use `--agent my.zip`."
    )
