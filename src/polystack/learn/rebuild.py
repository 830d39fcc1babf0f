"""Rebuild the models that come with the package: `python -m polystack.learn.rebuild [NAME...]`.

Each is trained on one thread, with a fixed seed and number of moves. A name selects the files that start with it.
"""

import math
import sys
from typing import NamedTuple

from polystack.agents.learned.shipped import FOLDER, file_name
from polystack.arena.running.backends import open_executor
from polystack.game.rules import Rules
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob


class ShippedModel(NamedTuple):
    widths: range
    height: int | None
    million_moves: int  # an exact solution runs until it has converged

    @property
    def name(self) -> str:
        return file_name(list(self.widths), self.height)


def _one(width: int) -> range:
    return range(width, width + 1)


SHIPPED = [
    *(ShippedModel(_one(width), None, 0) for width in range(3, 7)),
    *(ShippedModel(_one(width), None, {7: 12, 8: 20, 9: 12, 10: 20}.get(width, 6)) for width in range(7, 17)),
    ShippedModel(range(17, 23), None, 5),
    ShippedModel(range(23, 33), None, 5),
    ShippedModel(_one(10), 10, 70),
    ShippedModel(_one(10), 20, 20),
    ShippedModel(_one(15), 25, 12),
]


def build(model: ShippedModel) -> None:
    rules = Rules(
        "classic" if model.height else "tower", width=model.widths[len(model.widths) // 2], height=model.height
    )
    job = TrainingJob(rules, FOLDER / model.name, math.inf, moves=model.million_moves * 10**6)
    train(choose_method(job, widths=list(model.widths)))
    print(model.name, flush=True)


def main(prefixes: list[str]) -> None:
    chosen = [model for model in SHIPPED if model.name.startswith(tuple(prefixes or [""]))]
    if not chosen:
        sys.exit(f"no model's name starts with that; the names are {', '.join(model.name for model in SHIPPED)}")
    with open_executor() as executor:
        executor.map(build, chosen)


if __name__ == "__main__":
    main(sys.argv[1:])
