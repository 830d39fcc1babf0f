"""Piece files, sequence files and protocol lines; and for every parser, that no input gets past its own errors."""

import json
from contextlib import suppress
from pathlib import Path

import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polystack.agents.external import contest_protocol as protocol
from polystack.agents.linear.weights_file import parse_weights
from polystack.errors import InputError, ProtocolError, ReplayError
from polystack.files import decode_text, write_atomically
from polystack.game.moves.forms import Move
from polystack.game.records.replay import read_replay
from polystack.game.rules import Rules
from polystack.game.settings.piece_file import find_pieces, parse_pieces
from polystack.game.settings.pieces import TETROMINOES
from polystack.game.settings.sequence_file import parse_sequence

TETROMINO_FILE = """\
o     j      l      s      z      i       t
##    #..    ..#    .##    ##.    #@##    .#.
@#    #@#    #@#    #@.    .@#            #@#
"""
REPLAY = (Path(__file__).parents[1] / "data/replay-1.json").read_text()
REPLAY_WITH_HOLDS = (Path(__file__).parents[1] / "data/replay-2.json").read_text()
WEIGHTS = '{"format": 1, "weights": {"holes": -4, "lines": 0.5}}'
SEQUENCE = "start 5\nitem j # first\nl, s\nizo"

json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["o", "tower", "#", "limit", "\u0130", ""]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["o", "name", "holes", "end"]), inner),
    max_leaves=6,
)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        patch = draw(
            st.text(st.sampled_from(sorted(set(text) | set("-\t@"))) | st.characters(codec="utf-8"), max_size=4)
        )
        text = text[:at] + patch + text[at + draw(st.integers(0, 4)) :]
    return text


@pytest.mark.parametrize(
    "data",
    [
        TETROMINO_FILE.encode(),
        TETROMINO_FILE.replace("\n", "  \r\n").encode("utf-8-sig"),
        TETROMINO_FILE.replace("\n", "\r\r\n").encode(),
        TETROMINO_FILE.upper().strip().encode("utf-16"),
        ("\n\n" + TETROMINO_FILE.replace(" ", "\u00a0")).encode("cp1250"),
        "".join("\n".join([name, *rows, "\n"]) for name, rows in oracle.TETROMINOES.items()).encode(),
        b"o\tj\tl\ts\tz\ti\tt\n##\t#..\t..#\t.##\t##.\t#@##\t.#.\n@#\t#@#\t#@#\t#@.\t.@#\t\t#@#\n",
        b'o;j;l;s;z;i;t\r\n##;#..;..#;.##;##.;#@##;.#.\r\n"@#";#@#;#@#;#@.;.@#;;#@#\r\n;;;;;;\r\n',
    ],
)
def test_a_piece_file_as_people_save_it(tmp_path, data):
    (tmp_path / "set").write_bytes(data)
    assert find_pieces(tmp_path / "set") == tuple(TETROMINOES.values())


def test_the_example_has_the_18_one_sided_pentominoes():
    pieces = find_pieces(Path(__file__).parents[2] / "examples/pentominoes.txt")
    assert len(pieces) == len({piece.outline() for piece in pieces}) == 18
    assert {len(piece.shapes[0].cells) for piece in pieces} == {5}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no pieces"),
        ("##\n", "line 1: expected one-letter"),
        ("a a\n# #", "two pieces are named a"),
        ("a b\n#", "piece b has no cells"),
        ("a\n######", "5 x 5"),
        ("a\n#.\n.#", "several parts"),
        ("a\n@@", "2 pivots"),
        ("a\n#*", "drawn with"),
        ("a b\n###", "line 2: cannot tell"),
        ("\u00e9\n#", "from a to z"),
        ("a\n####\n#\n#\n#", "wider than the board"),
        ("a\n#\0", "not a text file"),
        ("a\n##\n\n####\nb\n#", "line 4: expected one-letter"),
        ("a\n\n##\n\n##\n\n\n\n####", "line 9: expected one-letter"),
    ],
)
def test_broken_piece_files(cli, tmp_path, text, reason):
    (tmp_path / "set").write_bytes(text.encode())
    run = cli("play", "--width", 3, "--pieces", tmp_path / "set")
    assert run.status == 2
    assert reason in run.err


