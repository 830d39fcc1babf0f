"""Turns, interim reports, playing faults again, and noticing that an agent has changed."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from compare.submissions import JAVA, lay_out, python
from support import BARE_PYTHON, needs, program

from polystack import InputError, Rules, compare
from polystack.agents.external.processes.limits import Limits
from polystack.arena.comparing import schedule
from polystack.arena.running.executors import count_workers

TOWER = Rules("tower", max_pieces=4)
SHORT = ["--rules", "tower", "--max-pieces", 4, "--seed", 1, "--out", "run"]


@pytest.mark.slow
def test_a_stopped_run_has_played_all_alike_and_leaves_a_report(stored):
    lay_out(".", {"bot.py": python()})
    agents = {name: program(*BARE_PYTHON, "bot.py") for name in "abc"}

    def stop_early(done, total):
        if done >= 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="interim report"):
        compare(agents, TOWER, games=75, seed=1, out="run", workers=1, progress=stop_early)
    counts = [stored("run", "agent").count((name,)) for name in agents]
    interim = json.loads(Path("run/comparison.json").read_text())
    assert max(counts) - min(counts) <= 3 and {row["games"] for row in interim["ranking"]} == {min(counts)}
    assert all("interim result" in Path("run", page).read_text("utf-8") for page in ("report.html", "feedback/a.html"))
    compare(agents, TOWER, games=15, out="run")
    assert "interim" not in Path("run/report.html").read_text("utf-8")


def test_a_long_run_says_early_how_long(monkeypatch, caplog):
    monkeypatch.setattr(schedule, "_LONG_RUN_SECONDS", 0)
    told_at = []

    def watch(done, total):
        if caplog.records:
            told_at.append(done)

    compare(["ctr1", "greedy"], TOWER, games=1000, workers=1, progress=watch)
    assert len(caplog.records) == 1 and "will take about" in caplog.text and told_at[0] < 400


@pytest.mark.slow
def test_faulted_and_forfeited_games_are_played_again_on_request(cli, stored, monkeypatch):
    lay_out(".", {"bot.py": python(before="time.sleep(int(os.environ['NAP']))")})
    call = ["compare", "bot.py", "ctr1", *SHORT, "--games", 5, "--startup-time", 1, "--move-time", 0.1, "--json"]
    monkeypatch.setenv("NAP", "600")
    assert cli(*call).json["ranking"][1]["faults"] == {"timeout": 5}
    monkeypatch.setenv("NAP", "0")
    assert cli(*call).json["first_faults"] and list(Path("run/replays").rglob("*timeout*"))
    again = cli(*call, "--retry-faults")
    assert "5 of 10" in again.err and not again.json["first_faults"] and len(stored("run")) == 10
    assert not list(Path("run/replays").rglob("*timeout*"))


def test_more_workers_than_cores_get_a_warning(cli):
    lay_out(".", {"bot.py": python()})
    workers = ["--workers", count_workers() + 1, "--games", 1, "--max-pieces", 2]
    assert "workers share" in cli("compare", "bot.py", *workers).err
    assert "workers share" in cli("judge", *workers, "--", "bot.py").err
    assert "workers share" not in cli("compare", "ctr1", *workers).err


@pytest.mark.slow
@needs("javac", "java")
def test_recompiled_java_is_refused_and_its_garbage_gets_a_hint():
    def build(source):
        lay_out(".", {"Torony.java": source})
        subprocess.run(["javac", "-encoding", "UTF-8", "-d", "build", "Torony.java"], check=True)

    build(JAVA)
    agents, limits = ["cmd:java -cp build hu.iskola.Torony"], Limits(memory_mb=60)
    assert "-Xmx" in compare(agents, TOWER, games=1, out="run", limits=limits).first_faults[0].message
    build(JAVA.replace("pos 1 90", "pos 2 90"))
    with pytest.raises(InputError, match="the class Helper"):
        compare(agents, TOWER, out="run", limits=limits)


def test_a_missing_script_shows_pythons_own_error(cli):
    assert "can't open file" in cli("compare", program(sys.executable, "gone.py"), *SHORT, "--games", 1).out
