"""Training a tower player: narrow towers are solved, wider ones get a net."""

from dataclasses import replace

import numpy as np

from polystack.agents.greedy import TRAINING_SEEDS, excess_curves
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.model import Model, Stage
from polystack.agents.learned.untrained import tower_model
from polystack.learn import exact
from polystack.learn.fitting import Fitting, Recipe
from polystack.learn.job import Job, Outcome

_UNITS = 64
_COST_OF_A_ROW = 0.001  # in cells of waste, for each column and each move that the top is a row above the mean
_NARROW = 10  # up to this width, a longer horizon and a second piece of look-ahead pay
_FEW_PIECES = 7  # with more, that second piece would take too long
_STAGES = [Stage(12, 8, 7.0), Stage(4, 2, 0.3), Stage(3, 2, 0.1)]


def train_tower(job: Job, widths: list[int] | None = None) -> Outcome:
    """With `widths`, one net serves them all, and the job's rules give its settings."""
    if job.rules.width in exact.BOUNDS:
        outcome = exact.solve(job)
        return outcome._replace(model=ready_to_play(outcome.model.quantised()))
    rules, width = job.rules, job.rules.width

    def score(model: Model) -> float:
        seeds = range(TRAINING_SEEDS, TRAINING_SEEDS + int(np.clip(job.seconds / 3, 4, 100)))
        return float(excess_curves(LearnedAgent("", rules, model), seeds, 1000)[:, -1].mean())

    # The wider the board, the shallower its pits and the sooner a move's effect fades.
    bound = round(np.interp(width, [7, 9, 12, 20], [9, 7, 6, 5]))
    if any(len(piece.shapes[0].cells) > 4 for piece in rules.pieces):
        bound = max(bound, 8)
    recipe = Recipe(rate=0.7, discount=float(np.interp(width, [8, 12, 24], [0.98, 0.975, 0.95])), episode=2000)
    if width <= _NARROW:
        recipe = recipe._replace(rate=0.5, discount=0.99, first_discount=0.96)
    fresh = tower_model(rules, widths or [width], bound, _COST_OF_A_ROW * width, _UNITS)
    fitting = Fitting(job, fresh, recipe, score)
    model = ready_to_play(fitting.run())
    return Outcome(model, fitting.state.curve, "excess after 1,000 pieces, without look-ahead")


def ready_to_play(model: Model) -> Model:
    """Add what only play uses: the search, and the care for a low top while the tower is young."""
    if model.is_exact:
        return model
    width = model.widths[0]
    early_cost = float(np.interp(width, [7, 8, 9, 16], [0.2, 0.35, 0.1, 0]))
    stages = _STAGES if width <= _NARROW and len(model.outlines) <= _FEW_PIECES else _STAGES[:2]
    return replace(model, stages=stages, early_cost=early_cost, early_pieces=20.0)
