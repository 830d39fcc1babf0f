"""`best` where it plays for points: its scores in the NES game, its time for a move, and its play under `--score`."""

import argparse
import time

import numpy as np

import polystack
from polystack import Game, Rules
from polystack.arena.statistics import mean_interval
from polystack.game.rules import points_of

# The published means of BetaTetris 1.0, by tap rate, from level 18 and with no reaction time.
BETATETRIS = {30: 2_743_018, 20: 2_060_428, 15: 1_718_533, 12: 1_332_863}
TIMED_GAMES = 3
PIECES = 1000
DROP_GAMES = [
    Rules(score="nes", preview=1),
    Rules(score="nes"),
    Rules(score="nes", height=12),
    Rules("farady", score="nes"),
    Rules(score="1,11,41,91,161", preview=4, hold=True, randomizer="bag"),
]


def in_thousands(values: np.ndarray) -> str:
    mean, low, high = (each / 1000 for each in mean_interval(values))
    return f"{mean:,.0f} ({low:,.0f} to {high:,.0f})"


def scores(options: argparse.Namespace) -> None:
    for rate in options.tap_rate or BETATETRIS:
        rules = Rules("nes", tap_rate=rate)
        outcome = polystack.play(options.agent, rules, games=options.games, seed=options.seed, workers=options.workers)
        tetris_rate = "{:.1%} ({:.1%} to {:.1%})".format(*mean_interval(outcome.extras["tetris_rate"]))
        ratio = outcome.score.mean() / BETATETRIS[rate]
        print(f"{rate} Hz: {in_thousands(outcome.score)} thousand points, {ratio:.3f} times BetaTetris's")
        print(f"  tetris rate {tetris_rate}; finished {np.mean(outcome.end == 'limit'):.1%}")
        for level in (19, 29, 39):
            reached = outcome.extras[f"score_at_{level}"]
            reached = reached[~np.isnan(reached)]
            print(
                f"  level {level}: {len(reached)} games", in_thousands(reached) if len(reached) > 1 else "", flush=True
            )


def times(options: argparse.Namespace) -> None:
    """In CPU milliseconds on one core."""
    agent = polystack.load_agent(options.agent, "nes")
    agent.load_for_play()
    taken = []
    for seed in range(options.seed, options.seed + TIMED_GAMES):
        game = Game("nes", seed)
        while not game.over:
            started = time.process_time()
            move = agent.decide(game.position)
            taken.append(1000 * (time.process_time() - started))
            game.play(move)
    print(
        f"ms a move: mean {np.mean(taken):.1f}, 99th percentile {np.quantile(taken, 0.99):.1f}, most {max(taken):.1f}"
    )


def drops(options: argparse.Namespace) -> None:
    """Beside the `best` that only survives, whose clears are scored alike."""
    common = {"games": options.games, "seed": options.seed, "workers": options.workers, "max_pieces": PIECES}
    for rules in DROP_GAMES:
        outcome = polystack.play("best", rules, **common)
        survivor = polystack.play("best", rules.replace(score="lines"), **common)
        for_none, *for_rows = points_of(rules)
        survivors = survivor.clears @ np.subtract(for_rows, for_none) + for_none * survivor.pieces
        print(
            f"{rules}: {in_thousands(outcome.score)} thousand points, {outcome.score.sum() / outcome.lines.sum():.1f} a "
            f"line, {np.sum(outcome.end == 'overflow')} deaths; surviving alone {in_thousands(survivors)}",
            flush=True,
        )


def main() -> None:
    parts = {"scores": scores, "times": times, "drops": drops}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--agent", default="best")
    parser.add_argument("--tap-rate", type=int, action="append", choices=BETATETRIS)
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--seed", type=int, default=20270101)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    main()
