"""Fitting a net on all the cores, with a falling learning rate.

The threads update one table without locks. Each move touches few of its rows, so they seldom collide.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from polystack.agents.learned.model import Model
from polystack.agents.learned.model_file import write_model
from polystack.arena.running.executors import Executor
from polystack.errors import InputError
from polystack.kernels.policies.net import FloatTable
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.job import TrainingMethod

ROUND_MOVES = 4000
CURVE_POINTS = 12

_STEADY_SHARE = 0.3  # of the budget, before the learning rate starts to fall

_RARE = 0.001  # a frequency, as a share of the commonest input's
_PRIOR_VISITS = 200  # with these added, every input counts as common until play shows otherwise
_MOST_VISITS = 2**23  # in single precision, a count stops growing at twice this


def rate_share(done: float) -> float:
    """The share of the first learning rate that is left once the share `done` of the budget is spent."""
    return min(1.0, 0.02 + (1 - done) / (1 - _STEADY_SHARE))


def slow_common_inputs(floats: FloatTable) -> None:
    """Set each input's share of the learning rate from its frequency f: it is (1 + f / _RARE) ^ -3/4.

    At one rate for all, the common inputs jitter while the rare ones have hardly begun to learn. The bias is as slow as the
    commonest input. The power is taken by square roots, which round alike on every processor.
    """
    visits = floats.visits
    if visits.max() > _MOST_VISITS:
        visits /= 2
    frequencies = (np.append(visits, visits.max()) + _PRIOR_VISITS) / (visits.max() + _PRIOR_VISITS)
    roots = np.sqrt(1 + frequencies / _RARE)
    floats.shares[:] = 1 / (roots * np.sqrt(roots))


def round_seed(seed: int, number: int) -> int:
    return (seed * 1_000_000_007 + number) % 2**63


class Fitting(TrainingMethod[ModelCheckpoint]):
    """A step is a round on each worker. A subclass says which net is fitted, how, and how it is to play."""

    checkpoint_type = ModelCheckpoint
    model_type = Model

    @abstractmethod
    def _fresh_model(self) -> Model: ...

    @abstractmethod
    def _prepare_workers(self) -> None: ...

    @abstractmethod
    def _work(self, worker: int, moves: int) -> float:
        """One round, which changes `_floats` and `_played`. Return the mean squared error."""

    @abstractmethod
    def _score(self, model: Model) -> float | None:
        """A snapshot's point on the curve."""

    def _snapshot(self) -> Model:
        """The model as it stands, in single precision."""
        return replace(self.state.model, output=self._played.output)

    def _ready_to_play(self, model: Model) -> Model:
        """The model with what only play uses, such as its search."""
        return model

    def fresh_state(self) -> ModelCheckpoint:
        model = self._fresh_model()
        return ModelCheckpoint(model, np.zeros(len(model.table), np.float32))

    def begin(self) -> None:
        if type(self.state.model) is not self.model_type:
            raise InputError(
                "cannot resume: one of the checkpoint and this command is for points, and the other is not. Give --score "
                "only if the checkpoint's net plays for points, or choose another --out"
            )
        shares = np.ones(len(self.state.visits) + 1, np.float32)
        self._floats = FloatTable(self.state.model.table, self.state.visits, shares)
        self._played = self.state.model.quantised()
        self._prepare_workers()
        self._points = self._points_due()
        self._work(0, moves=0)  # this only compiles the kernels

    def _share_done(self) -> float:
        job = self.job
        state = self.state
        return min(1.0, state.rounds * ROUND_MOVES / job.moves if job.moves else state.seconds / job.seconds)

    def is_done(self) -> bool:
        return self._share_done() >= 1

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        error = np.sqrt(np.mean(executor.map(partial(self._work, moves=ROUND_MOVES), range(self.job.workers))))
        self.state.rounds += self.job.workers
        return f"{self.state.rounds * ROUND_MOVES:,} moves, error {error:.3f}"

    def _points_due(self) -> int:
        return int(self._share_done() * CURVE_POINTS)

    def curve_point(self) -> float | None:
        if self._points_due() == self._points:
            return None
        self._points = self._points_due()
        return self._score(self._snapshot().quantised())

    def save(self, path: Path) -> None:
        replace(self.state, model=self._snapshot()).write(path)

    def finish(self, checkpoint: Path) -> None:
        write_model(self.job.out, self._ready_to_play(self._snapshot().quantised()))
        checkpoint.unlink()
