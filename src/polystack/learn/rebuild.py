"""Rebuild the models that come with the package: `python -m polystack.learn.rebuild [NAME...]`.

Each is trained on one thread, with a fixed seed and number of moves. A name selects the files that start with it.

Where rows clear, a shared net serves every size of board. It learns on widths 3 to 16 and heights 4 to 14, since learning
on taller boards as well made it weaker on low ones. Four specialists go before it on the usual boards: 10 x 10, width 10
at heights 11 to 19, width 10 from height 20, and width 15 from height 25. On the last two a good agent all but never
dies, which calls for another recipe. The net for 10 x 10 slows its common inputs, which pays from a few million moves on.

In the tower, widths 3 to 5 are solved exactly. `train` solves width 6 too, but there only shallow pits fit in the table,
and a net gains more from deep ones. Widths 6 to 16 have a net each, and 17 to 22 and 23 to 32 share one.

The nets for versus and tetrio start from the guideline game's, so they are built after it. `export.small_models` describes
the small models.
"""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from polystack.agents.learned import shipped
from polystack.agents.learned.model import Stage
from polystack.arena.running.backends import open_executor
from polystack.export import small_models
from polystack.game.families.classic import POINTS_MODELS
from polystack.game.rules import Rules
from polystack.kernels.core.dimensions import MAX_HEIGHT
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob, TrainingMethod
from polystack.learn.methods.exact import ExactSolver
from polystack.learn.methods.risk import LONG_LIFE_RECIPE, SHORT_LIFE_RECIPE
from polystack.learn.methods.screened import Recipe
from polystack.learn.methods.tower import TowerFitting
from polystack.learn.points.drops import SHIPPED_HEIGHTS, SHIPPED_WIDTHS, SharedDropsFitting
from polystack.learn.shipped_risk import RiskNet, ShippedRiskFitting
from polystack.learn.small import SmallFitting, SmallSolver


class Blueprint(NamedTuple):
    """How one file is made."""

    name: str
    rules: Rules
    trainer: Callable[[TrainingJob], TrainingMethod[Any]]
    million_moves: int | None = None  # None for an exact solution, which runs until it has converged
    is_small: bool = False  # whether it is for `polystack export`

    def method(self) -> TrainingMethod[Any]:
        folder = small_models.FOLDER if self.is_small else shipped.FOLDER
        moves = self.million_moves and self.million_moves * 10**6
        return self.trainer(TrainingJob(self.rules, folder / self.name, math.inf, moves=moves))


def _clearing_net(net: RiskNet, rows_seen: int, million_moves: int) -> Blueprint:
    name = shipped.file_name(net.widths_served, net.heights)
    rules = Rules("classic", width=_middle(net.widths), height=rows_seen)
    return Blueprint(name, rules, partial(ShippedRiskFitting, net=net), million_moves)


def _tower_table(width: int) -> Blueprint:
    return Blueprint(shipped.file_name(_one(width), None), Rules("tower", width=width), ExactSolver)


def _tower_net(widths: range, million_moves: int) -> Blueprint:
    trainer = partial(TowerFitting, widths=list(widths))
    return Blueprint(shipped.file_name(widths, None), Rules("tower", width=_middle(widths)), trainer, million_moves)


def _nes_net(tap_rate: int, million_moves: int) -> Blueprint:
    rules = Rules("nes", tap_rate=tap_rate)
    return Blueprint(f"{rules.family.shipped_name(rules)}.zip", rules, choose_method, million_moves)


def _small_table(width: int, bound: int) -> Blueprint:
    trainer = partial(SmallSolver, bound=bound)
    return Blueprint(small_models.file_name(_one(width)), Rules("tower", width=width), trainer, is_small=True)


def _small_net(widths: range, units: int, million_moves: int) -> Blueprint:
    rules = Rules("tower", width=_middle(widths))
    trainer = partial(SmallFitting, widths=list(widths), units=units)
    return Blueprint(small_models.file_name(widths), rules, trainer, million_moves, is_small=True)


