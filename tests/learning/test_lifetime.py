import math
import sys

import pytest
from support import program

from polystack import Rules, play
from polystack.agents.sources.lookup import load_agent
from polystack.arena.splitting import estimate_lifetime
from polystack.arena.statistics import mean_interval


def fewest_holes(board, piece):
    after = board.afterstates(piece)
    return after.best(-4 * after["holes"] - after["landing_height"] - after["row_transitions"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "rules", "rounds", "games"),
    [
        ("dellacherie", Rules(height=9), 2500, 2000),  # guided by a model
        ("dt10", Rules(width=7, height=15), 2500, 2000),  # guided by the rough guess
        ("ctr2", Rules(width=6, height=8), 1500, 5000),  # turns that look alike
        ("ctr1", Rules(width=4, height=6), 1500, 20_000),  # chance of its own
        (fewest_holes, Rules(width=4, height=5), 150, 500),
        ("dellacherie", Rules(height=7, randomizer="bag"), 2500, 2000),
        ("dt10", Rules(width=6, height=5, preview=1), 800, 1000),
        ("best", Rules(width=6, height=4, preview=1), 800, 500),
        ("dt10", Rules(width=5, height=4, preview=1, hold=True, randomizer="bag", score="nes"), 500, 1000),
    ],
    ids=["dellacherie", "dt10", "ctr2", "ctr1", "python", "bag", "preview", "best with a preview", "everything"],
)
@pytest.mark.costly(every=5)
def test_the_estimate_agrees_with_direct_play(spec, rules, rounds, games):
    agent = load_agent(spec, rules)
    estimate = estimate_lifetime(agent, 0, math.inf, workers=2, rounds=rounds).lines
    direct = mean_interval(play(agent, games=games, seed=0).score)
    assert estimate.low < direct.high
    assert direct.low < estimate.high
    assert estimate.high < 2 * estimate.low


@pytest.mark.slow
def test_the_command_calls_its_result_an_estimate(cli):
    options = ["lifetime", "ctr4", "--width", 4, "--height", 4, "--minutes", 0.04, "--workers", 1]
    assert "estimated mean lines" in cli(*options).out
    estimate = cli(*options, "--json").json["estimate"]
    assert estimate["low"] < estimate["mean"] < estimate["high"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["greedy", "--rules", "tower"], "never overflows"),
        ([program(sys.executable)], "cmd: program"),
        (["dt10", "--minutes", 1e-6], "more --minutes"),
        (["dt10", "--minutes", -1], "--minutes must be"),
    ],
)
def test_what_cannot_be_estimated_is_refused(cli, options, cause):
    run = cli("lifetime", *options)
    assert run.status == 2
    assert cause in run.err
