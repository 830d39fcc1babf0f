"""Matches, through the WebSocket."""

import threading
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from page.tools import Client, serving
from support import is_gone, wait_for

from polystack.agents.external.processes.limits import Limits
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance, play_game
from polystack.game.game import Game
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import read_replay
from polystack.game.rules import Rules
from polystack.web.boards import jobs, roster
from polystack.web.boards import recording as records
from polystack.web.server.threads import ThreadWorker
from polystack.web.session.setups import Offer


def download(served, client, board):
    return httpx.get(
        f"{served.address}matches/{client.hello['token']}/boards/{board}", trust_env=False, timeout=120
    ).content


def children_running(word):
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            found += [child] if word in " ".join(child.cmdline()) else []
    return found


def program_name(client):
    return next(agent["name"] for agent in client.hello["agents"] if agent["kind"] == "program")


@pytest.mark.parametrize("speed", ["1000", "max"])
def test_a_match_is_the_game_that_the_command_line_plays(served, join, speed):
    client = join(rules="classic", seed="4", controllers=["ctr1", "ctr2"], speed=speed)
    client.send("pause", paused=False)
    client.until(lambda: client.frame["result"] == {"winner": 1, "final": True})
    for side, name in enumerate(["ctr1", "ctr2"]):
        game = Game("classic", 4)
        play_game(load_agent(name, game.rules), game)
        replay = read_replay(download(served, client, side))
        assert (str(replay.board), replay.result["end"], replay.agent) == (str(game.board), "overflow", name)


@pytest.mark.slow
def test_an_endless_game_is_kept_in_bounded_memory_and_wins_while_it_plays_on(served, join):
    client = join(seed="1", controllers=["ctr3", "dt20"], speed="max")
    client.send("pause", paused=False)
    client.until(lambda: client.a["end"] and client.chart and client.chart["series"][1][-1][0] > 3 * records.MOVES_KEPT)
    client.send("pause", paused=True)
    assert client.frame["result"] == {"winner": 1, "final": False}
    assert all(records.CHART_POINTS / 4 < len(series) <= records.CHART_POINTS + 2 for series in client.chart["series"])
    assert read_replay(download(served, client, 1)).length == client.b["recorded"] == records.MOVES_KEPT


def test_at_your_pace_the_agent_places_a_piece_for_each_of_the_persons(join, no_gravity):
    client = join(controllers=["manual", "ctr2"], speed="you")
    client.send("pause", paused=False)
    for _ in range(4):
        client.send("key", board=0, key="drop")
    client.until(lambda: client.b["pieces"] >= 4 and client.b["landing"])
    client.sync()
    assert client.a["pieces"] == client.b["pieces"] == 4


@pytest.mark.parametrize("agent", ["ctr1", "ctr5", "dt20"])
def test_the_first_placement_in_the_reasons_is_the_one_played(join, agent):
    client = join(seed="8", controllers=[agent, "manual"])
    for placed in range(5):
        client.until(lambda placed=placed: client.a["pieces"] == placed and client.a["landing"])
        first = client.ask("advise", "advice", board=0, agent=agent)["candidates"][0]
        assert client.a["landing"].items() <= first.items()
        client.send("step")


def test_an_agent_that_is_compiling_holds_up_nothing_else(join, monkeypatch, no_gravity):
    done, join_game = threading.Event(), jobs.join
    monkeypatch.setattr(
        jobs, "join", lambda agent, game: done.wait() if agent.name == "ctr3" else join_game(agent, game)
    )
    try:
        client = join(controllers=["ctr3", "ctr2"], speed="max")
        client.send("pause", paused=False)
        client.until(lambda: client.b["end"])
        assert client.a["status"] == "loading"
    finally:
        done.set()
    client.until(lambda: client.a["end"])


def test_a_hand_made_position_keeps_the_counts_and_ends_the_recording(served, join):
    client = join(width=4, height=6, controllers=["ctr2", "manual"])
    client.send("step")
    client.until(lambda: client.a["pieces"] == 1)
    assert "full row" in client.refused("edit", board=0, first=0, cells=["####"])
    client.send("edit", board=0, first=0, cells=["##..", "##..", *["...."] * 4], piece="o")
    client.until(lambda: client.a["edited"])
    lines = client.a["lines"]
    client.send("step")
    client.until(lambda: client.a["pieces"] == 2)
    assert (client.a["lines"], client.a["cells"], client.a["last"]["cleared"]) == (lines + 2, [], [0, 1])
    assert read_replay(download(served, client, 0)).length == 1


