"""`best` in a fight against the net of the game for one, at the same effort, and the time that its moves take."""

import argparse
import time

import numpy as np

import polystack
from polystack import Game, Rules
from polystack.agents.learned.shipped import FOLDER, GUIDELINE_FILE
from polystack.game.versus import SIDES, Versus

TIMED_GAMES = 6


def move_times(rules: Rules, names: list[str], seeds: range) -> list[float]:
    """The first agent's, in CPU milliseconds on one core."""
    agents = [polystack.load_agent(name, rules) for name in names]
    agents[0].load_for_play()
    times = []
    for seed in seeds:
        versus = Versus([Game(rules, seed) for _ in SIDES])
        while versus.half_points([False, False]) is None:
            started = time.process_time()
            moves = [agents[0].decide(versus.games[0].position)]
            times.append(1000 * (time.process_time() - started))
            moves.append(agents[1].decide(versus.games[1].position))
            for side in SIDES:
                versus.games[side].play(moves[side])
                versus.note_move(side)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", choices=["versus", "tetrio"])
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=20261231)
    parser.add_argument("--nodes", type=int, help="for both; by default each has its own usual number")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    rules = Rules(options.rules)
    effort = f"@{options.nodes}" if options.nodes else ""
    entrants = {"best": f"best{effort}", "guideline net": f"{FOLDER / GUIDELINE_FILE}{effort}"}
    times = move_times(rules, list(entrants.values()), range(options.seed, options.seed + TIMED_GAMES))
    print(f"best takes {np.mean(times):.1f} ms a move, and {np.quantile(times, 0.99):.1f} at the 99th percentile")
    comparison = polystack.compare(entrants, rules, games=options.games, seed=options.seed, workers=options.workers)
    print(comparison, *comparison.duels, sep="\n")


if __name__ == "__main__":
    main()
