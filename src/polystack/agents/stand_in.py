"""A short trial to find who plays as `best` with pieces that no model comes with. Its seeds are fixed."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from polystack.agents.compiled import CompiledAgent
from polystack.agents.greedy import TRAINING_SEEDS, excess_curves, greedy
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.shipped import model_for_size
from polystack.agents.linear import PUBLISHED, LinearAgent
from polystack.game.records import blank_records
from polystack.game.rules import Rules

NET = "net"  # the shipped model for the usual pieces

_MOVES = 40_000  # for each agent, where rows clear
_MOST_GAMES = 2000
_ENOUGH_DEATHS = 15
_LOWEST_BOARD = 6
_TOWER_GAMES, _TOWER_PIECES = 8, 1000


@lru_cache(maxsize=64)
def choose_stand_in(rules: Rules) -> str:
    """NET, or a built-in agent's name. A tie goes to the net."""
    if rules.height is None:
        rivals = {NET: _net(rules), "greedy": greedy(rules)}
        return min(rivals, key=lambda name: _excess(rivals[name]))
    rivals = {NET: _net(rules)} | {name: LinearAgent(name, rules, weights) for name, weights in PUBLISHED.items()}
    lives = {name: _mean_life(agent) for name, agent in rivals.items()}
    if max(lives.values()) > _MOVES / _ENOUGH_DEATHS and rules.height > _LOWEST_BOARD:  # too few deaths to tell
        return choose_stand_in(rules.replace(height=max(2 * rules.height // 3, _LOWEST_BOARD)))
    return max(lives, key=lives.__getitem__)


def _net(rules: Rules) -> CompiledAgent:
    """Without its look-ahead, which would take too long."""
    model = model_for_size(rules)
    return LearnedAgent(NET, rules, replace(model, stages=model.stages[:1]))


def _excess(agent: CompiledAgent) -> float:
    seeds = range(TRAINING_SEEDS, TRAINING_SEEDS + _TOWER_GAMES)
    return float(excess_curves(agent, seeds, _TOWER_PIECES)[:, -100:].mean())


def _mean_life(agent: CompiledAgent) -> float:
    """In pieces."""
    player = agent.bulk_player(agent.rules)
    assert player is not None
    deaths, moves, _ = player.play(blank_records(range(TRAINING_SEEDS, TRAINING_SEEDS + _MOST_GAMES)), _MOVES)
    return moves / deaths if deaths else np.inf
