"""Tuning an agent's numbers with CMA-ES; `tunable` has the kinds.

Each generation's candidates get the same pieces and the same number of moves, which grows by 7% a generation. Where rows
clear, a candidate's merit is its moves for each death. Good agents hardly ever die on a tall board, so the ceiling comes
down until the median candidate dies 25 to 150 times, and goes back up as the moves grow. In the tower, and where the
score is in points, the merit is the mean score of games with a piece limit.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.builtin.greedy import TRAINING_SEEDS
from polystack.arena.running.executors import Executor
from polystack.arena.running.series import Series
from polystack.errors import InputError
from polystack.game.figures import OVERFLOW
from polystack.game.rules import MIN_HEIGHT, Rules, rules_to_json
from polystack.kernels.core.layout import Array
from polystack.learn.checkpoints import CmaCheckpoint
from polystack.learn.cma_state import new_optimiser, optimiser_to_json, rescale, restore_optimiser
from polystack.learn.job import TrainingJob, TrainingMethod
from polystack.learn.methods.tunable import FeatureWeights, Tunable
from polystack.saving import check_replaceable

POINTS_CAP = 1000  # pieces in a game for points, unless the rules set a limit

# The moves of each candidate, by generation:
_FIRST_MOVES = 4000
_GROWTH = 1.07
_MOST_MOVES = 10_000_000
# The deaths of the median candidate at which the ceiling moves:
_FEW_DEATHS = 25
_MANY_DEATHS = 150
_LONGEST_GAME = 10_000  # pieces, where games have a piece limit
_PROBE_MOVES = 200_000
_FAULT_LOSS = 1e12  # above that of any candidate that keeps to the rules


class Evaluation(NamedTuple):
    """The games that one candidate is to play."""

    tunable: Tunable
    point: Array
    rules: Rules
    first_seed: int
    moves: int


class Totals(NamedTuple):
    games: int
    moves: int
    deaths: int
    lines: int
    scores: int
    fault: str | None = None  # what ended the evaluation early


class CmaSearch(TrainingMethod[CmaCheckpoint]):
    """A step is a generation. A resumed run keeps the checkpoint's seed, and `out` always holds the weights so far.

    The curve is the score of the weights that each generation began with: the tower's mean height, or else the mean
    lines, which level off once 200,000 moves show no death.
    """

    checkpoint_type = CmaCheckpoint

    def __init__(self, job: TrainingJob, tunable: Tunable | None = None) -> None:
        super().__init__(job)
        self._tunable = tunable or FeatureWeights(job.rules.features)
        self.score_name = (
            "mean lines in a short probe" if _aims_to_survive(job.rules) else f"mean {job.rules.scoring.name}"
        )
        self._score: float | None = None

    def fresh_state(self) -> CmaCheckpoint:
        return CmaCheckpoint(
            rules_to_json(self.job.rules), self.job.seed, self.job.rules.height, agent=self._tunable.marked_name
        )

    def check_out(self) -> None:
        """A file that holds just what the checkpoint gives is this search's own, wherever it was written."""
        if self.state.agent != self._tunable.marked_name:
            tuned = self.state.agent or "the features' weights"
            raise InputError(
                f"cannot resume: the checkpoint beside {self.job.out} is for {tuned}; choose another --out"
            )
        if self.state.optimiser:
            self._write_out()
        check_replaceable(self.job.out, self._tunable.kind)

    def begin(self) -> None:
        tunable = self._tunable
        saved = self.state.optimiser
        sizes = tunable.size, tunable.population
        self._optimiser = restore_optimiser(saved, *sizes) if saved else new_optimiser(*sizes)
        if fault := _play(Evaluation(tunable, np.zeros(tunable.size), self.job.rules, TRAINING_SEEDS, 1)).fault:
            raise InputError(f"the agent cannot play with the numbers that it starts from: {fault}")

    def is_done(self) -> bool:
        return bool(self.state.optimiser) and self.state.seconds >= self.job.seconds

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        optimiser = self._optimiser
        rules = self.job.rules
        number = optimiser.generation
        generator = np.random.default_rng([self.state.seed, number])
        optimiser.reseed_rng(int(generator.integers(2**32)))
        first_seed = TRAINING_SEEDS + int(generator.integers(2**61))
        moves = int(min(_FIRST_MOVES * _GROWTH ** min(number, 1000), _MOST_MOVES))
        points = [optimiser.ask() for _ in range(optimiser.population_size)]
        lowered = rules.replace(height=self.state.height)
        candidates = [Evaluation(self._tunable, point, lowered, first_seed, moves) for point in points]
        probe_moves = min(optimiser.population_size // 4 * moves, _PROBE_MOVES)
        mean = Evaluation(self._tunable, optimiser.mean, rules, first_seed, probe_moves)
        probe, *totals = executor.map(_play, [mean, *candidates], waiting)
        optimiser.tell([(point, _loss(each, rules)) for point, each in zip(points, totals, strict=True)])
        if self._tunable.is_scale_free:
            rescale(optimiser)
        self.state.optimiser = optimiser_to_json(optimiser)
        return f"generation {number + 1}: {self._review(probe, totals)}"

    def _review(self, probe: Totals, totals: list[Totals]) -> str:
        """Note the generation's score, set the ceiling for the next one, and say how it went."""
        rules = self.job.rules
        height = self.state.height
        if probe.fault:
            self._score = None
            return "its present numbers end in a fault"
        if height is None or not _aims_to_survive(rules):
            self._score = probe.scores / probe.games
            return f"{rules.scoring.name} {self._score:,.1f} after {probe.moves // probe.games:,} pieces"
        self._score = probe.lines / max(probe.deaths, 1)
        self.state.height = _next_height(height, rules, float(np.median([each.deaths for each in totals])))
        status = f"{'about' if probe.deaths else 'over'} {self._score:,.0f} lines"
        if rules.height == height:
            return status
        life = float(np.median([each.lines / max(each.deaths, 1) for each in totals]))
        return f"{status}, {life:,.0f} on {rules.width} x {height}"

    def curve_point(self) -> float | None:
        return self._score

    def save(self, path: Path) -> None:
        if self.state.optimiser:
            self.state.write(path)
            self._write_out()

    def _write_out(self) -> None:
        state = self.state
        notes = {"method": "cma", "rules": state.rules, "seed": state.seed, "generations": state.optimiser["g"]}
        self._tunable.write(np.array(state.optimiser["mean"]), self.job.out, **notes)

    def finish(self, checkpoint: Path) -> None:
        """The checkpoint stays, so that a larger `--minutes` goes on with the search."""


def _aims_to_survive(rules: Rules) -> bool:
    return rules.scoring.is_cut_by_limit


def _loss(totals: Totals, rules: Rules) -> float:
    if totals.fault:
        return _FAULT_LOSS - totals.moves
    if _aims_to_survive(rules):
        return (totals.deaths + 0.5) / totals.moves
    return -rules.scoring.sign * totals.scores / totals.games


def _next_height(height: int, rules: Rules, deaths: float) -> int:
    lowest = max(MIN_HEIGHT, *(shape.height for piece in rules.pieces for shape in piece.shapes))
    if deaths < _FEW_DEATHS and height > lowest:
        return max(lowest, height - 1 if deaths else height * 3 // 4)
    return min(height + 1, rules.height or 0) if deaths > _MANY_DEATHS else height


def _play(evaluation: Evaluation) -> Totals:
    tunable, point, rules, first_seed, moves = evaluation
    with tunable.load(point, rules) as agent:
        return _play_moves(agent, rules, first_seed, moves)


def _play_moves(agent: Agent, rules: Rules, first_seed: int, moves: int) -> Totals:
    """Play games on successive seeds until about that many moves are made, or until a fault."""
    totals = Totals(0, 0, 0, 0, 0)
    while (left := moves - totals.moves) > 0 and not totals.fault:
        if _aims_to_survive(rules):
            length = left
            count = max(1, min(2 * totals.games, left * totals.games // (2 * totals.moves or 1)))
        else:
            length = min(rules.max_pieces or POINTS_CAP, _LONGEST_GAME)
            count = math.ceil(left / length)
        first = first_seed + totals.games
        series = Series(rules.replace(max_pieces=length), range(first, first + count))
        series.keep_going = partial(operator.not_, series.results.faults)
        series.play(agent)
        games = series.results.games
        columns = games["pieces"], games["end"] == OVERFLOW, games["lines"], rules.scoring.of_records(games, rules)
        sums = [count, *(int(column.sum()) for column in columns)]
        added = [before + more for before, more in zip(totals[:-1], sums, strict=True)]
        totals = Totals._make([*added, next(iter(series.results.faults.values()), None)])
    return totals
