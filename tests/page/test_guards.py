"""What the server refuses, and that a refusal touches no one else."""

import json
import logging
import socket
from contextlib import ExitStack

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page.tools import Client, serving
from support import wait_for
from websockets.exceptions import ConnectionClosed, InvalidStatus

from polystack.game.rules import Rules
from polystack.web.boards.roster import Roster
from polystack.web.server import guards, lobby
from polystack.web.server.threads import ThreadWorker
from polystack.web.session import transfers
from polystack.web.session.setups import Offer


def request(served, method, path="", **options):
    return httpx.request(method, served.address + path, trust_env=False, timeout=120, **options)


def closing_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        client.until(lambda: False)
    return closed.value.rcvd and closed.value.rcvd.code


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("192.0.2.1", 403),
        ("[", 403),
    ],
)
def test_only_this_computers_names_are_served(served, host, status):
    response = request(served, "GET", headers={"Host": host})
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["content-security-policy"]


def test_a_server_on_the_network_answers_to_addresses_but_not_to_strange_names():
    gate = guards.HostCheck(None, "0.0.0.0")
    assert gate._knows("192.0.2.1:8042")
    assert not gate._knows("other.test:8042")


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:1", "null", None])
def test_another_site_gets_no_socket_and_no_upload(served, join, origin):
    with pytest.raises(InvalidStatus, match="403"), served.socket(origin=origin):
        pass
    path = f"matches/{join().hello['token']}/replay"
    assert request(served, "POST", path, headers={"Origin": origin} if origin else {}).status_code == 403


def test_a_browser_cannot_name_a_file_or_a_command(join, tmp_path):
    marker, pieces = tmp_path / "ran", tmp_path / "pieces.txt"
    (tmp_path / "bot.py").write_text(f"open({str(marker)!r}, 'w')\ndef choose(board, piece): return 1, 0\n")
    pieces.write_text("a\n##\n")
    client = join()
    for agent in (f"cmd:touch {marker}", f"{tmp_path}/bot.py:choose"):
        assert "offers no agent" in client.refused("control", board=0, agent=agent)
        assert "offers no agent" in client.refused("advise", board=0, agent=agent)
        assert "offers no agent" in client.refused("start", setup={"controllers": [agent, agent]}, paused=False)
    assert "letters" in client.refused("start", setup={"pieces": str(pieces)}, paused=False)
    assert not marker.exists()


def test_a_bad_link_says_why_and_gives_the_usual_match(join):
    client = join(width=99)
    assert "width must be" in client.until(lambda: client.refusal)["text"]
    assert client.match["width"] == 15


@pytest.mark.parametrize(
    ("message", "code"),
    [("{", 1008), ("[]", 1008), (b"{}", 1008), ("[" * 4000, 1008), (" " * 9000, 1009)],
    ids=range(5),
)
def test_a_malformed_or_long_message_closes_only_its_own_socket(join, message, code):
    client, other = join(), join()
    client.socket.send(message)
    assert closing_code(client) in (code, None)  # the closing frame may be lost behind unread data
    other.sync()


@pytest.mark.slow
def test_a_flood_of_messages_closes_the_socket(join, monkeypatch):
    monkeypatch.setattr(guards, "MESSAGES_A_SECOND", 0)
    client = join()
    for _ in range(guards.MESSAGE_BURST + 1):
        client.send("pause", paused=True)
    assert closing_code(client) == 1008


def test_a_full_server_makes_room_only_from_lost_connections(monkeypatch):
    monkeypatch.setattr(lobby, "MAX_MATCHES", 2)
    with serving(Offer(Rules(), Roster([], Rules(), ThreadWorker))) as served, ExitStack() as sockets:

        def join():
            return Client(sockets.enter_context(served.socket()), {})

        first, second = join(), join()
        with pytest.raises(ConnectionClosed, match="1013"):
            join()
        first.socket.close(4000)
        wait_for(lambda: len(served.lobby._owners) == 1)
        assert len(served.lobby.sessions) == 2
        third = join()
        assert set(served.lobby.sessions) == {second.hello["token"], third.hello["token"]}


def test_a_lost_connections_match_waits_paused_and_then_goes(served, join, monkeypatch):
    client = join(seed="12")
    token = client.hello["token"]
    client.send("pause", paused=False)
    client.sync()
    client.socket.socket.shutdown(socket.SHUT_RDWR)
    wait_for(lambda: token not in served.lobby._owners)
    again = join(resume=token)
    assert (again.hello["resumed"], again.match["seed"], again.frame["paused"]) == (True, "12", True)
    monkeypatch.setattr(lobby, "GRACE_SECONDS", 0)
    again.socket.close(4000)
    wait_for(lambda: token not in served.lobby.sessions)
    assert not join(resume=token).hello["resumed"]


def test_a_replay_that_is_too_large_or_wrong_is_refused_and_the_match_stays(served, join, monkeypatch):
    monkeypatch.setattr(transfers, "MAX_UPLOAD_BYTES", 200)
    client = join()
    path, headers = f"matches/{client.hello['token']}/replay", {"Origin": served.origin}
    assert request(served, "POST", path, headers=headers, content=b" " * 201).status_code == 413
    wrong = {"format": 1, "rules": {"name": "classic"}, "moves": [["o", 10, 0]]}
    response = request(served, "POST", path, headers=headers, json=wrong)
    assert (response.status_code, "move 1" in response.text) == (400, True)
    assert request(served, "GET", "matches/none/boards/0").status_code == 404
    client.sync()
    assert client.match["replay"] is None


WORDS = st.sampled_from(["manual", "ctr2", "replay", "max", "drop", "rotate", "tower", "o", "", "7", "\ud800"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 40) | st.integers() | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=1),
    max_leaves=3,
)
SETUP_KEYS = ["rules", "width", "height", "pieces", "max_pieces", "seed", "controllers", "speed"]
REQUESTS = st.fixed_dictionaries(
    {
        "type": st.sampled_from(["start", "control", "key", "pause", "step", "speed", "advise", "edit", "seek"])
        | VALUES,
        "board": st.integers(0, 1) | VALUES,
        "paused": st.booleans() | VALUES,
        "first": st.integers(0, 30) | VALUES,
        "cells": st.lists(st.text(".#o", min_size=15, max_size=15), max_size=2) | VALUES,
        "setup": st.dictionaries(st.sampled_from(SETUP_KEYS), VALUES, max_size=2) | VALUES,
    },
    optional=dict.fromkeys(["agent", "key", "speed", "piece", "move"], VALUES),
)


@pytest.mark.slow
def test_any_request_is_carried_out_or_refused(join, monkeypatch, caplog):
    monkeypatch.setattr(guards, "MESSAGES_A_SECOND", 10**9)
    client = join()

    @settings(max_examples=150)
    @given(REQUESTS)
    def send(message):
        client.socket.send(json.dumps(message))
        client.sync()

    send()
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]
