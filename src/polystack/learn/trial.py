"""The closing test of a trained agent against the best general one, on pieces that training has not met."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.builtin.best import general_agent
from polystack.agents.builtin.greedy import greedy_with, tune
from polystack.agents.learned.agent import RiskAgent
from polystack.agents.learned.guideline_agent import GuidelineAgent
from polystack.agents.learned.model import has_usual_pieces
from polystack.agents.learned.untrained import RISK_SCREENING
from polystack.arena.running.series import Series, play_seeds
from polystack.arena.splitting import estimate_lifetime
from polystack.arena.statistics import Difference, Interval, mean_interval, paired_difference, share_interval
from polystack.game.rules import Rules, plain_rules
from polystack.game.versus import WIN
from polystack.kernels.core.layout import Array
from polystack.learn.job import TrainingJob
from polystack.learn.methods.cma import POINTS_CAP
from polystack.learn.methods.fights import match_against_guideline_net
from polystack.learn.methods.tunable import MarkedNumbers

MOST_GAMES = 200
_TUNING_TRIAL_CAP = 5000  # pieces
_GUIDELINE_TRIAL_PIECES = 200
_FIGHT_TRIAL_NODES = 1000
_NODES_A_SECOND_OF_TRAINING = 20  # an agent that searches more a move gets fewer games


class Trial(NamedTuple):
    measure: str
    is_estimate: bool
    # The trained agent's score, and then its rival's. One that could not be told is None.
    scores: Sequence[tuple[str, Interval | None]]
    difference: Difference | None


def tuning_trial(marked: MarkedNumbers, point: list[float], job: TrainingJob) -> Trial:
    """Compare someone's own agent with the tuned numbers and with its first ones."""
    cap = _TUNING_TRIAL_CAP if job.rules.score == "lines" else POINTS_CAP
    rules = job.rules.replace(max_pieces=job.rules.max_pieces or cap)
    with marked.load(np.array(point), rules) as after, marked.load(np.zeros(len(point)), rules) as before:
        return _score_trial([after, before], rules, _seeds_for(job.seed, job.seconds / 5), job.workers)


def closing_trial(agent: Agent, seed: int, training_seconds: float, workers: int) -> Trial:
    """It takes about a tenth of the time that the training took."""
    if isinstance(agent, GuidelineAgent) and agent.model.fights:
        return _fight_trial(agent, _seeds_for(seed, training_seconds / 2), workers)
    if isinstance(agent, GuidelineAgent):  # it plays at a tenth of its usual effort
        rules = Rules("guideline", max_pieces=_GUIDELINE_TRIAL_PIECES)
        quicker = GuidelineAgent(f"{agent.name}@{agent.nodes // 10}", rules, agent.model, agent.nodes // 10)
        return _score_trial([quicker, general_agent(rules)], rules, _seeds_for(seed, training_seconds / 10), workers)
    if agent.rules.score != "lines":
        cap = None if agent.rules.family.ends_by_itself else POINTS_CAP
        rules = agent.rules.replace(max_pieces=agent.rules.max_pieces or cap)
        seconds = training_seconds / max(1, getattr(agent, "nodes", 0) / _NODES_A_SECOND_OF_TRAINING)
        return _score_trial([agent, general_agent(rules)], rules, _seeds_for(seed, seconds), workers)
    if agent.rules.family.can_be_lost:
        return _lifetime_trial(agent, seed, min(60.0, max(1.0, training_seconds / 20)), workers)
    return _tower_trial(agent, _seeds_for(seed, training_seconds), workers)


def _seeds_for(first: int, seconds: float) -> range:
    """A game for each second, within limits."""
    return range(first, first + int(min(MOST_GAMES, max(10, seconds))))


def _score_trial(rivals: list[Agent], rules: Rules, seeds: range, workers: int) -> Trial:
    scores = []
    for agent in rivals:
        series = Series(rules, seeds)
        series.play(agent, workers=workers)
        scores.append(rules.scoring.within_limit(series.results.games, rules))
    within = f" within {rules.max_pieces:,} pieces" if rules.max_pieces else ""
    return _paired(f"mean {rules.scoring.name}{within}, over {len(seeds)} games", rivals, scores)


def _fight_trial(agent: GuidelineAgent, seeds: range, workers: int) -> Trial:
    quicker = GuidelineAgent(agent.name, Rules(agent.rules.name), agent.model, _FIGHT_TRIAL_NODES)
    series = match_against_guideline_net(quicker, seeds, workers)
    assert series.opponent is not None
    points = series.results.games["half_points"] / WIN
    shares = [(agent.name, share_interval(points)), (series.opponent.name, share_interval(1 - points))]
    measure = f"share of the points at {_FIGHT_TRIAL_NODES:,} nodes a move, over {len(seeds)} games"
    return Trial(measure, False, shares, paired_difference(2 * points - 1))


def _tower_trial(agent: Agent, seeds: range, workers: int) -> Trial:
    rules = agent.rules
    rival = (
        general_agent(rules) if has_usual_pieces(rules) else greedy_with(rules, tune(plain_rules(rules), len(seeds)))
    )
    played = [play_seeds(each, seeds, workers=workers).games for each in (agent, rival)]
    excess = [games["height"] - games["cells"] / rules.width for games in played]
    return _paired(
        f"mean excess rows after {rules.max_pieces:,} pieces, over {len(seeds)} games", [agent, rival], excess
    )


def _paired(measure: str, rivals: list[Agent], scores: list[Array]) -> Trial:
    """The result of two agents' games on the same seeds."""
    means = [(agent.name, mean_interval(each)) for agent, each in zip(rivals, scores, strict=True)]
    return Trial(measure, False, means, paired_difference(scores[0] - scores[1]))


def _lifetime_trial(agent: Agent, seed: int, seconds: float, workers: int) -> Trial:
    """A life with look-ahead is too dear to estimate in passing, so the agent plays without."""
    measure = f"estimated mean {agent.rules.scoring.name}"
    learned = agent.risk_estimator()
    if learned and learned.model.stages[-1].breadth > 1 and not agent.rules.preview:
        agent = RiskAgent(agent.name, agent.rules, replace(learned.model, stages=[RISK_SCREENING]))
        measure += ", without the look-ahead that it plays with"
    rivals = [agent, general_agent(agent.rules)]
    lines = [(each.name, estimate_lifetime(each, seed, seconds, workers=workers).lines) for each in rivals]
    return Trial(measure, True, lines, None)
