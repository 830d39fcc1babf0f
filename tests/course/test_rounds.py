"""A class's way through a course."""

import hashlib
import hmac
import math
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import oracle
import pytest
from compare.submissions import lay_out, python
from course.pupils import IDEAS, STARTERS, moodle, python_with
from course.teachers import SECRET, column, edit_task, found, grade, page, totals_table, words_of
from support import SANDBOX_OPTIONS

import polystack

pytestmark = pytest.mark.slow

WIDTHS = (5, 7)
PIECES = 80
GAMES = 2
SAMPLE = Path(__file__).parents[1] / "data/course-1"
TINY = ("--width", 5, "--max-pieces", 40, "--games", 1)
KILLED_AFTER_A_GAME = """
import psutil
from polystack.arena.comparing.store import Store
from polystack.cli.main import main

def add_and_die(store, batches, add=Store.add):
    batches = list(batches)
    add(store, batches)
    if any(results.details for _, results in batches):
        psutil.Process().kill()

Store.add = add_and_die
main()
"""


def seeds_of(round_):
    first = int.from_bytes(hmac.digest(SECRET.encode(), f"round {round_}".encode(), hashlib.sha256)[:7])
    return range(first, first + GAMES)


def excess_of(idea, width, seed):
    """The game of a starter with this idea, played on the oracle's pieces."""
    names = {}
    exec("def cost(before, after, row):" + IDEAS.get(idea, " return row"), names)
    heights = [0] * width
    for number in range(PIECES):
        drawing = oracle.TETROMINOES["ojlszi"[oracle.draw(seed, 0, number, 6)]]
        options = []
        for cells, _ in (oracle.turned(drawing, degrees) for degrees in oracle.DEGREES):
            for left in range(width - oracle.span(cells) + 1):
                row = max(heights[left + x] - y for x, y in cells)
                after = list(heights)
                for x, y in cells:
                    after[left + x] = max(after[left + x], row + y + 1)
                options.append(
                    (names["cost"](SimpleNamespace(heights=heights), SimpleNamespace(heights=after), row), after)
                )
        heights = min(options, key=lambda option: option[0])[1]
    return max(heights) - 4 * PIECES / width


@cache
def mean_logarithm(idea, width, round_):
    if idea == "best":
        rules = polystack.Rules("tower", width=width, max_pieces=PIECES)
        excesses = polystack.play("best", rules, seed=seeds_of(round_)[0], games=GAMES).height - 4 * PIECES / width
    else:
        excesses = [excess_of(idea, width, seed) for seed in seeds_of(round_)]
    return fmean(math.log(1 + excess) for excess in excesses)


def points_for(idea, round_):
    levels = []
    for width in WIDTHS:
        own, starter, best = (mean_logarithm(each, width, round_) for each in (idea, "starter", "best"))
        levels.append(min(1, max(0, (starter - own) / (0.95 * (starter - best)))))
    return round(100 * fmean(levels), 1)


def stored_games(round_):
    address = Path(f"course/results/{round_}/results.sqlite").absolute().as_uri() + "?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as db:
        return db.execute("SELECT entry, seed, cpu_seconds FROM details").fetchall()
    return []


