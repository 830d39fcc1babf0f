"""The task, the statement and the starters."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from compare.submissions import lay_out
from course.teachers import edit_task, found, grade, page, words_of
from support import needs

import polystack
from polystack.agents.builtin.starter import Starter
from polystack.agents.sources.lookup import source_of
from polystack.course.handout.starter_programs import FILE_NAMES, starter_programs
from polystack.translation import translator_for

PENTOMINOES = Path(__file__).parents[2] / "examples/pentominoes.txt"
SHORT = ("--width", 5, "--max-pieces", 30)


@pytest.mark.slow
@needs("gcc", "g++", "javac", "java", "fpc", "node", "mcs")
@pytest.mark.parametrize("name", FILE_NAMES)
@pytest.mark.costly(every=2)
def test_each_starter_makes_the_starters_moves_where_rows_clear(name):
    """`test_marks` has them in the tower."""
    rules = polystack.Rules("classic", width=5, height=40, pieces=PENTOMINOES, preview=2, hold=True, max_pieces=60)
    lay_out(".", {name: starter_programs(rules, translator_for("hu"))[name]})
    with source_of(name).load(rules) as program:
        own, wanted = polystack.Game(rules, 1), polystack.Game(rules, 1)
        polystack.play(program, own)
        polystack.play(Starter(rules), wanted)
    assert own.end == wanted.end and own.board.lines > 2
    assert own.board.cells.tolist() == wanted.board.cells.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        SHORT,
        (*SHORT, "--rules", "classic", "--height", 8, "--score", "nes", "--preview", 1, "--randomizer", "bag"),
        ("--rules", "guideline", "--max-pieces", 10),
    ],
    ids=["tower", "classic", "guideline"],
)
def test_the_statements_dialogue_and_command_are_the_starters(cli, monkeypatch, options):
    found(cli, *options, "--games", 1)
    statement = page("handout/statement.html")
    sent, answers = zip(*(each.text.split("\n") for each in statement.select(".dialogue pre")), strict=True)
    start = statement.select_one("div.together code").text
    command = [sys.executable, "course/handout/starters/bot.py"]
    run = subprocess.run(command, input="\n".join([start, *sent]), capture_output=True, text=True)
    assert len(answers) == 6 and run.stdout.splitlines() == list(answers)
    assert len(statement.select(".pieces svg")) in (4 * 6, 4 * 7)
    monkeypatch.chdir("course/handout")
    assert cli(*shlex.split(statement.find_all("pre")[-1].text)[1:]).status == 0


def test_the_handout_follows_the_task_and_keeps_what_the_teacher_edited(cli):
    found(cli, *SHORT)
    lay_out("course", {"handout/starters/bot.c": "mine", "bars.txt": "a  b\n## ###\n"})
    edit_task(pieces='"bars.txt"', memory=77, language='"hu"')
    assert "bot.c was edited" in grade(cli).err
    assert (
        "77 MB" in words_of("handout/statement.html") and len(page("handout/statement.html").select(".pieces svg")) == 8
    )
    assert '"b": ["###", "#/#/#"' in Path("course/handout/starters/bot.py").read_text("utf-8")
    assert Path("course/handout/starters/bot.c").read_text() == "mine"
    assert polystack.Rules(pieces="course/handout/pieces.txt") == polystack.Rules(pieces="course/bars.txt")


def test_each_course_has_its_own_secret_and_is_never_made_over(cli):
    for name in ("one", "two"):
        assert cli("course", "new", name, "--no-page", *SHORT).status == 0
    task = Path("one/task.toml").read_text()
    assert task != Path("two/task.toml").read_text() and not list(Path("one/rounds").iterdir())
    run = cli("course", "new", "one")
    assert run.status == 2 and "a course already" in run.err and Path("one/task.toml").read_text() == task


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--rules", "versus"], "depends on classmates"), (["--language", "de"], "en or hu"), (["--width", 2], "width")],
)
def test_a_wrong_option_makes_no_folder(cli, options, cause):
    run = cli("course", "new", "course", *options)
    assert run.status == 2 and cause in run.err and not Path("course").exists()
