import math
import subprocess
import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from learning.slow_search import EVERYTHING, filled
from oracle import TETROMINOES, Position
from support import wait_for

from polystack import Game, Rules
from polystack.agents.builtin.best import agent_of_model
from polystack.agents.learned.model_file import read_model
from polystack.agents.learned.shipped import shipped_model
from polystack.agents.learned.untrained import risk_model
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.series import play_seeds
from polystack.learn import driver
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.job import TrainingJob
from polystack.learn.methods import exact

pytestmark = pytest.mark.slow


def train(job):
    """The model and the learning curve."""
    curve = driver.train(driver.choose_method(job))
    return read_model(job.out, job.rules), curve


def checkpoint_of(job):
    return ModelCheckpoint.read(ModelCheckpoint.path_for(job.out), job.rules)


def slow_least_waste(width, bound, letters):
    """Relative value iteration on the oracle's positions."""
    skylines = list(product(range(-bound, bound + 1), repeat=width - 1))

    def outcomes(steps, drawing):
        heights = np.cumsum([0, *steps])
        heights -= heights.min()
        before = Position(width, None, frozenset((x, y) for x in range(width) for y in range(heights[x])))
        for move in before.distinct_moves(drawing):
            after = filled(before.drop(drawing, move).after().heights(), bound)
            yield sum(after) - heights.sum() - 4, tuple(np.diff(after).tolist())

    graph = {steps: [list(outcomes(steps, TETROMINOES[letter])) for letter in letters] for steps in skylines}
    values = dict.fromkeys(skylines, 0.0)
    for _ in range(300):
        gains = {
            steps: sum(min(waste + values[after] for waste, after in moves) for moves in pieces) / len(letters)
            - values[steps]
            for steps, pieces in graph.items()
        }
        values = {steps: values[steps] + gains[steps] / 2 for steps in skylines}
    return max(gains.values())


@pytest.mark.parametrize(("width", "bound", "letters"), [(3, 4, "ojlszi"), (4, 2, "jst")])
def test_the_exact_solution_is_that_of_a_slow_solver(width, bound, letters, tmp_path, monkeypatch):
    monkeypatch.setitem(exact.BOUNDS, width, bound)
    rules = Rules("tower", width=width, pieces=letters, max_pieces=200_000)
    model, curve = train(TrainingJob(rules, tmp_path / "m", 600, workers=2))
    least = slow_least_waste(width, bound, letters)
    assert curve[-1][1] == pytest.approx(least, abs=5e-4)
    played = play_seeds(agent_of_model("solved", rules, model), range(1)).games[0]
    assert played["holes"] / played["pieces"] < least + 0.01


@pytest.mark.costly
def test_a_little_training_beats_greedy_with_pieces_that_have_no_mirror_image(tmp_path):
    rules = Rules("tower", width=8, pieces="ojsit")
    model, _ = train(TrainingJob(rules, tmp_path / "m", 12, moves=400_000))
    trained, greedy = (
        play_seeds(each, range(20)).games["height"]
        for each in (agent_of_model("", rules, model), load_agent("greedy", rules))
    )
    assert trained.mean() < greedy.mean()


@pytest.mark.costly
def test_a_little_training_beats_the_first_guess_and_dt10(tmp_path):
    rules = Rules(width=6, height=8, pieces="ojlszi")
    model, _ = train(TrainingJob(rules, tmp_path / "m", math.inf, moves=300_000))
    agents = (
        agent_of_model("", rules, model),
        agent_of_model("", rules, risk_model(rules).quantised()),
        load_agent("dt10", rules),
    )
    trained, *others = (play_seeds(each, range(1000)).games["lines"].mean() for each in agents)
    assert trained > 1.3 * max(others)


@pytest.mark.parametrize(("height", "always"), [(12, False), (13, True)])
@pytest.mark.costly(every=2)
def test_with_s_and_z_on_a_tall_board_a_model_looks_ahead_at_every_move(height, always, tmp_path):
    model, _ = train(TrainingJob(Rules(width=6, height=height, pieces="sz"), tmp_path / "m", math.inf, moves=8000))
    assert len(model.stages) > 2
    assert all(stage.threshold < -1e9 for stage in model.stages) == always


