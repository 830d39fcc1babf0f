"""The later settings through the protocol, replays, reviews, comparisons and training."""

import csv
import json
import math
import sys
from pathlib import Path

import pytest
from support import POLYSTACK

import polystack
from polystack import Game, Hold, Rules
from polystack.game.moves.packed import log_of
from polystack.learn.driver import train
from polystack.learn.job import TrainingJob
from polystack.learn.methods.cma import CmaSearch

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/data/replay-2.json"
OPTIONS = ["--height", 8, "--preview", 2, "--hold", "--randomizer", "bag", "--score", "nes", "--max-pieces", 60]
RULES = Rules(height=8, preview=2, hold=True, randomizer="bag", score="nes", max_pieces=60)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_judge_and_the_player_tell_each_other_all_that_is_shown(cli):
    player = [*POLYSTACK, "player", "--agent", "best", "--randomizer", "bag"]
    run = cli(
        "judge",
        "--rules",
        "classic",
        *OPTIONS,
        "--seed",
        3,
        "--move-time",
        100,
        "--record",
        "a.json",
        "--json",
        "--",
        *player,
    )
    assert run.status == 0, run.err
    assert cli("play", "--agent", "best", *OPTIONS, "--seed", 3, "--record", "b.json").status == 0
    judged, played = (json.loads(Path(name).read_text()) for name in ("a.json", "b.json"))
    assert (judged["moves"], judged["result"]) == (played["moves"], played["result"])
    assert sum(len(move) == 4 for move in played["moves"]) > 5


def test_the_lines_of_the_protocol(cli):
    script = (
        "import sys\nfor line in sys.stdin:\n    open('heard', 'a').write(line)\n"
        "    if 'item' in line: print('POS 1 0  Hold', flush=True)"
    )
    Path("pieces.txt").write_text("jlszo")
    options = ["--sequence", "pieces.txt", "--max-pieces", 3, "--preview", 1, "--hold", "--move-time", 100]
    assert cli("judge", *options, "--", sys.executable, "-c", script).status == 0
    heard = ["start 10", "item j next l hold -", "item s next z hold j", "item z next o hold s"]
    assert Path("heard").read_text().splitlines() == heard


def test_a_bot_that_reads_two_words_still_plays(cli):
    plain, extended = (
        cli("judge", *more, "--max-pieces", 50, "--seed", 1, "--json", "--", ROOT / "examples/bot.py").json["games"]
        for more in ([], ["--preview", 3, "--hold"])
    )
    assert plain == extended and plain[0]["end"] == "limit"


@pytest.mark.parametrize(
    ("options", "lines", "cause"),
    [
        ([], "item j next l\nitem l", "line 3"),
        ([], "item j next l\nitem s next o", "line 3"),
        ([], "item j next x", "no piece 'x'"),
        ([], "item j next l hold o", "line 2"),
        ([], "item j next lllllll", "preview must be"),
        (["--preview", 2], "item j next l", "--preview says 2"),
        (["--randomizer", "bag"], "item j\nitem j", "bag"),
    ],
)
def test_the_player_refuses_items_that_cannot_be(cli, options, lines, cause):
    run = cli("player", "--agent", "greedy", *options, stdin=f"start 10\n{lines}\n".encode())
    assert run.status == 2 and cause in run.err, run.err


def test_the_sample_of_format_2_opens(cli):
    replay = json.loads(SAMPLE.read_text())
    assert (replay["format"], replay["rules"]["hold"]) == (2, True)
    run = cli("replay", SAMPLE)
    assert run.status == 0 and f"score {replay['result']['score']:,}" in run.out
    Path("bare.json").write_text(json.dumps(replay | {"seed": None}))
    assert cli("replay", "bare.json", "--review").out.split("\n", 1)[1] != ""


@pytest.mark.parametrize("seeded", [True, False])
def test_a_replay_cannot_cheat_with_the_hold_or_the_bag(cli, seeded):
    replay = json.loads(SAMPLE.read_text()) | {"result": None} | ({} if seeded else {"seed": None})
    moves = replay["moves"]
    second = [k for k, move in enumerate(moves) if len(move) == 4][1]
    other = "o" if moves[second][0] != "o" else "t"
    for changed, cause in [
        (replay | {"moves": [*moves[:second], [other, 1, 0, moves[second][3]]]}, "the hold has"),
        (replay | {"rules": replay["rules"] | {"hold": False}}, "no hold"),
        (replay | {"moves": [["o", 1, 0], ["o", 3, 0]]}, "deals" if seeded else "not left in the bag"),
        (replay | {"result": {"score": 1}}, '"score": 1'),
    ]:
        Path("changed.json").write_text(json.dumps(changed))
        run = cli("replay", "changed.json")
        assert run.status == 1 and cause in run.err, run.err


