"""`polystack export`: its options, notices and refusals."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from export.programs import Program, some_pieces

from polystack import Board, Rules
from polystack.agents.learned.model_file import read_model, write_model
from polystack.agents.learned.shipped import FOLDER
from polystack.agents.sources.lookup import load_agent
from polystack.export import small_models
from polystack.export.languages import ExportLanguage
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.rebuild import SMALL
from polystack.learn.small import SmallFitting

NARROWEST = FOLDER / "tower-3-3.zip"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("options", "start"),
    [
        (["--out", "a.py"], "#!"),
        (["--out", "A.CPP"], "//"),
        (["--out", "a.txt", "--lang", "cpp"], "//"),
        (["--out", "a.cpp", "--lang", "python", "--rules", "tower"], "#!"),
    ],
)
def test_the_language_comes_from_the_option_or_the_name(cli, options, start):
    run = cli("export", "--agent", "greedy", *options)
    source = Path(options[1]).read_bytes()
    assert (run.status, run.out, run.err) == (0, "", f"wrote {options[1]}, {len(source):,} bytes\n")
    assert source.decode().startswith(start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--agent", "ctr1"], "cannot export ctr1: the agent must be best, greedy, a weights file or a model"),
        (["--agent", "dt10"], "not tower"),
        (["--agent", "cmd:python bot.py"], "cannot export cmd:python bot.py"),
        (["--agent", "bot.py:choose"], "cannot export bot.py:choose"),
        (["--agent", "nobody"], "there is no agent or file named 'nobody'"),
        (["--agent", "holes.json"], "no feature 'holes'"),
        (["--agent", "damaged.zip"], "is damaged"),
        (["--agent", FOLDER / "classic-10-10x10-10.zip"], "is for line clearing on 10 x 10"),
        (["--agent", NARROWEST, "--pieces", "ot"], "is for the tower at width 3 with pieces ojlszi"),
        (["--rules", "classic"], "plays the tower, not classic"),
        (["--pieces", "missing.txt"], "cannot read the piece file"),
        (["--out", "entry.java"], "cannot tell the language"),
        (["--out", "missing/entry.py"], "does not exist"),
        (["--agent", "holes.json", "--out", "holes.json", "--lang", "cpp"], "is made from that file"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(cli, options, message):
    files = {
        "entry.py": "kept",
        "holes.json": '{"holes": -1}',
        "damaged.zip": "PK model.json",
        "bot.py": "open('ran', 'w')",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    run = cli("export", "--out", "entry.py", *options)
    assert run.status == 2 and message in run.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_a_model_plays_its_own_width_and_greedy_the_others(cli, tmp_path):
    shutil.copy(FOLDER / "tower-4-4.zip", "mine.zip")
    run = cli("export", "--agent", "mine.zip", "--out", "mine.py")
    assert run.status == 0 and "mine.zip serves only width 4, so at the others the program plays as greedy" in run.err
    program = Program(tmp_path, Path("mine.py").read_text(), ExportLanguage.PYTHON)
    for width, name in {3: "greedy", 4: "mine.zip", 5: "greedy"}.items():
        rules = Rules("tower", width=width)
        agent, board, letters = load_agent(name, rules), Board(rules), some_pieces(rules, 100)
        for letter, move in zip(letters, program.moves(width, letters), strict=True):
            assert move == agent.choose(board, letter)
            board.place(letter, move)


def test_a_model_whose_costs_could_overflow_is_refused(cli):
    write_model(Path("odd.zip"), replace(read_model(NARROWEST, Rules("tower", width=3)), early_cost=1e20))
    run = cli("export", "--agent", "odd.zip", "--out", "entry.cpp")
    assert run.status == 2 and "its early_cost is far from what training gives" in run.err


@pytest.mark.slow
def test_other_pieces_get_one_notice_and_only_the_widths_that_they_fit(cli, tmp_path):
    Path("corner.txt").write_text("v\n#...\n#...\n#...\n####\n")
    run = cli("export", "--pieces", "corner.txt", "--out", "corner.py")
    assert run.status == 0 and run.err.count("plays as greedy") == 1 and "need 4 columns" in run.err
    program = Program(tmp_path, Path("corner.py").read_text(), ExportLanguage.PYTHON)
    assert b"from 4 to 32" in program.run(b"start 3\n").stderr
    assert [column for column, _ in program.moves(4, "vv")] == [1, 1]


def test_every_small_model_has_a_recipe():
    assert {path.name for path in small_models.FOLDER.iterdir()} == {model.name for model in SMALL}


@pytest.mark.slow
def test_a_small_table_is_rebuilt_as_it_is_shipped(tmp_path, monkeypatch):
    shipped, rules = small_models.path_for(3), Rules("tower", width=3)
    monkeypatch.setattr(small_models, "FOLDER", tmp_path)
    train(SMALL[0].method())
    assert read_model(tmp_path / shipped.name, rules).table == pytest.approx(read_model(shipped, rules).table, abs=1)


@pytest.mark.slow
def test_a_small_net_leaves_its_spare_units_at_zero(tmp_path):
    job = TrainingJob(Rules("tower", width=7), tmp_path / "small.zip", seconds=1, moves=20_000)
    train(SmallFitting(job, [7], units=4))
    table = read_model(job.out, job.rules).table
    assert table[:, :4].any(axis=0).all() and not table[:, 4:].any()
