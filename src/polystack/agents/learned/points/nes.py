"""The agent that plays the NES game. A stage is a count of lines, and a mode is a speed.

The price of dying is the score that is still to come, so one net is careful early in a game and bold late in it.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from polystack.agents.learned.points.agent import PointsAgent
from polystack.agents.learned.points.model import SPREADS_IN_A_UNIT, Pace, PointsModel
from polystack.agents.learned.points.trees import new_search_rules, new_tree
from polystack.game.board import Board
from polystack.game.families.nes.placements import timing_of
from polystack.game.families.placing import NO_ROOM
from polystack.game.moves.forms import AnyMove
from polystack.game.moves.packed import any_move_of
from polystack.game.position import Position
from polystack.game.rules import Rules, differ_only_in_length
from polystack.game.scoring import Payoff
from polystack.kernels.core.layout import Array
from polystack.kernels.nes.geometry import HEIGHT, LAST_LINE, SPEED_LEVELS, level_at
from polystack.kernels.points.tree import STAGE, SearchRules, Tree

_LINES = np.arange(LAST_LINE + 4)  # the last clear may pass the last line
_LINES_TOLD = 20  # the net is told the lines to the next speed one by one up to these, and then by tens
_MOST_LINES_TOLD = np.array([130, 100, 100, 100])  # by speed: as many as it has from level 18, where the net learns

# A search plays better than the net alone, whose pace the model holds. From `_FULL_SEARCH` nodes on, it is taken to close
# this share of the gap to the most points a line, and to have only this share of the deaths.
_FULL_SEARCH = 100
_GAP_CLOSED = 0.3
_DEATHS_LEFT = 0.5


@cache
def _bare_stages(level: int) -> Array:
    """All that does not depend on the net."""
    stages = np.zeros(len(_LINES), STAGE)
    stages["following"] = np.minimum(_LINES[:, None] + np.arange(STAGE["following"].shape[0]), _LINES[-1])
    stages["mode"] = speeds = np.searchsorted(SPEED_LEVELS, level_at(level, _LINES), "right")
    ends = np.minimum(np.searchsorted(speeds, speeds, "right"), LAST_LINE)
    to_go = np.clip(ends - _LINES, 0, _MOST_LINES_TOLD[speeds])
    stages["situation"] = np.where(to_go > _LINES_TOLD, _LINES_TOLD + np.ceil((to_go - _LINES_TOLD) / 10), to_go)
    return stages


def _outlook(points_a_line: list[float], deaths_a_line: list[float]) -> Array:
    """The score to come after each count of lines."""
    to_come = [0.0] * len(_LINES)
    for lines in reversed(range(LAST_LINE)):
        to_come[lines] = points_a_line[lines] + to_come[lines + 1] / (1 + deaths_a_line[lines])
    return np.array(to_come)


def nes_stages(rules: Rules, paces: Sequence[Pace]) -> Array:
    stages = _bare_stages(rules.level or 0).copy()
    payoff = Payoff.of(rules)
    multipliers = level_at(rules.level or 0, _LINES) + 1
    following = stages["following"]
    shares, deaths = np.array(paces)[stages["mode"]].T
    outlook = _outlook((payoff.a_line(shares) * multipliers[following[:, 2]]).tolist(), deaths.tolist())
    stages["rewards"] = payoff.by_rows * multipliers[following] + outlook[following] - outlook[:, None]
    stages["unit"] = SPREADS_IN_A_UNIT * payoff.spread * multipliers * (_LINES < LAST_LINE)
    stages["price"] = outlook
    return stages


def nes_search_rules(rules: Rules, paces: Sequence[Pace]) -> SearchRules:
    timings = np.concatenate([timing_of(rules, lines) for lines in _LINES.tolist()])
    return new_search_rules(rules, rules.letters, nes_stages(rules, paces), HEIGHT, timings)


class NesAgent(PointsAgent):
    def __init__(self, name: str, rules: Rules, model: PointsModel, nodes: int | None = None) -> None:
        self.letters = rules.letters
        super().__init__(name, rules, model, rules.family.usual_nodes if nodes is None else nodes)

    def _new_tree(self) -> Tree:
        depth = min(1.0, math.log(self.nodes, _FULL_SEARCH))
        paces = [
            Pace(share + depth * _GAP_CLOSED * (1 - share), deaths * _DEATHS_LEFT**depth)
            for share, deaths in self.model.paces
        ]
        search_rules = nes_search_rules(self._made_for, paces)
        return new_tree(self.model, self._made_for.width, search_rules, self.nodes)

    def _fits(self, rules: Rules) -> bool:
        return differ_only_in_length(rules, self._made_for)

    def _stage_of(self, board: Board) -> int:
        return min(board.lines, LAST_LINE - 1)

    def _move_of(self, action: int) -> AnyMove:
        return any_move_of(action)

    def _losing_move(self, position: Position) -> AnyMove:
        return NO_ROOM
