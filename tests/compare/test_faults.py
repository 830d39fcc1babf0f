"""Agents that misbehave, and runs that are cut short."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BARE_PYTHON, CTRL_C, KILL, is_gone, not_on_windows, program, stop, wait_for

from polystack.agents.external.hosting.guest_protocol import parse_reply
from polystack.agents.external.processes.limits import Limits
from polystack.arena.compare import compare
from polystack.arena.comparing.schedule import play_all
from polystack.arena.running.executors import Executor
from polystack.errors import InputError
from polystack.game.rules import Rules

pytestmark = pytest.mark.slow

TOWER = Rules("tower", max_pieces=6)
START = "import os, subprocess, sys, time\nsay = lambda text: os.write(1, text)\ninput()\n"
ANSWER = r"for item in sys.stdin: say(b'pos 1 0\n')"
PROGRAMS = {  # what follows the start line, and the verdict that it earns
    "plain": (ANSWER, None),
    "crlf": (r"for item in sys.stdin: say(b'pos 1 0\r\n')", None),
    "noisy": (f"sys.stderr.write('x' * 3_000_000)\n{ANSWER}", None),
    "hangs": (r"input(); say(b'pos 1 0\n'); time.sleep(600)", "timeout"),
    "exits": (r"input(); say(b'pos 1 0\n'); sys.exit('oops')", "crash"),
    "aborts": ("os.abort()", "crash"),
    "floods": (r"while True: say(b'y\n' * 1000)", "malformed"),
    "floods-one-line": ("while True: say(b'x' * 1000)", "malformed"),
    "chats": (r"input(); say(b'hello\n'); input()", "malformed"),
    "off-the-board": (r"input(); say(b'pos 99 0\n'); input()", "illegal"),
}
BOTS = """
import os, random
from helpers import COLUMN

def steady(board, piece):
    print("thinking")
    return COLUMN, 0

def gambles(board, piece):
    return random.choice(board.legal_moves(piece))

def dies(board, piece):
    return os._exit(7) if board.pieces == 2 else (1, 0)

def hangs(board, piece):
    open("hanging", "w").close()
    return sum(range(10**15))  # never lets go of the interpreter lock
"""
# Runs the command, but stalls before the commit that would pass 1,000 games, and notes how many were committed.
STALLING = """
import os, time
from pathlib import Path
from polystack.arena.comparing.store import Store
from polystack.cli.main import main

add, written = Store.add, 0

def then_stall(batches):
    global written
    committed = written
    for entry, results in batches:
        yield entry, results
        written += len(results.games)
    if written > 1000:
        Path("count").write_text(str(committed))
        os.rename("count", "committed")
        time.sleep(600)

Store.add = lambda store, batches: add(store, then_stall(batches))
main()
"""


def write_program(name, body):
    Path(name).write_text(f"{START}{body}\n")
    return program(*BARE_PYTHON, name)


@pytest.fixture
def bots():
    Path("bots.py").write_text(BOTS)
    Path("helpers.py").write_text("COLUMN = 1\n")


def test_thirty_programs_each_get_their_verdict():
    agents = {
        f"{kind} {n}": write_program(f"{kind}{n}.py", body) for kind, (body, _) in PROGRAMS.items() for n in "123"
    }
    result = compare(agents, TOWER, games=2, workers=4, limits=Limits(move_seconds=1.5))
    assert len(result.ranking) == 30
    for row in result.ranking:
        verdict = PROGRAMS[row.agent.split()[0]][1]
        assert row.faults == ({verdict: 2} if verdict else {}), row.agent
    assert not any(row.faults for row in result.ranking[:9])
    assert any("oops" in fault.message for fault in result.first_faults if fault.agent == "exits 1")


def test_a_program_that_always_hangs_forfeits_after_three_games(stored):
    agent = write_program("hangs.py", "open('starts', 'a').write('x'); time.sleep(600)")
    result = compare([agent], TOWER, games=500, workers=3, out="run", limits=Limits(0, 0.3))
    assert result.ranking[0].faults == {"timeout": 500}
    assert len(Path("starts").read_text()) <= 3
    assert sum("not played" in message for (message,) in stored("run", "message")) == 497


@pytest.mark.parametrize("games", [2, 10])
@pytest.mark.costly(every=2)
def test_timeouts_that_come_in_together_end_the_run(games, monkeypatch):
    collect = Executor.collect

    def collect_all(executor):
        finished = []
        while executor.pending:
            finished += collect(executor)
        assert finished, "it waits for games that no one plays"
        return finished

    def in_step(executor, *arguments):
        executor.collect = lambda: collect_all(executor)
        play_all(executor, *arguments)

    monkeypatch.setattr("polystack.arena.run.play_all", in_step)
    result = compare(
        [write_program("hangs.py", "time.sleep(600)")], TOWER, games=games, workers=2, limits=Limits(0, 0.3)
    )
    assert result.ranking[0].faults == {"timeout": games}


def test_a_python_agent_that_kills_or_hangs_its_worker_loses_only_that_game(bots):
    agents = ["bots.py:dies", "bots.py:hangs", "bots.py:steady"]
    result = compare(agents, TOWER, games=1, workers=1, limits=Limits(1, 1))
    assert [row.faults for row in result.ranking] == [{}, {"crash": 1}, {"timeout": 1}]
    assert "move 3: the agent's process exited with status 7" in result.first_faults[0].message


def test_no_move_of_a_long_quick_game_is_lost_when_the_worker_dies(bots):
    late = """
