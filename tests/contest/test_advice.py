"""What the judge tells a pupil beside the verdict, and a saved dialogue as the next game's pieces."""

import json
from pathlib import Path

import psutil
import pytest
from compare.submissions import EXAMPLE, lay_out, python

import polystack
from polystack.agents.external.processes.process_tree import ProcessTree

IMPATIENT = ["--startup-time", 0, "--move-time", 1]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_fault_comes_with_its_likely_cause_and_standard_error(cli):
    lay_out(".", {"bot.py": python("print('my column is 0', file=sys.stderr); print('pos 0 0', flush=True)")})
    out = cli("judge", "--", "bot.py").out
    assert "likely cause: It seems to count columns from 0" in out and "my column is 0" in out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "said", "not_said"),
    [
        (
            "import sys\nfor item in sys.stdin.readlines()[1:]: print('pos 1 0', flush=True)",
            "reads all its input",
            "flush",
        ),
        (python("print('pos 1 0')", "sys.stdout = open(1, 'w')"), "flush", "reads all its input"),
    ],
    ids=["reads ahead", "does not flush"],
)
def test_reading_all_the_input_first_is_told_from_not_flushing(cli, bot, said, not_said):
    lay_out(".", {"bot.py": bot})
    result = cli("judge", *IMPATIENT, "--json", "--", "bot.py").json
    for text in (result["games"][0]["message"], *result["causes"]):
        assert said in text and not_said not in text


@pytest.mark.slow
@pytest.mark.parametrize(("turn", "is_named"), [("-degrees % 360", True), ("degrees", False)])
def test_turning_clockwise_is_recognised(cli, turn, is_named):
    lay_out(".", {"bot.py": EXAMPLE.replace("left + 1, degrees,", f"left + 1, {turn},")})
    assert ("turn pieces clockwise" in cli("judge", "--max-pieces", 60, "--seed", 1, "--", "bot.py").out) == is_named


def test_a_height_has_the_baselines_beside_it(cli):
    lay_out(".", {"bot.py": python()})
    rules = polystack.Rules("tower", max_pieces=50)
    greedy, best = (polystack.play(name, rules, games=2, seed=3).height.mean() for name in ("greedy", "best"))
    out = cli("judge", "--max-pieces", 50, "--games", 2, "--seed", 3, "--", "bot.py").out
    assert f"on the same pieces: greedy {greedy:.1f}, best {best:.1f}" in out


@pytest.mark.parametrize(
    "options", [[], ["--preview", 3], ["--preview", 2, "--hold"]], ids=["plain", "preview", "hold"]
)
def test_a_saved_dialogue_deals_the_same_pieces_again(cli, options):
    answer = "print('item o, start 4', file=sys.stderr); print('pos 1 0', 'hold' * ('hold' in item and item[5] in 'sz'), flush=True)"  # noqa: E501
    lay_out(".", {"bot.py": python(answer)})
    first = ["--width", 7, "--seed", 5, "--dialogue", "said.txt", "--record", "a.json"]
    for more in (first, ["--sequence", "said.txt", "--record", "b.json"]):
        assert cli("judge", *options, "--max-pieces", 30, *more, "--json", "--", "bot.py").status == 0
    played, again = (json.loads(Path(name).read_text()) for name in ("a.json", "b.json"))
    assert (again["moves"], again["rules"]) == (played["moves"], played["rules"])


class Member:
    """A process as macOS and Windows report it: with no time for the children that have ended."""

    def __init__(self, seconds):
        self.seconds = seconds
        self.is_alive = True

    def is_running(self):
        return self.is_alive

    def cpu_times(self):
        return psutil.Process().cpu_times()._replace(user=self.seconds, system=0, children_user=0, children_system=0)


def test_children_that_have_ended_still_count_where_the_system_forgets_them():
    tree = ProcessTree(psutil.Process().pid)
    parent = Member(1)
    for _ in range(3):
        child = Member(2)
        tree._members = {parent, child}
        tree.cpu_seconds()
        child.is_alive = False
    assert tree.cpu_seconds() == 7
