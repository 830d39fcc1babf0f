"""Which agent `best` stands for."""

from polystack.agents.base import Agent
from polystack.agents.greedy import greedy
from polystack.agents.linear import PUBLISHED, LinearAgent
from polystack.game.rules import Rules


def best(rules: Rules) -> Agent:
    agent = LinearAgent("dt20", rules, PUBLISHED["dt20"]) if rules.clears else greedy(rules)
    agent.name = "best"
    return agent
