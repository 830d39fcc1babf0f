"""Which agent `best` stands for."""

import logging
from functools import cache

from polystack.agents.base import Agent
from polystack.agents.greedy import greedy
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.learned.model import Model
from polystack.agents.learned.shipped import has_shipped_model, model_for_size
from polystack.agents.linear import PUBLISHED, LinearAgent
from polystack.agents.stand_in import NET, choose_stand_in
from polystack.game.pieces import TETROMINOES
from polystack.game.rules import Rules, plain_rules

_TALL = 14  # from this height on, `dt20` outlives `dt10`


def best(rules: Rules) -> Agent:
    agent = strongest_agent(rules)
    if not has_shipped_model(rules):
        _suggest_training(rules, agent.name)
    agent.name = "best"
    return agent


def strongest_agent(rules: Rules) -> Agent:
    """`best` without its notice, and under the name of a built-in agent that stands in for it."""
    name = NET if has_shipped_model(rules) else choose_stand_in(plain_rules(rules).replace(max_pieces=None))
    if name == NET:
        return agent_of_model("best", rules, model_for_size(rules))
    return LinearAgent(name, rules, PUBLISHED[name]) if rules.clears else greedy(rules)


def agent_of_model(name: str, rules: Rules, model: Model) -> Agent:
    return (GuidelineAgent if model.is_guideline else LearnedAgent)(name, rules, model)


def general_agent(rules: Rules) -> LinearAgent:
    """The usual rival of a model: with the usual pieces, the strongest of the agents that need none."""
    if rules.height is None:
        return greedy(rules)
    name = "dt20" if rules.height >= _TALL else "dt10"
    return LinearAgent(name, rules, PUBLISHED[name])


@cache  # once is enough
def _suggest_training(rules: Rules, stand_in: str) -> None:
    how = "by its model for the usual ones" if stand_in == "best" else f"as {stand_in}"
    size = f"--width {rules.width}" + (f" --height {rules.height}" if rules.clears else "")
    pieces = rules.letters if all(piece in TETROMINOES.values() for piece in rules.pieces) else "FILE"
    logging.getLogger("polystack").warning(
        f"no model comes with these pieces, so best plays {how}, which won a short trial. For a stronger agent, run "
        f"`polystack train --rules {rules.name} {size} --pieces {pieces} --out my.zip` and use `--agent my.zip`."
    )
