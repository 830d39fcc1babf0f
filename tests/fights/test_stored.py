"""The samples of format 4, which brought the fights' models, and the clock to result stores."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import polystack
from polystack import Rules
from polystack.agents.learned.model_file import read_model
from polystack.game.records.replay import read_replay
from polystack.learn.checkpoints import ModelCheckpoint

DATA = Path(__file__).parents[1] / "data"


def test_a_model_for_fights_plays_as_it_did():
    outcome = polystack.play(f"{DATA / 'model-4.zip'}@300", "tetrio", opponent="dt10", seed=1)
    assert (outcome.pieces[0], outcome.lines[0], outcome.attack[0]) == (162, 54, 27)


def test_its_checkpoint_opens_whole():
    saved = ModelCheckpoint.read(DATA / "checkpoint-4.zip", Rules("tetrio"))
    assert (saved.rounds, saved.model.fights) == (1, "tetrio")
    assert np.array_equal(saved.model.quantised().table, read_model(DATA / "model-4.zip", Rules("tetrio")).table)


def test_a_store_of_fights_under_a_clock_opens_whole(cli, tmp_path):
    shutil.copy(DATA / "results-4-tetrio.sqlite", tmp_path / "results.sqlite")
    run = cli(
        "compare",
        "dt10",
        "ctr4",
        "--rules",
        "tetrio",
        "--pps",
        "0.5,0.4",
        "--max-pieces",
        200,
        "--out",
        tmp_path,
        "--json",
    )
    assert "2 of 2 games are already stored" in run.err
    rows = {row["agent"]: row for row in run.json["ranking"]}
    assert (rows["dt10"]["garbage_cleared"], rows["ctr4"]["garbage_cleared"]) == (8, 2)
    assert rows["ctr4"]["pieces_per_second"] == pytest.approx(0.4, abs=0.005)
    assert {read_replay(path).rules.pps for path in tmp_path.glob("replays/*/*/*.json")} == {(0.5, 0.4), (0.4, 0.5)}
