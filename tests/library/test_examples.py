import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import polystack

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
bot = runpy.run_path(EXAMPLES / "bot.py")


def build(compiler, *arguments):
    if not shutil.which(compiler) or subprocess.run([compiler, "--version"], capture_output=True).returncode:
        pytest.skip(f"{compiler} is not installed")
    subprocess.run([compiler, *arguments], check=True)


@pytest.fixture(params=["bot.py", "bot.js", "bot.cpp", "Bot.java"])
def command(request, tmp_path):
    source = EXAMPLES / request.param
    if source.suffix == ".cpp":
        build("g++", "-std=c++17", "-Wall", "-Werror", "-o", tmp_path / "bot", source)
        return [tmp_path / "bot"]
    if source.suffix == ".js":
        build("node", "--check", source)
        return ["node", source]
    if source.suffix == ".java":
        build("javac", "-d", tmp_path, source)
        return ["java", "-cp", tmp_path, "Bot"]
    return [sys.executable, "-I", "-S", source]  # with the standard library alone


def least_cost(board, piece):
    after = board.afterstates(piece)
    return after.best([-bot["cost"](heights) for heights in after.heights.tolist()])


def test_each_bot_passes_the_judge_with_the_moves_that_its_cost_asks_for(command, cli):
    for width in (3, 10):
        rules = polystack.Rules("tower", width=width, pieces="ojlszit", max_pieces=150)
        run = cli(
            "judge", "--width", width, "--pieces", "ojlszit", "--max-pieces", 150, "--seed", 1, "--json", "--", *command
        )
        (game,), expected = run.json["games"], polystack.play(least_cost, rules, seed=1)
        assert (run.status, game["end"], game["height"], game["waste"]) == (0, "limit", expected.height, expected.holes)
    assert game["height"] < polystack.play("ctr1", rules, seed=1).height / 2


def test_the_heuristic_is_dellacheries_player():
    rules = polystack.Rules(height=8)
    mine = polystack.play(f"{EXAMPLES}/heuristic.py:choose", rules, games=5, seed=0)
    assert mine.pieces.tolist() == polystack.play("dellacherie", rules, games=5, seed=0).pieces.tolist()


def test_the_scorer_plays_from_the_command_line(cli):
    run = cli(
        "play", "--agent", f"{EXAMPLES}/scorer.py:score", "--max-pieces", 2000, "--games", 2, "--seed", 0, "--json"
    )
    assert [game["end"] for game in run.json["games"]] == ["limit", "limit"]


@pytest.mark.costly
def test_the_learner_improves(capsys):
    runpy.run_path(EXAMPLES / "learner.py", run_name="__main__")
    lines = [float(number) for number in re.findall(r": +([\d.]+) (?:lines|\+-)", capsys.readouterr().out)]
    assert lines[-1] > 200 > 10 * lines[0]


@pytest.mark.costly
def test_the_network_learns_and_plays_from_its_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(EXAMPLES / "network.py")
    np.savez(example["FILE"], **example["train"](5000))
    options = ["--randomizer", "bag", "--max-pieces", 200, "--games", 20, "--seed", 1000, "--json"]
    games = cli("play", "--agent", f"{EXAMPLES}/network.py:agent", *options).json["games"]
    assert np.mean([game["lines"] for game in games]) > 10  # at random, hardly a line is cleared
