import json
import random
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from polystack import Game, InputError, Rules
from polystack.agents.learned.model_file import read_model, write_model
from polystack.agents.learned.shipped import FOLDER
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import play_game

DATA = Path(__file__).parents[1] / "data"
SAMPLES = {
    "model-1-exact.zip": Rules("tower", width=3, max_pieces=200),
    "model-1-tower.zip": Rules("tower", width=7, max_pieces=200),
    "model-1-clearing.zip": Rules(width=4, height=6, max_pieces=200),
    "model-3-rows.zip": Rules(width=4, height=6, max_pieces=200),
    "model-3-shared.zip": Rules(width=4, height=20, max_pieces=200),
}
EXACT = "model-1-exact.zip"


def rewritten(name, path, **changes):
    with zipfile.ZipFile(DATA / name) as sample, zipfile.ZipFile(path, "w") as copy:
        copy.writestr("model.json", json.dumps(json.loads(sample.read("model.json")) | changes))
        copy.writestr("table.bin", sample.read("table.bin"))
    return path


@pytest.mark.parametrize(
    ("name", "expected"),
    list(zip(SAMPLES, [(200, 319, 153), (200, 119, 24), (19, 6, 5), (17, 6, 3), (79, 19, 19)], strict=True)),
)
def test_models_of_every_format_play_as_they_did(name, expected):
    game = Game(SAMPLES[name], 1)
    play_game(load_agent(DATA / name, SAMPLES[name]), game)
    assert (game.board.pieces, game.board.height, game.board.holes) == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_any_table_survives_writing_and_reading(name, tmp_path):
    model = read_model(DATA / name, SAMPLES[name])
    table = np.random.default_rng(0).integers(-(2**15), 2**15, model.table.shape, dtype=np.int16)
    write_model(tmp_path / "m", replace(model, table=table))
    again = read_model(tmp_path / "m", SAMPLES[name])
    assert (again.table == table).all()
    assert (again.stages, again.screen, again.bound) == (model.stages, model.screen, model.bound)


@pytest.mark.parametrize(
    "options", [["--rules", "tower", "--width", 9], ["--rules", "tower", "--pieces", "ojlszit"], []]
)
def test_a_model_for_other_rules_is_refused_by_name(cli, options):
    run = cli("play", "--agent", FOLDER / "tower-10-10.zip", *options)
    assert run.status == 2
    assert "tower-10-10.zip is for the tower at width 10 with pieces ojlszi, not for" in run.err


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"new\.zip.*format 5"):
        read_model(rewritten(EXACT, tmp_path / "new.zip", format=5), SAMPLES[EXACT])


def test_damage_is_refused_by_name_or_changes_nothing(tmp_path):
    data, rng, path = (DATA / EXACT).read_bytes(), random.Random(0), tmp_path / "hurt.zip"
    whole, refused = read_model(DATA / EXACT, SAMPLES[EXACT]), 0
    for _ in range(400):
        at = rng.choice([rng.randrange(len(data)), rng.randrange(60), len(data) - 1 - rng.randrange(140)])
        path.write_bytes(data[:at] + rng.choice([b"", rng.randbytes(1) + data[at + 1 :]]))
        try:
            assert (read_model(path, SAMPLES[EXACT]).table == whole.table).all()
        except InputError as error:
            assert "hurt.zip" in str(error)
            refused += 1
    assert refused > 300


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_no_header_crashes_the_reader_or_the_kernels(name, tmp_path):
    oddities = [
        None,
        0,
        -1,
        1,
        31,
        10**40,
        1e30,
        float("nan"),
        "x",
        [],
        [0],
        [3, 7],
        [[]],
        [[1, 1, 0, 0]],
        {},
        {"x": 1},
    ]
    rules, refused = SAMPLES[name].replace(max_pieces=20), 0
    with zipfile.ZipFile(DATA / name) as sample:
        keys = json.loads(sample.read("model.json"))
    for key in keys:
        for value in oddities:
            try:
                agent = load_agent(rewritten(name, tmp_path / "odd.zip", **{key: value}), rules)
            except InputError:
                refused += 1
            else:
                assert play_game(agent, Game(rules, 0)).games["pieces"][0] > 0
    assert refused > len(keys) * len(oddities) / 2
