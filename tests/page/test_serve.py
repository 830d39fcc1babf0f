"""The `serve` command."""

import os
import subprocess
from pathlib import Path

import httpx
import psutil
import pytest
from page.tools import PATIENCE, Client, Served
from support import INTERRUPTED, INTERRUPTIBLE, POLYSTACK, is_gone, stop, wait_for

from polystack.web.server import startup as server

BOTS = Path(__file__).with_name("bots.py")


@pytest.mark.slow
def test_it_serves_the_chosen_rules_and_agent_and_ctrl_c_ends_everything(tmp_path):
    pieces = tmp_path / "pieces.txt"
    pieces.write_text("a\n##\n")
    options = ["--port", "0", "--no-browser", "--rules", "tower", "--pieces", pieces, "--seed", "5"]
    command = [*POLYSTACK, "serve", *options, "--agent", f"{BOTS}:spins"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **INTERRUPTIBLE
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with Served(address, None).socket() as socket:
                client = Client(socket, {})
                assert (list(client.match["shapes"]), client.match["seed"]) == (["a"], "5")
                assert (client.a["controller"], client.b["controller"]) == ("manual", "bots.py:spins")
                client.send("step")
                client.until(lambda: client.b["pieces"])
                children = psutil.Process(process.pid).children(recursive=True)
                stop(process)
                _, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (INTERRUPTED, False)
    assert children
    wait_for(lambda: all(is_gone(child.pid) for child in children), 30)


@pytest.mark.slow
def test_on_the_first_start_a_person_plays_while_the_agent_compiles(tmp_path):
    environment = os.environ | {"POLYSTACK_CACHE": str(tmp_path)}
    del environment["POLYSTACK_QUIET"]
    command = [*POLYSTACK, "serve", "--no-browser", "--port", "0", "--agent", "best"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            served = Served(process.stdout.readline().strip(), None)
            assert "<title>polystack</title>" in httpx.get(served.address, trust_env=False, timeout=PATIENCE).text
            with served.socket() as socket:
                client = Client(socket, {})
                assert (client.a["controller"], client.b["controller"]) == ("manual", "best")
                column = client.a["falling"]["column"]
                client.send("pause", paused=False)
                client.send("key", board=0, key="left")
                client.until(lambda: client.a["falling"]["column"] == column - 1)
                client.send("key", board=0, key="drop")
                client.until(lambda: client.a["pieces"])
                assert client.a["last"]["column"] == column - 1
                assert client.b["status"] == "loading"  # So neither the page nor the keys have waited for the agent.
        finally:
            process.kill()
        _, errors = process.communicate(timeout=PATIENCE)
    assert errors.count("compiling for this processor") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--agent", "nobody"], "nobody"), (["--agent", "greedy"], "plays tower"), (["--seed", "-1"], "seed")],
)
def test_a_wrong_call_ends_with_status_2(cli, options, cause):
    run = cli("serve", "--no-browser", *options)
    assert (run.status, cause in run.err) == (2, True)


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(cli, monkeypatch):
    with server.listen("127.0.0.1", 0) as busy:
        port = busy.getsockname()[1]
        run = cli("serve", "--no-browser", "--port", port)
        assert (run.status, f"port {port} is in use" in run.err) == (2, True)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] != port
