"""What a preview, a hold and a bag are worth to the built-in agents, and their speed on one core in CPU time."""

import argparse
import time

from tower import shown

import polystack
from polystack import Rules
from polystack.arena.statistics import mean_interval

SETTINGS = {
    "nothing known": {},
    "bag": {"randomizer": "bag"},
    "preview 1": {"preview": 1},
    "preview 1, hold": {"preview": 1, "hold": True},
    "preview 3": {"preview": 3},
    "preview 5, hold": {"preview": 5, "hold": True},
}


def timed_play(name: str, rules: Rules, games: int, seed: int) -> tuple[polystack.Outcome, str]:
    """The games, and the pieces a second."""
    polystack.play(name, rules, seed=seed, max_pieces=5)  # compiles
    agent = polystack.load_agent(name, rules)
    started = time.process_time()
    outcome = polystack.play(agent, games=games, seed=seed)
    return outcome, f"{outcome.pieces.sum() / (time.process_time() - started):,.0f}"


def tower(seed: int) -> None:
    for label, settings in SETTINGS.items():
        cells = [label]
        for width in (6, 10):
            for name in ("best", "greedy"):
                outcome, speed = timed_play(name, Rules("tower", width=width, **settings), 300, seed)
                cells += [shown(outcome.height - 4 * outcome.pieces / width), *([speed] if name == "best" else [])]
        print(f"| {' | '.join(cells)} |", flush=True)


def clearing(seed: int) -> None:
    for label in ("nothing known", "bag", "preview 1"):
        cells = [label]
        for name in ("best", "dt10", "dellacherie"):
            outcome, speed = timed_play(name, Rules(height=6, **SETTINGS[label]), 50, seed)
            lines = "{:,.0f} ({:,.0f} to {:,.0f})".format(*mean_interval(outcome.lines))
            cells += [lines, *([speed] if name == "best" else [])]
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tower", "clearing"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    {"tower": tower, "clearing": clearing}[options.part](options.seed)


if __name__ == "__main__":
    main()
