"""A real Dask cluster, on loopback."""

import json
import socket
import subprocess
from pathlib import Path

import pytest
from support import wait_for

from polystack.arena.compare import compare
from polystack.errors import InputError
from polystack.game.rules import Rules
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.methods.cma import CmaSearch

pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
BOT = """
import os, time

def choose(board, piece):
    if os.path.exists("stall"):
        open("stalled", "w").close()
        while os.path.exists("stall"):
            time.sleep(0.05)
    return board.legal_moves(piece)[board.pieces % 5]
"""


@pytest.mark.slow
@pytest.mark.costly
def test_a_cluster_that_loses_a_worker_agrees_with_a_local_run(cli, start, stored):
    scheduler = start("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", "scheduler.json", **QUIET)
    address = json.loads(wait_for(lambda: "".join(map(Path.read_text, Path().glob("scheduler.json")))))["address"]
    Path("elsewhere").mkdir()

    def add_worker():
        return start("dask", "worker", address, *LOOPBACK, "--no-nanny", "--nthreads", 1, cwd="elsewhere", **QUIET)

    Path("bot.py").write_text(BOT)
    Path("w.json").write_text('{"holes": -1, "landing_height": -1}')
    Path("stall").touch()
    call = ["compare", "ctr2", "bot.py:choose", "w.json", "--games", 40, "--seed", 1, "--move-time", 600, "--json"]
    doomed, run = add_worker(), start("polystack", *call, "--out", "run", "--scheduler", address)
    wait_for(Path("stalled").exists)
    doomed.kill()
    doomed.wait()
    Path("stall").unlink()
    add_worker()
    output, messages = run.communicate(timeout=200)
    assert run.returncode == 0, messages
    assert json.loads(output) == cli(*call, "--out", "local", "--workers", 1).json
    assert stored("run") == stored("local") and len(stored("run")) == 120

    rules = Rules(height=8, preview=2, hold=True, randomizer="bag", score="nes", max_pieces=100)
    far, near = (compare(["ctr2", "w.json"], rules, games=8, seed=1, scheduler=where) for where in (address, None))
    assert far.ranking == near.ranking

    field, rules = ["ctr2", "w.json", "bot.py:choose"], Rules("versus", max_pieces=100)
    far, near = (compare(field, rules, games=3, seed=1, scheduler=where) for where in (address, None))
    assert far.duels == near.duels and far.ranking == near.ranking

    assert train(CmaSearch(TrainingJob(Rules("tower"), Path("tuned.json"), 1e-6, 1, scheduler=address)))
    train(CmaSearch(TrainingJob(Rules("tower"), Path("here.json"), 1e-6, 1)))
    assert Path("tuned.json").read_text() == Path("here.json").read_text()

    def change_weights(done, total):
        Path("w.json").write_text('{"holes": -2}')

    with pytest.raises(InputError, match="on a worker of the cluster"):
        compare(["w.json"], scheduler=address, progress=change_weights)

    def lose_scheduler(done, total):
        if done and scheduler.poll() is None:
            scheduler.kill()

    with pytest.raises(InputError, match="lost the Dask scheduler"):
        compare(["ctr2"], games=10**6, scheduler=address, progress=lose_scheduler)


def test_a_scheduler_that_is_not_there_is_named(cli, monkeypatch):
    monkeypatch.setattr("polystack.arena.running.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        run = cli("compare", "ctr2", "--scheduler", address)
    assert run.status == 2 and f"cannot reach a Dask scheduler at {address}" in run.err
