import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from polystack.agents.limits import Limits
from polystack.agents.loading import load_agent
from polystack.agents.process import STDERR_KEPT, Process
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.replay import read_replay
from polystack.game.rules import Rules

MOCK = [sys.executable, "-I", "-S", str(Path(__file__).with_name("mock_player.py"))]
POLYSTACK = [sys.executable, "-m", "polystack"]
PATIENT = ("--startup-time", 300, "--move-time", 60)
HASTY = ("--startup-time", 0, "--move-time", 0.5)


@pytest.fixture
def judge(cli):
    def run(*mode, options=()):
        return cli("judge", "--seed", 1, "--max-pieces", 10, "--json", *PATIENT, *options, "--", *MOCK, *mode)

    return run


def fault(run, end, pieces):
    (game,) = run.json["games"]
    assert (run.status, game["end"], game["pieces"]) == (1, end, pieces)
    return game["message"]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_all_gone(pid_file):
    pids = pid_file.read_text().split()
    assert len(pids) >= 3
    wait_until(lambda: all(map(is_gone, pids)), 10)


@pytest.mark.parametrize(
    ("shared", "agent"), [(["--width", 7], "best"), (["--rules", "farady"], "ctr4"), (["--rules", "classic"], "ctr3")]
)
def test_our_player_plays_the_same_game_as_in_process(cli, shared, agent):
    options = ["--rules", "tower", "--seed", 0, "--max-pieces", 200, "--json", *shared]
    judged = cli("judge", *options, *PATIENT, "--", *POLYSTACK, "player", "--agent", agent)
    assert (judged.status, judged.err.count("should exit")) == (0, 0)
    assert judged.json["games"] == cli("play", *options, "--agent", agent).json["games"]
    assert judged.json["pieces_per_second"] > 0


@pytest.mark.parametrize("mode", ["crlf", "sloppy"])
def test_line_ends_and_spacing_do_not_change_the_game(judge, mode):
    assert judge(mode).json["games"] == judge("plain").json["games"]
    assert judge(mode).status == 0


def test_never_flushing_is_a_timeout_with_a_hint(judge):
    assert "flush" in fault(judge("unflushed", options=HASTY), "timeout", 0)


@pytest.mark.parametrize("mode", ["deaf", "endless-stderr"])
def test_silence_gets_a_verdict_by_the_deadline(judge, mode):
    assert "within 0.5 s" in fault(judge(mode, options=HASTY), "timeout", 0)


def test_writing_to_a_program_that_never_reads_does_not_block():
    process = Process([*MOCK, "deaf"], Limits(), print)
    process.send("item o\n" * 100_000)
    assert process.read_line(time.monotonic() + 0.2, 100) is None
    assert process.ignores_input
    process.stop()


def test_start_up_has_an_allowance_that_later_moves_lack(judge):
    assert judge("slow-start", options=["--move-time", 1.5]).status == 0
    assert "move 3" in fault(judge("stall", options=["--move-time", 1.5]), "timeout", 2)


def test_an_answer_without_a_newline_is_explained(judge):
    assert "newline" in fault(judge("say", "pos 1 0", options=["--move-time", 1.5]), "timeout", 2)


def test_ten_megabytes_on_standard_error_are_capped(judge, tmp_path):
    assert judge("noisy", options=["--dialogue", tmp_path / "log"]).json["games"][0]["end"] == "limit"
    assert STDERR_KEPT < (tmp_path / "log").stat().st_size < 1.2 * STDERR_KEPT


@pytest.mark.parametrize("text", ["x", "x\n", " ", "\n", "pos 1 0\n"])
def test_printing_without_end_is_malformed(judge, text):
    assert len(fault(judge("endless", text), "malformed", 0)) < 400


@pytest.mark.parametrize(
    ("answer", "end", "reason"),
    [
        ("pos 11 0", "illegal", "its column must be from 1 to"),
        ("pos 0 0", "illegal", "not 0"),
        ("pos -1 0", "illegal", "not -1"),
        ("pos 1 1", "illegal", "0, 90, 180 or 270"),
        ("pos 1.0 0", "malformed", "two whole numbers"),
        ("pos 1", "malformed", "two whole numbers"),
        ("debug: hello", "malformed", "standard error"),
    ],
)
def test_a_verdict_tells_the_move_both_lines_and_the_reason(judge, answer, end, reason):
    message = fault(judge("say", answer + "\n"), end, 2)
    for part in ("move 3", "sent:      'item ", f"received:  '{answer}'", reason):
        assert part in message


def test_a_crash_shows_the_status_and_last_lines_and_the_other_games_go_on(cli):
    run = cli("judge", "--games", 2, *PATIENT, "--", *MOCK, "crash")
    assert run.status == 1
    assert run.out.count("move 3: the program exited with status 7") == 2
    assert "my last \\x1b[2J words" in run.out
    assert "\x1b" not in run.out
    assert "mean" not in run.out


def test_a_signal_is_named(judge):
    assert "signal 11" in fault(judge("segfault"), "crash", 2)


def test_memory_is_limited(judge):
    assert "the limit is 80 MB" in fault(judge("hungry", options=["--memory", 80]), "crash", 2)


@pytest.mark.parametrize(("mode", "remark"), [("lingering", "still running"), ("untidy", "after its input closed")])
def test_a_bad_exit_after_the_game_is_only_remarked_on(judge, mode, remark):
    run = judge(mode)
    assert (run.status, run.json["games"][0]["end"]) == (0, "limit")
    assert remark in run.err


def test_no_descendant_outlives_a_timeout(judge, tmp_path):
    fault(judge("wrapper", tmp_path / "pids", options=["--startup-time", 2, "--move-time", 0.5]), "timeout", 0)
    assert_all_gone(tmp_path / "pids")


