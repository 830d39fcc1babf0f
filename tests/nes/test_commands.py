"""The NES game in the commands, the text protocol and the environment; and training for points."""

import csv
import json
import math
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from nes.nes_boards import NES, drawn
from support import POLYSTACK

import polystack
import polystack.gym
from polystack import AgentError, Placement, Position, Rules
from polystack.agents.external.verdicts import checked_answer
from polystack.agents.learned.model_file import read_model
from polystack.learn.checkpoints import ModelCheckpoint
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob

DATA = Path(__file__).parents[1] / "data"
EXTRAS = ["tetris_rate", "score_at_19", "score_at_29", "score_at_39"]
WITH_ALL = Rules(score="nes", preview=1, hold=True, randomizer="bag")
SHORT_GAME = ["--rules", "nes", "--tap-rate", 12, "--level", 19, "--seed", 3]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_game_is_played_recorded_and_checked_with_the_same_figures(cli):
    played = cli("play", *SHORT_GAME, "--agent", "best@1", "--record", "g.json", "--json").json
    (game,), replay = played["games"], json.loads(Path("g.json").read_text())
    checked = cli("replay", "g.json", "--json").json
    outcome = polystack.play("best@1", Rules("nes", tap_rate=12, level=19), seed=3)
    assert {len(move) for move in replay["moves"]} == {4} and game["end"] == "overflow"
    assert game["score_at_19"] == 0 < game["score_at_29"] <= game["score"] and game["score_at_39"] is None
    for key in EXTRAS:
        assert game[key] == checked[key] == played["summaries"][0][key]
        assert np.array_equal(outcome.extras[key], np.array([game[key]], float), equal_nan=True)
    assert cli("replay", "g.json", "--move", 5, "--json").json == checked
    assert f"at level 29: {game['score_at_29']:,}" in cli("replay", "g.json").out
    replay["result"]["score"] += 1
    Path("false.json").write_text(json.dumps(replay))
    assert cli("replay", "false.json").status == 1


def test_a_review_speaks_of_points_and_of_the_risk_of_dying(cli):
    cli("play", "--rules", "nes", "--agent", "ctr1", "--seed", 1, "--record", "g.json")
    reviewed = cli("replay", "g.json", "--review", "--agent", "best@10", "--json").json
    first = next(each for each in reviewed["review"] if not each["fatal"])
    assert (
        reviewed["unit"] == "points" and first["loss"] > 10_000 and 0 < first["best_risk"] < first["played_risk"] <= 1
    )
    text = cli("replay", "g.json", "--review", "--agent", "best@10").out
    assert "points less to be expected; the risk of dying soon is" in text


@pytest.mark.slow
def test_a_comparison_gives_the_same_figures_from_its_store(cli):
    call = ["compare", "dt20", "ctr4", "--rules", "nes", "--seed", 1, "--games", 3, "--out", "out"]
    text, again = cli(*call).out, cli(*call, "--json")
    outcome = polystack.play("dt20", NES, games=3, seed=1)
    row = again.json["ranking"][0]
    assert (
        "already stored" in again.err and "tetris rate" in text and "tetris rate" in Path("out/report.html").read_text()
    )
    assert (row["mean"], row["score_at_29_games"]) == (outcome.score.mean(), 3)
    assert row["score_at_29_low"] < row["score_at_29"] == outcome.extras["score_at_29"].mean()
    with Path("out/games.csv").open(encoding="utf-8-sig") as file:
        games = [each for each in csv.DictReader(file) if each["agent"] == "dt20"]
    assert [int(each["score_at_19"]) for each in games] == outcome.extras["score_at_19"].tolist()
    assert cli("replay", "out/replays/dt20/w10-best.json", "--json").json["score"] == outcome.score.max()


@pytest.mark.slow
def test_the_player_tucks_through_the_text_protocol(cli):
    rules = ["--rules", "nes", "--tap-rate", "20"]
    game = [*rules, "--seed", 1, "--max-pieces", 150, "--json"]
    judged = cli("judge", *game, "--dialogue", "d.txt", "--", *POLYSTACK, "player", *rules, "--agent", "best@2")
    assert judged.json["games"] == cli("play", *game, "--agent", "best@2").json["games"]
    assert {len(line.split()) for line in Path("d.txt").read_text().splitlines() if line.startswith("<")} == {4, 5}


