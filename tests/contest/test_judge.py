import re
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import (
    BARE_PYTHON,
    CTRL_C,
    INTERRUPTIBLE,
    KILL,
    POLYSTACK,
    SIGTERM,
    WINDOWS,
    is_gone,
    not_on_windows,
    only_on_windows,
    program,
    stop,
    wait_for,
)

from polystack.agents.external.process_agent import STDERR_TOLD
from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.processes.process import Process
from polystack.agents.sources.lookup import load_agent
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.records.replay import read_replay
from polystack.game.rules import Rules

MOCK = [*BARE_PYTHON, str(Path(__file__).with_name("mock_player.py"))]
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


def assert_all_gone(pid_file):
    pids = pid_file.read_text().split()
    assert len(pids) >= 3
    wait_for(lambda: all(map(is_gone, pids)), 10)


@pytest.mark.slow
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


@pytest.mark.slow
def test_never_flushing_is_a_timeout_with_a_hint(judge):
    assert "flush" in fault(judge("unflushed", options=HASTY), "timeout", 0)


@pytest.mark.slow
def test_silence_gets_a_verdict_by_the_deadline(judge):
    assert "within 0.5 s" in fault(judge("deaf", options=HASTY), "timeout", 0)


@pytest.mark.slow
def test_a_flood_on_standard_error_does_not_put_off_the_verdict(judge):
    """It waits for the pipe much of the time, so either its CPU time or the backstop may run out first."""
    seconds = re.search(r"within ([\d.]+) s", fault(judge("endless-stderr", options=HASTY), "timeout", 0))[1]
    assert 0.5 <= float(seconds) <= 7


@pytest.mark.slow
def test_writing_to_a_program_that_never_reads_does_not_block():
    process = Process([*MOCK, "deaf"], Limits(), print)
    process.send("item o\n" * 100_000)
    process.start_clock(0.2)
    assert process.read_line(100) is None
    assert process.ignores_input
    process.stop()


@pytest.mark.slow
def test_start_up_has_an_allowance_that_later_moves_lack(judge):
    assert judge("slow-start", options=["--move-time", 1.5]).status == 0
    assert "move 3" in fault(judge("stall", options=["--move-time", 1.5]), "timeout", 2)


@pytest.mark.slow
def test_an_answer_without_a_newline_is_explained(judge):
    assert "newline" in fault(judge("say", "pos 1 0", options=["--move-time", 1.5]), "timeout", 2)


def test_ten_megabytes_on_standard_error_are_capped(judge, tmp_path):
    assert judge("noisy", options=["--dialogue", tmp_path / "log"]).json["games"][0]["end"] == "limit"
    assert STDERR_TOLD < (tmp_path / "log").stat().st_size < 1.2 * STDERR_TOLD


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


def test_a_wild_pointer_is_named(judge):
    assert ("an access violation" if WINDOWS else "signal 11") in fault(judge("segfault"), "crash", 2)


def test_memory_is_limited(judge):
    assert "the limit is 80 MB" in fault(judge("hungry", options=["--memory", 80]), "crash", 2)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Windows has no fork, and macOS tells shared pages only to root")
def test_memory_that_forked_workers_share_counts_once(judge):
    assert judge("sharing", 100, options=["--memory", 300]).status == 0
    assert "the limit is 300 MB" in fault(judge("hoarding", 100, options=["--memory", 300]), "crash", 2)


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "remark"), [("lingering", "still running"), ("untidy", "after its input closed")])
def test_a_bad_exit_after_the_game_is_only_remarked_on(judge, mode, remark):
    run = judge(mode)
    assert (run.status, run.json["games"][0]["end"]) == (0, "limit")
    assert remark in run.err


@pytest.mark.slow
def test_no_descendant_outlives_a_timeout(judge, tmp_path):
    fault(judge("wrapper", tmp_path / "pids", options=["--startup-time", 2, "--move-time", 0.5]), "timeout", 0)
    assert_all_gone(tmp_path / "pids")


