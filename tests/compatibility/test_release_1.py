"""What release 1.0.0 answered and stored, from tests/data/release-1. `calls.py` tells how that was made.

`best` may grow stronger. Where it has, its results are left out here, and its stored games must be refused.
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from compatibility import calls

import polystack

pytestmark = pytest.mark.slow

RELEASE = Path(__file__).parents[1] / "data/release-1"
RESULTS = json.loads((RELEASE / "results.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def among_the_agents(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASE / "agents", tmp_path / "agents"))
    monkeypatch.setenv("PYTHON", sys.executable)  # for player.bat, which is what ./player means on Windows
    shutil.copy(RELEASE / "replay.json", "replay.json")


def assert_same(found, expected):
    """To the last digits of a float, which differ between mathematics libraries. Keys may have been added."""
    if isinstance(expected, dict):
        assert [key for key in found if key in expected] == list(expected)
        if "notes" in expected:
            found = found | {"notes": [note for note in found["notes"] if not note.startswith("All are tied")]}
        if "tied_with" in expected and found["low"] == found["high"]:  # corrected: equal scores were given an interval
            expected = expected | dict.fromkeys(["low", "high"], expected["mean"])
        if "summary" in expected:  # an agent may have come to play more rule sets
            found = found | {"rules": found["rules"][: len(expected["rules"])]}
        found, expected = [found[key] for key in expected], list(expected.values())
    if isinstance(expected, list):
        for ours, theirs in zip(found, expected, strict=True):
            assert_same(ours, theirs)
    else:
        assert found == (pytest.approx(expected, rel=1e-9) if isinstance(expected, float) else expected)


def stored_in(name):
    Path(name).mkdir()
    shutil.copy(RELEASE / f"{name}.sqlite", Path(name, "results.sqlite"))
    return name


@pytest.mark.parametrize("command", [command for command in calls.COMMANDS if not command.startswith("compare")])
def test_a_command_gives_the_same_json(cli, command):
    assert_same(calls.without_speed(cli(*calls.with_json(command)).json), RESULTS["commands"][command])
    written, released = (path.read_bytes().split(b",", 1)[1] for path in (Path("replay.json"), RELEASE / "replay.json"))
    assert written == released  # after the format's number


def test_the_library_gives_the_same_results():
    assert_same(calls.library_results(), RESULTS["library"])


def test_the_environments_give_the_same_arrays():
    assert calls.environment_results() == RESULTS["environments"]


@pytest.mark.parametrize("name", calls.COMPARISONS)
@pytest.mark.costly(every=2)
def test_a_store_resumes_with_every_kind_of_agent_to_the_same_json(cli, name):
    command = f"{calls.COMPARISONS[name]} --games 5"
    run = cli(*calls.with_json(command), "--out", stored_in(name))
    assert {"clearing": "45 of 75", "tower": "54 of 90"}[name] in run.err and "earlier release" not in run.err
    assert_same(run.json, RESULTS["commands"][command])


@pytest.mark.parametrize(
    ("agent", "file", "old", "new"),
    [
        ("weights.json", "weights.json", "25", "5"),
        ("bots.py:choose", "helpers.py", "5", "25"),
        ("cmd:./player", "player", "pos 1", "pos 2"),
    ],
)
def test_a_store_still_refuses_a_changed_agent(cli, agent, file, old, new):
    Path(file).write_bytes(Path(file).read_bytes().replace(old.encode(), new.encode()))
    run = cli("compare", agent, "--height", 6, "--out", stored_in("clearing"))
    assert run.status == 2 and "has changed" in run.err


def test_a_store_refuses_a_best_that_has_grown_stronger(cli):
    run = cli(*calls.STORED_COMPARISONS["clearing"].split(), "--out", stored_in("clearing"))
    assert run.status == 2 and "best has changed" in run.err


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="a function's digest holds its bytecode, here that of 3.11")
def test_a_store_of_functions_and_objects_resumes(caplog):
    folder = stored_in("objects")
    with pytest.raises(polystack.InputError, match="has changed"):
        polystack.compare({"function": lambda board, piece: (1, 0)}, calls.SMALL, out=folder)
    assert_same(
        polystack.compare(calls.objects(), calls.SMALL, games=5, out=folder).to_json(), RESULTS["library"]["compare"]
    )
    assert not caplog.records
    with closing(sqlite3.connect(Path(folder, "results.sqlite"))) as db:
        assert db.execute("SELECT count(*) FROM games").fetchone() == (20,)
    with pytest.raises(polystack.InputError, match="has changed"):  # from now on it can be checked
        polystack.compare({"function that reads rules": calls.lowest}, calls.SMALL, out=folder)
