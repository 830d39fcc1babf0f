"""Replays and reviews under the guideline rules."""

import json
from pathlib import Path

import numpy as np
import pytest
from guideline.boards import GUIDELINE
from hypothesis import given, settings
from hypothesis import strategies as st

import polystack
from polystack import Game, InputError
from polystack.errors import ReplayError
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import read_replay

DATA = Path(__file__).parents[1] / "data"
SOLO, DUEL = DATA / "replay-3-guideline.json", DATA / "replay-3-versus.json"
ATTACKERS = Path(__file__).with_name("attackers.py")


def test_the_stored_samples_open(cli, tmp_path):
    solo, duel = (cli("replay", path, "--json").json for path in (SOLO, DUEL))
    assert solo["attack"] == json.loads(SOLO.read_text())["result"]["attack"] > 0
    assert (duel["end"], duel["opponent"]["end"], duel["opponent"]["agent"]) == ("won", "overflow", "dt10")
    shown = cli("replay", DUEL, "--move", 20, "--png", tmp_path / "both.png")
    assert shown.status == 0 and "on the right; agent dt10" in shown.out
    assert len(cli("replay", DUEL).out.splitlines()[0]) == 21


@pytest.mark.parametrize("agent", ["best@300", "ctr1", "ctr2", f"{ATTACKERS}:greedy", f"{ATTACKERS}:holder"])
@pytest.mark.parametrize("rules", [["guideline"], ["versus", "--opponent", "best@100"]], ids=["guideline", "versus"])
def test_a_recorded_game_plays_back_to_its_result(cli, tmp_path, agent, rules):
    options = ["--agent", agent, "--rules", *rules, "--max-pieces", 120, "--seed", 4, "--json"]
    (game,) = cli("play", *options, "--record", tmp_path / "r.json").json["games"]
    replay, recorded = read_replay(tmp_path / "r.json"), RecordedGame.read(tmp_path / "r.json")
    assert replay.result == {key: game[key] for key in ("pieces", "lines", "height", "attack", "end")}
    assert np.array_equal(recorded.game_after(len(recorded)).board.cells, replay.board.cells)
    assert np.array_equal(recorded.game_after(9).board.cells, read_replay(tmp_path / "r.json", until=9).board.cells)


@pytest.mark.slow
def test_a_python_agent_plays_alike_in_a_process_of_its_own(cli):
    options = ["--agent", f"{ATTACKERS}:holder", "--rules", "versus", "--opponent", f"{ATTACKERS}:greedy", "--seed", 2]
    here, apart = (cli("play", *options, *limits, "--json").json["games"] for limits in ([], ["--move-time", 60]))
    assert here == apart


def test_a_drop_that_the_stack_bars_is_recorded_as_the_losing_move(cli, tmp_path):
    (tmp_path / "left.py").write_text("def choose(board, piece):\n    return 1, 0\n")
    cli(
        "play",
        "--rules",
        "guideline",
        "--agent",
        f"{tmp_path / 'left.py'}:choose",
        "--record",
        tmp_path / "r",
        "--seed",
        1,
    )
    replay = read_replay(tmp_path / "r", keep_moves=True)
    assert replay.board.overflowed and len(replay.moves[-1]) == 3 and len(replay.moves[0]) == 4
    review = polystack.review(tmp_path / "r", "best@100")
    assert review.moves[0].fatal and review.moves[0].move == replay.length


def first_spin(data):
    return next(move for move in data["moves"] if "full" in move)


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        (SOLO, lambda data: first_spin(data).remove("full"), "the spin of piece t"),
        (SOLO, lambda data: data["moves"][0].__setitem__(3, 5), "move 1.*no shifts"),
        (SOLO, lambda data: data["result"].update(attack=999), '"attack": 999'),
        (DUEL, lambda data: data["moves"].pop(1), "board 1, move 2: it is the other board's turn"),
        (DUEL, lambda data: data.update(in_turns=False), "board 2, move"),
        (DUEL, lambda data: data["moves"].append(["o", 1, 0]), "already over"),
        (DUEL, lambda data: data["result"]["opponent"].update(end="won"), '"end": "won"'),
        (DUEL, lambda data: data["moves"].__delitem__(slice(10, None)), "its result says"),
    ],
)
def test_a_game_against_the_rules_is_refused(path, change, message):
    data = json.loads(path.read_text())
    change(data)
    with pytest.raises(ReplayError, match=message):
        read_replay(json.dumps(data).encode())


PARTS = st.sampled_from([None, -1, 0, 3, 90, 39, 10**12, 1.5, "t", "mini", "FULL", "hold:i", "board:2", [], {}])


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.integers(0, 30),
    st.integers(0, 5),
    st.lists(PARTS, max_size=2),
    st.sampled_from(["seed", "in_turns", "result", ""]),
)
def test_a_damaged_versus_replay_is_read_or_refused(index, place, parts, key):
    data = json.loads(DUEL.read_text())
    del data["moves"][32:], data["result"]
    if key:
        data[key] = {"opponent": parts[0]} if len(parts) > 1 else next(iter(parts), None)
    else:
        data["moves"][index][place : place + 1] = parts
    try:
        assert read_replay(json.dumps(data).encode()).opponent.length <= 16
    except (InputError, ReplayError) as error:
        assert str(error).startswith("replay: ")


def test_a_planted_bad_move_ranks_first_and_its_own_moves_cost_nothing(cli, tmp_path):
    agent, game, moves = polystack.load_agent("best@2000", GUIDELINE), Game(GUIDELINE, 5), []
    for number in range(1, 21):
        position = game.position
        after = position.board.afterstates(position.piece)
        move = after.best(after["holes"]) if number == 12 else agent.decide(position)
        piece = position.piece_after_hold if move.hold else position.piece
        moves.append([piece, *move[:4], *([f"hold:{position.piece}"] if move.hold else [])])
        game.play(move)
    path = tmp_path / "r.json"
    path.write_text(json.dumps({"format": 3, "rules": {"name": "guideline"}, "seed": 5, "moves": moves}))
    review = polystack.review(path, "best@2000")
    assert (review.unit, review.moves[0].move, np.count_nonzero(review.losses)) == ("attack", 12, 1)
    assert "lines less of expected attack" in cli("replay", path, "--review", "--agent", "best@2000").out
    assert polystack.review(path, "dt10").unit == polystack.review(path, f"{ATTACKERS}:greedy").unit == "score"


def test_a_versus_review_knows_the_pending_garbage(cli, tmp_path):
    cli(
        "play",
        "--rules",
        "versus",
        "--agent",
        "best@300",
        "--opponent",
        "best@1000",
        "--seed",
        1,
        "--record",
        tmp_path / "r",
    )
    game = RecordedGame.read(tmp_path / "r")
    assert any(before.position.pending_garbage for before, _ in game.walk(0, len(game)))
    assert not polystack.review(tmp_path / "r", "best@300").losses.any()
