"""A class's submissions on the served page, and the page in a course's handout."""

import subprocess
from pathlib import Path

import pytest
from compare.submissions import lay_out
from course.pupils import moodle, python_with
from course.teachers import edit_task, found, grade
from page.hosting import SUB_PATH, hosting
from page.tools import Client, Served
from support import POLYSTACK, SANDBOX_OPTIONS

from polystack.course.racing import is_a_class_folder, racers_in

pytestmark = pytest.mark.slow

SHORT = ("--width", "5,6,7", "--max-pieces", 30)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_two_entries_of_a_round_race_under_its_rules_and_nicknames(cli):
    found(cli, *SHORT, nicknames="true")
    ideas = {
        moodle("Anna", 1): python_with("steps"),
        moodle("Béla", 2): python_with("top"),
        moodle("Cili", 3, "a.txt"): "",
    }
    lay_out("course/rounds/1", ideas)
    lay_out("course", {"class.csv": "name,nickname\nAnna,Ant\nBéla,<b>Bee\nCili,Cat\n"})
    command = [*POLYSTACK, "serve", "course/rounds/1", "--port", "0", "--no-browser", "--seed", "3", *SANDBOX_OPTIONS]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with Served(process.stdout.readline().strip(), None).socket() as socket:
                client = Client(socket, {})
                assert (client.a["controller"], client.b["controller"]) == ("<b>Bee", "Ant")
                client.run_to_end()
                heights = [client.b["height"], client.a["height"]]
                client.send("start", paused=False, setup={"controllers": ["Cat", "Ant"], "speed": "max"})
                client.until(lambda: client.a["fault"])
                assert "no source file" in client.a["fault"] and "Cili" not in client.a["fault"]
        finally:
            process.kill()
    files = [Path("course/rounds/1", name) for name in ideas][:2]
    judged = [cli("judge", "--width", 6, "--max-pieces", 30, "--seed", 3, "--json", "--", file).json for file in files]
    assert heights == [each["games"][0]["height"] for each in judged]


def test_any_folder_of_submissions_plays_the_tower():
    lay_out(".", {"plain/anna.py": "", "plain/bela/bot.py": "", "moodle/" + moodle("Cili", 1): ""})
    racers = racers_in(Path("plain"))
    assert (list(racers.sources), racers.rules.name) == (["anna", "bela"], "tower")
    assert all(source.is_someone_elses for source in racers.sources.values())
    assert is_a_class_folder(Path("moodle")) and not is_a_class_folder(Path("plain"))


@pytest.mark.server_only
@pytest.mark.costly
def test_the_handouts_page_opens_on_the_task_in_its_language_and_plays_the_starter(cli, visit, site_root, tmp_path):
    found(cli, *SHORT, "--language", "hu", page="true")
    grade(cli)
    Path(SUB_PATH).parent.mkdir(parents=True)
    Path(SUB_PATH).symlink_to(tmp_path / "course/handout/page")
    with hosting(tmp_path, tmp_path / "log") as host:
        tab = visit(server=host)
        tab.until("match.rules === 'tower' && match.settings.width === 6 && document.documentElement.lang === 'hu'")
        tab.page.set_input_files("#entry-file", "course/handout/starters/bot.js")
        tab.until("document.querySelector('#entry textarea').value.includes('Kezdőprogram')")
        source = tab.page.input_value("#entry textarea").replace("best.left + 1", "best.left")
        tab.page.fill("#entry textarea", source)
        tab.page.click("#entry-run")
        tab.until("document.querySelector('#entry-findings').textContent.includes('0-tól számozza')")
    edit_task(page="false")
    grade(cli)
    assert not Path("course/handout/page").exists()
