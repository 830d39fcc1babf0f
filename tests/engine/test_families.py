"""What holds for every family, and for a new one that only this file knows."""

import io
import json
import random
from pathlib import Path
from pkgutil import resolve_name

import gymnasium
import numpy as np
import pytest

import polystack
import polystack.gym
from polystack import Board, Game, IllegalMoveError, Rules
from polystack.game.families.family import Family
from polystack.game.movement import spawn
from polystack.game.moves.forms import first_alike
from polystack.game.moves.packed import actions_in, log_of
from polystack.game.position import action_for, piece_of
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import read_replay
from polystack.game.records.writer import ReplayWriter
from polystack.game.rules import RULE_SETS, family_named
from polystack.game.scoring import Scoring
from polystack.game.versus import SIDES, Versus


class SquaresScoring(Scoring):
    name = result_key = "attack"
    figures = ("attack", "lines")


class Sprint(Family):
    """The game ends at five lines, and a move earns the square of the rows that it clears."""

    def lock(self, board, move):
        lines = board.lines
        made = super().lock(board, move)
        board.state["attack"] += (board.lines - lines) ** 2
        return made

    def end(self, game):
        return "limit" if game.board.lines >= 5 else None

    def scoring(self, rules):
        return SquaresScoring()


SPRINT = Sprint("sprint", width=6, height=10, pieces="ojlszit", max_pieces=200)

NAMES = [*RULE_SETS, "sprint"]
OPTIONS = {"preview": 2, "hold": True, "randomizer": "bag"}


@pytest.fixture(autouse=True)
def sprint(monkeypatch):
    monkeypatch.setitem(RULE_SETS, "sprint", f"{__name__}:SPRINT")
    polystack.gym.register_environment("sprint")
    yield
    del gymnasium.registry["polystack/Sprint-v0"]


@pytest.fixture(params=[(name, options) for name in NAMES for options in ({}, OPTIONS)], ids=str)
def rules(request, sprint):
    name, options = request.param
    return Rules(name, max_pieces=60, **({"level": 3, "tap_rate": 12} if options and name == "nes" else options))


def random_move(game, chance):
    """Mostly a low one, so that rows clear too."""
    moves = game.legal_moves()
    if chance.random() < 0.1:
        return chance.choice(moves)
    piece = piece_of(game.position, move := chance.choice(moves))
    after = game.board.afterstates(piece)
    best = after.best(-after["landing_height"] - 3 * after.features[:, 4 if game.rules.clears else 1])
    holds = getattr(move, "hold", False)
    wanted = [each for each in moves if getattr(each, "hold", False) == holds and each[: len(best[:4])] == best[:4]]
    return (wanted or moves)[0]


def played_at_random(rules, seed):
    """Each side's game, and its log. In versus there are two sides."""
    chance = random.Random(seed)
    games = [Game(rules, seed) for _ in range(1 + rules.family.has_opponent)]
    versus, moves = Versus(games) if games[1:] else None, [[] for _ in games]
    while not any(game.over for game in games):
        for side, game in enumerate(games):
            moves[side].append(game.make(random_move(game, chance)))
            if rules.family.has_opponent:
                versus.note_move(side)
    return games, [log_of(*each) for each in moves]


@pytest.mark.parametrize("seed", range(3))
def test_each_step_tells_what_happened(rules, seed):
    game, chance = Game(rules, seed), random.Random(seed)
    while not game.over:
        before, move = game.copy(), random_move(game, chance)
        position, old, new = before.position, before.board, game.board
        result = game.step(move)
        assert result.piece == piece_of(position, move) and result.placement[:2] == move[:2]
        if new.overflowed:
            assert np.array_equal(new.cells, old.cells) and game.end == "overflow"
            break
        assert old.is_free(result.piece, result.placement.move, result.placement.row)
        assert not old.is_free(result.piece, result.placement.move, result.placement.row - 1)
        expected = np.zeros((max(len(new.cells), new.height + len(result.rows)), rules.width), np.uint8)
        expected[: old.height] = old.cells[: old.height]
        expected[tuple(np.transpose(result.cells))] = rules.letters.index(result.piece) + 1
        assert all(expected[row].all() for row in result.rows)
        assert np.array_equal(np.delete(expected, result.rows, axis=0)[: new.height], new.cells[: new.height])
        assert (new.pieces, new.lines, new.score) == (
            old.pieces + 1,
            old.lines + len(result.rows),
            old.score + result.points,
        )
        assert np.array_equal(Board.from_cells(rules, new.cells).heights, new.heights)
        left = position.supply.after_move(result.placement.hold)
        now = game.position.supply
        assert now == left.adding(now.coming[len(left.coming) :])
        twin = before.copy()
        twin.play_action(action_for(position, move))
        assert before.play(move) == len(result.rows) and before.stands_like(game) and twin.stands_like(game)
    assert game.legal_moves() == ()
    with pytest.raises(IllegalMoveError, match="over"):
        game.step((1, 0))


