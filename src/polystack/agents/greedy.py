"""The tower's yardstick: least `a` x waste + `b` x bumpiness + the piece's middle height."""

from polystack.agents.linear import LinearAgent
from polystack.game.rules import Rules


def greedy(rules: Rules) -> LinearAgent:
    return LinearAgent("greedy", rules, {"landing_height": -1.0, "waste": -8.0, "bumpiness": -0.5})
