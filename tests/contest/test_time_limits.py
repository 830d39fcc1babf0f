"""Limits are on CPU time, with the wall clock as a backstop. `benchmarks/busy_machine.py` tries them under real load."""

from pathlib import Path

import pytest
from compare.submissions import python

from polystack.agents.external.processes import scratch
from polystack.agents.external.processes.move_clock import MoveClock
from polystack.game.game import choose_seed

THINK = "def think(seconds):\n    end = time.process_time() + seconds\n    while time.process_time() < end: pass"
ANSWER = "print('pos 1 0', flush=True)"


@pytest.fixture
def judge(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(answer, *options):
        Path("bot.py").write_text(python(answer, THINK))
        return cli("judge", "--json", *options, "--", "bot.py").json

    return run


@pytest.mark.parametrize(
    ("cpu", "wall", "is_up"),
    [
        (0.4, 19, False),
        (0.1, 4, False),
        (0, 2.9, False),
        (0, 3.1, True),
        (0.1, 6, True),
        (2.1, 2.1, True),
        (1.9, 22, True),
    ],
)
def test_when_two_seconds_are_up(cpu, wall, is_up):
    assert MoveClock(2, cpu=cpu, wall=wall).is_up == is_up


def test_threads_add_up_for_a_program_but_not_for_a_python_function():
    assert MoveClock(2, cpu=4, wall=1).is_up and not MoveClock(2, threads_add_up=False, cpu=4, wall=1).is_up


@pytest.mark.slow
def test_a_program_that_gets_little_of_a_core_is_not_at_fault(judge):
    result = judge(
        f"[(think(0.03), time.sleep(0.3)) for _ in range(6)]; {ANSWER}", "--move-time", 0.6, "--max-pieces", 2
    )
    assert result["games"][0]["end"] == "limit" and result["usage"]["cpu_seconds"] > 0.3


@pytest.mark.slow
def test_thinking_too_long_is_not_blamed_on_flushing(judge):
    (game,) = judge(f"think(0.8); {ANSWER}", "--move-time", 0.4)["games"]
    assert (game["end"], game["pieces"]) == ("timeout", 1)
    assert "0.4 s of CPU time" in game["message"] and "flush" not in game["message"]


@pytest.mark.slow
def test_a_game_has_a_limit_of_its_own(judge):
    games = judge(f"think(0.02); {ANSWER}", "--game-time", 1, "--games", 2)["games"]
    assert all(
        game["end"] == "timeout" and 0 < game["pieces"] < 100 and "for the game" in game["message"] for game in games
    )


@pytest.mark.slow
def test_a_python_function_has_it_afresh_for_each_game(cli, tmp_path):
    bot = tmp_path / "bot.py"
    bot.write_text(f"import time\n{THINK}\ndef choose(board, piece): return think(0.02) or (1, 0)")
    call = ["play", "--rules", "tower", "--agent", f"{bot}:choose", "--game-time", 0.7, "--workers", 1, "--json"]
    assert [game["end"] for game in cli(*call, "--max-pieces", 15, "--games", 3).json["games"]] == ["limit"] * 3
    assert cli(*call).json["games"][0]["end"] == "timeout"


def test_filling_its_folder_is_a_crash(judge, monkeypatch):
    monkeypatch.setattr(scratch, "MOST_WRITTEN_MB", 1)
    (game,) = judge("open('log', 'w').write('x' * 2_000_000); time.sleep(60)")["games"]
    assert game["end"] == "crash" and "filled its folder" in game["message"]


def test_fresh_seeds_are_too_many_to_try_and_fit_a_spreadsheets_cell():
    assert 2**48 < max(choose_seed(None) for _ in range(50)) < 10**15 - 10**7


def test_games_on_one_sequence_get_no_interval(judge, cli):
    Path("pieces.txt").write_text("ojlszi")
    (summary,) = judge(ANSWER, "--sequence", "pieces.txt", "--games", 3)["summaries"]
    assert (summary["games"], summary["mean"] > 0, summary["low"], summary["high"]) == (3, True, None, None)
    assert "interval" not in cli("judge", "--sequence", "pieces.txt", "--games", 2, "--", "bot.py").out
