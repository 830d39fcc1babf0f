"""How often the sequential test is wrong, and how often the Elo intervals cover the truth, on simulated games."""

from itertools import combinations

import numpy as np

from polystack.arena.comparing.sequential import Hypotheses, sequential_test
from polystack.arena.ratings import elo_ratings
from polystack.arena.statistics import share_at

SAMPLES = 2000
TESTS = [(Hypotheses(0, 10), 0.0), (Hypotheses(0, 10), 0.4), (Hypotheses(0, 50), 0.0), (Hypotheses(-10, 10), 0.1)]
FIELDS = [([-25, 25], 0.0), ([-150, 150], 0.0), ([-175, -75, 25, 225], 0.3), (np.linspace(-300, 300, 8), 0.0)]
SIZES = (30, 100, 400)  # games for each pair


def half_points(random: np.random.Generator, elo: float, draws: float, games: int) -> np.ndarray:
    """`draws` is the share of draws between equals. It falls as one side's lead grows."""
    share = share_at(elo)
    draw = 2 * draws * min(share, 1 - share)
    return np.searchsorted([1 - share - draw / 2, 1 - share + draw / 2], random.random(games))


def run_test(random: np.random.Generator, hypotheses: Hypotheses, truth: float, draws: float) -> tuple[str, int]:
    games = half_points(random, truth, draws, 2000)
    while not (result := sequential_test(games, hypotheses)).verdict:
        games = np.append(games, half_points(random, truth, draws, len(games)))
    return result.verdict, result.games


def coverage(random: np.random.Generator, truth: list[float], draws: float, games: int) -> float:
    covered = []
    for _ in range(SAMPLES):
        points = {}
        for first, second in combinations(range(len(truth)), 2):
            points[first, second] = half_points(random, truth[first] - truth[second], draws, games) / 2
            points[second, first] = 1 - points[first, second]
        covered += [low <= truth[name] <= high for name, (_, low, high) in elo_ratings(points).items()]
    return float(np.mean(covered))


def main() -> None:
    random = np.random.default_rng(0)
    for hypotheses, draws in TESTS:
        for truth, wrong in zip(hypotheses, ["h1", "h0"], strict=True):
            verdicts, games = zip(*(run_test(random, hypotheses, truth, draws) for _ in range(SAMPLES)), strict=True)
            print(
                f"{hypotheses.low}:{hypotheses.high}, {draws:.0%} draws, a lead of {truth}: "
                f"{verdicts.count(wrong) / SAMPLES:.1%} wrong, after {np.mean(games):,.0f} games"
            )
    for truth, draws in FIELDS:
        rates = ", ".join(f"{coverage(random, truth, draws, size):.1%} with {size} games" for size in SIZES)
        print(f"{len(truth)} entrants over {np.ptp(truth):.0f} Elo, {draws:.0%} draws: covered {rates}")


if __name__ == "__main__":
    main()
