import re

import pytest

CLEAN = "start 5\nitem j\nitem l\nitem s\nitem i\n"


def test_only_pos_lines_come_out(cli):
    run = cli("player", stdin=CLEAN.encode())
    assert (run.status, run.err) == (0, "")
    assert re.fullmatch(r"(pos [1-5] (0|90|180|270)\n){4}", run.out)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", " \n\n\t").replace(" ", "  ").encode(),
        CLEAN.upper().strip().encode(),
        CLEAN.encode("utf-16"),
        (CLEAN + "\x1a").encode(),
    ],
)
def test_untidy_input_gives_the_same_answers(cli, data):
    assert cli("player", stdin=data) == cli("player", stdin=CLEAN.encode())


@pytest.mark.parametrize("data", [b"", b"\n", b"start 10\n"])
def test_closed_input_ends_the_game(cli, data):
    assert cli("player", stdin=data) == (0, "", "")


@pytest.mark.parametrize(
    ("data", "line", "reason"),
    [
        (b"item o\n", 1, "'start' must come once"),
        (b"start 5\n\nstart 5\n", 3, "'start' must come once"),
        (b"start 2\n", 1, "from 3 to 32"),
        (b"start 10 99\n", 1, "from 4 to 60"),
        (b"start ten\n", 1, "'start ten'"),
        (b"start 5\nitem t\n", 2, "--pieces"),
        (b"start 5\nitem o o\n", 2, "'item o o'"),
        (b"start 5\n\xff\x00\x1b[2J\n", 2, "expected"),
        (b"start 5\n" + b"x" * 100_000, 2, "longer than"),
        (b"start 3 4\n" + b"item o\n" * 4, 5, "overflowed"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_anything_else_names_the_line(cli, data, line, reason):
    run = cli("player", stdin=data)
    assert run.status == 2
    assert f"line {line}" in run.err
    assert reason in run.err
    assert "\x1b" not in run.err


def test_options_must_agree_with_the_start_line(cli):
    assert "--width says 6" in cli("player", "--width", 6, stdin=b"start 5\n").err
    assert "open top" in cli("player", "--rules", "tower", stdin=b"start 10 20\n").err
    assert "not tower" in cli("player", "--agent", "dt10", stdin=b"start 10\n").err
    assert cli("player", "--rules", "classic", "--agent", "dt10", stdin=b"start 10\nitem t\n").status == 0


def test_a_seed_repeats_a_random_agent(cli):
    answers = [
        cli("player", "--agent", "ctr1", "--seed", seed, stdin=b"start 20\n" + b"item j\n" * 9).out
        for seed in (0, 0, 1)
    ]
    assert answers[0] == answers[1] != answers[2]


def test_what_a_python_agent_prints_stays_out_of_the_protocol(cli, tmp_path):
    code = "import os\nprint('loading')\ndef move(board, piece):\n    print('a'); os.write(1, b'b')\n    return 2, 90\n"
    (tmp_path / "bot.py").write_text(code)
    run = cli("player", "--agent", f"{tmp_path}/bot.py:move", stdin=CLEAN.encode())
    assert (run.status, run.out) == (0, "pos 2 90\n" * 4)
    assert "loading" in run.err
