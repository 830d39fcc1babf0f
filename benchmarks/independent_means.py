"""The means that reference.py checks against, where no paper has one, from code that shares nothing with polystack.

The tests' oracle plays Farády's controllers, on pieces from Python's `random`. baseline.c plays `dellacherie`.
"""

import argparse
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import build_baseline

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import oracle

BASELINE_PIECES = 20_000_000


def oracle_lines(controller: str, rng: random.Random) -> int:
    position, lines = oracle.Position(15, 25), 0
    while True:
        drawing = rng.choice(list(oracle.TETROMINOES.values()))
        landing = position.drop(drawing, oracle.controller_move(position, drawing, controller))
        if landing.overflows:
            return lines
        position, lines = landing.after(), lines + len(landing.cleared_rows())


def report(agent: str, games: int, mean: float, deviation: float) -> None:
    print(
        f"{agent:12}{games:6,} games, mean {mean:,.1f}, standard error {deviation / math.sqrt(games):,.1f}", flush=True
    )


def report_dellacherie() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if command := build_baseline(folder):
            output = subprocess.check_output([*command, str(BASELINE_PIECES), "10"], text=True)
            lines, games = map(int, re.findall(r"\d+", output)[:2])
            report("dellacherie", games, lines / games, lines / games)  # so long a life is exponentially distributed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300, help="for each controller")
    options = parser.parse_args()
    report_dellacherie()
    for controller in ("ctr2", "ctr3", "ctr4", "ctr5"):
        rng = random.Random(controller)
        lines = [oracle_lines(controller, rng) for _ in range(options.games)]
        report(controller, len(lines), statistics.mean(lines), statistics.stdev(lines))


if __name__ == "__main__":
    main()