def test_an_answer_has_a_row_only_under_nes():
    cells = ("##........", "#.........")
    assert checked_answer(Position(drawn(*cells), "i"), "POS 2 0 0") == Placement(2, 0, 0)
    for rules, line, verdict in (
        (NES, "pos 2 0 1", "illegal"),
        (NES, "pos 2 0 x", "malformed"),
        (Rules(), "pos 2 0 0", "malformed"),
    ):
        with pytest.raises(AgentError) as fault:
            checked_answer(Position(drawn(*cells, rules=rules), "i"), line)
        assert fault.value.verdict == verdict


@pytest.mark.parametrize("observation", ["board", "afterstates", "afterstate_boards"])
def test_the_environment_passes_gymnasiums_check(observation):
    env = gymnasium.make("polystack/Nes-v0", observation=observation, level=9, rewards=[0.5, 1, 2, 3, 4])
    check_env(env.unwrapped, skip_render_check=True)
    seen, info = env.reset(seed=2)
    assert (seen["level"], seen["lines"], info["score"]) == (9, 0, 0) and "hold" not in seen
    assert env.action_space.n == (800 if observation == "board" else 128) and env.step(0)[1] == 0.5


def test_a_policy_plays_as_it_did_in_its_vector_environment():
    envs = gymnasium.make_vec("polystack/Nes-v0", 2, observation="afterstates", max_pieces=80)
    weights = [{"landing_height": -1, "holes": -4, "bumpiness": -0.5}.get(name, 0) for name in NES.features]

    def policy(seen):
        return np.where(seen["loses"], -np.inf, seen["features"] @ weights).argmax(axis=1)

    (seen, _), scores = envs.reset(seed=5), 0
    for _ in range(80):
        seen, rewards, *_ = envs.step(policy(seen))
        scores += rewards
    outcome = polystack.play(polystack.gym.as_agent(policy, envs), NES, games=2, seed=5, max_pieces=80)
    assert outcome.score.tolist() == scores.tolist() and scores.min() > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "least"),
    [
        (NES, 900),
        pytest.param(WITH_ALL, 50, marks=pytest.mark.costly),
    ],
    ids=str,
)
def test_training_learns_to_score(rules, least):
    train(choose_method(TrainingJob(rules, Path("m.zip"), math.inf, moves=300_000)))
    outcome = polystack.play("m.zip" + "@20" * rules.family.takes_effort, rules, games=2, seed=1, max_pieces=200)
    assert outcome.lines.min() > 60 and outcome.score.sum() > least * outcome.lines.sum()


def test_a_checkpoint_goes_on_only_with_the_aim_that_it_had(cli):
    shutil.copy(DATA / "checkpoint-4-points.zip", "m.zip.checkpoint")
    run = cli("train", "--width", 4, "--height", 6, "--out", "m.zip")
    assert run.status == 2 and "Give --score only if" in run.err
    assert Path("m.zip.checkpoint").read_bytes() == (DATA / "checkpoint-4-points.zip").read_bytes()


@pytest.mark.costly
def test_train_ends_with_a_trial_for_points(cli):
    run = cli("train", "--rules", "nes", "--minutes", 0.05, "--out", "m.zip", "--workers", 2, "--json")
    assert run.json["measure"] == "mean score, over 10 games" and read_model(Path("m.zip"), NES).tap_rate == 30


def test_the_samples_of_format_4_open_whole(cli):
    assert cli("replay", DATA / "replay-4-nes.json", "--json").json["score"] == 36_000
    rules = Rules(width=4, height=6, score="nes")
    saved = ModelCheckpoint.read(DATA / "checkpoint-4-points.zip", rules)
    assert (saved.rounds, saved.model.paces) == (1, read_model(DATA / "model-4-points.zip", rules).paces)
    assert polystack.play(DATA / "model-4-points.zip", rules, games=5, seed=1).score.tolist() == [
        240,
        160,
        1160,
        640,
        540,
    ]
    shutil.copy(DATA / "results-4-nes.sqlite", "results.sqlite")
    run = cli("compare", "dt20", "--rules", "nes", "--out", ".", "--json")
    assert "2 of 2 games are already stored" in run.err and run.json["ranking"][0]["score_at_29"] == 217_320
