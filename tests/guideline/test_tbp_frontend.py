"""`tbp:COMMAND`, with mock bots that have the habits of the real ones."""

import json
import sys
from pathlib import Path

import pytest
from guideline.boards import ATTACKER, GUIDELINE, VERSUS, drawn
from support import BARE_PYTHON, POLYSTACK, program

import polystack
from polystack import AgentError, Game, Placement, Position
from polystack.agents.external import tbp_protocol as protocol
from polystack.agents.external.processes.limits import Limits
from polystack.agents.sources.lookup import load_agent
from polystack.game.records.replay import read_replay

EXAMPLE = Path(__file__).parents[2] / "examples" / "tbp_bot.py"
SHORT = ["--max-pieces", 25, "--seed", 1, "--think", 0, "--json"]


def tbp(*words):
    return program(*words).replace("cmd:", "tbp:", 1)


def mock(*habit):
    return tbp(*BARE_PYTHON, Path(__file__).with_name("mock_bot.py"), *habit)


@pytest.fixture
def judged(cli, tmp_path):
    """The run, and the messages that were sent."""

    def judge(bot, *options, rules="guideline"):
        run = cli("judge", "--rules", rules, *SHORT, *options, "--dialogue", tmp_path / "said.txt", "--", bot)
        lines = (tmp_path / "said.txt").read_text("utf-8").splitlines()
        return run, [json.loads(line[2:]) for line in lines if line.startswith("> ")]

    return judge


def kinds(messages):
    return [message["type"] for message in messages]


def test_the_dialogue_of_a_game(judged):
    run, sent = judged(mock("plain"))
    assert run.status == 0 and run.json["games"][0]["pieces"] == 25
    assert kinds(sent)[:5] == ["rules", "start", "suggest", "play", "new_piece"]
    assert kinds(sent).count("start") == 1 and kinds(sent).count("suggest") == 25
    start, position = sent[1], Game(GUIDELINE, 1).position
    assert sent[0]["randomizer"] == "seven_bag" and start["board"] == [[None] * 10] * 40
    assert "".join(start["queue"]).lower() == position.piece + position.queue and start["hold"] is None
    assert start["randomizer"] == {"type": "seven_bag", "bag_state": list(position.bag.upper())}


def test_a_bot_that_aborts_at_the_end_of_its_input_is_told_to_quit(judged):
    run, sent = judged(mock("plain"))
    assert kinds(sent)[-1] == "quit" and "after its input closed" not in run.err


@pytest.mark.parametrize("habit", ["slow-to-start", "misamino", "chatty", "second-is-legal"])
def test_a_habit_changes_nothing_in_a_game_with_garbage(judged, habit):
    options = ["--opponent", f"{ATTACKER}@300"]
    (usual, _), (run, sent) = (
        judged(mock("plain"), *options, rules="versus"),
        judged(mock(habit), *options, rules="versus"),
    )
    assert run.status == 0 and run.json["games"] == usual.json["games"]
    assert any("G" in message["board"][0] for message in sent if message["type"] == "start")
    assert kinds(sent).count("stop") == kinds(sent).count("start") - 1
    if habit == "misamino":  # it moves on each `suggest`, and calls everything a full spin
        assert kinds(sent).count("suggest") == kinds(sent).count("play")
        assert "full" not in {message["move"]["spin"] for message in sent if message["type"] == "play"}


def test_a_bot_always_knows_two_pieces_in_a_game_and_gives_up_on_one():
    limits = Limits(move_seconds=0.2, think_seconds=0)
    with load_agent(mock("plain"), GUIDELINE.replace(preview=1, max_pieces=20), limits=limits) as bot:
        assert polystack.play(bot, seed=1).end.tolist() == ["limit"]
        with pytest.raises(AgentError, match="suggests no move"):
            bot.choose(polystack.Board(GUIDELINE), "t")


