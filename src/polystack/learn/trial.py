"""The closing test of a trained agent against the best general one, on pieces that training has not met."""

from dataclasses import replace
from typing import NamedTuple

from polystack.agents.base import Agent
from polystack.agents.best import general_agent
from polystack.agents.greedy import greedy_with, tune
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.model import has_usual_pieces
from polystack.agents.learned.untrained import RISK_SCREENING
from polystack.arena.running.series import play_seeds
from polystack.arena.splitting import estimate_lifetime
from polystack.arena.statistics import Difference, Interval, mean_interval, paired_difference

MOST_GAMES = 200


class Trial(NamedTuple):
    measure: str
    is_estimate: bool
    scores: list[tuple[str, Interval | None]]  # the trained agent's, then its rival's; None where it could not be told
    difference: Difference | None


def closing_trial(agent: Agent, seed: int, training_seconds: float, workers: int) -> Trial:
    """Takes about a tenth of the time that the training took."""
    if agent.rules.clears:
        seconds = min(60.0, max(1.0, training_seconds / 20))
        measure = "estimated mean lines"
        learned = agent.risk_estimator()
        if learned and learned.model.stages[-1].breadth > 1:  # too dear to estimate in passing
            agent = LearnedAgent(agent.name, agent.rules, replace(learned.model, stages=[RISK_SCREENING]))
            measure += ", without the look-ahead that it plays with"
        rivals = [agent, general_agent(agent.rules)]
        lines = [(each.name, estimate_lifetime(each, seed, seconds, workers=workers).lines) for each in rivals]
        return Trial(measure, True, lines, None)
    rules, games = agent.rules, int(min(MOST_GAMES, max(10, training_seconds)))
    rivals = [agent, general_agent(rules) if has_usual_pieces(rules) else greedy_with(rules, tune(rules, games))]
    played = [play_seeds(each, range(seed, seed + games), workers=workers).games for each in rivals]
    excess = [each["height"] - each["cells"] / rules.width for each in played]
    scores: list[tuple[str, Interval | None]] = [
        (each.name, mean_interval(values)) for each, values in zip(rivals, excess, strict=True)
    ]
    measure = f"mean excess rows after {rules.max_pieces:,} pieces, over {games} games"
    return Trial(measure, False, scores, paired_difference(excess[0] - excess[1]))
