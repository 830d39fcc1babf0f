"""`--sandbox`. Each attempt is on a marker or a listener that the test made, and succeeds without the sandbox."""

import socket
import sys
from pathlib import Path

import pytest
from compare.submissions import lay_out, python
from support import needs, needs_sandbox, program

BUBBLEWRAP = needs_sandbox()


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"marker.txt": "secret", "class/other.txt": "secret"}))


@pytest.fixture
def succeeds(cli):
    def attempt(code, *options):
        lay_out("class", {"bot.py": python(before=code)})
        run = cli("judge", "--max-pieces", 2, "--seed", 918273645, "--json", *options, "--", "class/bot.py")
        return run.json["games"][0]["end"] == "limit"

    return attempt


@BUBBLEWRAP
@pytest.mark.parametrize("file", ["marker.txt", "class/other.txt"])
def test_it_cannot_read_outside_its_folder(succeeds, tmp_path, file):
    reads = f"open({str(tmp_path / file)!r}).read()"
    assert succeeds(reads) and not succeeds(reads, "--sandbox")
    assert succeeds("open('own.txt', 'w').write('x')", "--sandbox")


@BUBBLEWRAP
def test_naming_a_file_beside_it_does_not_bring_it_in(succeeds):
    assert succeeds("open('other.txt')") and not succeeds("open('other.txt')", "--sandbox")


@BUBBLEWRAP
def test_it_cannot_write_outside_its_folder(succeeds, tmp_path):
    writes = (
        f"os.makedirs({str(tmp_path)!r}, exist_ok=True); open({str(tmp_path / 'marker.txt')!r}, 'w').write('changed')"
    )
    succeeds(writes, "--sandbox")
    assert Path("marker.txt").read_text() == "secret"
    assert succeeds(writes) and Path("marker.txt").read_text() == "changed"


@BUBBLEWRAP
def test_it_cannot_reach_a_listener(succeeds):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connects = f"import socket; socket.create_connection({listener.getsockname()!r}, 5)"
        assert succeeds(connects) and not succeeds(connects, "--sandbox")


@BUBBLEWRAP
def test_it_sees_neither_the_judges_process_nor_its_environment(succeeds, monkeypatch):
    monkeypatch.setenv("MARKER", "secret")
    finds = "import glob; assert any(b'MARKER=' in open(path, 'rb').read() for path in glob.glob('/proc/[12]/environ'))"
    assert succeeds("os.environ['MARKER']") and not succeeds("os.environ['MARKER']", "--sandbox")
    assert not succeeds(finds, "--sandbox") and succeeds("assert os.getpid() == 2", "--sandbox")


def test_the_seed_is_in_nothing_that_a_program_is_given(succeeds):
    given = "repr([sys.argv, os.environ, os.getcwd(), os.listdir()])"
    assert succeeds(f"assert str(918273644 + 1) not in {given}")


@BUBBLEWRAP
@needs("gcc")
def test_a_build_cannot_read_outside_its_folder(cli, tmp_path):
    lay_out("class", {"bot.c": f'int x =\n#include "{tmp_path / "marker.txt"}"\n;'})
    assert "secret" in cli("judge", "--", "class/bot.c").err
    assert "No such file" in cli("judge", "--sandbox", "--", "class/bot.c").err


@pytest.mark.slow
@BUBBLEWRAP
def test_a_command_gets_the_files_that_it_names_and_keeps_its_limits(cli):
    lay_out("class", {"bot.py": python("exec(sys.argv[1])", "assert os.listdir() == ['class']")})

    def message(answer, *options):
        agent = program(sys.executable, "class/bot.py", answer)
        run = cli("play", "--rules", "tower", "--max-pieces", 2, "--sandbox", *options, "--json", "--agent", agent)
        return run.json["games"][0].get("message", "")

    assert message("print('pos 1 0', flush=True)") == ""
    assert "signal 11" in message("os.kill(os.getpid(), 11)")
    assert "of memory" in message("x = b'x' * 200_000_000; time.sleep(60)", "--memory", 100)
    assert "of CPU time" in message("while True: pass", "--startup-time", 0, "--move-time", 0.5)


@pytest.mark.slow
@BUBBLEWRAP
def test_the_users_own_function_can_be_isolated_too(cli):
    Path("bot.py").write_text("open('ran', 'w')\ndef choose(board, piece): return 1, 0")
    run = cli("compare", "bot.py:choose", "--rules", "tower", "--max-pieces", 2, "--games", 1, "--sandbox", "--json")
    assert run.json["ranking"][0]["faults"] == {} and not Path("ran").exists()