def _middle(widths: range) -> int:
    return widths[len(widths) // 2]


def _one(size: int) -> range:
    return range(size, size + 1)


def _heights_from(lowest: int) -> range:
    return range(lowest, MAX_HEIGHT + 1)


_WIDER_SCREENING = Stage(8, 8, 6.0)
_SHARED_STAGES = [Stage(4, 12, 7.0), Stage(4, 4, 0.7, -10.0)]
_SHARED_RECIPE = Recipe(0.22, discount=0.97, most_tilt=1.8, common_share=0.1, turns=16, first_discount=0.92)
_TEN_BY_TEN_RECIPE = Recipe(
    5.0, discount=0.997, most_tilt=1.5, common_share=0.1, first_discount=0.94, slows_common_inputs=True
)
_TEN_WIDE_RECIPE = SHORT_LIFE_RECIPE._replace(most_tilt=1.8, common_share=0.1, turns=4)
# These look one piece ahead at about a tenth of the moves, two pieces at one move in 70, and three at one in 1,000.
_TEN_BY_TEN_STAGES = [Stage(8, 6, 14.0), Stage(4, 2, 0.4, -10.6), Stage(3, 2, 0.1, -8.8), Stage(2, 2, 0.06, -6.0)]
_TEN_WIDE_STAGES = [Stage(4, 9, 7.0), Stage(5, 2, 1.2, -11.0)]

_SHARED = RiskNet(
    range(3, 17), _heights_from(4), 128, _SHARED_RECIPE, _WIDER_SCREENING, stages=_SHARED_STAGES, wider=range(17, 33)
)
_TEN_BY_TEN = RiskNet(
    _one(10), _one(10), 64, _TEN_BY_TEN_RECIPE, Stage(9, 9, 7.0), sees_rows=True, stages=_TEN_BY_TEN_STAGES
)
_TEN_WIDE = RiskNet(_one(10), range(11, 20), 64, _TEN_WIDE_RECIPE, sees_rows=True, stages=_TEN_WIDE_STAGES)

_POINTS = [
    _nes_net(30, million_moves=100),
    _nes_net(20, million_moves=70),
    _nes_net(15, million_moves=70),
    _nes_net(12, million_moves=50),
    Blueprint(
        shipped.file_name(SHIPPED_WIDTHS, SHIPPED_HEIGHTS, POINTS_MODELS), Rules(score="nes"), SharedDropsFitting, 40
    ),
]

_FIGHTS = [
    Blueprint("tetrio.zip", Rules("tetrio"), choose_method, million_moves=8),
    Blueprint("versus.zip", Rules("versus"), choose_method, million_moves=4),
]

# Those that take longest come first, so that the cores finish together.
SHIPPED = [
    _clearing_net(_TEN_BY_TEN, rows_seen=10, million_moves=200),
    _clearing_net(_SHARED, rows_seen=14, million_moves=56),
    _clearing_net(_TEN_WIDE, rows_seen=14, million_moves=24),
    *_POINTS,
    *(_tower_net(_one(width), million_moves=20) for width in range(6, 11)),
    _clearing_net(RiskNet(_one(10), _heights_from(20), 64, LONG_LIFE_RECIPE), rows_seen=20, million_moves=20),
    _clearing_net(RiskNet(_one(15), _heights_from(25), 64, LONG_LIFE_RECIPE), rows_seen=25, million_moves=12),
    Blueprint(shipped.GUIDELINE_FILE, Rules("guideline"), choose_method, million_moves=30),
    *(_tower_net(_one(width), million_moves=6) for width in range(11, 17)),
    _tower_net(range(17, 23), million_moves=5),
    _tower_net(range(23, 33), million_moves=5),
    *(_tower_table(width) for width in range(3, 6)),
    *_FIGHTS,
]

SMALL = [
    _small_table(3, bound=16),
    _small_table(4, bound=10),
    _small_net(_one(5), units=6, million_moves=8),
    _small_net(_one(6), units=6, million_moves=10),
    *(_small_net(_one(width), units=6, million_moves=14) for width in range(7, 11)),
    _small_net(range(11, 17), units=6, million_moves=12),
    _small_net(range(17, 33), units=8, million_moves=3),
]


def build(model: Blueprint) -> None:
    train(model.method())
    print(model.name, flush=True)


def main(prefixes: list[str]) -> None:
    models = SHIPPED + SMALL
    chosen = [model for model in models if model.name.startswith(tuple(prefixes or [""]))]
    if not chosen:
        sys.exit(f"no model's name starts with that; the names are {', '.join(model.name for model in models)}")
    with open_executor() as executor:
        executor.map(build, [model for model in chosen if model not in _FIGHTS])
        executor.map(build, [model for model in chosen if model in _FIGHTS])


if __name__ == "__main__":
    main(sys.argv[1:])