def test_a_spin_is_the_one_that_a_path_gives():
    position = Position(drawn("####......", "###...####", "####.#####"), "i", "t")
    for label in ("none", "mini", "full"):
        move = protocol.TbpMove(protocol.Location("T", "south", 4, 1), label)
        assert protocol.placement_in(position, move) == Placement(4, 180, 0, "full", hold=True)


@pytest.mark.slow
def test_think_is_the_time_before_each_suggest(cli, tmp_path):
    options = ["--rules", "guideline", "--max-pieces", 3, "--think", 0.3, "--dialogue", tmp_path / "said.txt"]
    assert cli("judge", *options, "--", mock("timed")).status == 0
    waits = [float(line[2:]) for line in (tmp_path / "said.txt").read_text("utf-8").splitlines() if line[0] == "!"]
    assert len(waits) == 3 and max(waits) > 0.15


@pytest.mark.parametrize(
    ("habit", "verdict", "message"),
    [
        (["resigns"], "illegal", "the bot suggests no move"),
        (["illegal"], "illegal", "no suggested move is legal: no shifts, falls and turns bring"),
        (["refuses"], "crash", "will not play: 'unsupported_rules'"),
        (["dies"], "crash", "out of ideas"),
        (["silent"], "timeout", "gave no answer within 0.2 s"),
        (["say", "thinking..."], "malformed", 'a message is a JSON object with a "type"'),
        (["say", '{"type": "suggestion", "moves": [{"location": 3}]}'], "malformed", "$.moves[0].location"),
    ],
)
def test_a_fault_gets_its_verdict(judged, habit, verdict, message):
    run, _ = judged(mock(*habit), "--move-time", 0.2, "--startup-time", 0.0 if verdict == "timeout" else 30)
    (game,) = run.json["games"]
    assert (run.status, game["end"]) == (1, verdict) and message in game["message"]


def test_a_fault_loses_in_versus_and_the_replay_says_so(cli, tmp_path):
    run = cli(
        "play", "--rules", "versus", "--agent", "dt10", "--opponent", mock("dies"), *SHORT, "--record", tmp_path / "r"
    )
    (game,) = run.json["games"]
    assert (run.status, game["end"], game["score"], game["opponent"]["end"]) == (1, "won", 1, "crash")
    assert run.json["opponent_faults"] == 1
    replay = read_replay(tmp_path / "r")
    assert (replay.result["end"], replay.opponent.result["end"]) == ("won", "crash")


@pytest.mark.parametrize("player", [["play", "--agent", "dt10"], ["judge", "--", mock("plain")]], ids=["play", "judge"])
def test_an_opponents_fault_is_in_the_text_and_the_status(cli, player):
    options = ["--rules", "versus", "--opponent", mock("dies"), "--games", 2, "--seed", 1, "--think", 0]
    run = cli(player[0], *options, *player[1:])
    assert run.status == 1 and "the opponent ended 2 games by a fault" in run.out and "out of ideas" in run.err


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "side"), [("guideline", 0), ("versus", 0), ("versus", 1)])
def test_giving_up_in_a_lost_position_is_a_loss_and_its_replay_checks(cli, tmp_path, rules, side):
    agents = [mock("gives-up", 17), "dt10"][:: -1 if side else 1]
    players = ["--agent", agents[0], *(["--opponent", agents[1]] if rules == "versus" else [])]
    path = tmp_path / "game.json"
    run = cli("play", "--rules", rules, *players, *SHORT, "--move-time", 0.3, "--record", path)
    (game,) = run.json["games"]
    loser = game["opponent"] if side else game
    assert (run.status, loser["end"], "message" in loser, run.err) == (0, "overflow", False, "")
    assert rules == "guideline" or game["score"] == side
    replay = read_replay(path)
    recorded = replay.opponent if side else replay
    assert (recorded.result["end"], recorded.length) == ("overflow", loser["pieces"])
    assert recorded.board.legal_moves("t")
    assert cli("replay", path, "--review", "--agent", "best@100").status == 0