@pytest.mark.slow
@BUBBLEWRAP
def test_polystacks_own_player_runs_in_it(cli):
    options = ["--max-pieces", 20, "--seed", 1, "--json"]
    (expected,) = cli("play", "--rules", "tower", "--agent", "greedy", *options).json["games"]
    script = Path(sys.executable).with_name("polystack")
    assert cli("judge", "--sandbox", *options, "--", script, "player", "--agent", "greedy").json["games"] == [expected]


FILL = "\nfor number in range({}): open(f'{}/{{number}}', 'wb').write(bytes(10 << 20))"
WAIT = "\ntime.sleep(600)"


@BUBBLEWRAP
@pytest.mark.parametrize(
    ("code", "words"),
    [
        (FILL.format(10, "/tmp") + WAIT, "temporary files count"),
        (FILL.format(10, "/dev/shm") + WAIT, "temporary files count"),
        ("for number in range(150_000): os.mkdir(f'/tmp/{number}')" + WAIT, "temporary files count"),
        (FILL.format(26, ".") + WAIT, "filled its folder"),
        (FILL.format(1, ""), "Read-only"),
        (FILL.format(1, "/dev"), "Read-only"),
        ("import subprocess\nfor _ in range(80): subprocess.Popen(['sleep', '600'])" + WAIT, "more than 64 processes"),
        ("import _thread\nfor _ in range(530): _thread.start_new_thread(time.sleep, (600,))" + WAIT, "512 threads"),
    ],
    ids=["tmp", "shm", "empty folders", "own folder", "root", "dev", "processes", "threads"],
)
def test_files_and_processes_are_capped(cli, code, words):
    lay_out("class", {"bot.py": python(before=code)})
    memory = 100 if "temporary" in words else 1000
    (game,) = cli("judge", "--sandbox", "--memory", memory, "--json", "--", "class/bot.py").json["games"]
    assert game["end"] == "crash" and words in game["message"]


@BUBBLEWRAP
def test_a_few_temporary_files_and_processes_are_allowed(succeeds):
    code = "import multiprocessing\nassert multiprocessing.get_context('fork').Pool(4).map(abs, [-1]) == [1]"
    assert succeeds(code + FILL.format(2, "/tmp"), "--sandbox")


@pytest.mark.slow
@BUBBLEWRAP
def test_what_it_leaves_in_its_folder_cannot_harm_the_judge(succeeds):
    assert succeeds("for _ in range(3000): os.mkdir('a'); os.chdir('a')\ntime.sleep(0.6)", "--sandbox")


@pytest.mark.parametrize(
    "call",
    [
        ["judge", "--sandbox", "--", "class/bot.py"],
        ["judge", "--", "class"],
        ["judge", "--rules", "versus", "--", "tbp:class"],
        ["compare", "mine.py:choose", "class", "--out", "results"],
        ["compare", "class.toml", "--out", "results"],
        ["play", "--rules", "versus", "--agent", "mine.py:choose", "--opponent", "class"],
        ["serve", "--no-browser", "--agent", "class"],
    ],
    ids=" ".join,
)
def test_without_bubblewrap_nothing_runs_and_the_ways_on_are_named(cli, monkeypatch, tmp_path, call):
    monkeypatch.setenv("PATH", str(tmp_path))
    bot = python(before=f"open({str(tmp_path / 'ran')!r}, 'w')")
    lay_out(".", {"class/bot.py": bot, "mine.py": bot, "class.toml": 'Anna = "mine.py:choose"'})
    run = cli(*call)
    assert run.status == 2 and all(way in run.err for way in ("install bubblewrap", "WSL", "--no-sandbox"))
    assert not Path("ran").exists() and not Path("results").exists()


def test_without_bubblewrap_the_users_own_programs_and_weights_still_run(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    lay_out(".", {"class/bot.py": python(), "class.toml": 'Anna = "w.json"', "w.json": '{"waste": -1}'})
    options = ["--rules", "tower", "--max-pieces", 2, "--games", 1]
    assert cli("compare", "class/bot.py", "class.toml", *options).status == 0
    assert cli("judge", "--no-sandbox", *options, "--", "class").status == 0
