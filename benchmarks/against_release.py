"""This checkout's speed as a ratio to that of another, such as the last release.

    git worktree add ../release b02d152
    python benchmarks/against_release.py ../release

Each round starts a process for each checkout, and the two take turns, so a change in the machine's load cancels out.
Both do the same work through the public interface, timed by the wall clock.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import gymnasium
import numpy as np

import polystack
import polystack.gym

ROOT = Path(__file__).parents[1]
TURNS = 3  # of each process at each job, in a round. The fastest counts.


@cache
def loaded(name: str, rules: str, pieces: int) -> polystack.Agent:
    return polystack.load_agent(name, polystack.Rules(rules, max_pieces=pieces))


def play(name: str, rules: str, pieces: int, games: int = 1) -> None:
    polystack.play(loaded(name, rules, pieces), games=games, seed=0)


def compare(name: str, rules: str, pieces: int) -> None:
    polystack.compare([name], polystack.Rules(rules, max_pieces=pieces), games=2, seed=0, workers=1)


def step_boards(observation: str, steps: int) -> None:
    envs = gymnasium.make_vec("polystack/Classic-v0", num_envs=256, observation=observation)
    envs.reset(seed=0)
    for actions in np.random.default_rng(0).integers(40, size=(steps, 256)):
        envs.step(actions)


JOBS = {
    "dellacherie, 10 x 20": partial(play, "dellacherie", "classic", 100_000, 10),
    "best, 10 x 20": partial(play, "best", "classic", 50_000, 2),
    "best, tower": partial(play, "best", "tower", 1000, 20),
    "vector environment, board": partial(step_boards, "board", 3000),
    "vector environment, afterstates": partial(step_boards, "afterstates", 600),
    "a Python function in play": partial(play, "examples/heuristic.py:choose", "classic", 10_000),
    "a Python function in compare": partial(compare, "examples/heuristic.py:choose", "classic", 10_000),
    "a program in compare": partial(compare, "cmd:python examples/bot.py", "tower", 2000),
}


def serve() -> None:
    for line in sys.stdin:
        started = time.perf_counter()
        JOBS[line.strip()]()
        print(time.perf_counter() - started, flush=True)


def start(checkout: Path) -> subprocess.Popen:
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")}
    command = [sys.executable, str(Path(__file__).resolve()), "--serve"]
    return subprocess.Popen(
        command, cwd=ROOT, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def seconds_for(process: subprocess.Popen, job: str) -> float:
    print(job, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def one_round(other: Path) -> dict[str, float]:
    ratios = {}
    with ExitStack() as opened:
        processes = [opened.enter_context(start(checkout)) for checkout in (ROOT, other)]
        for job in JOBS:
            turns = [[seconds_for(process, job) for process in processes] for _ in range(1 + TURNS)]
            ours, theirs = np.min(turns[1:], axis=0)  # the first turn compiles
            ratios[job] = theirs / ours
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    if not (options.checkout / "src/polystack").is_dir():
        parser.error(f"{options.checkout} is not a checkout of polystack")
    from polystack.arena.statistics import mean_interval  # not public, so the other checkout may lack it

    rounds = [one_round(options.checkout) for _ in range(options.rounds)]
    print(f"speed of this checkout / speed of the other, with 95% intervals over {options.rounds} rounds")
    for job in JOBS:
        print("  {:36}{:.2f} ({:.2f} to {:.2f})".format(job, *mean_interval([ratios[job] for ratios in rounds])))


if __name__ == "__main__":
    if sys.argv[1:] == ["--serve"]:
        serve()
    else:
        main()
