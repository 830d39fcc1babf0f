import csv
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

from polystack.agents.external.processes.commands import split_command
from polystack.agents.sources.lookup import load_agent
from polystack.arena.compare import compare
from polystack.arena.comparing.store import Store
from polystack.arena.running.series import play_seeds
from polystack.errors import InputError
from polystack.game.rules import Rules

DATA = Path(__file__).parents[1] / "data"
FARADY = ["--rules", "farady", "--seed", 5, "--json"]


def test_the_ranking_is_of_the_games_that_play_would_give(cli):
    result = cli("compare", "ctr3", "ctr4", "ctr1", "--games", 200, *FARADY).json
    assert [row["agent"] for row in result["ranking"]] == ["ctr4", "ctr3", "ctr1"]
    for row in result["ranking"]:
        lines = play_seeds(load_agent(row["agent"], Rules("farady")), range(5, 205)).games["lines"]
        assert row["mean"] == pytest.approx(lines.mean())
        assert row["low"] <= row["mean"] <= row["high"] and row["games"] == 200
    assert not any(pair["tie"] for pair in result["pairs"])


def test_workers_do_not_change_the_result(cli):
    one, three = (cli("compare", "ctr1", "ctr2", "--games", 300, "--workers", n, *FARADY).json for n in (1, 3))
    assert one == three


def test_an_agent_that_never_dies_gets_a_lower_bound(cli):
    run = cli("compare", "dt20", "ctr3", "--games", 10, "--max-pieces", 2000, "--seed", 1, "--json")
    top = run.json["ranking"][0]
    assert (top["agent"], top["lower_bound"], top["censored"], top["high"]) == ("dt20", True, 10, None)
    assert top["low"] == top["mean"] > 800
    assert "Infinity" not in run.out and "NaN" not in run.out


def test_the_default_cap_and_the_fresh_seed_are_told(cli):
    run = cli("compare", "dt20", "dt20", "--games", 2)
    assert "at most 20,000 pieces" in run.out and "≥" in run.out and "dt20 (2)" in run.out and "tie" in run.out
    assert f"from {run.err.strip()}" in run.out


def test_lower_towers_rank_first_at_every_width(cli):
    result = cli("compare", "ctr1", "greedy", "--rules", "tower", "--width", "5,8-9", "--games", 12, "--json").json
    assert [table["width"] for table in result["widths"]] == [5, 8, 9]
    for table in (result, *result["widths"]):
        assert [(row["agent"], row["censored"]) for row in table["ranking"]] == [("greedy", 0), ("ctr1", 0)]
    means = [table["ranking"][0]["mean"] for table in result["widths"]]
    assert result["ranking"][0]["mean"] == pytest.approx(sum(means) / 3)


def test_a_tower_that_stops_early_ranks_below_the_worst_that_finishes():
    def quitter(board, piece):
        return board.legal_moves(piece)[0] if board.pieces < 3 else None

    def piler(board, piece):
        return 1, 90

    result = compare([quitter, piler], Rules("tower", max_pieces=30), games=8, seed=1)
    assert [(row.agent, row.faults) for row in result.ranking] == [("piler", {}), ("quitter", {"illegal": 8})]


def test_a_loaded_agent_plays_like_its_name():
    result = compare({"object": load_agent("ctr2", Rules()), "name": "ctr2"}, games=20)
    assert result.ranking[0].mean == result.ranking[1].mean and result.pairs[0].more_games is None


@pytest.mark.slow
def test_a_folder_resumes_extends_and_takes_late_entrants(cli, stored):
    first = cli("compare", "ctr2", "--games", 30, "--out", "run", "--json").json
    again = cli("compare", "ctr2", "--out", "run", "--json")
    assert again.json == first and "30 of 30" in again.err
    longer = cli("compare", "ctr2", "ctr3", "--games", 50, "--out", "run", "--json").json
    assert longer == cli("compare", "ctr2", "ctr3", "--games", 50, "--seed", first["seed"], "--json").json
    assert cli("compare", "ctr2", "--games", 30, "--out", "run", "--json").json == first
    assert len(stored("run")) == 100


@pytest.mark.slow
def test_other_settings_or_changed_weights_are_refused(cli, stored):
    Path("w.json").write_text('{"holes": -1}')
    call = ["compare", "w.json", "--games", 3, "--out", "run"]
    cli(*call, "--seed", 1)
    before = stored("run")
    for option, value in [
        ("rules", "farady"), ("width", 9), ("height", 9), ("pieces", "oi"), ("seed", 2), ("max-pieces", 9)
    ]:  # fmt: skip
        run = cli(*call, f"--{option}", value)
        assert run.status == 2 and f"with {option.replace('-', ' ')} " in run.err and f"not {value}" in run.err
    Path("w.json").write_text('{"holes": -2}')
    run = cli(*call)
    assert run.status == 2 and "w.json has changed" in run.err
    assert stored("run") == before != []