@pytest.mark.parametrize("rules", [RULES, Rules("tower", width=6, preview=3, hold=True, max_pieces=60)])
def test_a_review_finds_a_planted_move_among_holds(rules):
    from polystack.game.records.writer import ReplayWriter

    game, best = Game(rules, 2), polystack.load_agent("best", rules)
    with Path("game.json").open("wb") as file:
        writer = ReplayWriter(file, rules, 2)
        while game.board.pieces < 21:
            position, move = game.position, best.decide(game.position)
            if game.board.pieces == 20:
                after = game.board.afterstates(position.piece_after_hold)
                move = Hold(*after.best(after["holes" if rules.clears else "waste"]))
            writer.add_log(log_of(game.make(move)))
        writer.finish()
    review = polystack.review("game.json")
    assert (review.moves[0].move, review.moves[0].played.hold, review.moves[1].loss) == (21, True, 0)
    assert review.moves[0].loss > 1 and "played: hold, column" in str(review)


BOT = """
from polystack import Hold

def choose(position):
    after = position.board.afterstates(position.piece_after_hold)
    return Hold(*after.best(-after["landing_height"] - 2 * after["holes"]))
"""


@pytest.mark.slow
def test_compare_ranks_by_points_and_goes_on_from_stored_games(cli):
    Path("bot.py").write_text(BOT)
    agents = ["dt10", "bot.py:choose", "ctr1"]
    call = ["compare", *agents, *OPTIONS, "--seed", 1, "--move-time", 100, "--out", "out", "--json"]
    assert cli(*call, "--games", 4).status == 0
    ranking = cli(*call, "--games", 9).json["ranking"]
    expected = {agent: polystack.play(agent, RULES, games=9, seed=1).score for agent in agents}
    assert {each["agent"]: each["mean"] for each in ranking} == pytest.approx(
        {a: s.mean() for a, s in expected.items()}
    )
    with Path("out/games.csv").open(newline="", encoding="utf-8-sig") as file:
        scores = [int(row["score"]) for row in csv.DictReader(file) if row["agent"] == "dt10"]
    assert scores == expected["dt10"].tolist()
    replays = list(Path("out").glob("replays/**/*.json"))
    assert len(replays) >= 3 and all(cli("replay", path).status == 0 for path in replays)
    other_preview = cli("compare", "dt10", *OPTIONS, "--preview", 3, "--out", "out")
    assert other_preview.status == 2 and "preview" in other_preview.err


class TwelveGenerations(CmaSearch):
    def is_done(self):
        return len(self.state.curve) == 12


@pytest.mark.slow
@pytest.mark.costly
def test_training_for_points_raises_the_points():
    rules = Rules(width=4, height=16, score="0,0,0,100,400", max_pieces=30)
    train(TwelveGenerations(TrainingJob(rules, Path("w.json"), math.inf, 0)))
    tuned, survivor = (polystack.play(agent, rules, games=300, seed=0).score for agent in ("w.json", "dt10"))
    assert tuned.mean() > 1.5 * survivor.mean()


@pytest.mark.slow
def test_the_command_trains_for_points(cli):
    options = ["--width", 6, "--height", 10, "--score", "0,0,100,300,1200", "--max-pieces", 100, "--seed", 0]
    run = cli("train", "--method", "cma", *options, "--minutes", 0.03, "--out", "w.json")
    assert run.status == 0 and "mean score within 100 pieces" in run.out, run.err


@pytest.mark.slow
def test_a_value_is_trained_on_the_plain_game_and_plays_the_one_asked_for(cli):
    options = ["--rules", "tower", "--width", 3, "--preview", 2, "--hold"]
    run = cli("train", *options, "--minutes", 0.03, "--out", "m.zip")
    assert run.status == 0 and "a value is learned on random pieces" in run.err
    rules = Rules("tower", width=3)
    with_more = polystack.play("m.zip", rules.replace(preview=2, hold=True), games=3, seed=0)
    assert with_more.height.mean() < polystack.play("m.zip", rules, games=3, seed=0).height.mean()
