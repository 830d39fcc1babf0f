"""Running `kernels.training` on all the cores, with a falling rate, a learning curve and checkpoints.

The threads update one table without locks. Each move touches few of its rows, so they seldom collide.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polystack.agents.learned.agent import searcher
from polystack.agents.learned.model import Model
from polystack.game.rules import Rules
from polystack.game.tables import empty_states, tables_for
from polystack.kernels.layout import LANDING_HEIGHT, Array, new_scratch
from polystack.kernels.net import Draft
from polystack.kernels.search import BREADTH
from polystack.kernels.training import Lesson, learn
from polystack.kernels.views import MAX_INPUTS
from polystack.learn.job import CHECKPOINT_SECONDS, Checkpoint, Job, resumed

ROUND_MOVES = 4000
CURVE_POINTS = 12

# An untrained net would lead play astray and teach the screen to follow. So at first the screen, which starts as a
# fair player, leaves it little choice and does not learn.
_WARM_UP_ROUNDS = 50
_LENGTHENING_ROUNDS = 2500
_SCREEN_RATE = 0.001
_STEADY_SHARE = 0.3  # of the budget, before the rate starts to fall


class Recipe(NamedTuple):
    rate: float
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

    def learn(self, recipe: Recipe, draft: Draft, done: float, number: int, seed: int, moves: int) -> float:
        """Round `number`, with the share `done` of the budget behind it. Return the mean squared error."""
        warmth, fall = min(1.0, number / _WARM_UP_ROUNDS), min(1.0, 0.02 + (1 - done) / (1 - _STEADY_SHARE))
        self.policy.stages[0, BREADTH] = 2 + warmth * (self._breadth - 2)
        screen_rate = _SCREEN_RATE * fall * (warmth == 1)
        discounts = [recipe.first_discount or recipe.discount, recipe.discount]
        discount = float(np.interp(number, [0, _LENGTHENING_ROUNDS], discounts))
        lesson = Lesson(recipe.rate * fall, screen_rate, discount, recipe.most_tilt, recipe.episode, draft, *self._room)
        key = (seed * 1_000_000_007 + number) % 2**63
        return learn(self.policy, lesson, self._states[0], self._tables, self._scratch, key, moves)


class Fitting:
    """Trains `fresh`, or the job's checkpoint if it has one. `score` gives a snapshot's point on the curve."""

    def __init__(self, job: Job, fresh: Model, recipe: Recipe, score: Callable[[Model], float | None]) -> None:
        self._job, self._recipe, self._score = job, recipe, score
        self.state = resumed(job) or Checkpoint(fresh, np.zeros(len(fresh.table), np.float32))
        self._draft = Draft(self.state.model.table, self.state.visits)
        self._played = model = self.state.model.quantised()
        self._screen: Array = searcher(model, job.rules).screen.weights
        self._crews = [
            [_Learner(model, job.rules.replace(width=width), self._screen) for width in model.widths]
            for _ in range(job.workers)
        ]

    def run(self) -> Model:
        job, state = self._job, self.state
        self._work(0, moves=0)  # compiles, off the clock
        started = time.monotonic() - state.seconds
        saved, points = state.seconds, int(self._done() * CURVE_POINTS)
        try:
            with ThreadPoolExecutor(job.workers) as pool:
                while self._done() < 1:
                    error = np.sqrt(np.mean(list(pool.map(self._work, range(job.workers)))))
                    state.rounds += job.workers
                    state.seconds = time.monotonic() - started
                    job.progress(state.seconds, f"{state.rounds * ROUND_MOVES:,} moves, error {error:.3f}")
                    if (due := int(self._done() * CURVE_POINTS)) > points:
                        points = due
                        self._add_point()
                    if state.seconds - saved > CHECKPOINT_SECONDS:
                        saved = state.seconds
                        self._save()
        finally:
            self._save()
        return self._snapshot().quantised()

    def _add_point(self) -> None:
        if (score := self._score(self._snapshot().quantised())) is not None:
            self.state.curve.append((self.state.seconds, score))

    def _done(self) -> float:
        job, state = self._job, self.state
        return min(1.0, state.rounds * ROUND_MOVES / job.moves if job.moves else state.seconds / job.seconds)

    def _work(self, thread: int, moves: int = ROUND_MOVES) -> float:
        crew, number = self._crews[thread], self.state.rounds + thread
        learner = crew[number % len(crew)]
        return learner.learn(self._recipe, self._draft, self._done(), number, self._job.seed, moves)

    def _snapshot(self) -> Model:
        weights = self._screen.copy()
        weights[LANDING_HEIGHT] *= 2
        screen = {name: float(weight) for name, weight in zip(self._job.rules.features, weights, strict=True) if weight}
        return replace(self.state.model, screen=screen, output=self._played.output)

    def _save(self) -> None:
        replace(self.state, model=self._snapshot()).save(self._job)
