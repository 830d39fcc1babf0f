"""Rebuild the models that come with the package: `python -m polystack.learn.rebuild [NAME...]`.

Each is trained on one thread, with a fixed seed and number of moves. A name selects the files that start with it.
"""

import math
import sys
from typing import Any, NamedTuple

from polystack.agents.learned.shipped import FOLDER, GUIDELINE_FILE, file_name
from polystack.arena.running.backends import open_executor
from polystack.export import small_models
from polystack.game.rules import Rules
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob, TrainingMethod
from polystack.learn.small import SmallFitting, SmallSolver


class ShippedModel(NamedTuple):
    widths: range
    height: int | None
    million_moves: int  # an exact solution runs until it has converged

    @property
    def name(self) -> str:
        return file_name(list(self.widths), self.height)

    def method(self) -> TrainingMethod[Any]:
        rules = Rules("classic" if self.height else "tower", width=_middle(self.widths), height=self.height)
        job = TrainingJob(rules, FOLDER / self.name, math.inf, moves=self.million_moves * 10**6)
        return choose_method(job, widths=list(self.widths))


class GuidelineNet(NamedTuple):
    million_moves: int
    name: str = GUIDELINE_FILE

    def method(self) -> TrainingMethod[Any]:
        return choose_method(
            TrainingJob(Rules("guideline"), FOLDER / self.name, math.inf, moves=self.million_moves * 10**6)
        )


class SmallTable(NamedTuple):
    """An exact solution for `polystack export`."""

    width: int
    bound: int

    @property
    def name(self) -> str:
        return small_models.file_name(_one(self.width))

    def method(self) -> TrainingMethod[Any]:
        job = TrainingJob(Rules("tower", width=self.width), small_models.FOLDER / self.name, math.inf)
        return SmallSolver(job, self.bound)


class SmallNet(NamedTuple):
    """A net for `polystack export`."""

    widths: range
    units: int
    million_moves: int

    @property
    def name(self) -> str:
        return small_models.file_name(self.widths)

    def method(self) -> TrainingMethod[Any]:
        rules = Rules("tower", width=_middle(self.widths))
        job = TrainingJob(rules, small_models.FOLDER / self.name, math.inf, moves=self.million_moves * 10**6)
        return SmallFitting(job, list(self.widths), self.units)


def _middle(widths: range) -> int:
    return widths[len(widths) // 2]


def _one(width: int) -> range:
    return range(width, width + 1)


SHIPPED: list[ShippedModel | GuidelineNet] = [
    *(ShippedModel(_one(width), None, 0) for width in range(3, 7)),
    *(ShippedModel(_one(width), None, {7: 12, 8: 20, 9: 12, 10: 20}.get(width, 6)) for width in range(7, 17)),
    ShippedModel(range(17, 23), None, 5),
    ShippedModel(range(23, 33), None, 5),
    ShippedModel(_one(10), 10, 70),
    ShippedModel(_one(10), 20, 20),
    ShippedModel(_one(15), 25, 12),
    GuidelineNet(30),
]

SMALL: list[SmallTable | SmallNet] = [
    SmallTable(3, bound=16),
    SmallTable(4, bound=10),
    SmallNet(_one(5), units=6, million_moves=8),
    SmallNet(_one(6), units=6, million_moves=10),
    *(SmallNet(_one(width), units=6, million_moves=14) for width in range(7, 11)),
    SmallNet(range(11, 17), units=6, million_moves=12),
    SmallNet(range(17, 33), units=8, million_moves=3),
]

_Buildable = ShippedModel | GuidelineNet | SmallTable | SmallNet


def build(model: _Buildable) -> None:
    train(model.method())
    print(model.name, flush=True)


def main(prefixes: list[str]) -> None:
    models: list[_Buildable] = [*SHIPPED, *SMALL]
    chosen = [model for model in models if model.name.startswith(tuple(prefixes or [""]))]
    if not chosen:
        sys.exit(f"no model's name starts with that; the names are {', '.join(model.name for model in models)}")
    with open_executor() as executor:
        executor.map(build, chosen)


if __name__ == "__main__":
    main(sys.argv[1:])
