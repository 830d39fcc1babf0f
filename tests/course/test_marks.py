"""What the scale gives, and who is pointed out to the teacher."""

from pathlib import Path

import pytest
from compare.submissions import lay_out
from course.pupils import IDEAS, STARTERS, cpp_with, disguised, python_with
from course.teachers import column, found, grade, page, words_of
from support import SANDBOX_OPTIONS, needs

from polystack.course.copies.sources import Code

pytestmark = pytest.mark.slow

SHORT = ("--width", 7, "--max-pieces", 100, "--games", 1)


def flags_in(run, round_="1"):
    return {pupil: others for pupil, others in column(run.json["rounds"][round_], "similar_to").items() if others}


@needs("g++")
@pytest.mark.costly
def test_at_the_usual_widths_greedy_is_midway_and_an_export_is_at_the_top_with_a_flag(cli):
    """`benchmarks/course.py` plays all of the usual games."""
    found(cli, "--games", 2)
    Path("course/rounds/1").mkdir()
    assert cli("export", "--agent", "greedy", "--out", "course/rounds/1/greedy.cpp").status == 0
    assert cli("export", "--out", "course/rounds/1/clever.cpp").status == 0
    run = grade(cli)
    points = column(run.json["totals"])
    assert 40 <= points["greedy"] <= 85 and points["clever"] >= 95
    assert flags_in(run) == {"clever": ["export"], "greedy": ["export"]}


@needs("gcc", "g++", "javac", "java", "fpc", "node", "mcs")
def test_each_starter_plays_without_a_fault_and_earns_the_bottom_of_the_scale(cli):
    found(cli, *SHORT, starter_marks=5)
    endings = {path.suffix: path.read_bytes() for path in Path("course/handout/starters").iterdir()}
    lay_out("course/rounds/1", {ending[1:] + ending: source for ending, source in endings.items()})
    run = grade(cli)
    languages = ["c", "cpp", "cs", "java", "js", "pas", "py"]
    assert column(run.json["totals"]) == dict.fromkeys(languages, 5)
    assert flags_in(run) == {name: ["starter"] for name in languages}
    assert "Count the covered cells" in words_of("results/1/feedback/pas.html")


def test_copies_are_flagged_for_the_teacher_alone_and_different_ideas_are_not(cli):
    found(cli, *SHORT)
    files = {f"{idea}.py": python_with(idea) for idea in IDEAS}
    files["renamed.py"] = disguised(python_with("prices"))
    files["retuned.py"] = disguised(python_with("wells").replace("3 * row", "9 * row"))
    files["rewritten.py"] = STARTERS["bot.py"].replace("return row", "return 4 * sum(after.heights) + row")
    lay_out("course/rounds/1", files)
    lay_out(
        "course/rounds/2",
        {"flats.py": python_with("squares").replace("behind", "lag"), "steps.py": python_with("steps")},
    )
    run = grade(cli)
    pairs = {"renamed": "prices", "retuned": "wells", "rewritten": "covered"}
    assert flags_in(run) == {one: [other] for pair in pairs.items() for one, other in (pair, pair[::-1])}
    assert flags_in(run, "2") == {"flats": ["squares"]}
    points = column(run.json["rounds"]["1"])
    assert points["renamed"] == points["prices"] > 0
    marked = [each.text for each in page("results/copies.html").select(".sides mark")]
    assert "    deep = sum(depth * (depth + 1) // 2 for depth in depths if depth > 1)" in marked
    assert "renamed" not in words_of("results/1/feedback/prices.html")
    assert not page("results/standings.html").find(["a", "mark"])


def test_other_weights_leave_most_of_the_own_code_alike():
    starter, one, other = (
        Code({"bot.cpp": text}).runs for text in (STARTERS["bot.cpp"], cpp_with(5, 1), cpp_with(7, 2))
    )
    assert 0.5 < len((one & other) - starter) / len(one - starter) < 1


def test_compare_has_the_scale_too_and_the_starter_earns_nothing_even_where_it_equals_best(cli):
    lay_out("class", {"anna.py": STARTERS["bot.py"]})
    options = ["--rules", "tower", "--pieces", "o", "--max-pieces", 5, "--games", 1, *SANDBOX_OPTIONS]
    run = cli("compare", "class", "--points", "skill", "--json", *options)
    assert run.json["marks"][0]["points"] == 0 and "cannot tell skill" in run.err
