"""Stored games are never shown for an agent whose files have changed, and a killed run leaves nothing for good."""

import os
import sys
from pathlib import Path

import pytest
from compare.submissions import lay_out, python
from support import SANDBOX, program, wait_for

from polystack import InputError, Rules, compare

pytestmark = pytest.mark.slow

TOWER = Rules("tower", max_pieces=30)
BOT = """
import os, random, sys
DATA = os.path.join({folder!r}, "colu" + "mn.txt")

def choose(board, piece):
    with open("log.txt", "a") as log:
        print(piece, file=log)
    with open(DATA) as data:
        return int(data.read()) + {noise}, 0

if __name__ == "__main__":
    input()
    for item in sys.stdin:
        print("pos %d %d" % choose(None, item), flush=True)
"""
AGENTS = {"function": "bot.py:choose", "command": program(sys.executable, "bot.py"), "source": "bot.py"}
NOISES = {"repeatable": "0", "random": "random.SystemRandom().randrange(4)"}


def run(agent, *more, games=2):
    return compare([agent, *more], TOWER, games=games, out="run", workers=1, sandbox=SANDBOX)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("kind", AGENTS)
@pytest.mark.costly(every=3)
def test_a_data_file_that_the_source_does_not_name_is_watched_but_not_a_log(here, stored, kind, noise):
    lay_out(".", {"bot.py": BOT.format(folder=str(here), noise=NOISES[noise]), "column.txt": "1"})
    run(AGENTS[kind])
    lay_out(".", {"late.py": python()})
    run(AGENTS[kind], "late.py", games=3)
    before = stored("run")
    lay_out(".", {"column.txt": "2"})
    for _ in range(2):
        with pytest.raises(InputError, match=r"has changed.*column\.txt"):
            run(AGENTS[kind], games=4)
    assert stored("run") == before and len(before) == 6


def test_a_data_file_in_another_folder_is_noticed(tmp_path_factory):
    elsewhere = lay_out(tmp_path_factory.mktemp("elsewhere"), {"column.txt": "1"})
    lay_out(".", {"bot.py": BOT.format(folder=str(elsewhere), noise=0)})
    run(AGENTS["command"])
    lay_out(elsewhere, {"column.txt": "2"})
    with pytest.raises(InputError, match="plays a stored game differently"):
        run(AGENTS["command"])


def test_a_function_that_is_passed_as_an_object_is_watched_too():
    def choose(board, piece):
        return int(Path("column.txt").read_text()), 0

    lay_out(".", {"column.txt": "1"})
    run(choose)
    lay_out(".", {"column.txt": "2"})
    with pytest.raises(InputError, match=r"column\.txt"):
        run(choose)


def test_a_file_that_it_does_not_read_may_change(here):
    lay_out(".", {"bot.py": BOT.format(folder=str(here), noise=0), "column.txt": "1", "notes.txt": "Monday"})
    first = run(AGENTS["command"])
    lay_out(".", {"notes.txt": "Tuesday"})
    assert run(AGENTS["command"]).ranking == first.ranking


def test_any_file_of_a_listed_entrants_folder_counts():
    listing = f"anna = {{ folder = 'anna', agent = '''{AGENTS['command']}''' }}"
    lay_out(".", {"all.toml": listing, "anna/bot.py": BOT.format(folder="", noise=0), "anna/column.txt": "1"})
    run("all.toml")
    lay_out(".", {"anna/column.txt": "2"})
    with pytest.raises(InputError, match="one of its files is not the same"):
        run("all.toml")


def test_the_next_run_removes_the_scratch_folders_of_a_killed_one_but_not_of_a_living_one(here, start):
    lay_out(".", {"waits.py": python(before=f"open(f'{here.as_posix()}/{{os.getpid()}}.pid', 'w'); time.sleep(600)")})
    lay_out(".", {"bot.py": python(), "temp/other.txt": ""})
    options = ["--games", 1, "--max-pieces", 2, "--startup-time", 600]
    environment = os.environ | {"TMPDIR": str(here / "temp")}
    killed, living = (start("polystack", "compare", "waits.py", *options, env=environment) for _ in range(2))
    wait_for(lambda: len(list(here.glob("*.pid"))) == 2)
    killed.kill()
    killed.wait()
    assert len(list(here.glob("temp/polystack-work-*"))) == 2
    assert start("polystack", "compare", "bot.py", *options, env=environment).wait() == 0
    assert len(list(here.glob("temp/polystack-work-*"))) == 1 and living.is_running()
