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


@BUBBLEWRAP
def test_a_python_function_is_not_run_unprotected(cli):
    Path("bot.py").write_text("open('ran', 'w')\ndef choose(board, piece): return 1, 0")
    run = cli("compare", "bot.py:choose", "--sandbox")
    assert run.status == 2 and "only a program" in run.err and not Path("ran").exists()


@pytest.mark.parametrize("command", ["judge", "compare"])
def test_without_bubblewrap_nothing_runs(cli, monkeypatch, tmp_path, command):
    monkeypatch.setenv("PATH", str(tmp_path))
    lay_out("class", {"bot.py": python(before=f"open({str(tmp_path / 'ran')!r}, 'w')")})
    run = cli(command, "--sandbox", "class/bot.py")
    assert run.status == 2 and "needs bubblewrap" in run.err and not Path("ran").exists()
