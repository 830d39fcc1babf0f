"""Fitting a net by `kernels.learning.training` on all the cores, with a falling learning rate.

The threads update one table without locks. Each move touches few of its rows, so they seldom collide.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polystack.agents.learned.model import Model
from polystack.agents.learned.model_file import write_model
from polystack.agents.learned.searcher import searcher
from polystack.arena.running.executors import Executor
from polystack.game.rules import Rules
from polystack.game.tables import empty_states, tables_for
from polystack.kernels.core.layout import LANDING_HEIGHT, Array, new_scratch
from polystack.kernels.learning.training import Training, learn
from polystack.kernels.policies.net import FloatTable
from polystack.kernels.policies.search import BREADTH
from polystack.kernels.policies.views import MAX_INPUTS
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.job import TrainingMethod

ROUND_MOVES = 4000
CURVE_POINTS = 12

# An untrained net would lead play astray and teach the screen to follow. So at first the screen, which starts as a
# fair player, leaves it little choice and does not learn.
_WARM_UP_ROUNDS = 50
_LENGTHENING_ROUNDS = 2500
_SCREEN_LEARNING_RATE = 0.001
_STEADY_SHARE = 0.3  # of the budget, before the learning rate starts to fall


class Recipe(NamedTuple):
    learning_rate: float
    discount: float
    most_tilt: float = 0.0
    episode: int = 10**15
    first_discount: float | None = None  # a short horizon is learned sooner; it lengthens over `_LENGTHENING_ROUNDS`


class _Learner:
    """One thread's game at one width."""

    def __init__(self, model: Model, rules: Rules, screen_weights: Array | None) -> None:
        self.policy = searcher(model, rules)
        if screen_weights is not None:
            self.policy = self.policy._replace(screen=self.policy.screen._replace(weights=screen_weights))
        self._breadth = model.stages[0].breadth
        self._tables, self._states = tables_for(rules), empty_states(rules)
        self._scratch = new_scratch(self._tables)
        self._room = np.zeros(MAX_INPUTS, np.int32), np.zeros(len(rules.pieces)), np.zeros(len(rules.pieces), np.int64)

    def learn(self, recipe: Recipe, floats: FloatTable, done: float, number: int, seed: int, moves: int) -> float:
        """Round `number`, with the share `done` of the budget behind it. Return the mean squared error."""
        warmed_up, decay = min(1.0, number / _WARM_UP_ROUNDS), min(1.0, 0.02 + (1 - done) / (1 - _STEADY_SHARE))
        self.policy.stages[0, BREADTH] = 2 + warmed_up * (self._breadth - 2)
        rates = recipe.learning_rate * decay, _SCREEN_LEARNING_RATE * decay if warmed_up == 1 else 0.0
        discounts = [recipe.first_discount or recipe.discount, recipe.discount]
        discount = float(np.interp(number, [0, _LENGTHENING_ROUNDS], discounts))
        training = Training(*rates, discount, recipe.most_tilt, recipe.episode, floats, *self._room)
        key = (seed * 1_000_000_007 + number) % 2**63
        return learn(self.policy, training, self._states[0], self._tables, self._scratch, key, moves)


class Fitting(TrainingMethod[ModelCheckpoint]):
    """A step is a round on each worker. A subclass says which net is fitted, how, and how it is to play."""

    checkpoint_type = ModelCheckpoint

    @abstractmethod
    def _fresh_model(self) -> Model: ...

    @abstractmethod
    def _choose_recipe(self) -> Recipe: ...

    @abstractmethod
    def _score(self, model: Model) -> float | None:
        """A snapshot's point on the curve."""

    @abstractmethod
    def _ready_to_play(self, model: Model) -> Model:
        """The model with what only play uses, such as its search."""

    def fresh_state(self) -> ModelCheckpoint:
        model = self._fresh_model()
        return ModelCheckpoint(model, np.zeros(len(model.table), np.float32))

    def begin(self) -> None:
        rules, self._recipe = self.job.rules, self._choose_recipe()
        self._floats = FloatTable(self.state.model.table, self.state.visits)
        self._played = model = self.state.model.quantised()
        self._screen: Array = searcher(model, rules).screen.weights
        self._learners = [  # by worker, then by width
            [_Learner(model, rules.replace(width=width), self._screen) for width in model.widths]
            for _ in range(self.job.workers)
        ]
        self._points = self._points_due()
        self._work(0, moves=0)

    def _share_done(self) -> float:
        job, state = self.job, self.state
        return min(1.0, state.rounds * ROUND_MOVES / job.moves if job.moves else state.seconds / job.seconds)

    def is_done(self) -> bool:
        return self._share_done() >= 1

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        error = np.sqrt(np.mean(executor.map(self._work, range(self.job.workers))))
        self.state.rounds += self.job.workers
        return f"{self.state.rounds * ROUND_MOVES:,} moves, error {error:.3f}"

    def _work(self, worker: int, moves: int = ROUND_MOVES) -> float:
        learners, number = self._learners[worker], self.state.rounds + worker
        learner = learners[number % len(learners)]
        return learner.learn(self._recipe, self._floats, self._share_done(), number, self.job.seed, moves)

    def _points_due(self) -> int:
        return int(self._share_done() * CURVE_POINTS)

    def curve_point(self) -> float | None:
        if self._points_due() == self._points:
            return None
        self._points = self._points_due()
        return self._score(self._snapshot().quantised())

    def _snapshot(self) -> Model:
        weights = self._screen.copy()
        weights[LANDING_HEIGHT] *= 2
        screen = {name: float(weight) for name, weight in zip(self.job.rules.features, weights, strict=True) if weight}
        return replace(self.state.model, screen=screen, output=self._played.output)

    def save(self, path: Path) -> None:
        replace(self.state, model=self._snapshot()).write(path)

    def finish(self, checkpoint: Path) -> None:
        write_model(self.job.out, self._ready_to_play(self._snapshot().quantised()))
        checkpoint.unlink()
