"""Rebuild the models that come with the package: `python -m polystack.learn.rebuild [NAME...]`.

Each is trained on one thread, with a fixed seed and number of moves. A name selects the files that start with it.
"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from polystack.agents.learned.model_file import write_model
from polystack.agents.learned.shipped import FOLDER, file_name
from polystack.game.rules import Rules
from polystack.learn.job import Job
from polystack.learn.risk import train_risk
from polystack.learn.tower import train_tower


class Plan(NamedTuple):
    widths: range
    height: int | None
    million_moves: int  # an exact solution runs until it has converged

    @property
    def name(self) -> str:
        return file_name(list(self.widths), self.height)


def _one(width: int) -> range:
    return range(width, width + 1)


PLANS = [
    *(Plan(_one(width), None, 0) for width in range(3, 7)),
    *(Plan(_one(width), None, {7: 12, 8: 20, 9: 12, 10: 20}.get(width, 6)) for width in range(7, 17)),
    Plan(range(17, 23), None, 5),
    Plan(range(23, 33), None, 5),
    Plan(_one(10), 10, 70),
    Plan(_one(10), 20, 20),
    Plan(_one(15), 25, 12),
]


def build(plan: Plan) -> str:
    rules = Rules("classic" if plan.height else "tower", width=plan.widths[len(plan.widths) // 2], height=plan.height)
    job = Job(rules, FOLDER / plan.name, math.inf, moves=plan.million_moves * 10**6)
    outcome = train_risk(job) if plan.height else train_tower(job, list(plan.widths))
    write_model(job.out, outcome.model)
    job.checkpoint.unlink()
    return plan.name


def main(prefixes: list[str]) -> None:
    chosen = [plan for plan in PLANS if plan.name.startswith(tuple(prefixes or [""]))]
    if not chosen:
        sys.exit(f"no model's name starts with that; the names are {', '.join(plan.name for plan in PLANS)}")
    with ProcessPoolExecutor() as pool:
        for name in pool.map(build, chosen):
            print(name, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
