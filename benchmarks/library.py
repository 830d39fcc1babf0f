"""Pieces a second, in CPU time on 10 x 20, for the ways of writing an agent in Python.

python benchmarks/library.py
"""

import argparse
import runpy
import time
from pathlib import Path

import polystack
from polystack.arena.statistics import mean_interval

EXAMPLES = Path(__file__).parents[1] / "examples"

choose = runpy.run_path(EXAMPLES / "heuristic.py")["choose"]
with_heights = runpy.run_path(EXAMPLES / "scorer.py")["score"]


@polystack.scorer
def dellacherie(after):
    transitions = after.row_transitions + after.column_transitions
    return after.eroded_cells - after.landing_height - transitions - 4 * after.holes - after.wells_by_cell


def own_loop(pieces, seed):
    game = polystack.Game(polystack.Rules("classic", max_pieces=pieces), seed)
    while not game.over:
        game.play(choose(game.board, game.piece))
    return game.board.pieces


def through_play(agent):
    return lambda pieces, seed: polystack.play(agent, seed=seed, max_pieces=pieces).pieces.sum()


CONTESTANTS = {  # with the pieces of one round
    "examples/heuristic.py, in a loop over Game.play": (own_loop, 10_000),
    "examples/heuristic.py, through polystack.play": (through_play(choose), 10_000),
    "examples/scorer.py, which reads the heights": (through_play(with_heights), 100_000),
    "the heuristic as a scorer": (through_play(dellacherie), 200_000),
    "the heuristic as the built-in dellacherie": (through_play("dellacherie"), 500_000),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=8, help="turns for each contestant")
    options = parser.parse_args()
    for run, _ in CONTESTANTS.values():
        run(10, 0)  # compiles
    rates = {name: [] for name in CONTESTANTS}
    for seed in range(options.rounds):
        for name, (run, pieces) in CONTESTANTS.items():
            started = time.process_time()
            rates[name].append(run(pieces, seed) / (time.process_time() - started))
    print("pieces a second, with 95% intervals")
    for name, values in rates.items():
        print("  {:50}{:,.0f} ({:,.0f} to {:,.0f})".format(name, *mean_interval(values)))


if __name__ == "__main__":
    main()