def test_an_exit_is_seen_though_a_child_holds_the_pipe(judge, tmp_path):
    assert "status 3" in fault(judge("deserter", tmp_path / "pids"), "crash", 0)
    assert_all_gone(tmp_path / "pids")


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("how", "status"), [CTRL_C, SIGTERM, KILL])
@pytest.mark.costly(every=2)
def test_no_descendant_outlives_the_judge(tmp_path, how, status, workers):
    pids = tmp_path / "pids"
    command = [*POLYSTACK, "judge", "--games=2", f"--workers={workers}", "--json", "--", *MOCK, "wrapper", pids]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **INTERRUPTIBLE) as running:
        wait_for(lambda: pids.exists() and pids.read_text().count("\n") == workers)
        stop(running, how)
        out, err = running.communicate(timeout=20)
    if how != "kill":
        assert (running.returncode, out[:13], b"Traceback" in err) == (status, b'{"games": [],', False)
    assert_all_gone(pids)


def test_closing_from_another_thread_wakes_the_one_that_waits(tmp_path):
    pids, board = tmp_path / "pids", Board(Rules())
    agent = load_agent(program(*MOCK, "wrapper", pids), board.rules, limits=Limits(600))
    closer = threading.Thread(target=lambda: (wait_for(lambda: pids.exists() and pids.read_text()), agent.close()))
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
        load_agent(program(*MOCK, "plain"), board.rules) as agent,
        pytest.raises(InputError, match="first"),
    ):
        agent.choose(board, "o")


@not_on_windows("#! lines")
def test_a_path_with_a_space_runs_and_no_shell_does(cli, tmp_path):
    script = tmp_path / "my bots" / "a $bot; b"
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\nexec {shlex.join([*MOCK, 'plain'])}\n")
    script.chmod(0o755)
    assert cli("judge", "--max-pieces", 3, "--", script).status == 0
    assert cli("play", "--rules", "tower", "--max-pieces", 3, "--agent", f'cmd:"{script}"').status == 0


@only_on_windows
@pytest.mark.parametrize("name", ["run.bat", "run", "./run.bat", r".\run", "my bots/run.bat"])
def test_a_batch_file_is_started(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    Path("my bots").mkdir()
    for path in ("run.bat", "my bots/run.bat"):
        Path(path).write_text(f"@{subprocess.list2cmdline([*MOCK, 'plain'])}\n")
    assert cli("judge", "--max-pieces", 3, "--", name).status == 0


@only_on_windows
def test_a_path_with_an_apostrophe_runs(cli, tmp_path):
    (tmp_path / "O'Neil").mkdir()
    script = shutil.copy(MOCK[-1], tmp_path / "O'Neil")
    assert (
        cli("play", "--rules", "tower", "--max-pieces", 3, "--agent", f'cmd:"{sys.executable}" {script} plain').status
        == 0
    )


WINDOWS_HINTS = [
    (["--", "headless"], "not a program that Windows can start"),
]
OTHER_HINTS = [
    (["--", "./headless"], "#!"),
    (["--", "headless"], "write ./headless"),
]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--", "no-such-program"], "no program 'no-such-program'"),
        (["--", "python3 bot.py"], "separate words"),
        *(WINDOWS_HINTS if WINDOWS else OTHER_HINTS),
        (["--width", "2", *MOCK], "from 3 to 32"),
        (["--width", "5-40", *MOCK], "from 3 to 32"),
        (["--width", "ten", *MOCK], "'ten'"),
        (["--move-time", "nan", *MOCK], "move_seconds"),
        (["--memory", "0", *MOCK], "memory_mb"),
        (["--workers", "0", *MOCK], "workers must be"),
        (["--sequence", "missing.txt", *MOCK], "cannot read the sequence file"),
        (["--dialogue", "game.json", *MOCK], "different files"),
        (["--dialogue", "nowhere/log", *MOCK], "does not exist"),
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


@pytest.mark.slow
def test_a_sequence_may_be_longer_than_the_default_game(cli, tmp_path):
    (tmp_path / "input").write_text("o" * 1200)
    run = cli("judge", "--json", "--sequence", tmp_path / "input", "--", *MOCK, "plain")
    assert (run.json["games"][0]["pieces"], run.json["games"][0]["height"]) == (1200, 2400)


@pytest.mark.slow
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
