"""Solving a narrow tower: the least waste a piece, among the players that keep every step within a bound."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np

from polystack.agents.learned.agent import skyline_view
from polystack.agents.learned.model import Model, Stage, is_symmetric, outlines
from polystack.game.rules import Rules
from polystack.game.tables import empty_states, tables_for
from polystack.kernels.exact import back_up, list_successors
from polystack.kernels.layout import MAX_PLACEMENTS, Array, new_scratch
from polystack.kernels.views import MAX_INPUTS
from polystack.learn.job import CHECKPOINT_SECONDS, Checkpoint, Job, Outcome, resumed

BOUNDS = {3: 32, 4: 24, 5: 16, 6: 8}  # by width; larger ones gain nothing at 3 and 4, and do not fit at 5 and 6

_MOST_MOVES = 80_000_000  # in the table of successors, at 6 bytes each
_MOVES_PER_SECOND = 600_000  # what can be solved in a second of budget
_SLICE = 20_000  # skylines between chances for Ctrl-C
_DAMPING = 0.9  # keeps the iteration from cycling
_TOLERANCE = 2e-4


def solve(job: Job) -> Outcome:
    """Sweep until the bounds on the least waste meet, or time is up. The curve is the upper bound."""
    state = resumed(job) or Checkpoint(_blank_model(job.rules, job.seconds), np.zeros(0, np.float32))
    started, saved = time.monotonic() - state.seconds, state.seconds
    with ThreadPoolExecutor(job.workers) as pool:
        graph = _Graph(job.rules, state.model, pool)
        values = state.model.table[graph.numbers]
        try:
            while True:
                gains = graph.gains(values)
                values += _DAMPING * (gains - gains[graph.flat])
                state.rounds, state.seconds = state.rounds + 1, time.monotonic() - started
                state.curve.append((state.seconds, float(gains.max())))
                job.progress(state.seconds, f"least waste a piece from {gains.min():.4f} to {gains.max():.4f}")
                if np.ptp(gains) < _TOLERANCE or state.seconds > job.seconds:
                    break
                if state.seconds - saved > CHECKPOINT_SECONDS:
                    saved, state.model.table = state.seconds, values[graph.places]
                    state.save(job)
        finally:
            state.model.table = values[graph.places]
            state.save(job)
    return Outcome(state.model, state.curve, "waste a piece, at most")


def _blank_model(rules: Rules, seconds: float) -> Model:
    moves = int(tables_for(rules).counts.sum()) / (2 if is_symmetric(rules) else 1)
    bound = BOUNDS[rules.width]
    while bound > 2 and (2 * bound + 1) ** (rules.width - 1) * moves > min(_MOST_MOVES, seconds * _MOVES_PER_SECOND):
        bound -= 1
    model = Model([rules.width], None, rules.letters, outlines(rules), {}, [Stage(MAX_PLACEMENTS, MAX_PLACEMENTS, 1.0)])
    return replace(model, bound=bound, table=np.zeros((2 * bound + 1) ** (rules.width - 1), np.float32))


class _Graph:
    """Every move from every skyline. Of two that mirror each other, only one is kept if the pieces allow it."""

    def __init__(self, rules: Rules, model: Model, pool: ThreadPoolExecutor) -> None:
        self._pool, self._tables = pool, tables_for(rules)
        every = np.arange(len(model.table), dtype=np.int32)
        mirrored = np.flip(every.reshape([2 * model.bound + 1] * (rules.width - 1))).T.ravel()
        kept = np.minimum(every, mirrored) if is_symmetric(rules) else every
        self.numbers = np.flatnonzero(kept == every)
        self.places = np.searchsorted(self.numbers, kept).astype(np.int32)  # of each skyline, among those kept
        self.flat = self.places[len(every) // 2]
        self._slices = list(pairwise([*range(0, len(self.numbers), _SLICE), len(self.numbers)]))
        shape = len(self.numbers), self._tables.counts.sum()
        self._successors, self._wastes = np.empty(shape, np.int32), np.empty(shape, np.int16)
        view = skyline_view(model, rules)

        def list_slice(ends: tuple[int, int]) -> None:
            part = slice(*ends)
            room = empty_states(rules)[0], self._tables, new_scratch(self._tables), np.zeros(MAX_INPUTS, np.int32)
            list_successors(view, *room, self.numbers[part], self.places, self._successors[part], self._wastes[part])

        list(pool.map(list_slice, self._slices))

    def gains(self, values: Array) -> Array:
        """What one more piece adds to each value. The least waste a piece lies between the lowest and the highest."""
        gains, arrays = np.empty_like(values), (values, self._tables.counts, self._successors, self._wastes)
        list(self._pool.map(lambda ends: back_up(*arrays, ends[0], ends[1], gains), self._slices))
        return gains
