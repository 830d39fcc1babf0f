"""Training an agent for the points of a `score`, in a game of straight drops."""

import random
from dataclasses import replace

from polystack.agents.learned.model import Model
from polystack.agents.learned.points.drops import drop_search_rules, drop_stages
from polystack.game.rules import Rules
from polystack.game.scoring import Payoff
from polystack.kernels.core.dimensions import MAX_HEIGHT
from polystack.kernels.core.layout import Array
from polystack.kernels.points.boards import MOST_ROWS
from polystack.learn.methods.cma import POINTS_CAP
from polystack.learn.points.fitting import GameGroup, PointsFitting, untrained_model

SHIPPED_WIDTHS = range(8, 33)  # on a narrower or a lower board, living long earns more
SHIPPED_HEIGHTS = range(10, MAX_HEIGHT + 1)

_UNITS = 64
_GAMES = 16
_PIECES_AT_STAKE = 1000  # fewer than in play, where the search avoids most of the risks that the net takes
# The shipped net's modes, which aim for four rows at once, three, two and one.
_SCORES = [[0, 40, 100, 300, 1200], [0, 40, 100, 900, 900], [0, 40, 600, 600, 600], [0, 300, 300, 300, 300]]
_BOARDS = 199  # a prime, so that every thread gets to each


class DropsFitting(PointsFitting):
    """It learns with the rules' hold and bag, and with one piece of their preview."""

    @property
    def _curve_rules(self) -> Rules:
        rules = self.job.rules
        return rules.replace(max_pieces=min(rules.max_pieces or POINTS_CAP, POINTS_CAP))

    def _boards(self) -> list[Rules]:
        return [self.job.rules]

    def _fresh_model(self) -> Model:
        rules = self.job.rules
        height = rules.height or 0
        model = untrained_model(rules, [rules.width], min(height, MOST_ROWS), [list(Payoff.of(rules).points)], _UNITS)
        return replace(model, heights=[height, height])

    def _new_groups(self) -> list[GameGroup]:
        return [
            GameGroup(self._played, rules, drop_search_rules(rules, self._played), _GAMES) for rules in self._boards()
        ]

    def _stages(self, rules: Rules) -> Array:
        return drop_stages(rules, self._played, _PIECES_AT_STAKE)


class SharedDropsFitting(DropsFitting):
    """The net that comes with the package. It learns on boards of many sizes, and most on the usual ones."""

    spells = 16

    def _boards(self) -> list[Rules]:
        chance = random.Random(0)
        return [_random_board(chance) for _ in range(_BOARDS)]

    def _fresh_model(self) -> Model:
        model = untrained_model(self.job.rules, list(SHIPPED_WIDTHS), MOST_ROWS, _SCORES, _UNITS)
        return replace(model, heights=[SHIPPED_HEIGHTS[0], SHIPPED_HEIGHTS[-1]])


def _random_board(chance: random.Random) -> Rules:
    width = chance.randint(SHIPPED_WIDTHS[0], 16) if chance.random() < 0.9 else chance.choice(SHIPPED_WIDTHS)
    any_size = width, chance.randint(SHIPPED_HEIGHTS[0], MOST_ROWS)
    ((width, height),) = chance.choices([(10, 20), (15, 25), any_size], [7, 2, 11])
    (score,) = chance.choices(_SCORES, [17, 1, 1, 1])
    ((preview, hold),) = chance.choices([(0, False), (1, False), (1, True)], [4, 4, 1])
    return Rules("classic", width=width, height=height, score=score, preview=preview, hold=hold)
