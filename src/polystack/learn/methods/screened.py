"""Fitting a net and its screen by `kernels.learning.training`, for the games of straight drops."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polystack.agents.learned.model import Model
from polystack.agents.learned.searcher import searcher
from polystack.arena.running.executors import Executor
from polystack.game.engine import empty_states, tables_for
from polystack.game.rules import Rules
from polystack.kernels.core.layout import LANDING_HEIGHT, Array, new_scratch
from polystack.kernels.learning.training import Training, learn
from polystack.kernels.policies.net import FloatTable
from polystack.kernels.policies.net_inputs import MAX_INPUTS
from polystack.kernels.policies.search import BREADTH
from polystack.learn.methods.fitting import Fitting, rate_share, round_seed, slow_common_inputs

# An untrained net would lead play astray and teach the screen to follow. So at first the screen, which starts as a
# fair player, leaves it little choice and does not learn.
_WARM_UP_ROUNDS = 50
_LENGTHENING_ROUNDS = 2500
_SCREEN_LEARNING_RATE = 0.001


class Recipe(NamedTuple):
    """How a net learns. `kernels.learning.training` explains the discount, the tilt and the common share."""

    learning_rate: float
    discount: float
    most_tilt: float = 0.0
    episode: int = 10**15
    common_share: float = 0.0
    turns: int = 1  # the boards that share a round, where there are several
    first_discount: float | None = None  # a short horizon is learned sooner; it lengthens over `_LENGTHENING_ROUNDS`
    slows_common_inputs: bool = False  # if so, the learning rate is that of the rarest inputs


class _Learner:
    """One thread's game on one size of board. All the learners train the same `screen_weights`."""

    def __init__(self, model: Model, rules: Rules, screen_weights: Array) -> None:
        policy = searcher(model, rules)
        self._policy = policy._replace(screen=policy.screen._replace(weights=screen_weights))
        self._breadth = model.stages[0].breadth
        self._tables = tables_for(rules)
        self._states = empty_states(rules)
        self._scratch = new_scratch(self._tables)
        self._room = np.zeros(MAX_INPUTS, np.int32), np.zeros(len(rules.pieces)), np.zeros(len(rules.pieces), np.int64)

    def learn(self, recipe: Recipe, floats: FloatTable, done: float, number: int, seed: int, moves: int) -> float:
        """Play round `number`, with the share `done` of the budget spent. Return the mean squared error."""
        warmed_up = min(1.0, number / _WARM_UP_ROUNDS)
        decay = rate_share(done)
        self._policy.stages[0, BREADTH] = 2 + warmed_up * (self._breadth - 2)
        screen_rate = _SCREEN_LEARNING_RATE * decay if warmed_up == 1 else 0.0
        discounts = [recipe.first_discount or recipe.discount, recipe.discount]
        discount = float(np.interp(number, [0, _LENGTHENING_ROUNDS], discounts))
        training = Training(
            recipe.learning_rate * decay,
            screen_rate,
            discount,
            recipe.most_tilt,
            recipe.common_share,
            recipe.episode,
            floats,
            *self._room,
        )
        return learn(self._policy, training, self._states[0], self._tables, self._scratch, seed, moves)


class ScreenedFitting(Fitting):
    @abstractmethod
    def _choose_recipe(self) -> Recipe: ...

    def _boards(self) -> list[Rules]:
        """The boards that the net learns on, in turn."""
        return [self.job.rules.replace(width=width) for width in self._played.widths]

    def _prepare_workers(self) -> None:
        self._recipe = self._choose_recipe()
        self._screen: Array = searcher(self._played, self.job.rules).screen.weights
        self._learners = [  # by worker, then by board
            [_Learner(self._played, board, self._screen) for board in self._boards()] for _ in range(self.job.workers)
        ]

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        if self._recipe.slows_common_inputs:
            slow_common_inputs(self._floats)
        return super().step(executor, waiting)

    def _work(self, worker: int, moves: int) -> float:
        learners = self._learners[worker]
        number = self.state.rounds + worker
        recipe = self._recipe
        done = self._share_done()
        errors = []
        for turn in range(number * recipe.turns, (number + 1) * recipe.turns):
            learner = learners[turn % len(learners)]
            seed = round_seed(self.job.seed, turn)
            errors.append(learner.learn(recipe, self._floats, done, number, seed, moves // recipe.turns))
        return float(np.mean(errors))

    def _snapshot(self) -> Model:
        weights = self._screen.copy()
        weights[LANDING_HEIGHT] *= 2
        screen = {name: float(weight) for name, weight in zip(self.job.rules.features, weights, strict=True) if weight}
        return replace(super()._snapshot(), screen=screen)
