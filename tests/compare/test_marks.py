"""Marks that can be defended: they follow the printed rule, stay as they are, and give nothing away."""

import base64
import csv
import io
import json
import os
import re
import shutil
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from compare.submissions import lay_out, python
from PIL import Image
from support import SANDBOX, SANDBOX_OPTIONS, needs_sandbox

import polystack
from polystack.game import draw

pytestmark = pytest.mark.slow

DATA = Path(__file__).parents[1] / "data"
SQUARES = ["--rules", "tower", "--pieces", "o", "--max-pieces", 12, "--games", 2, "--out", "run", *SANDBOX_OPTIONS]


def piles(count):
    """A program that spreads the squares over so many piles."""
    return python(f"print('pos', 1 + 2 * (number % ({count})), 0, flush=True); number += 1", "number = 0")


def table(name="marks.csv"):
    with Path("run", name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def points():
    return {row["entrant"]: float(row["points"]) for row in table()}


@pytest.fixture
def grade(cli):
    lay_out("class", {"anna.py": piles(2), "bela.py": piles(1)})

    def run(*options):
        graded = cli("compare", "class", *SQUARES, "--decimal-point", *options)
        assert graded.status == 0, graded.err
        return graded

    return run


def test_where_games_reach_the_cap_the_points_follow_the_rule_and_the_figures_that_are_printed(cli, stored):
    options = ["--height", 10, "--games", 30, "--max-pieces", 2000, "--seed", 1, "--out", "run", "--decimal-point"]
    cli("compare", "ctr4", "dellacherie", "dt10", *options)
    page = Path("run/feedback/ctr4.html").read_text("utf-8")
    assert "within the first 2,000 pieces count, and a game that lasts so long counts as 800 lines" in page
    games = stored("run", "agent, lines, ending")
    means = {
        name: fmean(800 if end == "limit" else lines for agent, lines, end in games if agent == name)
        for name in points()
    }
    assert {row["entrant"]: float(row["mean lines"]) for row in table()} == pytest.approx(means, abs=0.005)
    assert points() == {name: round(100 * mean / max(means.values()), 1) for name, mean in means.items()}


def by_width(counts):
    def choose(board, piece):
        return 1 + 2 * (board.pieces % counts[board.rules.width]), 0

    return choose


@pytest.mark.parametrize(
    ("rule", "expected"),
    [("ratio", [75, 75]), ("place", [100, 100]), ("24:12/6:0", [66.7, 33.3])],
)
def test_each_width_weighs_the_same(rule, expected):
    """One builds 12 and 4 high, and the other 24 and 2."""
    agents = {"narrow": by_width({4: 2, 24: 6}), "wide": by_width({4: 1, 24: 12})}
    rules = polystack.Rules("tower", pieces="o", max_pieces=12)
    result = polystack.compare(agents, rules, widths=[24, 4], games=2, points=rule, out="run")
    assert points() == dict(zip(agents, expected, strict=True)) == {mark.agent: mark.points for mark in result.marks}
    assert [row["mean height at width 4"] for row in table()] == ["12.0", "24.0"]


def test_one_scale_is_refused_for_several_widths(cli):
    run = cli("compare", "greedy", "--rules", "tower", "--width", "5,10", "--points", "480:405", "--out", "run")
    assert run.status == 2 and "1 scale for 2 widths" in run.err and not Path("run").exists()


@pytest.mark.parametrize("rule", ["ratio", "place"])
def test_a_yardstick_takes_no_place_and_changes_no_mark(grade, rule):
    alone = grade("--points", rule, "--json").json["marks"]
    beside = grade("best", "--json").json
    assert beside["marks"] == alone and points() == {"anna": 100, "bela": 50}
    assert [(row["agent"], row["place"]) for row in beside["ranking"]] == [("best", None), ("anna", 1), ("bela", 2)]
    assert "place 1 of 2" in Path("run/feedback/anna.html").read_text("utf-8")
    assert sorted(path.stem for path in Path("run/feedback").iterdir()) == ["anna", "bela"]


def test_in_versus_the_games_against_a_yardstick_do_not_count():
    lay_out(".", {"a.json": '{"holes": -4, "landing_height": -1}', "b.json": '{"landing_height": -1}'})
    rules = polystack.Rules("versus", max_pieces=200)
    alone, beside = (polystack.compare(["a.json", "b.json", *more], rules, games=4, seed=1) for more in ([], ["ctr1"]))
    assert alone.marks == beside.marks and alone.ranking[1].mean < beside.ranking[1].mean


def test_a_lead_in_versus_ends_at_1():
    def fails_now_and_then(position):
        if not position.board.pieces and position.piece == "o" and position.queue[0] in "ij":
            raise KeyError
        return min(position.legal_moves(), key=lambda move: move.row)

    (pair,) = polystack.compare([lambda board, piece: (1, 0), fails_now_and_then], "versus", games=60, seed=1).pairs
    assert 0.8 < pair.lead < pair.high == 1


def test_the_folder_remembers_the_rule_and_the_widths(cli):
    lay_out("class", {"anna.py": piles(2), "bela.py": piles(1)})
    call = ["compare", "class", *SQUARES]
    cli(*call, "--width", "6,10", "--points", "30:10/40:0", "--full-marks", 20, "--decimal-comma")
    first = Path("run/marks.csv").read_bytes()
    assert b"anna;16,0" in first and cli(*call).status == 0 and Path("run/marks.csv").read_bytes() == first
    cli(*call, "--points", "ratio")
    assert b"anna;20,0" in Path("run/marks.csv").read_bytes()


def test_edited_files_are_kept_and_the_new_ones_go_beside_them(grade):
    grade()
    edited = {name: Path("run", name).read_bytes() + b"well done" for name in ("marks.csv", "feedback/anna.html")}
    lay_out("run", edited)
    lay_out("class", {"cili.py": piles(4)})
    for _ in range(2):
        run = grade()
        assert {name: Path("run", name).read_bytes() for name in edited} == edited
        assert [(row["entrant"], row["feedback"]) for row in table("marks.new.csv")][:2] == [
            ("cili", "feedback/cili.html"),
            ("anna", "feedback/anna.new.html"),
        ]
        assert run.err.strip().endswith("marks.new.csv") and not Path("run/marks.new2.csv").exists()
    Path("run/marks.csv").unlink()
    grade()
    assert len(points()) == 3 and not Path("run/marks.new.csv").exists()


def test_files_that_the_folder_held_already_are_kept(grade):
    mine = {"marks.csv": "last year's", "report.html": "mine", "replays/anna/w10-mine.json": "{}"}
    lay_out("run", mine)
    for _ in range(2):
        grade()
        assert {name: Path("run", name).read_text() for name in mine} == mine and len(table("marks.new.csv")) == 2


def test_a_folder_that_was_moved_still_knows_its_own_files(grade):
    grade()
    shutil.copytree("run", "elsewhere", copy_function=shutil.copy)
    grade("--out", "elsewhere", "--full-marks", 10)
    assert not list(Path("elsewhere").rglob("*.new*")) and b"anna,10.0" in Path("elsewhere/marks.csv").read_bytes()


def test_the_page_of_an_entrant_that_has_left_goes_but_not_the_teachers_copy(grade):
    grade()
    shutil.copy("run/feedback/bela.html", "run/feedback/sent.html")
    Path("class/bela.py").rename("class/béla.py")
    grade()
    assert sorted(path.stem for path in Path("run/feedback").iterdir()) == ["anna", "béla", "sent"]
    assert sorted(path.name for path in Path("run/replays").iterdir()) == ["anna", "béla"]


def test_a_stopped_run_does_not_replace_finished_marks_by_those_of_fewer_games():
    lay_out("class", {"anna.py": piles(2)})
    options = {"rules": polystack.Rules("tower", pieces="o", max_pieces=4), "out": "run", "sandbox": SANDBOX}
    polystack.compare(["class"], games=30, **options)
    finished = Path("run/marks.csv").read_bytes()
    lay_out("class", {"late.py": piles(1)})

    def stop_early(done, total):
        if done > 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        polystack.compare(["class"], workers=1, progress=stop_early, **options)
    assert Path("run/marks.csv").read_bytes() == finished


def test_an_entrant_that_cannot_be_loaded_any_more_does_not_lose_its_mark(cli, grade):
    grade()
    Path("class/anna.py").write_bytes(b"\0")
    run = cli("compare", "class", *SQUARES)
    assert run.status == 2 and "anna has games in run, but cannot be loaded now" in run.err and points()["anna"] == 100


SPY = """
seen = ""
def tell(piece):
    global seen
    seen += piece
    if len(seen) == {}:
        raise IndexError(seen)
"""


def test_no_page_or_replay_tells_the_seed_and_no_page_spells_out_a_game(cli):
    answer = "tell(item[5]); print('pos 1 0', flush=True)"
    files = {"late.py": python(answer, SPY.format(40)), "early.py": python(answer, SPY.format(3))}
    files |= {"last word.py": python(answer, SPY.format(99)) + "print(seen)"}
    lay_out("class", files)
    lay_out(".", {"spy.py": SPY.format(41) + "def f(board, piece): return tell(piece) or (1, 0)"})
    seed = 918273645000
    options = ["--rules", "tower", "--max-pieces", 40, "--games", 2, "--workers", 1, *SANDBOX_OPTIONS]
    cli("compare", "class", "spy.py:f", *options, "--seed", seed, "--out", "run")
    pieces = "".join(move[0] for move in json.loads(Path("run/replays/last word/w10-best.json").read_text())["moves"])
    first_game = re.search(r"IndexError: ([a-z]{40})", Path("run/report.html").read_text("utf-8"))[1]
    for path in [*Path("run/feedback").iterdir(), *Path("run/replays").rglob("*.json")]:
        text = path.name + path.read_text("utf-8")
        assert str(seed // 1000) not in text and pieces[:12] not in text and first_game[:12] not in text
    late, early = (Path(f"run/feedback/{name}.html").read_text("utf-8") for name in ("late", "early"))
    assert all(words in late for words in ("move 40", "exited with status 1", "an index outside"))
    assert f"IndexError: {first_game[:3]}" in early
    picture = re.search(r'<h2>Its [^<]*game.*?base64,([^"]*)', late, re.DOTALL)[1]
    colours = {
        f"#{bytes(each).hex()}" for each in np.reshape(Image.open(io.BytesIO(base64.b64decode(picture))), (-1, 3))
    }
    assert draw.UNNAMED in colours and colours.isdisjoint(draw.PALETTE[:6])


@pytest.mark.parametrize(("seed", "cell"), [(10**15 - 1, "999999999999999"), (2**52, "'4503599627370496")])
def test_a_spreadsheet_keeps_seeds_and_accents(seed, cell):
    polystack.compare({"Győző": "ctr1", "Éva": "ctr1"}, games=1, seed=seed, out="run")
    assert all(path.read_bytes().startswith(b"\xef\xbb\xbf") for path in Path("run").glob("*.csv"))
    assert [(row["agent"], row["seed"]) for row in table("games.csv")] == [("Győző", cell), ("Éva", cell)]


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_class_folder_of_an_earlier_release_resumes_and_loses_nothing(cli, is_edited):
    """That release graded Béla's `main.py` by its name. It stays graded, though `other.py` is newer."""
    shutil.copytree(DATA / "release-2/class", "class")
    shutil.copytree(DATA / "release-2/results", "run")
    marks = Path("run/marks.csv").read_bytes()
    Path("run/report.html").write_text("the last file that the release wrote")
    report_time = Path("run/report.html").stat().st_mtime
    for path in Path("run").rglob("*"):
        later = is_edited and path.name == "marks.csv"
        os.utime(path, (report_time + later, report_time + later))
    run = cli("compare", "class", *SQUARES, "--games", 3, "--decimal-point")
    assert "6 of 9 games are already stored" in run.err
    assert Path("run/marks.csv" if is_edited else "run/earlier/marks.csv").read_bytes() == marks
    rows = table("marks.new.csv" if is_edited else "marks.csv")
    assert [(row["entrant"], row["points"], row["games"]) for row in rows] == [
        ("anna", "100.0", "3"), ("bela", "66.7", "3"), ("cili", "33.3", "3")
    ]  # fmt: skip


@needs_sandbox()
def test_a_store_of_format_4_extends(cli):
    shutil.copytree(DATA / "release-2/class", "class")
    Path("run").mkdir()
    shutil.copy(DATA / "results-4.sqlite", "run/results.sqlite")
    assert "played in the sandbox" in cli("compare", "class", *SQUARES, "--no-sandbox").err
    assert "6 of 9" in cli("compare", "class", *SQUARES, "--games", 3).err
    assert points() == {"anna": 10, "bela": 3.3, "cili": 3.3}
