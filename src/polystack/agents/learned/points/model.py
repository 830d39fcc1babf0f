"""A net of points, and the rules that it is for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from polystack.agents.learned.model import Model
from polystack.agents.learned.points.layout import PointsLayout, points_layout
from polystack.errors import InputError
from polystack.game.rules import MIN_HEIGHT, Rules
from polystack.game.scoring import Payoff
from polystack.kernels.core.dimensions import MOST_KINDS
from polystack.kernels.core.layout import Array
from polystack.kernels.nes.geometry import HEIGHT, SPEED_LEVELS
from polystack.kernels.points import inputs
from polystack.kernels.points.boards import MOST_ROWS
from polystack.kernels.points.net import BLOCK, OUTPUTS

SPREADS_IN_A_UNIT = 4.6  # the net's unit of gain is what four rows earn under the score `nes`
SPEEDS = len(SPEED_LEVELS) + 1

_BY_SPEED = inputs.LEVEL, inputs.WELL, inputs.REACH, inputs.SITUATION
_BY_SCORE = inputs.WELL, inputs.SITUATION


class Pace(NamedTuple):
    """How the net fared in one mode at the end of its training, with no search."""

    share: float  # of the way from the least points that a line can earn to the most
    deaths: float  # a line


@dataclass
class PointsModel(Model):
    """Its `output` has the heads. A mode is a speed in the NES game, and elsewhere a score that the net has learned."""

    tap_rate: int | None = None  # for the NES game
    scores: list[list[int]] = field(default_factory=list)  # by mode: the points for 0, 1, 2, ... rows
    paces: list[Pace] = field(default_factory=list)  # by mode

    @property
    def rule_set(self) -> str:
        return "nes" if self.tap_rate else "classic"

    @property
    def agent(self) -> str | None:
        return None if self.tap_rate else "polystack.agents.learned.points.drops:DropsAgent"

    @property
    def heads(self) -> Array:
        return self.output.reshape(len(self.paces), -1, OUTPUTS)

    @property
    def payoffs(self) -> list[Payoff]:
        return [Payoff(tuple(points)) for points in self.scores]

    def suits(self, rules: Rules) -> bool:
        return super().suits(rules) and rules.tap_rate == self.tap_rate

    def points_layout(self, width: int) -> PointsLayout:
        by_mode = _BY_SPEED if self.tap_rate else _BY_SCORE
        return points_layout(width, self.widths, self.height or 0, len(self.paces), by_mode)

    def check_fit(self, rules: Rules) -> None:
        if not MIN_HEIGHT <= (self.height or 0) <= MOST_ROWS or len(self.outlines) > MOST_KINDS:
            raise InputError(f"it must see {MIN_HEIGHT} to {MOST_ROWS} rows, and know at most {MOST_KINDS} pieces")
        if len(self.scores) != len(self.paces) or not all(payoff.has_aim for payoff in self.payoffs):
            raise InputError("each of its modes needs a score with something to aim for")
        if self.tap_rate and (len(self.paces), self.height) != (SPEEDS, HEIGHT):
            raise InputError(f"it must see {HEIGHT} rows at each of {SPEEDS} speeds")
        units = self.table.shape[-1]
        shape = len(self.points_layout(rules.width).families), units
        outputs = len(self.paces) * (units + 1) * OUTPUTS
        if not units or units % BLOCK or self.table.shape != shape or len(self.output) != outputs:
            raise InputError("its table has the wrong size")

    def __str__(self) -> str:
        return f"the nes rules at a tap rate of {self.tap_rate}" if self.tap_rate else f"points in {super().__str__()}"
