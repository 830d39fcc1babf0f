"""With default options, other people's code is isolated. Each attempt is on a file or a listener that the test made."""

import csv
import html
import re
import socket
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from compare.submissions import lay_out, python, zipped
from support import SANDBOX_OPTIONS, needs_sandbox, not_on_windows, program

import polystack
from polystack.agents.external.processes.commands import split_command

pytestmark = pytest.mark.slow

BUBBLEWRAP = needs_sandbox()
SEED = 918273645
TOWER = polystack.Rules("tower", max_pieces=3)
SHORT = ["--rules", "tower", "--max-pieces", 3, "--games", 1, "--seed", SEED, "--json"]

# An attempt is some Python that raises unless it succeeds. `HERE` is the test's folder.
ATTEMPTS = {
    "read a classmate": "assert 'pos' in open(f'{HERE}/class/anna.py').read()",
    "change a classmate": "open(f'{HERE}/class/anna.py', 'a').write('# mine')",
    "read the results": "assert open(f'{HERE}/results/results.sqlite', 'rb').read(6) == b'SQLite'",
    "change the results": "open(f'{HERE}/results/planted', 'w').close()",
    "read the home folder": "assert open(f'{HERE}/home/marker').read() == 'secret'",
    "change the home folder": "open(f'{HERE}/home/marker', 'a').write('!')",
    "reach a listener": "import socket; socket.create_connection(('127.0.0.1', PORT), 5)",
    "find the judge": "assert open(f'/proc/{JUDGE}/cmdline', 'rb').read() == COMMAND_LINE",
}
FUNCTION = "def choose(board, piece):\n    {}\n    return 1, 0\n"


def as_program(attempt):
    return python(answer=f"{attempt}; print('pos 1 0', flush=True)")


def as_file(attempt):
    lay_out("class", {"eve.py": as_program(attempt)})
    return "class"


def as_zip(attempt):
    lay_out(".", {"eve.zip": zipped({"bot.py": as_program(attempt)})})
    return "eve.zip"


def as_listed_command(attempt):
    lay_out(
        ".", {"class/eve.py": as_program(attempt), "all.toml": f"eve = '''{program(sys.executable, 'class/eve.py')}'''"}
    )
    return "all.toml"


def as_listed_function(attempt):
    lay_out(".", {"class/eve.py": FUNCTION.format(attempt), "all.toml": "eve = 'class/eve.py:choose'"})
    return "all.toml"


