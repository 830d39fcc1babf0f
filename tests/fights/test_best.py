"""The net for fights: what it heeds, what it tells, how it learns, and how it plays behind the protocol."""

import json
from pathlib import Path

import pytest
from guideline.boards import drawn
from guideline.test_tbp_frontend import tbp
from support import POLYSTACK

import polystack
from polystack import Game, InputError, Opponent, Position, Rules
from polystack.agents.external import tbp_protocol as protocol
from polystack.agents.learned.shipped import FOLDER, GUIDELINE_FILE
from polystack.agents.learned.untrained import guideline_model
from polystack.learn.driver import choose_method, train
from polystack.learn.job import TrainingJob
from polystack.learn.methods import fights

DATA = Path(__file__).parents[1] / "data"
TETRIO = Rules("tetrio")
SPY = """
import sys
def choose(position):
    print(position.board.rules.name, position.board.frame, position[5:], file=sys.stderr)
    return position.legal_moves()[0]
"""


def chance_in(position):
    agent = polystack.load_agent("best@300", position.board.rules)
    return agent.explain_position(position).candidates[0].values["win_chance"]


@pytest.mark.parametrize("name", ["versus", "tetrio"])
def test_its_chance_falls_with_its_garbage_and_rises_with_the_opponents(name):
    board = drawn(*["####.#####", "#.########", "#######.##"] * 3, rules=Rules(name))
    even = Game(name, 0).position._replace(board=board, opponent=Opponent())
    tall = Opponent(tuple(1023 ^ 1 << row * 3 % 10 for row in range(14)))
    chances = [even._replace(pending_garbage=(7,)), even, even._replace(opponent=tall)]
    chances.append(even._replace(opponent=tall._replace(pending_garbage=(6,))))
    assert 0 < chance_in(chances[0]) < chance_in(chances[1]) < chance_in(chances[2]) < chance_in(chances[3]) < 100


def test_it_clears_a_row_to_hold_off_garbage_that_would_block_its_next_piece():
    board = drawn("####..####", *["####.#####", "#####.####"] * 8, rules=TETRIO)
    game = Game.from_position(Position(board, "o", "szjlt", "i", None, pending_garbage=(8,)), 0)
    assert game.play(polystack.load_agent("best@1", TETRIO).decide(game.position)) == 1


def test_a_review_prices_moves_by_the_chance_of_winning(cli):
    run = cli("replay", DATA / "replay-4-tetrio.json", "--review", "--agent", "best@300")
    review = polystack.review(DATA / "replay-4-tetrio.json", "best@300")
    assert review.unit == "win_chance" and 0 < review.mean_loss < review.moves[0].loss <= 100
    assert "percentage points less likely to win" in run.out


def test_a_model_of_the_guideline_game_plays_fights_but_not_the_other_way_round():
    assert polystack.play(f"{FOLDER / GUIDELINE_FILE}@300", "tetrio", opponent="dt10", seed=0).end[0] == "won"
    with pytest.raises(InputError, match="for the versus and tetrio rules"):
        polystack.load_agent(FOLDER / "tetrio.zip", "guideline")


@pytest.mark.slow
@pytest.mark.costly
def test_self_play_learns_to_beat_the_first_guess(tmp_path, monkeypatch):
    monkeypatch.setattr(fights, "model_for_size", lambda rules: guideline_model(32).quantised())
    monkeypatch.setattr(fights.TetrioFitting, "recipe", fights.FightRecipe(0.05, 0.5, fights._Effort(1, 1)))
    monkeypatch.setattr(fights.FightFitting, "curve_point", lambda self: None)
    for name, moves in (("raw.zip", 1), ("trained.zip", 200_000)):
        train(choose_method(TrainingJob(TETRIO, tmp_path / name, float("inf"), moves=moves)))
    outcome = polystack.play(f"{tmp_path}/trained.zip@1", TETRIO, opponent=f"{tmp_path}/raw.zip@1", games=20, seed=0)
    assert outcome.score.mean() >= 0.8


@pytest.mark.slow
@pytest.mark.costly
def test_train_ends_with_a_match(cli, tmp_path):
    told = cli("train", "--rules", "versus", "--minutes", 0.01, "--out", tmp_path / "my.zip", "--json").json
    assert "share of the points" in told["measure"] and sum(each["mean"] for each in told["scores"]) == 1


def test_the_player_hears_of_the_rules_the_garbage_the_streak_and_the_opponent(cli, tmp_path):
    (tmp_path / "spy.py").write_text(SPY)
    opponent = Opponent((511, 3), (2,), 1, 6)
    position = Game(TETRIO, 0).position._replace(streak=7, back_to_back=True, opponent=Opponent())
    news = position._replace(pending_garbage=(4, 1), garbage_delays=(0, 5), opponent=opponent)
    news.board.frame = 12_000
    messages = [protocol.rules_message(TETRIO), protocol.start_message(position), protocol.suggest_message(news)]
    lines = "\n".join(map(protocol.line_of, messages))
    run = cli("player", "--protocol", "tbp", "--agent", f"{tmp_path}/spy.py:choose", stdin=lines.encode())
    assert run.err.strip() == f"tetrio 12000 {news[5:]}" and json.loads(run.out.splitlines()[-1])["moves"]
    assert json.loads(lines.splitlines()[-1])["pending_garbage"] == [{"rows": 4, "delay": 0}, {"rows": 1, "delay": 5}]


@pytest.mark.slow
def test_behind_the_protocol_it_plays_the_same_fight(cli):
    bot = tbp(*POLYSTACK, "player", "--protocol", "tbp", "--agent", "best@300", "--preview", 5)
    call = ["play", "--rules", "tetrio", "--opponent", "best@600", "--seed", 2, "--max-pieces", 80, "--json"]
    direct, spoken = cli(*call, "--agent", "best@300").json, cli(*call, "--agent", bot, "--think", 0).json
    assert direct["games"] == spoken["games"] and direct["games"][0]["garbage_cleared"]


def test_an_opponent_is_compiled_before_the_other_player_starts(monkeypatch):
    events = []

    def choose(board, piece):
        events.append("move")
        return board.legal_moves(piece)[0]

    opponent = polystack.load_agent("best@1", TETRIO)
    monkeypatch.setattr(opponent, "load_for_play", lambda: events.append("compile"))
    polystack.play(choose, TETRIO, opponent=opponent, max_pieces=1)
    assert events == ["compile", "move"]
