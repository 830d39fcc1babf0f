"""CMA-ES on the numbers of someone's own agent."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BARE_PYTHON, program

import polystack
from polystack import InputError, Rules
from polystack.agents.external.hosting.host import HostedAgent
from polystack.agents.python import scored
from polystack.agents.python.names import split_python_name
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.methods import cma
from polystack.learn.methods.tunable import MarkedNumbers

RULES = Rules("tower", width=20, pieces="o", max_pieces=20)
# It deals the pieces round so many piles. The more the better, but more than 10 do not fit.
PROGRAM = """
import sys
input()
for count, _ in enumerate(sys.stdin):
    print("pos", 1 + 2 * (count % max(1, int(sys.argv[1]))), 0, flush=True)
"""
FUNCTION = (
    "def choose(board, piece, piles=2.0, name='x', gap=2): return 1 + gap * (board.pieces % max(1, int(piles))), 0"
)


@pytest.fixture(autouse=True)
def bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cma, "_FIRST_MOVES", 1)
    Path("program.py").write_text(PROGRAM)
    Path("bot.py").write_text(FUNCTION)


def generations(name, count):
    for _ in range(count):
        search = cma.CmaSearch(TrainingJob(RULES, Path("tuned.txt"), 1e9, 1, 2), MarkedNumbers(name))
        search.is_done = iter([False, True]).__next__
        train(search)
    return Path("tuned.txt").read_text().strip()


@pytest.mark.slow
def test_a_programs_number_is_tuned_across_resumptions_and_keeps_clear_of_faults():
    tuned = generations(program(*BARE_PYTHON, "program.py") + " {3}", 7)
    outcome = polystack.play(tuned, RULES)
    assert (
        outcome.end == "limit" and outcome.height <= 8 < polystack.play(tuned.rpartition(" ")[0] + " 3", RULES).height
    )
    assert json.loads(Path("tuned.txt.cma.json").read_text())["format"] == 2
    with pytest.raises(InputError, match="cannot resume"):
        generations(program(*BARE_PYTHON, "program.py") + " {4}", 1)


@pytest.mark.slow
@pytest.mark.costly
def test_the_command_tunes_a_functions_float_parameters(cli):
    rules = ["--rules", "tower", "--width", 20, "--pieces", "o", "--max-pieces", 20]
    options = ["--method", "cma", "--agent", "bot.py:choose", "--minutes", 0.001, "--seed", 2, "--out", "tuned.txt"]
    tuned, first = cli("train", *rules, *options, "--json").json["scores"]
    assert (first["agent"], first["mean"]) == ("bot.py:choose(piles=2.0)", 20)
    assert tuned["agent"] == Path("tuned.txt").read_text().strip() != first["agent"]
    assert polystack.play(tuned["agent"], RULES).height == tuned["mean"]


def test_a_checkpoint_of_format_2_resumes():
    shutil.copy(Path(__file__).parents[1] / "data/cma-checkpoint-2.json", "tuned.txt.cma.json")
    job = TrainingJob(RULES, Path("tuned.txt"), 1e-9, 1)  # its time is spent already
    assert len(train(cma.CmaSearch(job, MarkedNumbers("bot.py:choose")))) == 1
    assert Path("tuned.txt").read_text() == "bot.py:choose(piles=2.965)\n"


def test_marks_choose_what_is_tuned():
    assert MarkedNumbers("bot.py:choose(piles=5, gap={2})").name_at(np.ones(2)) == "bot.py:choose(piles=5, gap=3)"
    assert MarkedNumbers("bot.py:choose(gap=3)").name_at(np.ones(2)) == "bot.py:choose(gap=3, piles=3.0)"
    assert MarkedNumbers("cmd:a {x} -w={-4.0},{0.}").name_at(np.array([1, -1])) == "cmd:a {x} -w=-2.0,-1.0"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--agent", "bot.py:choose"], "--method cma"),
        (["--method", "cma", "--agent", "bot.py:choose", "--out", "bot.py"], "bot.py exists"),
        (["--method", "cma", "--agent", "bot.py:choose", "--rules", "versus"], "tune with --rules guideline"),
        (["--method", "cma", "--agent", "greedy"], "numbers to tune"),
        (["--method", "cma", "--agent", "bot.py:choose(depth={1})"], "unexpected keyword argument 'depth'"),
        (["--method", "cma", "--agent", program(*BARE_PYTHON, "program.py") + " {2.5}"], "numbers that it starts from"),
    ],
    ids=range(6),
)
def test_a_wrong_call_is_refused(cli, options, reason):
    run = cli("train", "--rules", "tower", "--out", "tuned.txt", *options)
    assert run.status == 2 and reason in run.err and not list(Path().glob("tuned*"))
    assert Path("bot.py").read_text() == FUNCTION


@given(st.lists(st.sampled_from([*"():=,.-e1 a", "bot.py:f", "x=1"])))
def test_fuzz_a_python_name(words):
    if name := split_python_name("".join(words)):
        assert name.source and all(isinstance(value, int | float) for value in name.parameters.values())


SCORERS = """
import polystack