@pytest.mark.slow
def test_a_users_function_and_program_play_whole_games(join):
    client = join(seed="6")
    client.send("control", board=0, agent="bots.py:leftmost")
    client.send("control", board=1, agent=program_name(client))
    assert client.ask("advise", "advice", board=1, agent=program_name(client))["status"] == "program"
    client.run_to_end()
    assert client.a["end"] == client.b["end"] == "overflow"
    assert client.a["cells"] == client.b["cells"]
    assert client.frame["result"] == {"winner": None, "final": True}


def test_a_program_does_not_take_over_in_mid_game(join):
    client = join(controllers=["ctr2", "manual"])
    client.send("step")
    client.until(lambda: client.a["pieces"])
    client.send("control", board=0, agent=program_name(client))
    client.send("step")
    client.sync()
    assert (client.a["status"], client.a["pieces"]) == ("waiting", 1)


@pytest.mark.slow
def test_bots_that_die_or_hang_lose_only_their_own_board(join, monkeypatch):
    monkeypatch.setattr(roster, "PYTHON_LIMITS", Limits(100, 0.2))
    client, other = join(controllers=["bots.py:dies", "bots.py:spins"]), join(controllers=["ctr2", "ctr3"])
    client.send("step")
    other.run_to_end()
    client.until(lambda: client.a["end"] and client.b["end"])
    assert (client.a["end"], client.b["end"]) == ("crash", "timeout")
    assert "status 7" in client.a["fault"]
    wait_for(lambda: not children_running(".guest"))
    client.send("control", board=0, agent="ctr2")
    client.run_to_end()
    client.until(lambda: client.a["end"] == "overflow")


@pytest.mark.slow
def test_a_bot_that_takes_too_much_memory_fails_and_takes_its_children_with_it(tmp_path):
    (tmp_path / "hungry.py").write_text(
        "import pathlib, subprocess, sys, time\n"
        "def choose(board, piece):\n"
        "    child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "    pathlib.Path(__file__).with_name('pid').write_text(str(child.pid))\n"
        "    time.sleep(len(b'x' * (600 << 20)))\n"
    )
    offer = Offer(Rules(), roster.Roster([f"{tmp_path}/hungry.py:choose"], Rules(), ThreadWorker, memory_mb=1))
    with serving(offer) as served, served.socket() as socket:
        client = Client(socket, {})
        assert "the limit is 513 MB" in client.until(lambda: client.b["fault"])
    wait_for(lambda: is_gone((tmp_path / "pid").read_text()))


@pytest.mark.slow
def test_a_users_bot_gives_its_move_as_advice(join):
    (only,) = join().ask("advise", "advice", board=0, agent="bots.py:leftmost")["candidates"]
    assert (only["column"], only["degrees"], only["row"], only["values"]) == (1, 0, 0, {})


@contextmanager
def leaving_nothing_behind():

    threads = set(threading.enumerate())
    yield
    wait_for(lambda: set(threading.enumerate()) <= threads)
    assert not children_running("bots.py") + children_running(".guest")


@pytest.mark.slow
def test_a_closed_tab_frees_a_bot_that_is_stuck_and_a_program(served, join):
    with leaving_nothing_behind():
        client = join(controllers=["bots.py:spins", "manual"])
        client.send("control", board=1, agent=program_name(client))
        client.send("step")
        client.until(lambda: client.a["pieces"] and client.a["status"] == "thinking" and client.b["pieces"])
        assert children_running("bots.py") and children_running(".guest")
        client.socket.close(1001)
    assert client.hello["token"] not in served.lobby.sessions


def test_a_loaded_replay_gives_the_board_after_any_move():
    game, recording = Game(Rules("tower", max_pieces=3000), 1), records.Recording()
    recording.add("greedy", advance(load_agent("greedy", game.rules), game, 3000))
    data = recording.to_replay(game, game.end)
    loaded = RecordedGame.read(data)
    for moves in (0, 1, loaded.stride, loaded.stride + 1, 1777, 3000):
        assert str(loaded.game_after(moves).board) == str(read_replay(data, until=moves).board)


@pytest.mark.slow
def test_a_replay_plays_to_its_end(served, join):
    client = join(seed="2", controllers=["ctr3", "ctr3"])
    client.run_to_end()
    played, path = client.a, f"{served.address}matches/{client.hello['token']}/replay"
    httpx.post(
        path, content=download(served, client, 0), headers={"Origin": served.origin}, trust_env=False, timeout=120
    )
    client.until(lambda: len(client.frame["boards"]) == 1)
    assert client.a["pieces"] == 0
    client.send("pause", paused=False)
    client.until(lambda: client.a["end"])
    assert all(client.a[key] == played[key] for key in ("cells", "lines", "pieces", "end"))
