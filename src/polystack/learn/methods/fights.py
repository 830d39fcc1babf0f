"""Training an agent for versus or tetrio by self-play.

The net learns who will win; `kernels.learning.fights` has the method. Each player has pieces of its own, since on the
same pieces they would only mirror each other. Two choices matter most to how it plays at full effort.

- It starts from the net of the game for one, which knows how to stack.
- The players search. A net that learns from players who look one move ahead misjudges the boards that a search builds.
"""

from typing import ClassVar, NamedTuple

import numpy as np

from polystack.agents.builtin.greedy import TRAINING_SEEDS
from polystack.agents.learned.guideline_agent import GuidelineAgent, net_of
from polystack.agents.learned.model import Model
from polystack.agents.learned.shipped import model_for_size
from polystack.agents.learned.untrained import fight_model
from polystack.arena.running.series import Series
from polystack.game.engine import empty_states, tables_for
from polystack.game.rules import Rules
from polystack.game.versus import WIN
from polystack.kernels.guideline.fight import new_players
from polystack.kernels.guideline.searching import inputs
from polystack.kernels.guideline.searching.search import GuidelineSearcher, new_searcher
from polystack.kernels.learning.fights import learn_fights, new_lesson
from polystack.kernels.policies.net import FloatTable
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.methods.fitting import Fitting, rate_share, round_seed


class _Effort(NamedTuple):
    """Of the players' search."""

    nodes: int
    plies: int


class FightRecipe(NamedTuple):
    learning_rate: float
    blend: float  # lambda
    effort: _Effort
    partner_share: float = 0.0  # of the rounds, in which the guideline net plays the second side


_PARTNER_EFFORT = _Effort(1500, 6)
_SETTLED_VISITS = 100_000  # for the rows of the table that are trained already, so that they learn no faster at first
_CURVE_NODES = 300
_MOST_CURVE_GAMES = 100  # for a point, which otherwise has a game for each two seconds of training


def _searcher_for(model: Model, rules: Rules, effort: _Effort) -> GuidelineSearcher:
    searcher = new_searcher(net_of(model, rules), model.fights is not None, True, effort.nodes)
    return searcher._replace(most_plies=effort.plies)


class _Sparring:
    """One thread's game."""

    def __init__(self, model: Model, floats: FloatTable, rules: Rules, recipe: FightRecipe) -> None:
        self._recipe = recipe
        self._searcher = _searcher_for(model, rules, recipe.effort)
        partner = _searcher_for(model_for_size(Rules("guideline")), rules, _PARTNER_EFFORT)
        self._lesson = new_lesson(partner, floats, tables_for(rules).shapes, new_players(empty_states(rules, 2)))

    def learn(self, done: float, seed: int, moves: int) -> float:
        """Play and learn, with the share `done` of the budget spent. Return the mean squared error."""
        recipe = self._recipe
        nodes = recipe.effort.nodes
        lesson = self._lesson._replace(learning_rate=recipe.learning_rate * rate_share(done), blend=recipe.blend)
        if np.random.default_rng(seed).random() < recipe.partner_share:
            lesson = lesson._replace(nodes=(nodes, _PARTNER_EFFORT.nodes))
        else:
            lesson = lesson._replace(nodes=(nodes, nodes), partner=self._searcher)
        return learn_fights(self._searcher, lesson, seed, moves) / max(moves / 2, 1)


class FightFitting(Fitting):
    """Whatever the job's preview, randomizer and clock, the value is learned with the usual ones."""

    recipe: ClassVar[FightRecipe]
    score_name = f"share of the points against the guideline net, at {_CURVE_NODES} nodes a move"

    def _fresh_model(self) -> Model:
        return fight_model(model_for_size(Rules("guideline")), self.job.rules.family.models_of)

    def fresh_state(self) -> ModelCheckpoint:
        state = super().fresh_state()
        state.visits[: inputs.TABLE_ROWS] = _SETTLED_VISITS
        return state

    def _prepare_workers(self) -> None:
        rules = Rules(self.job.rules.name)
        self._games = [_Sparring(self._played, self._floats, rules, self.recipe) for _ in range(self.job.workers)]

    def _work(self, worker: int, moves: int) -> float:
        return self._games[worker].learn(
            self._share_done(), round_seed(self.job.seed, self.state.rounds + worker), moves
        )

    def _score(self, model: Model) -> float | None:
        games = round(min(_MOST_CURVE_GAMES, 1 + self.state.seconds / (len(self.state.curve) + 1) / 2))
        seeds = range(TRAINING_SEEDS, TRAINING_SEEDS + games)
        series = match_against_guideline_net(GuidelineAgent("", Rules(self.job.rules.name), model, _CURVE_NODES), seeds)
        return float(series.results.games["half_points"].mean()) / WIN


class VersusFitting(FightFitting):
    """Against itself alone, this net learns to build a tall well for one long combo, and loses to an early attack."""

    recipe = FightRecipe(0.03, 0.6, _Effort(600, 3), partner_share=0.6)


class TetrioFitting(FightFitting):
    """Here the guideline net is too weak a partner to learn from. A deeper search in training gives no stronger net."""

    recipe = FightRecipe(0.04, 0.7, _Effort(400, 3))


def match_against_guideline_net(agent: GuidelineAgent, seeds: range, workers: int = 1) -> Series:
    """The net that plays the game for one is the yardstick. It gets the same effort."""
    rival = GuidelineAgent("the guideline net", agent.rules, model_for_size(Rules("guideline")), agent.nodes)
    series = Series(agent.rules, seeds, opponent=rival)
    series.play(agent, workers=workers)
    return series
