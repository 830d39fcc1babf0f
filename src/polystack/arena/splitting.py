"""Estimating the mean lines of games that are too long to play out, by multilevel splitting.

A population of weighted boards plays on. After every piece they are sorted into levels by a guide's guess of their
danger, and each level is resampled to the same number of boards, keeping its total weight:

    danger   boards   weight of each
    high     12       1e-12             rare boards are split, and so are played as often as common ones
    ...
    low      12       1e-2

A board that dies starts again empty with its weight, so in the steady state

    mean lines a game = weighted lines a piece / weighted deaths a piece,

and likewise for points. A board's queue, hold and bag are part of what is split.

Resampling keeps every expectation, so a poor guide widens the interval but does not bias the two rates.

The first 2 x width x height rounds are a warm-up, and are left out; or the first twentieth of the run, if that is more.
The interval comes from about 20 batches of the rest. A run too short for three batches gives no estimate.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.learned.agent import LearnedAgent, RiskAgent
from polystack.agents.learned.shipped import shipped_model
from polystack.agents.learned.untrained import risk_model
from polystack.arena.running.executors import executor_for
from polystack.arena.statistics import Interval, scale_interval
from polystack.cancellation import check_cancelled
from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.engine import empty_states, tables_for
from polystack.game.position import position_in
from polystack.game.rules import Rules, plain_rules, points_of
from polystack.kernels.core.dimensions import MAX_WIDTH
from polystack.kernels.core.layout import ACTION, MAX_PLACEMENTS, Array
from polystack.kernels.learning.splitting import copy_states, deal_all, step_all

_LEVEL_WIDTH = 0.5  # in the guide's log risk
_BOARDS_PER_LEVEL = 14
_ROUGH_BOARDS_PER_LEVEL = 4
_SETTLING_ROUNDS_PER_CELL = 2  # eight times the pieces that would fill the board
_BATCHES = 20
_CHOSEN_AT_ONCE = 512  # boards between looks at the clock


class LifetimeEstimate(NamedTuple):
    lines: Interval | None  # or the points, where the rules count those; None where the time was too short to tell
    moves: int


def estimate_lifetime(
    agent: Agent,
    seed: int,
    seconds: float,
    *,
    workers: int = 1,
    rounds: int | None = None,
    rough: bool = False,
    progress: Callable[[float], None] | None = None,
) -> LifetimeEstimate:
    """Run for some seconds, or at most `rounds` pieces. The agent's move must depend only on the position.

    A `rough` run has fewer boards and settles for less long. It gives a first figure in a seventh of the moves.
    """
    if not agent.rules.family.can_be_lost:
        raise InputError("a tower never overflows, so it has no lifetime; use rules that clear rows")
    if not agent.rules.family.runs_in_kernels:
        raise InputError(
            f"lifetime is for the games of straight drops; under the {agent.rules.name} rules, use compare"
        )
    if not agent.can_join_mid_game:
        raise InputError("lifetime copies games in progress, which it cannot do with a cmd: program")
    generators = np.random.default_rng(seed).spawn(workers if agent.runs_in_kernels else 1)
    guide = _guide(agent)
    boards = _ROUGH_BOARDS_PER_LEVEL if rough else _BOARDS_PER_LEVEL
    populations = [_Population(agent, guide, generator, boards) for generator in generators]
    for population in populations:
        population.step(lambda: True)  # compiles, off the clock
    started = time.monotonic()

    def run(population: _Population) -> None:
        def in_time() -> bool:
            check_cancelled()
            if progress and population is populations[0]:
                progress(time.monotonic() - started)
            return time.monotonic() - started < seconds

        while len(population.flows) != rounds and population.step(in_time):
            pass

    with executor_for(len(populations)) as executor:
        executor.map(run, populations)
    settling = _SETTLING_ROUNDS_PER_CELL * agent.rules.width * (agent.rules.height or 0) // (2 if rough else 1)
    return LifetimeEstimate(
        _ratio([each.flows for each in populations], settling), sum(each.moves for each in populations)
    )


def _guide(agent: Agent) -> LearnedAgent:
    own: LearnedAgent | None = agent.risk_estimator()
    if own:
        return own
    rules = plain_rules(agent.rules)
    model = shipped_model(rules)
    return RiskAgent("guide", rules, model if model and model.sees_whole(rules) else risk_model(rules).quantised())


def _ratio(runs: list[list[tuple[float, float]]], settling: int) -> Interval | None:
    """Lines over deaths, with an interval from batches of rounds that are long enough to be nearly independent."""
    batches = []
    for flows in runs:
        settled = np.array(flows[max(settling, len(flows) // 20) :])
        if count := min(math.ceil(_BATCHES / len(runs)), 2 * len(settled) // settling):
            batches += [batch.sum(axis=0) for batch in np.array_split(settled, count)]
    if len(batches) < 3:
        return None
    lines, deaths = np.array(batches).T
    if not deaths.any():
        return None
    if not lines.any():
        return Interval(0.0, 0.0, 0.0)
    mean = float(lines.sum() / deaths.sum())
    relative_error = np.std(lines / lines.mean() - deaths / deaths.mean(), ddof=1) / math.sqrt(len(batches))
    return scale_interval(mean, mean * max(float(relative_error), 1e-6), len(batches))


def _lane_of_action(rules: Rules) -> Array:
    """`[piece, action]`: the lane whose placement looks the same."""
    tables = tables_for(rules)
    lanes = np.zeros((len(rules.pieces), MAX_PLACEMENTS), np.int64)
    for number, piece in enumerate(rules.pieces):
        for lane, action in enumerate(tables.placements[number, ACTION, : tables.counts[number]].tolist()):
            turn, x = divmod(action, MAX_WIDTH)
            for twin, shape in enumerate(piece.shapes):
                if shape.cells == piece.shapes[turn].cells:
                    lanes[number, twin * MAX_WIDTH + x] = lane
    return lanes


class _Population:
    def __init__(self, agent: Agent, guide: LearnedAgent, generator: np.random.Generator, per_level: int) -> None:
        self.flows: list[tuple[float, float]] = []  # for each round: the weighted lines and deaths
        self.moves = 0
        self._per_level = per_level
        self._agent = agent
        self._guide = guide
        self._random = generator
        self._lane_of = _lane_of_action(agent.rules)
        self._points = np.array([*points_of(agent.rules), 0])  # the last is for the -1 lines of a death
        self._states = empty_states(agent.rules, self._per_level)
        self._weights = np.full(self._per_level, 1 / self._per_level)

    def step(self, in_time: Callable[[], bool]) -> bool:
        """Give every board a piece and resample, unless time runs out first."""
        count = len(self._states)
        guide = self._guide.workspace
        fractions = self._stratified_fractions(count)
        actions = np.empty(count, np.int64)
        self._states["random_key"] = self._random.integers(2**63, size=count)
        deal_all(self._states, guide.tables, fractions)
        at_once = _CHOSEN_AT_ONCE if self._agent.runs_in_kernels else self._agent.games_at_once
        for first in range(0, count, at_once):
            if not in_time():
                return False
            self._choose(self._states[first : first + at_once], actions[first : first + at_once])
        lines = np.empty(count, np.int64)
        dangers = np.empty(count)
        step_all(guide.policy, self._states, guide.tables, guide.scratch, self._lane_of, actions, lines, dangers)
        died = lines < 0
        self.flows.append((float(self._weights @ self._points[lines]), float(self._weights @ died)))
        self.moves += count
        levels = np.floor(dangers / _LEVEL_WIDTH)
        self._resample(np.where(died, levels.min() - 1, levels))
        return True

    def _stratified_fractions(self, count: int) -> Array:
        """A uniform fraction to choose each board's next piece. Neighbours, which are often twins, get different pieces."""
        rules = self._agent.rules
        kinds = len(rules.pieces)
        decks = self._random.permuted(np.tile(np.arange(kinds), (count // kinds + 1, 1)), axis=1)
        within = self._random.uniform(0, 1 - 1e-9, count) if rules.has_bag else 0.5  # a bag has fewer to choose from
        fractions: Array = (decks.ravel()[:count] + within) / kinds
        return fractions

    def _choose(self, states: Array, actions: Array) -> None:
        rules = self._agent.rules
        if player := self._agent.bulk_player(rules):
            player.choose_all(states, actions)
            return
        for k, state in enumerate(states):
            actions[k] = self._agent.action_in(position_in(state, Board.from_state(rules, state)))

    def _resample(self, levels: Array) -> None:
        """Systematic resampling within each level."""
        order = np.argsort(levels, kind="stable")
        _, level_of = np.unique(levels[order], return_inverse=True)
        totals = np.bincount(level_of, self._weights[order])
        ends = np.cumsum(self._weights[order] / totals[level_of])  # level k spans k to k + 1
        spots = (np.arange(self._per_level) + self._random.uniform(1e-9, 1 - 1e-9, (len(totals), 1))) / self._per_level
        parents = order[np.searchsorted(ends, (spots + np.arange(len(totals))[:, None]).ravel())]
        states = np.empty(len(parents), self._states.dtype)
        copy_states(self._states, parents, states)
        self._states = states
        self._weights = np.repeat(totals / self._per_level, self._per_level)
