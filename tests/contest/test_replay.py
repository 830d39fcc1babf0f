import io
import json
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import play_game
from polystack.errors import InputError, ReplayError
from polystack.game import draw
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves.packed import log_of
from polystack.game.records import json_stream
from polystack.game.records.replay import read_replay
from polystack.game.records.writer import ReplayWriter
from polystack.game.rules import Rules
from polystack.game.settings.pieces import Piece

SAMPLE = Path(__file__).parents[1] / "data/replay-1.json"
PENTOMINOES = Path(__file__).parents[2] / "examples/pentominoes.txt"
WORKED = {
    "format": 1,
    "rules": {"name": "tower", "width": 5},
    "moves": [["j", 1, 0], ["l", 4, 90], ["s", 2, 0], ["i", 1, 90], ["z", 4, 270], ["o", 2, 0]],
}


def record(rules, agent):
    game, stream = Game(rules, 1), io.BytesIO()
    writer = ReplayWriter(stream, rules, game.seed, agent)
    play_game(load_agent(agent, rules), game, record=writer.add_log)
    writer.finish(game.board, game.end)
    return stream.getvalue(), game


def read(data, **options):
    return read_replay(json.dumps(data).encode(), **options)


def test_format_1_still_opens():
    replay = read_replay(SAMPLE)
    assert (replay.seed, replay.agent, replay.length, replay.result["end"]) == (1, "ctr4", 17, "overflow")


@pytest.mark.parametrize(
    ("rules", "agent"),
    [
        (Rules("farady"), "ctr4"),
        (Rules("tower"), "ctr1"),
        (Rules(pieces=PENTOMINOES), "dt10"),
        (Rules(max_pieces=9), "bcts"),
    ],
)
@pytest.mark.parametrize("window", [1000, json_stream.WINDOW])
def test_a_recording_gives_the_same_board_however_it_is_saved(rules, agent, window, monkeypatch):
    monkeypatch.setattr(json_stream, "WINDOW", window * (4 if len(rules.pieces) > 7 else 1))
    data, game = record(rules, agent)
    parsed = json.loads(data)
    pretty = json.dumps({key: parsed[key] for key in sorted(parsed)}, indent=4).replace("\n", "\r\n")
    for saved in (data, json.dumps(parsed).encode(), pretty.encode("utf-8-sig"), pretty.encode("utf-16")):
        replay = read_replay(saved, keep_moves=True)
        assert (replay.rules, str(replay.board), replay.moves) == (rules, str(game.board), parsed["moves"])
        assert replay.result == parsed["result"]


@pytest.mark.slow
def test_memory_does_not_grow_with_the_replay(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "WINDOW", 4096)
    monkeypatch.setattr(json_stream, "SPOOL_IN_MEMORY", 4096)
    peaks = []
    for pieces in (10, 4000, 40_000):
        (tmp_path / "g.json").write_bytes(record(Rules("tower", max_pieces=pieces), "ctr1")[0].replace(b"\n", b""))
        tracemalloc.start()
        assert read_replay(tmp_path / "g.json").length == pieces
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_piece_slid_under_an_overhang():
    rules, stream = Rules(width=6, height=6), io.BytesIO()
    writer = ReplayWriter(stream, rules)
    game = Game(rules, sequence="oio")
    writer.add_log(log_of(game.make((1, 0)), game.make((1, 0)), game.make((3, 0), row=0)))
    writer.finish()
    assert str(read_replay(stream.getvalue()).board).split()[-3:] == ["iiii..", "oooo..", "oooo.."]
    for row in (b"1", b"4", b"-1", b"9" * 30):
        with pytest.raises(ReplayError, match=r"move 3.*cannot rest"):
            read_replay(stream.getvalue().replace(b"3,0,0", b"3,0," + row))