@pytest.mark.parametrize(
    "text", ["jlsi", "J L\n\nS\tI\n", "j,l;s, i,", '["j", "l", "s", "i"]', "# title\njl # two\nitem s\n ITEM i"]
)
def test_a_sequence_in_any_spelling(text):
    assert parse_sequence(text, "ojlszi") == ("jlsi", None, None)


def test_a_start_line_gives_the_size():
    assert parse_sequence("\n start 6 9 \nitem o", "o") == ("o", 6, 9)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("start 5\n", "no pieces"), ("\nstart 5\no\nt", "line 4: 't'"), ("o\nstart 5", "line 2"), ("3o", "'3'")],
)
def test_broken_sequences(text, reason):
    with pytest.raises(InputError, match=reason):
        parse_sequence(text, "ojlszi")


@given(st.integers(-99, 99), st.integers(-999, 999))
def test_protocol_lines_read_back(column, degrees):
    assert protocol.parse_answer(protocol.pos_line(Move(column, degrees))) == (column, degrees)
    assert protocol.parse_request(protocol.start_line(Rules("farady"))) == protocol.Start(15, 25)


@pytest.mark.slow
@settings(max_examples=200)
@given(
    damaged("pos 12 90")
    | damaged("start 10 20")
    | damaged("item j next lsz hold -")
    | damaged("pos 1 0 hold")
    | st.text()
)
def test_fuzz_protocol_lines(line):
    with suppress(ProtocolError):
        move, words = protocol.parse_answer(line), line.replace("\x1a", "").split()
        assert (list(move[:2]), len(move)) == ([int(word) for word in words[1:3]], len(words) - 1)
    with suppress(ProtocolError):
        assert isinstance(protocol.parse_request(line), protocol.Start | protocol.Item)


@settings(max_examples=200)
@given(damaged(TETROMINO_FILE) | st.text("ab#@. \n"))
def test_fuzz_piece_files(text):
    try:
        pieces = parse_pieces(text)
    except InputError:
        return
    assert parse_pieces("\n".join(line for piece in pieces for line in [piece.name, *piece.drawing()])) == pieces


@pytest.mark.slow
@settings(max_examples=200)
@given(damaged(SEQUENCE).map(str.encode) | st.binary())
def test_fuzz_sequence_files(data):
    with suppress(InputError):
        assert set(parse_sequence(decode_text(data), "ojlszi").pieces) <= set("ojlszi")


@settings(max_examples=200)
@given(damaged(WEIGHTS) | json_values.map(json.dumps))
def test_fuzz_weights_files(text):
    with suppress(InputError):
        assert all(abs(weight) <= 1e20 for weight in parse_weights(text).values())


@pytest.mark.slow
@settings(max_examples=300)
@given(damaged(REPLAY) | damaged(REPLAY_WITH_HOLDS))
def test_fuzz_replay_text(text):
    """Whatever passes is JSON, and its moves are the ones that the standard parser finds."""
    with suppress(InputError, ReplayError):
        moves = read_replay(text.encode(), keep_moves=True).moves
        assert moves == json.loads(text)["moves"]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.data(), json_values)
def test_fuzz_replay_values(data, value):
    replay = json.loads(data.draw(st.sampled_from([REPLAY, REPLAY_WITH_HOLDS])))
    holder = data.draw(
        st.sampled_from([replay, replay["rules"], replay["result"], replay["moves"], *replay["moves"][:2]])
    )
    holder[data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))] = value
    with suppress(InputError, ReplayError):
        assert read_replay(json.dumps(replay).encode()).length == len(replay["moves"])


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / "file") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