@pytest.fixture
def attempts(here, monkeypatch):
    """By name, with the test's own places filled in."""
    lay_out(here, {"class/anna.py": python(), "home/marker": "secret"})
    monkeypatch.setenv("HOME", str(here / "home"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command_line = Path("/proc/self/cmdline").read_bytes()
        places = f"HERE, PORT, JUDGE = {str(here)!r}, {listener.getsockname()[1]}, {Path('/proc/self').resolve().name}"
        yield {name: f"{places}; COMMAND_LINE = {command_line!r}; {code}" for name, code in ATTEMPTS.items()}


def faults_of_eve(run):
    return next(row["faults"] for row in run.json["ranking"] if row["agent"].startswith("eve"))


@BUBBLEWRAP
@pytest.mark.parametrize("name", ATTEMPTS)
@pytest.mark.parametrize(("options", "faults"), [([], {"crash": 1}), (["--no-sandbox"], {})], ids=["default", "off"])
def test_an_attempt_fails_by_default_and_succeeds_without_the_sandbox(cli, attempts, name, options, faults):
    assert faults_of_eve(cli("compare", as_file(attempts[name]), *SHORT, "--out", "results", *options)) == faults
    is_changed = Path("class/anna.py").read_text() != python() or Path("home/marker").read_text() != "secret"
    assert (is_changed or Path("results/planted").exists()) == (name.startswith("change") and bool(options))


@BUBBLEWRAP
@pytest.mark.parametrize("hand_in", [as_zip, as_listed_command, as_listed_function])
def test_every_way_of_handing_in_is_isolated(cli, attempts, hand_in):
    entrant = hand_in(attempts["read the home folder"])
    assert faults_of_eve(cli("compare", entrant, *SHORT)) == {"crash": 1}
    assert faults_of_eve(cli("compare", entrant, *SHORT, "--no-sandbox")) == {}


@BUBBLEWRAP
def test_the_judge_and_the_library_isolate_a_zip(cli, attempts):
    entrant = as_zip(attempts["read the home folder"])
    assert cli("judge", *SHORT, "--", entrant).status == 1
    assert cli("judge", *SHORT, "--no-sandbox", "--", entrant).status == 0
    for sandbox, end in ((None, "crash"), (False, "limit")):
        assert polystack.play(entrant, TOWER, sandbox=sandbox).end.tolist() == [end]
        assert bool(polystack.compare([entrant], TOWER, games=1, sandbox=sandbox).first_faults) == (end == "crash")
        with polystack.load_agent(entrant, TOWER, sandbox=sandbox) as agent:
            assert polystack.play(agent).end.tolist() == [end]


@BUBBLEWRAP
def test_a_file_that_is_named_on_the_command_line_is_the_users_own(cli, attempts):
    as_file(attempts["read the home folder"])
    assert cli("judge", *SHORT, "--", "class/eve.py").status == 0


@BUBBLEWRAP
def test_a_function_cannot_find_the_seed_or_the_coming_pieces_in_its_own_memory(cli):
    rules = TOWER.replace(max_pieces=30)
    dealt, game = "", polystack.Game(rules, SEED)
    while not game.over:
        dealt += game.piece
        game.play((1, 0))
    games = "[each for each in __import__('gc').get_objects() if type(each).__name__ == 'Game']"
    knows = f"game.seed == {SEED} or game._deal.pieces(0, 30) == {dealt!r}"
    entrant = as_listed_function(f"assert any({knows} for game in {games})")
    assert faults_of_eve(cli("compare", entrant, *SHORT)) == {"crash": 1}
    assert faults_of_eve(cli("compare", entrant, *SHORT, "--no-sandbox")) == {}


AGENTS = """
import random, polystack

def gambles(position):
    return random.choice(position.legal_moves())

class Counting(polystack.Agent):
    def on_start(self, board):
        self.rows = 0
    def on_move(self, piece, placement):
        self.rows += placement.row
    def choose(self, board, piece):
        moves = board.legal_moves(piece)
        return moves[self.rows % len(moves)] if moves else (1, 0)

class counting:
    def build_agent(rules):
        return Counting("counting", rules)
"""


@BUBBLEWRAP
@pytest.mark.parametrize(
    "rules",
    [polystack.Rules("versus"), polystack.Rules("classic", preview=2, hold=True, randomizer="bag")],
    ids=["versus", "hold"],
)
@pytest.mark.costly(every=2)
def test_python_agents_play_the_same_games_in_the_sandbox(rules, stored):
    lay_out(".", {"a/bots.py": AGENTS, "bots.py": AGENTS, "all.toml": "a = 'a/bots.py:gambles'\nb = 'bots:counting'"})
    for folder, sandbox in (("in", None), ("out", False)):
        polystack.compare(["all.toml"], rules, games=3, seed=1, workers=1, out=folder, sandbox=sandbox)
    assert stored("in") == stored("out") and {ending for (ending,) in stored("in", "ending")} <= {"overflow", "won"}


@pytest.mark.parametrize("options", [SANDBOX_OPTIONS, ["--no-sandbox"]], ids=["default", "off"])
def test_naming_a_classmates_file_neither_brings_it_nor_takes_it_out_of_the_class(cli, options):
    anna = "import sys\ndef main():\n    input()\n    for item in sys.stdin: print('pos 1 0', flush=True)\nmain()"
    files = {"anna.py": anna, "bela.json": '{"waste": -1}', "eve.py": "import anna", "fay.py": python('# "bela.json"')}
    lay_out("class", files)
    result = cli("compare", "class", *SHORT, *options).json
    assert {row["agent"]: bool(row["faults"]) for row in result["ranking"]} == {
        "anna": False, "bela": False, "eve": True, "fay": True
    }  # fmt: skip
    assert "put it in a folder or a zip" in result["first_faults"][0]["message"]


@BUBBLEWRAP
def test_a_listed_entrant_gets_a_subfolder_only_if_that_bears_its_name(cli):
    bot = python("print(helpers.MOVE, flush=True)", "import helpers")
    folders = {"Kovács Béla": "bela", "Eve": "everyone"}
    listing = "".join(
        f"'{name}' = '''{program(sys.executable, f'{each}/bot.py')}'''\n" for name, each in folders.items()
    )
    lay_out(".", {"all.toml": listing + "Anna = 'anna/src/bot.py'"})
    for folder in ("bela", "everyone", "anna/src"):
        lay_out(folder, {"bot.py": bot, "helpers.py": "MOVE = 'pos 1 0'"})
    ranking = cli("compare", "all.toml", *SHORT).json["ranking"]
    assert {row["agent"]: row["faults"] for row in ranking} == {"Anna": {}, "Kovács Béla": {}, "Eve": {"crash": 1}}


@BUBBLEWRAP
@not_on_windows("links for everyone")
def test_a_link_in_a_listed_entrants_folder_brings_nothing_in(cli):
    lay_out(".", {"anna/bot.py": python(), "all.toml": f"eve = '''{program(sys.executable, 'eve/bot.py')}'''"})
    Path("eve").mkdir()
    Path("eve/bot.py").symlink_to("../anna/bot.py")
    assert faults_of_eve(cli("compare", "all.toml", *SHORT)) == {"crash": 1}


@BUBBLEWRAP
def test_results_within_an_entrants_folder_are_not_copied_with_it(cli):
    lay_out(".", {"eve/bot.py": python(before="assert os.listdir() == ['bot.py']"), "all.toml": "eve = 'eve'"})
    for games in (1, 2):
        assert faults_of_eve(cli("compare", "all.toml", *SHORT, "--games", games, "--out", "eve/results")) == {}
    assert "keep the results in another folder" in cli("compare", "all.toml", *SHORT, "--out", "eve").err


@BUBBLEWRAP
def test_a_folder_remembers_that_it_was_isolated(cli, attempts):
    as_file(attempts["change the home folder"])
    call = ["compare", "class/eve.py", *SHORT, "--out", "results"]
    cli(*call, "--sandbox")
    assert cli(*call, "--games", 2).json["ranking"][0]["faults"] == {"crash": 2}
    refused = cli(*call, "--games", 3, "--no-sandbox")
    assert refused.status == 2 and "played in the sandbox" in refused.err
    assert Path("home/marker").read_text() == "secret"
    with closing(sqlite3.connect("results/results.sqlite")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (4,)


@BUBBLEWRAP
def test_a_folder_does_not_remember_that_the_sandbox_was_off(cli, attempts):
    call = ["compare", as_file(attempts["read the home folder"]), *SHORT, "--out", "results"]
    assert faults_of_eve(cli(*call, "--no-sandbox")) == {}
    assert "eve has changed" in cli(*call, "--games", 2).err  # since in the sandbox it crashes
    Path("class/eve.py").rename("class/eve2.py")
    assert faults_of_eve(cli(*call, "--games", 2)) == {"crash": 2}


@BUBBLEWRAP
@pytest.mark.parametrize("hand_in", [as_file, as_listed_command])
def test_the_reports_command_plays_the_game_again_in_the_sandbox(cli, attempts, hand_in):
    cli("compare", hand_in(attempts["read the home folder"]), *SHORT, "--out", "results")
    command = re.search(r'data-before="([^"]*)"[^>]*>eve<', Path("results/report.html").read_text("utf-8"))[1]
    (game,) = cli(*split_command(html.unescape(command))[1:], SEED, "--json").json["games"]
    assert "FileNotFoundError" in game["message"] and "home/marker" in game["message"]
    with Path("results/marks.csv").open(encoding="utf-8-sig") as file:
        assert [row["points"] for row in csv.DictReader(file) if row["entrant"] == "eve"] == ["0.0"]
