"""Training an agent for versus or tetrio, from nothing, by self-play.

The net learns who will win; `kernels.learning.fights` has the method. Both players use it, one move deep, each on pieces
of its own, since on the same pieces they would only mirror each other. A bonus for spins, which has them found sooner,
fades over the first part of training.
"""

import os

from polystack.agents.builtin.greedy import TRAINING_SEEDS
from polystack.agents.learned.guideline_agent import GuidelineAgent, net_of
from polystack.agents.learned.model import Model
from polystack.agents.learned.shipped import model_for_size
from polystack.agents.learned.untrained import guideline_model
from polystack.arena.running.series import Series
from polystack.game.engine import empty_states, tables_for
from polystack.game.rules import Rules
from polystack.game.versus import WIN
from polystack.kernels.guideline.fight import new_players
from polystack.kernels.guideline.searching.search import new_searcher
from polystack.kernels.learning.fights import learn_fights, new_lesson
from polystack.kernels.policies.net import FloatTable
from polystack.learn.methods.fitting import Fitting, rate_share, round_seed


def E(name, default):
    return type(default)(os.environ.get(name, default))


UNITS = E("UNITS", 32)

_LEARNING_RATE = E("LR", 0.05)
_BLEND = E("BLEND", 0.5)
_SPIN_BONUS = E("BONUS", 0.1)  # log odds for each row of a mini spin, at first
_BONUS_SHARE = E("BSHARE", 0.15)  # the share of the budget over which that bonus fades
_NODES = E("NODES", 1)
_CURVE_NODES = 300
_MOST_CURVE_GAMES = 100  # for a point, which otherwise has a game for each two seconds of training


class _Sparring:
    """One thread's game."""

    def __init__(self, model: Model, floats: FloatTable, rules: Rules) -> None:
        self._searcher = new_searcher(net_of(model, rules), True, True, _NODES)._replace(most_plies=E("PLIES", 9))
        self._lesson = new_lesson(floats, tables_for(rules).shapes, new_players(empty_states(rules, 2)))

    def learn(self, done: float, seed: int, moves: int) -> float:
        """Play and learn, with the share `done` of the budget spent. Return the mean squared error."""
        searcher = self._searcher._replace(spin_bonus=_SPIN_BONUS * max(0.0, 1 - done / _BONUS_SHARE))
        lesson = self._lesson._replace(learning_rate=_LEARNING_RATE * rate_share(done), blend=_BLEND, nodes=_NODES)
        return learn_fights(searcher, lesson, seed, moves) / max(moves / 2, 1)


class FightFitting(Fitting):
    """Whatever the job's preview, randomizer and clock, the value is learned with the usual ones."""

    score_name = f"share of the points against the guideline net, at {_CURVE_NODES} nodes a move"

    def _fresh_model(self) -> Model:
        return guideline_model(UNITS, self.job.rules.family.models_of)

    def _prepare_workers(self) -> None:
        rules = Rules(self.job.rules.name)
        self._games = [_Sparring(self._played, self._floats, rules) for _ in range(self.job.workers)]

    def _work(self, worker: int, moves: int) -> float:
        return self._games[worker].learn(
            self._share_done(), round_seed(self.job.seed, self.state.rounds + worker), moves
        )

    def _score(self, model: Model) -> float | None:
        games = round(min(_MOST_CURVE_GAMES, 1 + self.state.seconds / (len(self.state.curve) + 1) / 2))
        seeds = range(TRAINING_SEEDS, TRAINING_SEEDS + games)
        series = match_against_guideline_net(GuidelineAgent("", Rules(self.job.rules.name), model, _CURVE_NODES), seeds)
        return float(series.results.games["half_points"].mean()) / WIN


def match_against_guideline_net(agent: GuidelineAgent, seeds: range, workers: int = 1) -> Series:
    """The net that plays the game for one is the yardstick. It gets the same effort."""
    rival = GuidelineAgent("the guideline net", agent.rules, model_for_size(Rules("guideline")), agent.nodes)
    series = Series(agent.rules, seeds, opponent=rival)
    series.play(agent, workers=workers)
    return series
