"""The guideline game on one core, by CPU time: the known move counts, and `best` alone at several efforts."""

import argparse
import os
import shlex
import subprocess
import sys
import time

import numpy as np

import polystack
from polystack import Game, Rules
from polystack.arena.statistics import mean_interval
from polystack.kernels.guideline.perft import count_leaves

# The leaves at each depth, as Cobra counts them.
KNOWN_COUNTS = {
    "ioljsz": [17, 153, 5_266, 188_374, 3_497_187, 67_002_200],
    "tioljs": [34, 600, 5_578, 201_082, 7_451_934, 142_203_595],
    "tttt": [34, 1_182, 42_348, 1_559_914],
}
TIMED_COUNTS = {"ioljszt": 2_647_076_135, "tioljsz": 2_785_677_550, "jsztiol": 2_801_460_686, "oljszti": 2_689_379_684}
EFFORTS = ["best@1", "best@300", "best@3000", "best"]
PIECES, STRETCH = 10_000, 500


def counts(peers: list[str]) -> None:
    """The contestants take turns on each queue. A peer is given the queue in capitals, and prints its count."""
    for queue, known in KNOWN_COUNTS.items():
        if (found := [count_leaves(queue[:depth]) for depth in range(1, len(queue) + 1)]) != known:
            sys.exit(f"the counts for {queue} are {found}, and not {known}")
    speeds = {name: [] for name in ("polystack", *peers)}
    for queue, known in TIMED_COUNTS.items():
        for name, measured in speeds.items():
            started = sum(os.times()[:4])
            answer = str(count_leaves(queue)) if name == "polystack" else _ask(name, queue)
            measured.append(known / (sum(os.times()[:4]) - started) / 1e6)
            if str(known) not in answer.split():
                sys.exit(f"{name} counts {answer.strip()} for {queue}, and not {known}")
    for name, measured in speeds.items():
        print(f"{name}: {', '.join(f'{speed:.0f}' for speed in measured)} million leaves a second")
    for name in peers:
        ratios = np.divide(speeds["polystack"], speeds[name])
        print(f"polystack / {name}: {ratios.mean():.2f} ({ratios.min():.2f} to {ratios.max():.2f} over the queues)")


def _ask(peer: str, queue: str) -> str:
    return subprocess.run([*shlex.split(peer), queue.upper()], capture_output=True, text=True, check=True).stdout


def alone(seed: int) -> None:
    """One game for each effort. The interval is over its stretches, which hardly depend on each other."""
    print("| agent | pieces | attack a piece | ms a move: mean, 99th percentile | million positions a second |")
    for name in EFFORTS:
        game = Game(Rules("guideline", max_pieces=PIECES), seed)
        agent, seconds, attacks, nodes = polystack.load_agent(name, game.rules), [], [], 0
        agent.decide(game.position)  # compiles
        while not game.over:
            started = time.process_time()
            found, roots = agent.search(game.position, agent.nodes)
            seconds.append(time.process_time() - started)
            nodes += found.nodes
            game.play_actions([int(roots["action"][found.choice])])
            attacks += [game.board.attack] if game.board.pieces % STRETCH == 0 else []
        rate = "{:.3f} ({:.3f} to {:.3f})".format(*mean_interval(np.diff([0, *attacks]) / STRETCH))
        times = f"{1000 * np.mean(seconds):.2f}, {1000 * np.quantile(seconds, 0.99):.2f}"
        print(f"| {name} | {game.board.pieces:,} | {rate} | {times} | {nodes / sum(seconds) / 1e6:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["counts", "alone"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="another counter of leaves")
    options = parser.parse_args()
    if options.part == "counts":
        counts(options.peer)
    else:
        alone(options.seed)


if __name__ == "__main__":
    main()
