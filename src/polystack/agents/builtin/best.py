"""Which agent `best` stands for."""

import logging
from functools import cache
from pkgutil import resolve_name

from polystack.agents.base import Agent
from polystack.agents.builtin.stand_in import NET, choose_stand_in, linear_built_in
from polystack.agents.learned.model import Model, as_learned, has_usual_pieces
from polystack.agents.learned.shipped import model_for_size
from polystack.agents.linear.agent import LinearAgent
from polystack.game.rules import Rules
from polystack.game.settings.pieces import TETROMINOES


def best(rules: Rules) -> Agent:
    agent = strongest_agent(rules)
    if not has_usual_pieces(rules):
        _suggest_training(rules, agent.name)
    agent.name = "best"
    return agent


def strongest_agent(rules: Rules) -> Agent:
    """`best` without its notice, and under the name of a built-in agent that stands in for it."""
    if has_usual_pieces(rules):
        return agent_of_model("best", rules, model_for_size(rules))
    plain = as_learned(rules).replace(pieces=rules.pieces)
    name = choose_stand_in(plain)
    return agent_of_model("best", rules, model_for_size(plain)) if name == NET else linear_built_in(name, rules)


def agent_of_model(name: str, rules: Rules, model: Model, **effort: int) -> Agent:
    agent: Agent = resolve_name(model.agent or rules.family.learned_agent)(name, rules, model, **effort)
    return agent


def general_agent(rules: Rules) -> LinearAgent:
    """The usual rival of a model."""
    return linear_built_in(rules.family.rival(rules), rules)


@cache  # so that each notice is given only once
def _suggest_training(rules: Rules, stand_in: str) -> None:
    how = "by its model for the usual ones" if stand_in == "best" else f"as {stand_in}"
    size = " ".join(
        f"--{side} {getattr(rules, side)}" for side in ("width", "height") if side not in rules.family.fixed
    )
    pieces = rules.letters if all(piece in TETROMINOES.values() for piece in rules.pieces) else "FILE"
    logging.getLogger("polystack").warning(
        f"no model comes with these pieces, so best plays {how}, which won a short trial. For a stronger agent, run "
        f"`polystack train --rules {rules.name} {size} --pieces {pieces} --out my.zip` and use `--agent my.zip`."
    )