def test_a_hand_written_replay_and_its_middle():
    assert read(WORKED).result == {"pieces": 6, "lines": 0, "height": 7, "end": None}
    assert [read(WORKED, until=until).board.height for until in range(7)] == [0, 2, 3, 4, 6, 7, 7]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: data["moves"][2].__setitem__(1, 99), "move 3.*column"),
        (lambda data: data["moves"][2].__setitem__(2, 45), "move 3.*rotation"),
        (lambda data: data.update(seed=2), "seed 2 deals"),
        (lambda data: data.update(seed=None, moves=[["x", 1, 0]]), "no piece 'x'"),
        (lambda data: data["moves"].append(["o", 1, 0]), "already over"),
        (lambda data: data["rules"].update(max_pieces=3), "move 4.*already over"),
        (lambda data: data["moves"].pop(), '"end"'),
        (lambda data: data["result"].update(lines=999), '"lines": 999'),
    ],
)
def test_a_forged_replay_is_at_fault(change, reason):
    data = json.loads(SAMPLE.read_text())
    change(data)
    with pytest.raises(ReplayError, match=reason):
        read(data)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "the end of the file"),
        (b"\x89PNG\r\n", "expected {"),
        (json.dumps(WORKED).encode()[:-9], "cut short|end of the file"),
        (json.dumps(WORKED).encode() * 2, "one game"),
        (b'{"format": 1,\n\n"moves": [["o", 1, 0],]}', "line 3"),
        (b'{"moves": [], "moves": []}', "twice"),
        (b'{"rules": ' + b"[" * 100_000, "nested too deeply"),
        ({"format": 5}, "upgrade"),
        ({"format": 1, "moves": []}, 'no "rules"'),
        (WORKED | {"moves": 3}, "must be a list"),
        (WORKED | {"moves": [["o", 1]]}, "move 1"),
        (WORKED | {"moves": [["o", True, 0]]}, "move 1"),
        (WORKED | {"seed": "x"}, "seed"),
        (WORKED | {"rules": {"name": "tower", "width": 99}}, "width"),
        (WORKED | {"rules": {"name": "tower", "pieces": str(PENTOMINOES)}}, "letters"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_broken_file_is_wrong_input(data, reason):
    with pytest.raises(InputError, match=reason):
        read_replay(data) if isinstance(data, bytes) else read(data)


def test_keys_are_read_in_any_letter_case():
    typed = {
        "Format": 1,
        "Rules": {"Name": "tower", "Width": 5, "Max pieces": 6, "source": "by hand"},
        "Moves": WORKED["moves"],
        "note": "mine",
    }
    assert read(typed).result == {"pieces": 6, "lines": 0, "height": 7, "end": "limit"}
    with pytest.raises(ReplayError, match='"height": 3'):
        read(typed | {"Result": {"Height": 3}})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"reslut": {"height": 3}}, "no key 'reslut'; did you mean \"result\""),
        ({"result": {"heigth": 3}}, 'did you mean "height"'),
        ({"rules": {"name": "tower", "widht": 5}}, 'did you mean "width"'),
        ({"Rules": {"name": "classic"}}, "twice"),
    ],
)
def test_a_misspelt_key_is_refused_by_name(change, reason):
    with pytest.raises(InputError, match=reason):
        read(WORKED | change)


def test_the_command_and_its_statuses(cli, tmp_path):
    path = tmp_path / "g.json"
    path.write_text(json.dumps(WORKED | {"agent": "\x1b[2J"}))
    run = cli("replay", path)
    assert run.out.split()[:7] == ["....z", "ioozz", "iooz.", "i.ss.", "issll", "j...l", "jjj.l"]
    assert (run.status, "height 7, excess 2.2, waste 7" in run.out, "\x1b" in run.out) == (0, True, False)
    assert cli("replay", path, "--json").json["height"] == 7
    assert cli("replay", path, "--png", tmp_path / "g.png", "--svg", tmp_path / "g.svg").status == 0
    with Image.open(tmp_path / "g.png") as picture:
        assert np.array_equal(picture, draw.to_rgb(read(WORKED).board, 7))
    assert len(ElementTree.parse(tmp_path / "g.svg").findall("{*}text")) == 24
    assert [cli("replay", *call).status for call in [(path, "--move", 7), (path, "--png", path), (tmp_path,)]] == [
        2
    ] * 3
    path.write_text(json.dumps(WORKED | {"moves": [["i", 3, 0]]}))
    assert cli("replay", path).status == 1


@pytest.mark.parametrize("rules", [Rules("tower", width=3), Rules("farady")])
def test_frames_keep_one_even_size(rules):
    empty, full = draw.to_rgb(Board(rules)), draw.to_rgb(record(rules, "ctr1")[1].board)
    assert (empty.shape, empty.dtype) == (full.shape, np.uint8)
    assert empty.shape[0] % 2 == empty.shape[1] % 2 == 0
    assert not np.array_equal(empty, full)


def test_each_of_26_pieces_has_a_colour_of_its_own():
    letters = "abcdefghijklmnopqrstuvwxyz"
    board = Board(Rules(width=27, height=4, pieces=[Piece.from_drawing(letter, ["#"]) for letter in letters]))
    for column, letter in enumerate(letters, 1):
        board.place(letter, (column, 0))
    corners = draw.to_rgb(board)[-draw.CELL_PIXELS, :: draw.CELL_PIXELS]
    assert [f"#{bytes(colour).hex()}" for colour in corners] == [*draw.PALETTE, draw.EMPTY]
    assert len(set(draw.PALETTE)) == 26
    assert draw.to_text(board, 1, colour=False) == letters + "."
    assert "48;2;240;228;66ma " in draw.to_text(board)
