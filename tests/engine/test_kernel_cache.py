"""The cache of machine code, and compiling that is not charged to an agent."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import POLYSTACK

import polystack
from polystack.agents.external.processes.limits import Limits

pytestmark = pytest.mark.slow

# A kernel in one file whose callee stands in another, in a subfolder. It compiles far faster than the real ones.
CALLEE = "from polystack.kernels.jit import helper\n@helper\ndef callee(): return {}\n"
CALLER = (
    "from polystack.kernels.core.callee import callee\nfrom polystack.kernels.jit import kernel\n"
    "@kernel\ndef caller(): return callee()\n"
)
CALL = "from polystack.kernels.caller import caller; print(caller(), len(caller.stats.cache_hits))"


def python(code, **environment):
    unset = {name: value for name, value in os.environ.items() if name not in ("POLYSTACK_CACHE", "NUMBA_CACHE_DIR")}
    run = subprocess.run([sys.executable, "-B", "-c", code], env=unset | environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


@pytest.fixture
def kernels(tmp_path):
    shutil.copytree(
        Path(polystack.__file__).parent, tmp_path / "polystack", ignore=shutil.ignore_patterns("__pycache__")
    )
    folder = tmp_path / "polystack/kernels"
    (folder / "core/callee.py").write_text(CALLEE.format(1))
    (folder / "caller.py").write_text(CALLER)
    return folder


@pytest.fixture
def environment(kernels, tmp_path):
    return {"PYTHONPATH": str(tmp_path), "POLYSTACK_CACHE": str(tmp_path / "cache")}


def test_a_command_says_that_it_compiles_unless_the_code_is_in_the_cache(tmp_path):
    environment = os.environ | {"POLYSTACK_CACHE": str(tmp_path), "POLYSTACK_QUIET": ""}
    command = [*POLYSTACK, "replay", Path(__file__).parents[1] / "data/replay-1.json"]
    said = [
        subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr for _ in range(2)
    ]
    assert [text.count("compiling for this processor") for text in said] == [1, 0]


def test_a_changed_callee_leaves_no_stale_cache(kernels, environment):
    assert [python(CALL, **environment) for _ in range(2)] == ["1 0", "1 1"]
    (kernels / "core/callee.py").write_text(CALLEE.format(2))
    assert python(CALL, **environment) == "2 0"


def test_a_damaged_file_costs_one_compilation_and_is_mended(environment, tmp_path):
    python(CALL, **environment)
    (file,) = (tmp_path / "cache").glob("*/*")
    whole = file.read_bytes()
    middle = len(whole) // 2
    zeroed = whole[:200] + bytes(4096) + whole[4296:]
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in (zeroed, flipped, b""):
        file.write_bytes(damaged)
        assert [python(CALL, **environment) for _ in range(2)] == ["1 0", "1 1"]


def test_kernels_run_where_nothing_can_be_written(kernels, tmp_path):
    blocked = kernels / "__pycache__"
    blocked.touch()  # a file in a folder's place stops even root
    no_user_cache = (
        f"import platformdirs, pathlib; platformdirs.user_cache_path = lambda *_, **__: pathlib.Path({str(blocked)!r})"
    )
    check = "from polystack.kernels.cache import cache_folder; print(cache_folder())"
    assert python(f"{no_user_cache}; {CALL}; {check}", PYTHONPATH=str(tmp_path)).split() == ["1", "0", "None"]


# Compiles a kernel before its third answer, or else a function of its own, and takes three seconds longer over that.
SLOW_TO_COMPILE = """
import sys, time
import numba, numpy
from numba.core import event
from polystack.kernels.core.supply import deal

class Slower(event.Listener):
    def on_start(self, compilation):
        if compilation.data["dispatcher"] is TARGET:
            time.sleep(3)

    def on_end(self, compilation):
        pass

TARGET = deal if OURS else numba.njit(lambda *_: 0)
event.register("numba:compile", Slower())

def choose(board, piece):
    global moves
    moves += 1
    if moves == 3:
        TARGET(1, 7, 0, 0, 0, *numpy.zeros((2, 1), numpy.int8))  # polystack itself never asks for these types
    return 1, 0

moves = 0
if __name__ == "__main__":
    input()
    for line in sys.stdin:
        print("pos %d %d" % choose(None, None), flush=True)
"""


@pytest.mark.parametrize(("ours", "end"), [(True, "limit"), (False, "timeout")])
@pytest.mark.costly(every=2)
def test_only_polystacks_own_compiling_is_free(cli, tmp_path, monkeypatch, ours, end):
    monkeypatch.setenv("POLYSTACK_CACHE", str(tmp_path / "cache"))
    (tmp_path / "bot.py").write_text(f"OURS = {ours}{SLOW_TO_COMPILE}")
    options = ["--max-pieces", 4, "--startup-time", 200, "--move-time", 2, "--json"]
    run = cli("judge", *options, "--", sys.executable, tmp_path / "bot.py")
    assert run.json["games"][0]["end"] == end
    assert ("was not counted as its time" in run.err) == ours


@pytest.mark.costly
def test_a_hosted_agent_is_not_charged_for_it_either(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYSTACK_CACHE", str(tmp_path / "cache"))
    (tmp_path / "bot.py").write_text(f"OURS = True{SLOW_TO_COMPILE}")
    rules = polystack.Rules("tower", max_pieces=4)
    result = polystack.compare([f"{tmp_path}/bot.py:choose"], rules, games=1, workers=1, limits=Limits(200, 2))
    assert result.first_faults == []


def test_after_compiling_ahead_the_usual_commands_compile_nothing(tmp_path):
    ahead = subprocess.run([*POLYSTACK, "--compile"], capture_output=True, text=True)
    assert ahead.returncode == 0 and "compiling best for the tower (2 of" in ahead.stderr
    calls = [
        ["player"],
        ["play", "--max-pieces", "9", "--record", str(tmp_path / "game.json")],
        ["replay", str(tmp_path / "game.json")],
        ["compare", "best", "greedy", "ctr1", "--rules", "tower", "--games", "2"],
        ["compare", "best", "bcts", "ctr4", "ctr1", "--rules", "farady", "--games", "2", "--max-pieces", "9"],
    ]
    script = f"""
from numba.core import event
from polystack.cli.main import main
with event.install_recorder("numba:compile") as compiled:
    for call in {calls!r}:
        try:
            main(call)
        except SystemExit as leaving:
            assert not leaving.code
assert not compiled.buffer, compiled.buffer[0][1].data
"""
    run = subprocess.run([sys.executable, "-c", script], input="start 10\nitem o\n", capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
