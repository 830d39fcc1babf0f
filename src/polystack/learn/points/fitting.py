"""Fitting a net of points by `kernels.learning.points`, from nothing.

The trap is a timid net that clears single rows for ever. Two things keep it out of that while it is young: dying is cheap
at first, and each line is charged more than it has been earning, which is given back evenly. That makes it worth keeping
rows on the board, where it then finds the larger clears. Both fade within the first few million moves.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from polystack.agents.builtin.best import agent_of_model
from polystack.agents.builtin.greedy import TRAINING_SEEDS
from polystack.agents.learned.model import Model, outlines
from polystack.agents.learned.points.model import SPREADS_IN_A_UNIT, Pace, PointsModel
from polystack.agents.learned.points.trees import empty_nodes, new_tree
from polystack.arena.running.driver import advance
from polystack.arena.running.executors import Executor
from polystack.arena.running.series import play_seeds
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.game.scoring import lines_per_piece
from polystack.kernels.core.dimensions import MOST_KINDS
from polystack.kernels.core.layout import Array, aligned_copy, aligned_zeros
from polystack.kernels.learning.points import DEATHS, DRILL, PointsLesson, learn_points
from polystack.kernels.points import inputs
from polystack.kernels.points.descent import Descent
from polystack.kernels.points.net import OUTPUTS
from polystack.kernels.points.tree import SearchRules
from polystack.learn.methods.fitting import ROUND_MOVES, Fitting, round_seed

FIRST_PACE = Pace(0.02, 0.2)

_LEARNING_RATE = 0.07
_LAST_RATE_SHARE = 0.01
# The inputs that nearly every board has, or has many of, learn at these shares of the rate.
_SLOWER = {inputs.TOP: 0.4, inputs.ROW: 0.2, inputs.HELD: 0.2, inputs.SITUATION: 0.2}
_NOISE = 0.01  # in each number of a fresh table
_CENTRE = 0.3  # where hidden units start, inside their bend
_FIRST_LOG_ODDS = -2.0

# An age counts millions of moves. A run of fewer than `_GROWN_UP` ages faster, so that it goes through all the steps.
_GROWN_UP = 6.0
_LEAST_PRICE = 1.5  # in the net's unit; the price is capped by this and `_PRICE_GROWTH` times the age squared
_PRICE_GROWTH = 3.0
_CHARGE = 0.8  # the share of the way to the most points, that a line is charged at first
_CHARGE_AGE = 4.0

# In a finished table, the row of an input that every board has is rounded to this step, and no row to more than these bits.
_STEP_OF_A_CONSTANT = 0.6
_COARSEST_BITS = 7
_HEAD_STEPS = 4096
_CURVE_GAMES = 10


def untrained_model(rules: Rules, widths: list[int], height: int, scores: list[list[int]], units: int) -> PointsModel:
    """With a mode for each score."""
    model = PointsModel(widths, height, rules.letters, outlines(rules), {}, [], tap_rate=rules.tap_rate, scores=scores)
    model.paces = [FIRST_PACE] * len(scores)
    families = model.points_layout(rules.width).families
    model.table = aligned_copy(np.random.default_rng(0).normal(0, _NOISE, (len(families), units)).astype(np.float32))
    model.table[families == inputs.HELD] += _CENTRE
    heads = aligned_zeros((len(scores), units + 1, OUTPUTS), np.float32)
    heads[:, :units, :MOST_KINDS] = np.resize([-1, 1], (units, 1)) / units**0.5
    heads[:, :units, MOST_KINDS:] = np.resize([-1, -1, 1, 1], (units, 1)) / units**0.5
    heads[:, units, MOST_KINDS:] = _FIRST_LOG_ODDS
    model.output = heads.ravel()
    return model


class GameGroup:
    """One thread's games under one set of rules, which take turns."""

    def __init__(self, model: PointsModel, rules: Rules, search_rules: SearchRules, games: int) -> None:
        self.rules = rules
        self.drills = np.zeros(games, DRILL)
        self.drills["stop"] = 1
        self._tree = new_tree(model, rules.width, search_rules, nodes=1)
        self._start = empty_nodes(rules.width, 1)
        self._start["held"] += rules.hold  # any piece but NOTHING
        self._start["bag"] = ((1 << len(rules.pieces)) - 1) * rules.has_bag
        self._games = self._start.repeat(games)

    def learn(self, stages: Array, descent: Descent, tally: Array, seed: int, moves: int) -> float:
        self._tree.rules.stages[:] = stages
        lesson = PointsLesson(descent, self.drills, self._games, self._start, tally)
        return learn_points(self._tree, lesson, seed, moves)