@pytest.mark.slow
def test_a_bot_that_gives_up_is_told_to_quit_and_one_row_lower_is_at_fault(judged):
    run, sent = judged(mock("gives-up", 17), "--move-time", 0.3)
    assert (run.status, run.json["games"][0]["end"], kinds(sent)[-1]) == (0, "overflow", "quit")
    with load_agent(mock("resigns"), GUIDELINE, limits=Limits(move_seconds=0.3, think_seconds=0)) as bot:
        for height, end in [(16, "illegal"), (17, "overflow")]:
            game = Game.from_position(Position(drawn(*["#........."] * height), "t"), 0)
            assert polystack.play(bot, game).end.tolist() == [end]


def test_a_replay_cannot_claim_an_overflow_on_a_healthy_board(cli, tmp_path):
    path = tmp_path / "game.json"
    cli("play", "--rules", "guideline", "--agent", mock("gives-up", 8), *SHORT, "--move-time", 0.3, "--record", path)
    path.write_text(path.read_text().replace('"illegal"', '"overflow"'))
    run = cli("replay", path)
    assert run.status == 1 and 'its result says "end": "overflow"' in run.err


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["guideline", "versus"])
def test_a_stored_game_that_was_given_up_plays_back(cli, tmp_path, rules):
    options = ["--rules", rules, "--games", 2, "--move-time", 0.3, "--workers", 1, "--out", tmp_path / "run"]
    run = cli("compare", mock("gives-up", 17), "dt10", *SHORT, *options)
    assert [row["faults"] for row in run.json["ranking"]] == [{}, {}]
    replays = [read_replay(path) for path in (tmp_path / "run/replays").rglob("*.json")]
    assert [each.result["end"] for each in replays if each.agent != "dt10"] == ["overflow"] * 2


@pytest.mark.slow
def test_our_player_behind_the_protocol_plays_as_it_does_directly(cli):
    behind = tbp(*POLYSTACK, "player", "--protocol", "tbp", "--rules", "guideline", "--agent", "best@2000")
    games = [
        cli("play", "--rules", "guideline", "--agent", agent, *SHORT).json["games"] for agent in ("best@2000", behind)
    ]
    assert games[0] == games[1] and games[0][0]["attack"] > 0


def test_the_example_is_built_like_any_submission_and_beats_a_random_agent(cli):
    run = cli(
        "play", "--rules", "versus", "--agent", tbp(EXAMPLE), "--opponent", "ctr1", "--seed", 1, "--think", 0, "--json"
    )
    assert run.json["games"][0]["end"] == "won"


def test_in_versus_a_source_file_or_a_judged_command_needs_no_prefix(cli):
    for words in ([EXAMPLE], [sys.executable, EXAMPLE]):
        run = cli("judge", "--rules", "versus", "--opponent", "dt10", *SHORT, "--", *words)
        assert run.status == 0 and run.json["games"][0]["pieces"] == 25


def test_a_bot_takes_over_any_position():
    with load_agent(tbp(sys.executable, EXAMPLE), VERSUS, limits=Limits(think_seconds=0)) as bot:
        for well in (0, 9):
            row = "#" * well + "." + "#" * (9 - well)
            move = bot.decide(Position(drawn(*[row] * 5, rules=VERSUS), "o", "s", "i"))
            assert move == Placement(well + 1, 90, 0, hold=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["play", "--agent", "tbp:bot"], "plays guideline, versus and tetrio, not classic"),
        (["play", "--rules", "guideline", "--agent", "tbp:no-such-bot"], "no-such-bot"),
        (["play", "--rules", "guideline", "--agent", "tbp:"], "command"),
        (["play", "--rules", "versus", "--agent", program(sys.executable)], "use tbp:COMMAND"),
        (["play", "--rules", "guideline", "--think", -1], "think_seconds must be at least 0"),
        (["player", "--rules", "versus"], "use --protocol tbp"),
        (["player", "--protocol", "tbp", "--rules", "tower"], "is for the guideline, versus and tetrio rules"),
    ],
)
def test_a_protocol_under_the_wrong_rules_is_refused(cli, arguments, message):
    run = cli(*arguments)
    assert run.status == 2 and message in run.err