def plain(after, holes=4.0):
    return -holes * after.holes

@polystack.scorer
def score(after, waste=0.1, bumpiness=0.1, sign=-1):
    return sign * (after.landing_height + waste * after.waste + bumpiness * after.bumpiness)

@polystack.scorer
def fixed(after):
    return -after.landing_height
"""


@pytest.mark.slow
@pytest.mark.costly
def test_a_scorer_is_tuned_with_one_compilation_and_no_process(monkeypatch):
    Path("scorers.py").write_text(SCORERS)
    compilations = []
    compile_score = scored.CompiledScore
    monkeypatch.setattr(scored, "CompiledScore", lambda *given: compilations.append(given) or compile_score(*given))
    monkeypatch.setattr(HostedAgent, "__init__", lambda *_, **__: pytest.fail("a process was started"))
    monkeypatch.setattr(cma, "_FIRST_MOVES", 2000)
    rules = Rules("tower", max_pieces=200)
    search = cma.CmaSearch(TrainingJob(rules, Path("tuned.txt"), 1e9, 1, 2), MarkedNumbers("scorers.py:score"))
    search.is_done = iter([False] * 15 + [True]).__next__
    train(search)
    assert len(compilations) == 1
    tuned = Path("tuned.txt").read_text().strip()
    assert list(split_python_name(tuned).parameters) == ["waste", "bumpiness"]
    after, before = (
        polystack.play(name, rules, games=20, seed=0).height.mean() for name in (tuned, "scorers.py:score")
    )
    assert after < before - 5


@pytest.mark.slow
def test_a_scorers_tunable_travels_to_another_process():
    Path("scorers.py").write_text(SCORERS)
    tunable = pickle.dumps(MarkedNumbers("scorers.py:score(waste={2.0})"))
    code = (
        "import pickle, sys, numpy, polystack\n"
        "print(pickle.load(sys.stdin.buffer).load(numpy.ones(2), polystack.Rules('tower')).name)"
    )
    run = subprocess.run([sys.executable, "-c", code], input=tunable, capture_output=True, cwd=Path.cwd().parent)
    assert run.stdout.strip() == b"scorers.py:score(waste=3.0)", run.stderr


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        ("plain", "decorate it with @polystack.scorer"),
        ("fixed", "give a function or a scorer parameters such as holes=4.0"),
        ("score(holes={1.0})", "has no number parameter holes; it has waste, bumpiness and sign"),
    ],
)
def test_a_scorer_that_cannot_be_tuned_is_told_why(cli, agent, reason):
    Path("scorers.py").write_text(SCORERS)
    run = cli("train", "--rules", "tower", "--method", "cma", "--agent", f"scorers.py:{agent}", "--out", "tuned.txt")
    assert run.status == 2 and reason in run.err
