"""The promises of docs/architecture.md that a test can hold."""

import ast
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from numba.core.compiler_lock import global_compiler_lock

import polystack
from polystack.arena.running.executors import in_background

PACKAGE = Path(polystack.__file__).parent
LAST_SETTING = "    def __init__(self, name: str = "
NEW_SETTING = '    garbage: int = Number("Rows to start with.", 0, 9, default=0).as_field()\n'
USES_OF_THE_NEW_SETTING = """
import json
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import gymnasium, pytest
import polystack, polystack.gym
from polystack.cli.main import main
from polystack.game.rules import rules_to_json
from polystack.web.session import messages
from polystack.web.boards.roster import Roster
from polystack.web.server.threads import ThreadWorker
from polystack.web.session.setups import Offer

def run(*arguments):
    with redirect_stdout(StringIO()) as out, pytest.raises(SystemExit) as leaving:
        main(arguments)
    return leaving.value.code or 0, out.getvalue()

usual, changed = polystack.Rules(), polystack.Rules(garbage=3)
assert (usual.garbage, changed.replace(width=5).garbage, "garbage 3" in str(changed)) == (0, 3, True)
assert "garbage" not in rules_to_json(usual) and rules_to_json(changed)["garbage"] == 3
with pytest.raises(polystack.InputError, match="garbage must be"):
    polystack.Rules(garbage=10)

for command in ("serve", "player", "judge", "play", "compare", "train", "lifetime"):
    assert "--garbage" in run(command, "--help")[1], command

assert gymnasium.make("polystack/Tower-v0", garbage=3).rules.garbage == 3
assert gymnasium.make_vec("polystack/Tower-v0", 2, garbage=3).rules.garbage == 3

offer = Offer(usual, Roster([], usual, ThreadWorker))
assert offer.read({"garbage": "3"}).rules == changed and messages._settings(changed)["garbage"] == 3

for rows in ("0", "3"):
    run("play", "--agent", "ctr1", "--garbage", rows, "--record", "game.json")
    assert json.loads(run("replay", "game.json", "--json")[1])["rules"].get("garbage", 0) == int(rows)
    assert run("compare", "ctr1", "--games", "2", "--garbage", rows, "--out", rows)[0] == 0
assert "--garbage 3" in Path("3/report.html").read_text("utf-8")
assert run("compare", "ctr1", "--out", "3")[0] == run("compare", "ctr1", "--garbage", "3", "--out", "0")[0] == 2
"""


# Asking which game it is: by a family's name or class, by whether it has a top, or by one of a family's yes-or-no answers.
FAMILY_TEST = re.compile(
    r"rules\.clears|if .*rules\.height( is|:| else)|rules\.name (==|!=|in) [\"(]|isinstance\([\w.]*family"
    r"|\.rules (===|!==) \"|family\.(has_opponent|can_be_lost|runs_in_kernels)"
)


def source_files(*endings):
    return [path for path in PACKAGE.rglob("*") if path.suffix in endings]


def lines_matching(pattern, *endings, outside):
    paths = [path for path in source_files(*endings) if not path.relative_to(PACKAGE).as_posix().startswith(outside)]
    lines = [(path, line.strip()) for path in paths for line in path.read_text("utf-8").splitlines()]
    return [f"{path.relative_to(PACKAGE)}: {line}" for path, line in lines if pattern.search(line)]


def test_few_lines_ask_which_family_the_rules_are():
    found = lines_matching(FAMILY_TEST, ".py", ".js", ".html", outside=("game/families/", "kernels/"))
    assert 0 < len(found) <= 20, "\n".join(found)


def test_no_private_member_of_a_game_or_a_board_is_used_outside_their_layer():
    game = polystack.Game()
    names = {name for each in (game, game.board) for name in dir(each) if re.fullmatch("_[a-z].*[a-z]", name)}
    private = re.compile(rf"(?<!\bself)(?<!super\(\))\.({'|'.join(names)})\b")
    assert len(names) > 5 and lines_matching(private, ".py", outside="game/") == []


def test_no_folder_has_more_than_15_source_files():
    folders = Counter(path.parent for path in source_files(".py", ".js", ".ts", ".css", ".html", ".jinja"))
    assert {str(folder): count for folder, count in folders.items() if count > 15} == {}


@pytest.mark.slow
def test_no_class_name_is_defined_twice():
    trees = [ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")]
    names = Counter(
        node.name.lstrip("_") for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)
    )
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.slow
def test_a_new_setting_takes_one_line(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "polystack", ignore=shutil.ignore_patterns("__pycache__"))
    rules = tmp_path / "polystack/game/rules.py"
    rules.write_text(rules.read_text("utf-8").replace(LAST_SETTING, NEW_SETTING + LAST_SETTING), "utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "NO_COLOR": "1", "TERM": "dumb"}
    command = [sys.executable, "-c", USES_OF_THE_NEW_SETTING]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_a_board_under_new_rules_does_not_wait_for_another_threads_compiling():
    """The page's event loop places pieces while agents compile."""
    polystack.Board(polystack.Rules()).place("o", (1, 0))
    with global_compiler_lock:
        assert in_background(lambda: polystack.Board(polystack.Rules(width=13)).place("o", (1, 0))).result(60) == 0


@pytest.mark.parametrize(
    "command", ["serve", "player", "judge", "play", "compare", "train", "lifetime", "replay", "agents", "export"]
)
def test_help_shows_flags_and_arguments_as_they_are_typed(cli, command):
    run = cli(command, "--help")
    assert run.status == 0 and "Usage" in run.out
    assert not any(mark in run.out for mark in ("<bool>", "<list", "<str>", "<path>", "{", "...]...", "}..."))
