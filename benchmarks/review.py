"""What a move of each agent loses in `best`'s review, and how long the command takes."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import polystack
from polystack.arena.running.series import Series
from polystack.arena.statistics import mean_interval

GAMES = 20
PLAYERS = {"tower": ["best", "greedy"], "classic": ["best", "dt20", "dellacherie"]}


def record(agent, rules, seeds, folder):
    series = Series(rules, seeds, record=lambda _, seed: folder / f"{seed}.json")
    series.play(polystack.load_agent(agent, rules))
    return [folder / f"{seed}.json" for seed in seeds]


def command_seconds(path):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "polystack", "replay", path, "--review"], check=True, capture_output=True)
    return time.perf_counter() - started


def main(folder):
    for name, players in PLAYERS.items():
        rules = polystack.Rules(name, max_pieces=1000)
        for player in players:
            reviews = [polystack.review(path) for path in record(player, rules, range(GAMES), folder)]
            losses = np.array([review.mean_loss for review in reviews])
            mean, low, high = mean_interval(losses) if losses.any() else (0, 0, 0)
            print(f"{name}, {player}: {mean:.4f} ({low:.4f} to {high:.4f}) a move, as {reviews[0].unit}")
        for moves in (1000, 10_000, 100_000):
            (path,) = record(players[-1], rules.replace(max_pieces=moves), range(1), folder)
            print(f"{name}, {moves:,} moves of {players[-1]}: {command_seconds(path):.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
