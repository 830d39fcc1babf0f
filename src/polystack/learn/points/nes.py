"""Training an agent for the NES game at one tap rate. Whatever the job's level, it learns from level 18 on.

It starts with the slowest speed alone. Each faster one joins as a copy of the one before it, since a net that starts at a
high speed learns only to survive. Each game stays at about one speed, and those with the most to gain get the most games.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from polystack.agents.learned.model import Model
from polystack.agents.learned.points.model import SPEEDS
from polystack.agents.learned.points.nes import nes_search_rules, nes_stages
from polystack.arena.running.executors import Executor
from polystack.game.rules import Rules, points_of
from polystack.kernels.core.layout import Array
from polystack.kernels.nes.geometry import FRAMES_BETWEEN_TAPS, HEIGHT, SPEED_LEVELS, frames_a_row
from polystack.learn.points.fitting import GameGroup, PointsFitting, untrained_model

_UNITS = 128
_JOINING_AGES = (1.0, 1.3, 1.6)  # of the speeds after the first
_ENDS = np.array([130, 230, 330, 430])  # the lines at which each speed ends
_LINES_BEFORE = 110  # a game starts up to so many lines before its speed ends
_LINES_AFTER = 10  # and goes on for so many after that
# The games at a speed, by the rows that a piece falls between two taps. Past 6, hardly any points can be made.
_GAMES = {1: 4, 2: 6, 3: 10, 4: 12, 5: 10, 6: 6, 8: 2}


class NesFitting(PointsFitting):
    @cached_property
    def _curve_rules(self) -> Rules:
        return Rules("nes", tap_rate=self.job.rules.tap_rate)

    @cached_property
    def _speed_of_games(self) -> Array:
        frames = np.array([frames_a_row(level) for level in (SPEED_LEVELS[0] - 1, *SPEED_LEVELS)])
        rows_a_tap = FRAMES_BETWEEN_TAPS[self.job.rules.tap_rate or 0] / frames
        games = np.interp(rows_a_tap, list(_GAMES), list(_GAMES.values())).round().astype(np.int64)
        return np.random.default_rng(0).permutation(np.arange(SPEEDS).repeat(games))

    def _fresh_model(self) -> Model:
        rules = self._curve_rules
        return untrained_model(rules, [rules.width], HEIGHT, [list(points_of(rules))] * SPEEDS, _UNITS)

    def _new_groups(self) -> list[GameGroup]:
        rules = self._curve_rules
        return [GameGroup(self._played, rules, nes_search_rules(rules, self._played.paces), len(self._speed_of_games))]

    def _stages(self, rules: Rules) -> Array:
        return nes_stages(rules, self._played.paces)

    def step(self, executor: Executor, waiting: Callable[[], None]) -> str:
        fastest = int(np.searchsorted(_JOINING_AGES, self._age))
        speeds = np.minimum(self._speed_of_games, fastest)
        for (group,) in self._groups:
            group.drills["first"] = np.maximum(_ENDS[speeds] - _LINES_BEFORE, 0)
            group.drills["stop"] = _ENDS[speeds] - _LINES_AFTER // 2
            group.drills["last"] = np.minimum(_ENDS[speeds] + _LINES_AFTER, _ENDS[fastest]) - 1
        status = super().step(executor, waiting)
        for speed in range(fastest + 1, SPEEDS):
            self._copy_speed(fastest, speed)
        return status

    def _copy_speed(self, source: int, target: int) -> None:
        families, modes = self._layout.families, self._layout.modes
        is_own = np.isin(families, families[modes == target])
        for table in self._floats.table, self._played.table:
            table[modes == target] = table[is_own & (modes == source)]
        self._played.heads[target] = self._played.heads[source]
        self._played.paces[target] = self._played.paces[source]
