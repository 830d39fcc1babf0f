"""Fumens in and out. The community's own library, `tetris-fumen` from npm, is the oracle."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from guideline.boards import cells_of
from hypothesis import given, settings
from hypothesis import strategies as st
from support import needs

import polystack
from polystack import Game, InputError, Rules, read_fumen, to_fumen
from polystack.game.records.fumen.pages import drawing_of
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import replay_of_fumen

ROOT = Path(__file__).parents[2]
FIGHT = ROOT / "tests/data/replay-4-tetrio.json"
SOLO = ROOT / "tests/data/replay-3-guideline.json"

# It encodes any pages that it is given, and then decodes.
ORACLE = """
const { decoder, encoder, Field } = require("tetris-fumen");
const given = JSON.parse(require("fs").readFileSync(0, "utf8"));
const text = given.text ?? encoder.encode(given.map((page) => ({ ...page, field: page.field && Field.create(page.field) })));
const pages = decoder.decode(text).map((page) => ({
  field: page.field.str({ garbage: false }).split("\\n").filter(Boolean),
  cells: page.operation ? page.mino().positions().map(({ x, y }) => [x, y]) : [],
  comment: page.comment,
}));
console.log(JSON.stringify({ text, pages }));
"""
needs_oracle = pytest.mark.skipif(
    not ((ROOT / "node_modules/tetris-fumen").exists() or os.environ.get("POLYSTACK_REQUIRE_TOOLS")),
    reason="it needs `npm install`",
)


def oracle(given):
    run = subprocess.run(
        ["node", "-e", ORACLE], input=json.dumps(given), cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def cells_in(page):
    return frozenset(map(tuple, page["cells"]))


def random_page(random):
    page = {"comment": str(random.choice(["", "Őrült tét, 100%", "テト譜"]))}
    if random.random() < 0.4:
        page["field"] = "".join(random.choice(list("____XIOTLJSZ"), 10 * random.integers(1, 24)))
    if random.random() < 0.8:
        rotation, (x, y) = random.choice(["spawn", "left", "reverse", "right"]), random.integers(2, 8, 2).tolist()
        page["operation"] = {"type": random.choice(list("IOTLJSZ")), "rotation": rotation, "x": x, "y": y}
    return page | {"flags": {"lock": random.random() < 0.8, "mirror": random.random() < 0.1}}


@needs("node")
@needs_oracle
def test_the_oracles_fumens_read_the_same_here():
    random = np.random.default_rng(0)
    theirs = oracle([random_page(random) for _ in range(120)])
    for ours, page in zip(read_fumen(theirs["text"]), theirs["pages"], strict=True):
        assert (ours.to_json()["field"], ours.comment) == (page["field"], page["comment"])
        assert (cells_of(ours.piece, ours.placement) if ours.piece else frozenset()) == cells_in(page)
    assert replay_of_fumen(theirs["text"]).length < 120


@needs("node")
@needs_oracle
@pytest.mark.parametrize("quiz", ["#Q=[](T)OIS", "#Q=[S](O)TI;#Q=[](L)J", "#Q=[](O)TIS;well done"])
def test_a_quiz_goes_on_to_its_end_as_the_oracle_has_it(quiz):
    moves = [{"type": piece, "rotation": "spawn", "x": 4, "y": 3 * row} for row, piece in enumerate("OTISLJZ")]
    theirs = oracle([{"operation": moves[0], "comment": quiz}, *({"operation": move} for move in moves[1:])])
    assert [page.comment for page in read_fumen(theirs["text"])] == [page["comment"] for page in theirs["pages"]]


@needs("node")
@needs_oracle
@pytest.mark.parametrize("replay", [SOLO, FIGHT])
def test_our_games_read_the_same_there(cli, replay):
    game = RecordedGame.read(replay)
    pages = oracle({"text": cli("replay", replay, "--fumen").out})["pages"]
    for index, (page, (before, move)) in enumerate(zip(pages, game.walk(0, len(game)), strict=True)):
        position = before.position
        assert page["field"] == drawing_of(before.board.cells[: min(before.board.height, 23)])
        assert cells_in(page) == cells_of(game.piece_at(index), move) or move.row > 19
        assert page["comment"].startswith(f"#Q=[{position.hold or ''}]({position.piece}){position.queue}".upper())


@pytest.mark.parametrize(("replay", "name"), [(SOLO, "guideline"), (FIGHT, "tetrio")])
def test_a_game_comes_back_with_its_holds_and_its_garbage(replay, name):
    game = RecordedGame.read(replay)
    again = RecordedGame.of_replay(replay_of_fumen(to_fumen(replay), Rules(name)))
    assert len(again) == len(game) and bool(again.fumen.setups) == (name == "tetrio")
    for (before, move), (read, read_move) in zip(game.walk(0, len(game)), again.walk(0, len(game)), strict=True):
        assert (read.board.cells[:23] != 0).tolist() == (before.board.cells[:23] != 0).tolist()
        assert read.position[1:4] == before.position[1:4] and read_move[:3] == move[:3]


def test_a_position_goes_out_and_comes_in(cli):
    position = RecordedGame.read(FIGHT).opponent.game_after(25).position
    text = cli("replay", FIGHT, "--fumen", "--opponent", "--move", 25).out
    (page,) = read_fumen(text)
    read = page.position("tetrio")
    assert text == to_fumen(position) + "\n" and (str(read.board), *read[1:4]) == (str(position.board), *position[1:4])
    (game,) = cli(
        "play", "--rules", "guideline", "--start", text, "--agent", "best@1", "--max-pieces", 1, "--json"
    ).json["games"]
    assert game["height"] >= position.board.height - 4 and game["pieces"] == 1
    assert read_fumen(to_fumen(Game("classic", 0).board))[0].position("classic", "t").piece == "t"


def test_links_files_and_page_numbers_are_read(cli, tmp_path):
    text = to_fumen(SOLO)
    pages = cli("replay", text, "--json").json["pages"]
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "saved.txt").write_text(text.replace("?", "?\r\n") + "\r\n", encoding)
        assert cli("replay", tmp_path / "saved.txt", "--json").json["pages"] == pages
    link = f"https://example.org/#?d={text.replace('@', '%40').replace('+', '%2B')}&screen=list"
    assert cli("replay", link, "--json").json["pages"] == pages
    later = cli("replay", f"{text}#11", "--review", "--agent", "best@1", "--json").json
    assert later["pages"] == pages[10:] and later["moves"] == len(later["review"]) == len(pages) - 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("v115@", "cut short"),
        ("v115@vhAAg", "cut short"),
        ("v115@vh!AgH", "the character '!'"),
        ("v115@vhAAgH#2", "has no page 2"),
        ("v115@vhAAgH#two", "page's number"),
        ("v115@" + "A" * 100_000, "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_fumen_gets_a_clear_error(cli, text, cause):
    run = cli("replay", text)
    assert run.status == 2 and cause in run.err and "Traceback" not in run.err


def test_what_a_fumen_cannot_hold_is_refused(cli):
    assert "10 wide" in cli("replay", ROOT / "tests/data/replay-1.json", "--fumen").err
    assert "one board" in cli("replay", SOLO, "--fumen", "--opponent").err
    with pytest.raises(InputError, match="10 wide"):
        polystack.to_fumen(Game("farady", 0).position)
    with pytest.raises(InputError, match="cannot hold a tower"):
        polystack.to_fumen(Game(Rules("tower", pieces="ojlszit"), 0).position)
    with pytest.raises(InputError, match="names no piece"):
        read_fumen("v115@vhAAgH")[0].position()


@settings(max_examples=150)
@given(st.integers(5, 60), st.text("ABHgvh9+/", max_size=4), st.integers(0, 4))
def test_damage_gives_pages_or_an_input_error(place, inserted, removed):
    text = "v115@9gF8DeF8DeF8DeF8NeWOYXAFLDmClcJSAVDEHBEooRBMoAVBUtfBAXsBAAvhBTpB+rB"
    try:
        assert replay_of_fumen(text[:place] + inserted + text[place + removed :]).fumen.pages
    except InputError as error:
        assert error.code == "bad_fumen"
