"""Training an agent for the guideline game, from nothing.

The net learns the attack to come by TD(0), playing one move deep, in spells of 250 moves. In each spell garbage comes at
random, at a rate drawn from 0 to 1.2 lines a piece, and a death costs 30 lines. In 15% of the spells none comes, and the
net is told so: it is bolder alone than in a fight, for whose nets it is the start. A bonus for T-spins, which has them found
sooner, fades over the first 15% of training.
"""

import numpy as np

from polystack.agents.builtin.greedy import TRAINING_SEEDS
from polystack.agents.learned.guideline_agent import DEATH_VALUE, GuidelineAgent, net_of
from polystack.agents.learned.model import Model
from polystack.agents.learned.untrained import guideline_model
from polystack.arena.running.series import play_seeds
from polystack.game.engine import empty_states
from polystack.game.rules import Rules
from polystack.kernels.core.layout import aligned_zeros
from polystack.kernels.guideline.columns import EMPTY_BOARD
from polystack.kernels.guideline.searching.inputs import ROOM
from polystack.kernels.guideline.searching.search import new_searcher
from polystack.kernels.learning.guideline import Spell, learn
from polystack.kernels.policies.net import FloatTable
from polystack.learn.methods.fitting import Fitting, rate_share, round_seed

UNITS = 32

_LEARNING_RATE = 0.1
_SPELL_MOVES = 250
_CALM_SHARE = 0.15  # the share of spells that have no garbage
_MOST_GARBAGE = 1.2  # lines a piece
_SPIN_BONUS = 1.0  # lines of attack, at first
_BONUS_SHARE = 0.15  # the share of the budget over which that bonus fades
_CURVE_NODES = 2000
_CURVE_PIECES = 500


class _SelfPlay:
    """One thread's game."""

    def __init__(self, model: Model, rules: Rules) -> None:
        self._searcher = new_searcher(net_of(model, rules), False, False, 1)
        self._states = empty_states(rules)
        self._board = EMPTY_BOARD.copy()
        self._inputs = aligned_zeros((ROOM,), np.int32)

    def learn(self, floats: FloatTable, done: float, seed: int, moves: int) -> float:
        """Play and learn, with the share `done` of the budget spent. Return the mean squared error."""
        random = np.random.default_rng(seed)
        squares = 0.0
        for _ in range(max(1, moves // _SPELL_MOVES)):
            under_attack = int(random.random() >= _CALM_SHARE)
            searcher = self._searcher._replace(
                valuer=self._searcher.valuer._replace(under_attack=under_attack),
                spin_bonus=_SPIN_BONUS * max(0.0, 1 - done / _BONUS_SHARE),
            )
            garbage = under_attack * _MOST_GARBAGE * random.random()
            spell = Spell(_LEARNING_RATE * rate_share(done), garbage, DEATH_VALUE, floats, self._board, self._inputs)
            squares += learn(searcher, spell, self._states[0], int(random.integers(2**63)), min(moves, _SPELL_MOVES))
        return squares / max(moves, 1)


class GuidelineFitting(Fitting):
    """Whatever the job's preview and randomizer, the value is learned with the usual ones."""

    score_name = f"attack a piece, alone, at {_CURVE_NODES:,} nodes a move"

    def _fresh_model(self) -> Model:
        return guideline_model(UNITS)

    def _prepare_workers(self) -> None:
        self._games = [_SelfPlay(self._played, Rules("guideline")) for _ in range(self.job.workers)]

    def _work(self, worker: int, moves: int) -> float:
        seed = round_seed(self.job.seed, self.state.rounds + worker)
        return self._games[worker].learn(self._floats, self._share_done(), seed, moves)

    def _score(self, model: Model) -> float | None:
        agent = GuidelineAgent("", Rules("guideline", max_pieces=_CURVE_PIECES), model, _CURVE_NODES)
        return float(play_seeds(agent, range(TRAINING_SEEDS, TRAINING_SEEDS + 1)).games["attack"][0]) / _CURVE_PIECES