@pytest.mark.slow
def test_a_changed_function_is_refused():
    def agent(place):
        return lambda board, piece: board.legal_moves(piece)[place]

    assert compare([agent(0)], games=2, out="run").ranking == compare([agent(0)], out="run").ranking
    with pytest.raises(InputError, match="has changed"):
        compare([agent(1)], out="run")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ctr2", "ctr9"], "ctr9"),
        (["ctr2", "cmd:./absent"], "./absent"),
        (["ctr2", "--rules", "tower"], "not tower"),
        (["ctr2", "--games", 10**12], "games must be"),
        (["ctr2", "--width", "5,x"], "width"),
        (["ctr2", "--seed", 2**63 - 1], "seed"),
        (["absent.toml"], "absent.toml"),
    ],
)
def test_a_wrong_call_stores_nothing(cli, arguments, cause):
    run = cli("compare", *arguments, "--out", "run")
    assert run.status == 2 and cause in run.err and not run.out and not Path("run").exists()


def test_a_second_run_on_the_folder_is_refused(cli):
    with Store(Path("run")):
        run = cli("compare", "ctr2", "--out", "run")
    assert run.status == 2 and "another comparison is running" in run.err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it needs Linux and a C compiler")
@pytest.mark.parametrize("error", ["ENOLCK", "ENOSYS"])
def test_a_folder_without_locks_is_named_as_such(start, here, error):
    source = Path(__file__).with_name("no_locks.c")
    subprocess.run(["cc", "-shared", "-fPIC", f"-DERROR={error}", source, "-o", "no_locks.so"], check=True)
    run = start(
        "polystack", "compare", "ctr2", "--out", "run", env=os.environ | {"LD_PRELOAD": str(here / "no_locks.so")}
    )
    assert "cannot lock files" in run.communicate()[1] and run.returncode == 2


def test_a_setting_that_the_store_lacks_is_no_match(cli):
    cli("compare", "ctr2", "--games", 2, "--out", "run")
    with closing(sqlite3.connect("run/results.sqlite")) as db, db:
        db.execute("DELETE FROM settings WHERE name = 'height'")
    assert "with height at its default, not 20" in cli("compare", "ctr2", "--out", "run").err


def test_a_file_that_is_no_store_is_left_alone(cli):
    Path("results.sqlite").write_text("my notes " * 100)
    run = cli("compare", "ctr2", "--out", ".")
    assert run.status == 2 and "not a result store" in run.err
    assert Path("results.sqlite").read_text("utf-8") == "my notes " * 100
    assert "a file has that name" in cli("compare", "ctr2", "--out", "results.sqlite").err


@pytest.mark.slow
def test_a_store_of_format_1_extends_and_a_newer_one_is_refused(cli):
    shutil.copy(DATA / "results-1.sqlite", "results.sqlite")
    run = cli("compare", "ctr2", "ctr4", "--games", 8, "--out", ".", "--json")
    assert "10 of 16" in run.err
    assert run.json == cli("compare", "ctr2", "ctr4", "--games", 8, "--seed", 1, "--json").json
    with closing(sqlite3.connect("results.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "needs a newer polystack" in cli("compare", "ctr2", "--out", ".").err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.slow
def test_names_stay_text_everywhere(cli):
    names = ["<script>alert(1)</script>", "=1+1", '"><img src=x>', "[red]$x^$ 5%d,é", "\x1b[2J"]
    Path("class.toml").write_text("".join(f'{json.dumps(name)} = "ctr2"\n' for name in names), "utf-8")
    run = cli("compare", "class.toml", "--games", 3, "--out", "run")
    assert all(name in run.out for name in names[:4]) and "\x1b" not in run.out
    page = Page(Path("run/report.html").read_text("utf-8"))
    assert [tag for tag, _ in page.tags if tag in ("script", "img")] == ["script"]
    assert all(page.texts.count(name) >= 3 for name in names[:4])  # in the table and in both charts
    links = [value for _, found in page.tags for key, value in found.items() if key.endswith(("src", "href"))]
    assert all(link.startswith(("#", "data:")) or Path("run", unquote(link)).is_file() for link in links)
    for table in ("ranking", "pairs", "games"):
        cells = {cell for row in csv.reader(Path(f"run/{table}.csv").read_text("utf-8").splitlines()) for cell in row}
        assert "=1+1" not in cells and {"'=1+1", names[0], names[2], names[3]} <= cells


@pytest.mark.slow
def test_the_reports_command_replays_the_stored_game(cli, stored):
    Path("my pieces.txt").write_text("a   b\n##  #@#\n#.\n")
    cli("compare", "ctr1", "--pieces", "my pieces.txt", "--width", 5, "--games", 9, "--out", "the run")
    option = next(found for tag, found in Page(Path("the run/report.html").read_text("utf-8")).tags if tag == "option")
    play, replay = re.split("[;\n]", option["data-before"] + option["data-best"] + option["data-after"])
    game = cli(*split_command(play)[1:], "--json").json["games"][0]
    rows = stored("the run", "lines, seed, pieces")
    assert (game["lines"], game["seed"], game["pieces"]) in rows and game["lines"] == max(rows)[0]
    assert cli(*split_command(replay)[1:]).status == 0