def test_an_exit_is_seen_though_a_child_holds_the_pipe(judge, tmp_path):
    assert "status 3" in fault(judge("deserter", tmp_path / "pids"), "crash", 0)
    assert_all_gone(tmp_path / "pids")


@pytest.mark.parametrize(("number", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_no_descendant_outlives_an_interrupted_judge(tmp_path, number, workers):
    pids = tmp_path / "pids"
    command = [*POLYSTACK, "judge", "--games=2", f"--workers={workers}", "--json", "--", *MOCK, "wrapper", pids]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background job ignores it)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed) as running:
        wait_until(lambda: pids.exists() and pids.read_text().count("\n") == workers)
        running.send_signal(number)
        out, err = running.communicate(timeout=20)
    assert (running.returncode, out[:13], b"Traceback" in err) == (128 + number, b'{"games": [],', False)
    assert_all_gone(pids)


def test_closing_from_another_thread_wakes_the_one_that_waits(tmp_path):
    pids, board = tmp_path / "pids", Board(Rules())
    agent = load_agent(f"cmd:{shlex.join([*MOCK, 'wrapper', str(pids)])}", board.rules, limits=Limits(600))
    closer = threading.Thread(target=lambda: (wait_until(lambda: pids.exists() and pids.read_text()), agent.close()))
    closer.start()
    for _ in range(2):  # and it starts no new process afterwards
        with pytest.raises(AgentError, match=r"was stopped|killed"):
            agent.choose(board, "o")
    closer.join()
    assert_all_gone(pids)


def test_a_program_cannot_join_a_game_halfway():
    board = Board(Rules())
    board.place("o", (1, 0))
    with (
        load_agent(f"cmd:{shlex.join([*MOCK, 'plain'])}", board.rules) as agent,
        pytest.raises(InputError, match="first"),
    ):
        agent.choose(board, "o")


def test_a_path_with_a_space_runs_and_no_shell_does(cli, tmp_path):
    program = tmp_path / "my bots" / "a $bot; b"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\nexec {shlex.join([*MOCK, 'plain'])}\n")
    program.chmod(0o755)
    assert cli("judge", "--max-pieces", 3, "--", program).status == 0
    assert cli("play", "--rules", "tower", "--max-pieces", 3, "--agent", f'cmd:"{program}"').status == 0


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--", "no-such-program"], "no program 'no-such-program'"),
        (["--", "python3 bot.py"], "separate words"),
        (["--", "./bot.py"], "python3 ./bot.py"),
        (["--", "./headless"], "#!"),
        (["--", "headless"], "write ./headless"),
        (["--width", "2", "true"], "from 3 to 32"),
        (["--width", "5-40", "true"], "from 3 to 32"),
        (["--width", "ten", "true"], "'ten'"),
        (["--move-time", "nan", "true"], "move_seconds"),
        (["--memory", "0", "true"], "memory_mb"),
        (["--sequence", "missing.txt", "true"], "cannot read the sequence file"),
        (["--dialogue", "game.json", "true"], "different files"),
        (["--dialogue", "nowhere/log", "true"], "does not exist"),
    ],
)
def test_a_wrong_call_has_status_2_and_stores_nothing(cli, tmp_path, monkeypatch, arguments, reason):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").touch()
    Path("headless").write_text("echo hello")
    Path("headless").chmod(0o755)
    run = cli("judge", "--record", "game.json", *arguments)
    assert (run.status, run.out) == (2, "")
    assert reason in run.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot.py", "headless"]


def test_a_sequence_its_dialogue_and_its_replay(cli, tmp_path):
    (tmp_path / "input").write_text("start 5\nitem j\nitem l\n")
    files = ["--sequence", tmp_path / "input", "--dialogue", tmp_path / "log", "--record", tmp_path / "game.json"]
    assert cli("judge", *files, "--", *MOCK, "plain").status == 0
    assert (tmp_path / "log").read_text().splitlines() == [
        "# tower, width 5, pieces ojlszi; fixed sequence",
        *["> start 5", "> item j", "< pos 1 0", "> item l", "< pos 1 0"],
        "# end: limit",
    ]
    replay = read_replay(tmp_path / "game.json", keep_moves=True)
    assert (replay.seed, replay.moves, replay.result["end"]) == (None, [["j", 1, 0], ["l", 1, 0]], "limit")


def test_a_sequence_may_be_longer_than_the_default_game(cli, tmp_path):
    (tmp_path / "input").write_text("o" * 1200)
    run = cli("judge", "--json", "--sequence", tmp_path / "input", "--", *MOCK, "plain")
    assert (run.json["games"][0]["pieces"], run.json["games"][0]["height"]) == (1200, 2400)


@pytest.mark.parametrize("workers", [1, 2])
def test_several_widths_and_games_get_a_replay_each(judge, tmp_path, workers):
    options = ["--width", "4-5", "--width", 9, "--games", 2, "--workers", workers, "--record", tmp_path / "g.json"]
    games = judge("plain", options=options).json["games"]
    assert [(game["width"], game["seed"]) for game in games] == [(4, 1), (4, 2), (5, 1), (5, 2), (9, 1), (9, 2)]
    for game in games:
        assert read_replay(tmp_path / f"g-w{game['width']}-{game['seed']}.json").result.items() <= game.items()


def test_the_replay_of_a_faulty_game_keeps_its_legal_moves(judge, tmp_path):
    judge("crash", options=["--record", tmp_path / "g.json"])
    replay = read_replay(tmp_path / "g.json")
    assert (replay.length, replay.result["end"]) == (2, "crash")
