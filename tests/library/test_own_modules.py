"""Agents of different folders in one process, each with modules of the same names."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import polystack
from polystack import Board, InputError, Rules

RULES = Rules(max_pieces=3)
BOTS = {
    "at the top": "from helpers import COLUMN\ndef choose(board, piece): return COLUMN, 0",
    "in the move": "def choose(board, piece):\n    import helpers\n    return helpers.COLUMN, 0",
    "by importlib": "import importlib\ndef choose(board, piece): return importlib.import_module('helpers').COLUMN, 0",
    "in a package": "def choose(board, piece):\n    from tools.deep import COLUMN\n    return COLUMN, 0",
    "through another": "import middle\ndef choose(board, piece): return middle.COLUMN, 0",
    "by a pickle": "import pickle\nX = pickle.loads(b'chelpers\\nCOLUMN\\n.')\ndef choose(board, piece): return X, 0",
    "on its own path": (
        "import pathlib, sys\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\n"
        "def choose(board, piece):\n    import inner\n    return inner.COLUMN, 0"
    ),
}


def write_student(folder, column, bot):
    files = dict.fromkeys(["helpers.py", "tools/deep.py", "lib/inner.py"], f"COLUMN = {column}")
    for name, text in (files | {"tools/__init__.py": "", "middle.py": "from helpers import *", "bot.py": bot}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return f"{folder}/bot.py:choose"


def column_of(agent):
    return agent.choose(Board(RULES), "o").column


@pytest.mark.parametrize("bot", BOTS)
def test_each_agent_uses_its_own(tmp_path, bot):
    agents = [
        polystack.load_agent(write_student(tmp_path / name, n, BOTS[bot]), RULES) for n, name in enumerate("ab", 1)
    ]
    assert [column_of(agent) for agent in agents * 3] == [1, 2] * 3
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(column_of, agents * 50)) == [1, 2] * 50


@pytest.mark.parametrize("path_is_restored", [False, True])
def test_a_missing_module_is_not_borrowed(tmp_path, path_is_restored):
    polystack.load_agent(write_student(tmp_path / "a", 1, BOTS["at the top"]), RULES)
    if path_is_restored:
        saved = list(sys.path)
        polystack.load_agent(write_student(tmp_path / "c", 3, BOTS["at the top"]), RULES)
        sys.path[:] = saved
    other = write_student(tmp_path / "b", 2, BOTS["at the top"])
    (tmp_path / "b/helpers.py").unlink()
    with pytest.raises(InputError, match="No module named 'helpers'"):
        polystack.load_agent(other, RULES)


def test_a_module_is_found_in_the_working_folder_of_the_moment(tmp_path, monkeypatch):
    agents = []
    for column, name in enumerate("ab", 1):
        write_student(tmp_path / name, column, BOTS["in the move"])
        monkeypatch.chdir(tmp_path / name)
        agents.append(polystack.load_agent("bot:choose", RULES))
    assert [column_of(agent) for agent in agents] == [1, 2]


def test_an_agent_object_and_an_agent_that_calls_another_use_their_own(tmp_path):
    inner = write_student(tmp_path / "a", 1, BOTS["in the move"])
    outer = f"""
import polystack
class Outer(polystack.Agent):
    def choose(self, board, piece):
        theirs = polystack.load_agent({inner!r}, self.rules).choose(board, piece).column
        import helpers
        return helpers.COLUMN + theirs, 0
choose = Outer("outer", polystack.Rules(max_pieces=3))
"""
    game = polystack.Game(RULES, sequence="o")
    polystack.play(write_student(tmp_path / "b", 4, outer), game)
    assert game.board.heights.tolist()[3:7] == [0, 2, 2, 0]


@pytest.mark.slow
def test_the_application_keeps_its_own_module_and_shares_one_that_is_the_agents_too(tmp_path):
    for column, name in enumerate("ab", 1):
        write_student(tmp_path / name, column, BOTS["in the move"])
    (tmp_path / "b/random.py").write_text("raise SystemExit('a file hid a library')")
    (tmp_path / "a/main.py").write_text(
        "import helpers, polystack\n"
        "helpers.COLUMN = 7\n"
        "for name in ('bot.py:choose', '../b/bot.py:choose') * 2:\n"
        "    print(polystack.load_agent(name).choose(polystack.Board(polystack.Rules()), 'o').column)\n"
        "    import helpers as again\n"
        "    assert again is helpers\n"
    )
    run = subprocess.run([sys.executable, "main.py"], cwd=tmp_path / "a", capture_output=True, text=True)
    assert run.stdout.split() == ["7", "2", "7", "2"], run.stderr