@pytest.mark.parametrize("has_seed", [True, False])
def test_a_replay_gives_the_same_game_back(rules, has_seed):
    games, logs = played_at_random(rules, 4)
    file = io.BytesIO()
    writer = ReplayWriter(file, rules, 4 if has_seed or games[1:] else None)
    writer.add_both(logs, [(side, None) for side in SIDES[: len(games)]] * len(logs[0]))
    writer.finish()
    replay = read_replay(file.getvalue(), keep_moves=True)
    for game, log, read in zip(games, logs, (replay, replay.opponent), strict=False):
        recorded = RecordedGame.of_replay(read)
        assert np.array_equal(read.log, log) and str(read.board) == str(game.board)
        assert str(recorded.game_after(len(log)).board) == str(game.board)
    if not games[1:]:
        again = Game(rules, 4)
        assert np.array_equal(again.play_actions(actions_in(logs[0])), logs[0]) and again.stands_like(games[0])


def test_a_person_can_lock_wherever_keys_bring_the_piece(rules):
    game, chance = Game(rules, 1), random.Random(1)
    keys = ["left", "right", "down", "floor", "rotate", "rotate_clockwise", "left_wall", "right_wall"]
    while not game.over:
        falling = spawn(game.position, holds=chance.random() < 0.3) or spawn(game.position)
        for key in chance.choices(keys, k=6):
            falling.steer(key)
        move, piece = falling.move, rules.piece(falling.letter)
        result = game.step(move, row=move.row)
        assert (result.piece, first_alike(piece, result.placement)) == (falling.letter, first_alike(piece, move))
    assert game.board.pieces > 3


def test_the_environment_plays_the_same_game(rules):
    if rules.family.has_opponent:  # tests/fights has those
        with pytest.raises(polystack.InputError, match="two boards"):
            gymnasium.make(f"polystack/{rules.name.title()}-v0")
        return
    env = gymnasium.make(f"polystack/{rules.name.title()}-v0", rules=rules)
    game, chance, rewards = Game(rules, 5), random.Random(5), 0
    observation, info = env.reset(seed=5)
    while not game.over:
        assert observation in env.observation_space and env.position[1:] == game.position[1:]
        assert info["action_mask"].sum() == len(game.legal_moves())
        action = env.action_of(move := random_move(game, chance))
        assert info["action_mask"][action] and env.move_of(action) == move
        observation, reward, terminated, truncated, info = env.step(action)
        game.play(move)
        rewards += reward
        assert (terminated or truncated, terminated) == (game.over, game.end == "overflow")
    assert str(env.board) == str(game.board) and abs(rewards) == game.board.score


@pytest.mark.parametrize("name", NAMES)
def test_all_that_a_family_names_is_there(name):
    family = family_named(name)
    entries = [family.learned_agent, family.trainer, family.batched_agent, family.batch, family.observer]
    assert family.name == name and all(callable(resolve_name(entry)) for entry in entries if entry)
    assert polystack.play("best" + "@50" * family.takes_effort, name, seed=0, max_pieces=5).pieces[0] == 5


def lowest(board, piece):
    after = board.afterstates(piece)
    return after.best(-after["landing_height"] - 4 * after["holes"])


def test_every_kind_of_agent_plays_a_new_family_by_its_rules():
    for agent in ("best", "dt10", lowest):
        outcome = polystack.play(agent, "sprint", games=10, seed=0)
        finished = outcome.end == "limit"
        assert finished.any() and set(outcome.lines[finished]) <= {5, 6, 7, 8}
        assert np.array_equal(outcome.score, outcome.clears @ [1, 4, 9, 16])


@pytest.mark.slow
def test_the_commands_take_a_new_family(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (game,) = cli("play", "--rules", "sprint", "--agent", "dt10", "--seed", 3, "--record", "r.json", "--json").json[
        "games"
    ]
    checked = cli("replay", "r.json", "--review", "--json").json
    assert (checked["end"], checked["attack"], checked["lines"]) == ("limit", game["score"], game["lines"])
    assert len(checked["review"]) == game["pieces"]
    longer = json.loads(Path("r.json").read_text()) | {"seed": None, "result": None}
    Path("longer.json").write_text(json.dumps(longer | {"moves": [*longer["moves"], ["o", 1, 0]]}))
    assert "already over" in cli("replay", "longer.json").err

    call = ["compare", "dt10", "ctr1", "--rules", "sprint", "--seed", 3, "--out", "out", "--json"]
    assert cli(*call, "--games", 3).status == 0
    means = {row["agent"]: row["mean"] for row in cli(*call, "--games", 6).json["ranking"]}
    assert means == {name: polystack.play(name, "sprint", games=6, seed=3).score.mean() for name in ("dt10", "ctr1")}
    assert means["dt10"] > 3 and cli("replay", "out/replays/dt10/w6-best.json").status == 0