class PointsFitting(Fitting):
    score_name = "mean score, with no search"
    model_type = PointsModel
    spells = 1  # into which a round is cut
    _played: PointsModel

    @abstractmethod
    def _new_groups(self) -> list[GameGroup]:
        """Those of one thread, which get a spell each in turn."""

    @abstractmethod
    def _stages(self, rules: Rules) -> Array:
        """At the present paces."""

    @property
    def _curve_rules(self) -> Rules:
        return self.job.rules

    @property
    def _age(self) -> float:
        return max(self.state.rounds * ROUND_MOVES / 1e6, self._share_done() * _GROWN_UP)

    def _prepare_workers(self) -> None:
        model = self._played
        self._layout = model.points_layout(self.job.rules.width)
        self._floats.shares[:-1] = [_SLOWER.get(family, 1) for family in self._layout.families.tolist()]
        self._groups = [self._new_groups() for _ in range(self.job.workers)]
        self._tallies = np.zeros((self.job.workers, len(model.paces), DEATHS + 1), np.int64)
        self._recent = np.zeros(self._tallies.shape[1:])
        # This compiles the kernels that the learning curve needs.
        advance(agent_of_model("", self._curve_rules, model, nodes=1), Game(self._curve_rules, 0), 1)

    def _stages_at_this_age(self, rules: Rules) -> Array:
        stages = self._stages(rules)
        units = stages["unit"]
        highest_price = _LEAST_PRICE + _PRICE_GROWTH * self._age**2
        stages["price"] = np.clip(stages["price"], _LEAST_PRICE * units, highest_price * units)
        shortfalls = np.maximum(_CHARGE - np.array(self._played.paces)[stages["mode"], 0], 0)
        charges = max(0.0, 1 - self._age / _CHARGE_AGE) * shortfalls * units / SPREADS_IN_A_UNIT
        stages["rewards"] += np.outer(charges, lines_per_piece(rules) - np.arange(DEATHS))
        return stages

    def _work(self, worker: int, moves: int) -> float:
        groups = self._groups[worker]
        rate = _LEARNING_RATE * (1 + _LAST_RATE_SHARE - self._share_done())
        descent = Descent(rate, self._floats)
        first = (self.state.rounds + worker) * self.spells
        errors = []
        for spell in range(first, first + self.spells):
            group = groups[spell % len(groups)]
            stages = self._stages_at_this_age(group.rules)
            seed = round_seed(self.job.seed, spell)
            errors.append(group.learn(stages, descent, self._tallies[worker], seed, moves // self.spells))
        return float(np.mean(errors))

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        status = super().step(executor, waiting)
        self._update_paces()
        return status

    def _update_paces(self) -> None:
        """They go by about the last twelfth of the moves. Each counts the old one as a line, in case no other has cleared."""
        rounds_kept = 10 + self.state.rounds / 12
        self._recent = self._recent * (1 - 1 / rounds_kept) ** self.job.workers + self._tallies.sum(axis=0)
        self._tallies[:] = 0
        model = self._played
        for mode, (payoff, old) in enumerate(zip(model.payoffs, model.paces, strict=True)):
            *clears, deaths = self._recent[mode]
            lines = clears @ np.arange(DEATHS) + 1
            a_line = (clears @ payoff.by_rows + payoff.a_line(old.share)) / lines
            model.paces[mode] = Pace(payoff.share_of(float(a_line)), float((deaths + old.deaths) / lines))

    def _score(self, model: Model) -> float | None:
        rules = self._curve_rules
        games = max(1, min(_CURVE_GAMES, int(min(self.job.seconds, 1e6) / 20)))
        played = play_seeds(agent_of_model("", rules, model, nodes=1), range(TRAINING_SEEDS, TRAINING_SEEDS + games))
        return float(rules.scoring.of_records(played.games, rules).mean())

    def _ready_to_play(self, model: Model) -> Model:
        """The rarer a row's input, the more coarsely it is rounded. That keeps the file small, and costs little."""
        visits = self.state.visits.astype(np.float64)  # a count stops at 2^24, which only makes the rounding finer
        frequencies = visits / max(1, visits[self._layout.families == inputs.COLOUR].sum())
        steps = 2 ** np.rint(np.log2(_STEP_OF_A_CONSTANT / np.sqrt(frequencies + 1e-12))).clip(0, _COARSEST_BITS)
        table = np.rint(model.table / steps[:, None]) * steps[:, None]
        self._fill_unmet_rows(table)
        output = np.rint(model.output * _HEAD_STEPS) / _HEAD_STEPS
        return replace(model, table=table * model.scale, output=output).quantised()

    def _fill_unmet_rows(self, table: Array) -> None:
        """A hold or a situation that training never met is taken for the commonest one."""
        visits = self.state.visits
        families, modes = self._layout.families, self._layout.modes
        for family in inputs.HELD, inputs.SITUATION:
            for mode in np.unique(modes[families == family]):
                rows = np.flatnonzero((families == family) & (modes == mode))
                table[rows[visits[rows] == 0]] = table[rows[visits[rows].argmax()]]
