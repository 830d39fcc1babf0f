import json
import statistics
import subprocess
import sys

import pytest
from support import CTRL_C, INTERRUPTIBLE, POLYSTACK, SIGTERM, stop

from polystack.agents.builtin.catalogue import BUILT_IN
from polystack.cli import series_progress
from polystack.game.records.replay import read_replay

QUICK = ["play", "--rules", "farady", "--agent", "ctr3"]


def test_json_has_the_games_and_an_interval(cli):
    result = cli(*QUICK, "--games", 300, "--seed", 0, "--json").json
    games, (summary,) = result["games"], result["summaries"]
    assert [game["seed"] for game in games] == list(range(300))
    assert all(game["end"] == "overflow" and game["pieces"] * 4 >= game["lines"] * 15 for game in games)
    assert summary["mean"] == pytest.approx(statistics.mean(game["lines"] for game in games))
    assert summary["low"] < summary["mean"] < summary["high"] < summary["low"] + 5
    assert summary["mean"] == pytest.approx(23.9, abs=3)  # the mean of many games, to about 3.5 standard errors
    assert result["pieces_per_second"] > 0


def test_a_fresh_seed_is_printed_and_repeats_the_run(cli):
    first = cli(*QUICK, "--json")
    assert cli(*QUICK, "--json", "--seed", first.err.split()[1]).json["games"] == first.json["games"]


def test_workers_and_recording_do_not_change_the_games(cli, tmp_path):
    record = ["--record", tmp_path / "g.json"]
    ways = [["--workers", 1], ["--workers", 3], ["--workers", 1, *record], ["--workers", 3, *record]]
    runs = [cli(*QUICK, "--games", 5, "--seed", 8, "--json", *way).json["games"] for way in ways]
    assert runs == [runs[0]] * 4
    for game in runs[0]:
        replay = read_replay(tmp_path / f"g-{game['seed']}.json")
        assert replay.result.items() <= game.items()
        assert replay.length == game["pieces"] + 1  # with the losing move


@pytest.mark.slow
def test_python_agents_play_the_same_in_worker_processes_started_after_a_kernel_ran(cli, tmp_path):
    code = "def move(board, piece):\n    print(piece)\n    return board.pieces % 3 * 3 + 1, board.pieces // 11"
    (tmp_path / "bot.py").write_text(code)
    call = ["play", "--agent", f"{tmp_path}/bot.py:move", "--height", 7, "--games", 8, "--seed", 1, "--json"]
    here, hosted = cli(*call, "--workers", 1), cli(*call, "--workers", 2)
    assert (here.status, hosted.status) == (1, 1)
    assert here.json["games"] == hosted.json["games"]
    assert {game["end"] for game in here.json["games"]} == {"overflow", "illegal"}


def test_games_cut_by_the_limit_give_no_mean(cli):
    call = [*QUICK, "--games", 30, "--max-pieces", 150, "--seed", 0]
    (summary,) = cli(*call, "--json").json["summaries"]
    assert 0 < summary["cut"] < 30
    assert (summary["mean"], summary["low"], summary["high"]) == (None, None, None)
    assert "mean of whole games is unknown" in cli(*call).out


def test_the_tower_is_scored_by_height(cli):
    assert "mean height" in cli("play", "--rules", "tower", "--games", 5).out


@pytest.mark.slow
def test_a_long_wait_for_the_first_ending_is_explained(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(series_progress, "NOTICE_AFTER", 0)
    (tmp_path / "bot.py").write_text(
        "import time\ndef move(board, piece):\n    time.sleep(board.pieces == 1)\n    return 1, 0"
    )
    assert "practically endless" in cli("play", "--agent", f"{tmp_path}/bot.py:move", "--height", 4).err


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--games=3", "--workers=2"], ["--record=g.json"]], ids=" ".join)
@pytest.mark.parametrize(("how", "status"), [CTRL_C, SIGTERM])
@pytest.mark.costly(every=5)
def test_an_endless_game_stops_on_a_signal_and_is_reported(tmp_path, how, status, options):
    script = "from polystack.cli import main, series_progress; series_progress.NOTICE_AFTER = 0; main.main()"
    command = [sys.executable, "-c", script, "play", "--agent=dt20", "--height=60", "--seed=1", "--json", *options]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **INTERRUPTIBLE
    ) as running:
        try:
            assert "practically endless" in running.stderr.readline()
            stop(running, how)
            out, err = running.communicate(timeout=20)  # benchmarks/footprint.py measures how soon
        finally:
            running.kill()
    result = json.loads(out)
    assert (running.returncode, err, result["games"]) == (status, "", [])
    assert result["unfinished"][0]["lines"] > 0
    if "--record=g.json" in options:
        replay = read_replay(tmp_path / "g.json")
        assert (replay.result["end"], replay.length > 0, len(list(tmp_path.iterdir()))) == (None, True, 1)


@pytest.mark.slow
def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen([*POLYSTACK, "agents"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as running:
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--width", 40], "from 3 to 32"),
        (["--seed", -1], "the seed"),
        (["--games", 0], "--games"),
        (
            ["--rules", "tower", "--agent", "ctr4"],
            "plays farady, classic, guideline, versus, tetrio and nes, not tower",
        ),
        (["--agent", "greedy"], "plays tower, not classic"),
        (["--agent", "delacherie"], "dellacherie"),
        (["--agent", "x" * 5000], "no agent or file"),
        (["--agent", "cmd:"], "empty"),
        (["--agent", 'cmd:"open'], "quotation"),
        (["--record", "."], "is a folder"),
        (["--record", "x" * 5000], "cannot write"),
        (["--pieces", "x" * 5000], "pieces"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_call_has_status_2(cli, arguments, reason):
    run = cli("play", "--max-pieces", 5, *arguments)
    assert (run.status, run.out) == (2, "")
    assert reason in run.err


@pytest.mark.slow
def test_every_listed_agent_plays_its_rules(cli):
    listed = cli("agents", "--json").json["agents"]
    assert [entry["name"] for entry in listed] == list(BUILT_IN)
    for entry in listed:
        for rules in entry["rules"]:
            assert cli("play", "--agent", entry["name"], "--rules", rules, "--max-pieces", 5).status == 0
    assert "dt10" in cli("agents").out
    assert "dt10" not in cli("agents", "--rules", "tower").out