@pytest.mark.parametrize(("width", "height"), [(3, 5), (8, 14), (12, 8)])
def test_training_starts_with_the_values_of_the_shared_net(width, height, tmp_path):
    rules = Rules(width=width, height=height)
    own = driver.choose_method(TrainingJob(rules, tmp_path / "m", 1)).fresh_state().model.quantised()
    assert str(own) == f"line clearing on {width} x {height} with pieces ojlszit"
    agents = [agent_of_model("", rules, replace(model, stages=[EVERYTHING])) for model in (own, shipped_model(rules))]
    game = Game(rules, 0)
    while not game.over and game.board.pieces < 40:
        ours, theirs = (agent.explain(game.board, game.piece).candidates for agent in agents)
        assert ours == theirs
        game.play(ours[0].move)


def test_ctrl_c_keeps_the_table_and_the_next_run_goes_on(tmp_path):
    def interrupt(seconds, status):
        if status.startswith("20,000"):
            raise KeyboardInterrupt

    job, statuses = TrainingJob(Rules("tower", width=7), tmp_path / "m", 12, moves=40_000), []
    with pytest.raises(KeyboardInterrupt):
        train(replace(job, progress=interrupt))
    assert checkpoint_of(job).visits.sum() > 20_000
    train(replace(job, progress=lambda seconds, status: statuses.append(status.split()[0])))
    assert statuses == ["24,000", "28,000", "32,000", "36,000", "40,000"]


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    job = TrainingJob(Rules("tower", width=3), tmp_path / "m", 600)
    ModelCheckpoint.path_for(job.out).write_bytes((Path(__file__).parents[1] / "data/checkpoint-1.zip").read_bytes())
    assert checkpoint_of(job).rounds == 1
    assert train(job)[1][-1][1] == pytest.approx(0.691, abs=0.001)


def test_a_checkpoint_of_format_3_resumes(tmp_path):
    job = TrainingJob(Rules(width=3, height=4, pieces="ojl"), tmp_path / "m", 600, moves=12_000)
    ModelCheckpoint.path_for(job.out).write_bytes((Path(__file__).parents[1] / "data/checkpoint-3.zip").read_bytes())
    assert checkpoint_of(job).rounds == 1
    assert train(job)[0].sees_rows


def test_a_killed_run_resumes_and_leaves_the_old_file_alone(tmp_path, cli):
    out, checkpoint = tmp_path / "m.zip", tmp_path / "m.zip.checkpoint"
    old = (Path(__file__).parents[1] / "data/model-1-tower.zip").read_bytes()
    out.write_bytes(old)
    options = ["train", "--rules", "tower", "--width", "7", "--out", str(out), "--workers", "1"]
    code = "from polystack.learn.checkpoints import ModelCheckpoint as saved; saved.seconds_between_saves = 0.1\n"
    code += "from polystack.cli.main import main; main()"
    with subprocess.Popen([sys.executable, "-c", code, *options], stderr=subprocess.DEVNULL) as trainer:
        wait_for(lambda: checkpoint.exists() or trainer.poll() is not None)
        trainer.kill()
    assert out.read_bytes() == old
    other = cli(*options, "--width", 8)
    assert other.status == 2
    assert "cannot resume" in other.err
    assert "width 7" in other.err
    run = cli(*options, "--minutes", 0.01)
    assert run.status == 0
    assert "resuming from" in run.err
    assert "greedy: " in run.out
    assert not checkpoint.exists()


@pytest.mark.parametrize(
    ("options", "rival"),
    [
        (["--rules", "tower", "--width", 4], "greedy"),
        (["--width", 5, "--height", 6], "dt10"),
        (["--width", 5, "--height", 6, "--method", "cma"], "dt10"),
    ],
)
@pytest.mark.costly(every=2)
def test_train_writes_an_agent_that_plays_and_a_plot(options, rival, tmp_path, cli):
    out = tmp_path / "my agent"
    run = cli("train", *options, "--minutes", 0.02, "--out", out, "--json")
    assert [score["agent"] for score in run.json["scores"]] == [str(out), rival]
    assert run.json["estimate"] == (rival == "dt10")
    assert Path(run.json["plot"]).read_bytes().startswith(b"\x89PNG")
    assert cli("play", *options[:4], "--agent", out, "--max-pieces", 50).status == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--minutes", 0], "--minutes"),
        (["--minutes", "nan"], "--minutes"),
        (["--scheduler", "unused"], "--method cma"),
        (["--out", "no/such/folder/m.zip"], "does not exist"),
    ],
)
def test_a_wrong_call_is_refused_before_any_training(options, cause, tmp_path, cli):
    run = cli("train", "--out", tmp_path / "m", *options)
    assert run.status == 2
    assert cause in run.err
    assert not list(tmp_path.iterdir())