import os
def choose(board, piece):
    if board.pieces == 2500:
        os._exit(7)
    return 1, 0
"""
    Path("late.py").write_text(late)
    result = compare(["late.py:choose"], TOWER.replace(max_pieces=3000), games=1, workers=1)
    assert "move 2501: the agent's process exited with status 7" in result.first_faults[0].message


def test_an_agent_cannot_forge_moves_through_its_workers_pipe(bots):
    forgery = """
import os
def choose(board, piece):
    for pipe in range(3, 6):
        try:
            os.write(pipe, b'{"type":"Moved","actions":[31]}\\n')
        except OSError:
            pass
    return 1, 0
"""
    Path("forger.py").write_text(forgery)
    (fault,) = compare(["forger.py:choose"], TOWER, games=1, workers=1).first_faults
    assert (fault.verdict, fault.message) == ("crash", "the agent wrote into its worker's own pipe")


@given(
    st.binary()
    | st.sampled_from([b'{"type":"Moved","actions":[49152]}', b'{"type":"Failed","verdict":"limit","message":""}'])
)
def test_fuzz_a_workers_replies(line):
    with pytest.raises(ValueError):
        parse_reply(line)


def test_a_program_that_the_system_will_not_start_loses_its_games():
    Path("bot.exe").write_text("not a program")
    Path("bot.exe").chmod(0o755)
    result = compare(["cmd:./bot.exe", "ctr1"], TOWER, games=2)
    assert [row.faults for row in result.ranking] == [{}, {"crash": 2}]
    assert "cannot run" in result.first_faults[0].message


def test_a_dead_worker_is_replaced_for_the_next_game(bots, stored):
    compare(["bots.py:dies"], TOWER, games=2, workers=1, out="run")
    assert stored("run", "pieces, cells, ending") == [(2, 8, "crash")] * 2


def test_a_random_python_agent_does_not_depend_on_the_workers(bots):
    one, two = (compare(["bots.py:gambles"], TOWER, games=30, seed=1, workers=n).ranking for n in (1, 2))
    assert one == two


@pytest.mark.parametrize(
    ("agent", "file"), [("bots.py:steady", "helpers.py"), (program(*BARE_PYTHON, "bot.py"), "bot.py")]
)
def test_a_changed_script_or_helper_is_refused(bots, agent, file):
    write_program("bot.py", ANSWER)
    compare([agent], TOWER, games=1, out="run", workers=1)
    Path(file).write_text(Path(file).read_text() + "# changed\n")
    with pytest.raises(InputError, match=f"has changed.*{Path(file).stem}"):
        compare([agent], TOWER, out="run", workers=1)


@pytest.mark.parametrize(("how", "status"), [CTRL_C, KILL])
def test_nothing_outlives_the_run(bots, start, how, status):
    child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])"
    waits = write_program("waits.py", f"child = {child}; open('waiting', 'w').close(); child.wait()")
    options = ["--games", 1, "--workers", 3, "--move-time", 600, "--max-pieces", 10**15]
    run = start("polystack", "compare", waits, "bots.py:hangs", "dt20", *options)
    wait_for(lambda: Path("waiting").exists() and Path("hanging").exists())
    descendants = run.children(recursive=True)
    stop(run, how)
    _, messages = run.communicate(timeout=30)
    wait_for(lambda: all(is_gone(each.pid) for each in descendants), 30)
    assert len(descendants) >= 3 and "Traceback" not in messages
    assert status in (None, run.returncode)


def test_a_killed_run_resumes_to_the_result_of_an_unbroken_one(cli, start, stored):
    call = ["compare", "ctr1", "ctr3", "ctr5", "--rules", "farady", "--games", 6000, "--json"]
    Path("stalling.py").write_text(STALLING)
    run = start("stalling", *call, "--out", "run")
    wait_for(Path("committed").exists)
    run.kill()
    run.wait()
    assert 0 < len(stored("run")) == int(Path("committed").read_text()) <= 1000
    resumed = cli(*call, "--out", "run").json
    assert resumed == cli(*call, "--seed", resumed["seed"]).json
    assert len(stored("run")) == len(set(stored("run", "agent, seed"))) == 18_000


@not_on_windows("limit on a file's size, with which this stands in for a full disk")
def test_a_full_disk_is_explained_and_loses_nothing(cli, start, stored):
    import resource

    call = ["compare", "ctr1", "--games", 20_000, "--seed", 1, "--json"]
    unbroken = cli(*call).json  # also fills the cache of kernels, which the limit would not allow

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    run = start("polystack", *call, "--out", "run", preexec_fn=limit_file_size)
    _, messages = run.communicate()
    assert run.returncode == 2 and "disk full" in messages and "Traceback" not in messages
    assert f"stopped after {len(stored('run')):,} of 20,000" in messages and stored("run")
    assert cli(*call, "--out", "run").json == unbroken