@pytest.mark.costly
def test_three_rounds_give_the_totals_of_a_calculation_of_our_own(cli):
    found(cli, "--width", "5,7", "--max-pieces", PIECES, "--games", GAMES)
    people = ["Kiss Anna", "Nagy Béla", "Tóth Cili", "Absent Ede"]
    lay_out("course", {"class.csv": "name,email\n" + "".join(f"{name},{name[:3]}@school.example\n" for name in people)})
    first = {moodle("Kiss Anna", 11): python_with("covered"), moodle("Nagy Béla", 12): STARTERS["bot.py"]}
    lay_out("course/rounds/1", first)
    assert column(grade(cli).json["totals"]) == dict.fromkeys(people, 0) | {"Kiss Anna": points_for("covered", 1)}

    # Cili is late, and Béla hands in again.
    annas_games = set(stored_games(1))
    lay_out(
        "course/rounds/1", {moodle("Tóth Cili", 13): python_with("top"), moodle("Nagy Béla", 12): python_with("steps")}
    )
    run = grade(cli)
    assert "Nagy Béla has a new submission" in run.err
    assert annas_games < set(stored_games(1)) and len(stored_games(1)) == 4 * len(WIDTHS) * GAMES
    assert "replaces your earlier submission in this round, which earned 0.0" in words_of(
        "results/1/feedback/Nagy Béla.html"
    )

    # Moodle's numbers change, Cili is away, and the run is killed.
    second = {moodle("Kiss Anna", 21): python_with("squares"), moodle("Nagy Béla", 22): python_with("wells")}
    lay_out("course/rounds/2", second)
    command = [
        sys.executable,
        "-c",
        KILLED_AFTER_A_GAME,
        "course",
        "grade",
        "course",
        "--workers",
        "1",
        *SANDBOX_OPTIONS,
    ]
    assert subprocess.run(command, capture_output=True).returncode
    before_the_kill = set(stored_games(2))
    assert 0 < len(before_the_kill) < 2 * len(WIDTHS) * GAMES

    third = {"anna_kiss.py": python_with("squares"), "Tóth Cili.py": python_with("prices"), "Nagy Béla.py": "oops("}
    lay_out("course/rounds/3", third)
    corrections = "round,pupil,add,set,reason\n1,Tóth Cili,-5,,late\n3,Nagy Béla,,12.5,a typo\n2,Absent Ede,3,,\n"
    lay_out("course", {"corrections.csv": corrections})
    result = grade(cli).json
    assert before_the_kill < set(stored_games(2))

    expected = {
        "Kiss Anna": [points_for("covered", 1), points_for("squares", 2), points_for("squares", 3)],
        "Nagy Béla": [points_for("steps", 1), points_for("wells", 2), 12.5],
        "Tóth Cili": [max(0, points_for("top", 1) - 5), 0, points_for("prices", 3)],
        "Absent Ede": [0, 3, 0],
    }
    assert len({points for row in expected.values() for points in row}) > 7
    for number, name in enumerate("123"):
        assert column(result["rounds"][name]) == pytest.approx({pupil: row[number] for pupil, row in expected.items()})
    assert column(result["totals"]) == pytest.approx({pupil: sum(row) for pupil, row in expected.items()})
    headings, *rows = totals_table()
    assert headings == ["pupil", "Email address", "1", "2", "3", "total", "mean", "grade"]
    for name, address, *points, total, _, mark in rows:
        assert [*map(float, points), float(total)] == pytest.approx([*expected[name], sum(expected[name])])
        assert (address, int(mark)) == (f"{name[:3]}@school.example", min(5, 1 + sum(expected[name]) / 3 // 20))
    change = expected["Kiss Anna"][1] - expected["Kiss Anna"][0]
    assert f"change since round 1: {change:+.1f} points" in words_of("results/2/feedback/Kiss Anna.html")
    assert "correction: -5 points. late" in words_of("results/1/feedback/Tóth Cili.html")
    assert "An earlier submission" in words_of("results/teacher.html")

    # With nothing new, nothing is played or written, and the corrections stay.
    written = {path: path.stat().st_mtime_ns for path in Path("course").rglob("*.html")}
    assert grade(cli).json == result
    assert {path: path.stat().st_mtime_ns for path in Path("course").rglob("*.html")} == written
    assert Path("course/corrections.csv").read_text("utf-8") == corrections

    for_the_class = [*Path("course/handout").rglob("*.*"), *Path("course/results").glob("*/feedback/*")]
    for path in [*for_the_class, Path("course/results/standings.html")]:
        text = path.read_text("utf-8").replace(",", "")
        assert not [each for each in (SECRET, *(str(seeds_of(name)[0])[:-2] for name in "123")) if each in text], path


def test_a_graded_round_keeps_its_games_until_it_is_graded_afresh(cli):
    found(cli, *TINY)
    lay_out("course/rounds/1", {"anna.py": python_with("squares")})
    points = column(grade(cli).json["totals"])["anna"]
    edit_task(widths="[6]", full_marks=1000)
    run = grade(cli)
    assert "keeps the games and limits" in run.err and "The widths are: 6." in words_of("handout/statement.html")
    assert column(run.json["totals"])["anna"] == pytest.approx(10 * points, abs=0.5)
    grade(cli, "--regrade", 1)
    assert page("results/1/feedback/anna.html").find("td").text == "6"
    assert Path("course/earlier/1-1/feedback/anna.html").exists()


def test_in_hungarian_a_pupil_reads_no_english_and_names_stay_text(cli):
    found(cli, *TINY, "--language", "hu", nicknames="true", title='"<i>9.B</i>"')
    files = {
        "=1+1.py": python("print('pos 0 90', flush=True)"),
        "Üres Ubul/jegyzet.txt": "",
        "Kész Kata.py": python_with("squares"),
    }
    lay_out("course/rounds/első", files)
    lay_out("course", {"corrections.csv": "forduló;tanuló;hozzáadás;indoklás\nelső;<b>Ede</b>;1,5;<i>ok</i>\n"})
    lay_out("course", {"class.txt": "Kész Kata\n<b>Ede</b>\n"})
    grade(cli)
    faulty = words_of("results/első/feedback/1_1.html")
    assert "0-tól számozza az oszlopokat" in faulty and "az oszlopa 1 és" in faulty
    assert "nincs benne forrásfájl" in words_of("results/első/feedback/Üres Ubul.html")
    for path in Path("course").rglob("*.html"):
        if path.name != "report.html":
            name = path.relative_to("course")
            assert {"the", "and", "of", "with", "it", "move", "points"}.isdisjoint(words_of(name).lower().split()), name
            assert not page(name).find(["i", "b"], string=["9.B", "ok", "Ede"]), name
    assert "<b>Ede</b>" in words_of("results/teacher.html")
    assert not [name for name in ("Kata", "Ubul", "Ede", "1+1") if name in words_of("results/standings.html")]
    rows = {row[0]: row[1:] for row in totals_table(";")}
    assert rows["<b>Ede</b>"] == ["1,5", "1,5", "1,5", "1"] and "'=1+1" in rows


def test_a_course_of_format_1_opens_whole(cli):
    shutil.copytree(SAMPLE, "course")
    stored = stored_games(1)
    expected = {row[0]: float(row[-3]) for row in totals_table()[1:]}
    assert column(grade(cli).json["totals"]) == expected and len(expected) == 3
    assert stored_games(1) == stored
    assert "An earlier submission" in words_of("results/teacher.html")


def test_a_mistake_in_a_teachers_file_stops_the_run_before_anything_changes(cli):
    found(cli, *TINY)
    lay_out("course", {"rounds/1/anna.py": python(), "corrections.csv": "round,pupil,add\n1,ana,5\n"})
    run = cli("course", "grade", "course", *SANDBOX_OPTIONS)
    assert run.status == 2 and "row 2" in run.err and "did you mean 'anna'" in run.err
    assert not Path("course/results").exists()
