"""The modern game's compiled environments, and the fights' PettingZoo one, against the referee."""

import random

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import parallel_api_test, parallel_seed_test

import polystack
from polystack import Game, IllegalMoveError, InputError, Rules
from polystack.game.versus import SIDES, Versus
from polystack.gym import GameEnv, as_agent, parallel_env

GUIDELINE = "polystack/Guideline-v0"


def as_seen(position):
    return str(position.board), position.board.frame, *position[1:]


@pytest.mark.parametrize("observation", ["board", "afterstates"])
@pytest.mark.parametrize("name", ["versus", "tetrio"])
def test_pettingzoos_own_tests_pass(name, observation):
    parallel_api_test(parallel_env(name, observation=observation), num_cycles=200)
    parallel_seed_test(lambda: parallel_env(name, observation=observation))


@pytest.mark.parametrize(("name", "pps", "limit"), [("versus", None, 1000), ("tetrio", None, 30), ("tetrio", 7, 1000)])
def test_a_fight_is_the_referees(name, pps, limit):
    rules = Rules(name, pps=pps, max_pieces=limit)
    agents = [polystack.load_agent(each, rules) for each in ("best@600", "best@1")]
    env, games = (
        parallel_env(rules, observation="afterstates", render_mode="rgb_array"),
        [Game(rules, 3) for _ in SIDES],
    )
    versus, (observations, _), has_met_garbage = Versus(games), env.reset(seed=3), False
    while (points := versus.half_points([False, False])) is None:
        for (player, shown), game, other in zip(observations.items(), games, games[::-1], strict=True):
            assert shown in env.observation_space(player) and as_seen(env.positions[player]) == as_seen(game.position)
            assert np.array_equal(shown["opponent_board"], other.board.cells != 0)
            assert (shown["pending"].sum(), shown["ready"][0]) == (
                sum(game.pending_garbage),
                game.position.ready_garbage,
            )
            assert shown["opponent_pending"].sum() == sum(other.pending_garbage)
            has_met_garbage |= shown["pending"].any()
        moves = [agent.decide(game.position) for agent, game in zip(agents, games, strict=True)]
        observations, rewards, terminated, truncated, _ = env.step(
            env.action_of(dict(zip(env.agents, moves, strict=True)))
        )
        for side in SIDES:
            games[side].play(moves[side])
            versus.note_move(side)
    assert list(rewards.values()) == [each - 1 for each in points] and has_met_garbage and not env.agents
    assert (terminated["player_0"], truncated["player_1"]) == (limit > 30, limit == 30) and env.render().ndim == 3


def test_the_batched_form_is_many_such_fights():
    envs, chance = gymnasium.make_vec("polystack/Tetrio-v0", 6, win_reward=5), np.random.default_rng(0)
    single = parallel_env("tetrio", win_reward=5)
    observations, _ = envs.reset(seed=10)
    shown, _ = single.reset(seed=12)
    while single.agents:
        assert all(np.array_equal(shown["player_1"][key], observations[key][5]) for key in observations)
        actions = chance.integers(9600, size=6)
        observations, rewards, *_ = envs.step(actions)
        shown, own, *_ = single.step(dict(zip(single.agents, actions[4:], strict=True)))
    assert rewards[4:].tolist() == list(own.values()) and sorted(own.values()) == [-1, 5]
    observations, _, _, _, infos = envs.step(actions)
    assert infos["pieces"][4:].tolist() == [0, 0] and np.array_equal(*observations["queue"][4:])


def test_placed_actions_play_as_they_do_under_the_referee():
    compiled, refereed = gymnasium.make(GUIDELINE, overflow_reward=-3), GameEnv("guideline", overflow_reward=-3)
    chance, steps = random.Random(0), [env.reset(seed=4) for env in (compiled, refereed)]
    assert compiled.observation_space == refereed.observation_space
    while True:
        assert steps[0][1:-1] == steps[1][1:-1]
        assert all(
            np.array_equal(steps[0][part][key], steps[1][part][key]) for part in (0, -1) for key in steps[1][part]
        )
        if steps[0][2:4] == (True, False):
            break
        action = chance.randrange(9600)
        steps = [env.step(action) for env in (compiled, refereed)]
    assert steps[0][1] == steps[1][1] == -3


def test_afterstates_are_the_librarys():
    envs = gymnasium.make_vec(GUIDELINE, 3, observation="afterstate_boards", rewards=[0, 1, 1, 1, 1], attack_reward=10)
    observations, infos = envs.reset(seed=0)
    for _ in range(25):
        assert observations in envs.observation_space
        position, mask = envs.positions[2], infos["action_mask"][2].astype(bool)
        expected = [position.board.afterstates(piece) for piece in (position.piece, position.piece_after_hold)]
        for key, part in {"features": "features", "attack": "attack", "boards": "cells"}.items():
            assert np.array_equal(
                observations[key][2][mask], np.concatenate([getattr(each, part) for each in expected])
            )
        scores = observations["attack"] - observations["features"][..., 0] - 3 * observations["features"][..., 4]
        actions = np.where(observations["loses"], -np.inf, scores).argmax(axis=1)
        move, (hold, _, turns, row, x) = envs.move_of(actions)[2], observations["placements"][2, actions[2]]
        assert (move.hold, move.degrees, move.row, move.column) == (hold, 90 * int(turns), row, x + 1)
        result = Game.from_position(position).step(move)
        observations, rewards, _, _, infos = envs.step(actions)
        assert rewards[2] == bool(result.rows) + 10 * result.attack
    assert infos["lines"].all()


def lowest(observations, masks):
    scores = -observations["features"][..., 0] - 3 * observations["features"][..., 4]
    return np.where(masks, scores, -np.inf).argmax(axis=-1)


def test_a_vector_environments_policy_plays_alone_and_in_a_fight():
    envs = gymnasium.make_vec(GUIDELINE, 2, observation="afterstates", max_pieces=20)
    observations, infos = envs.reset(seed=5)
    for _ in range(20):
        observations, _, _, _, infos = envs.step(lowest(observations, envs.action_masks()))
    agent = as_agent(lowest, envs)
    assert polystack.play(agent, envs.rules, games=2, seed=5).height.tolist() == infos["height"].tolist()
    assert polystack.play(agent, "tetrio", opponent="ctr1", seed=5).end.tolist() == ["won"]


def test_a_fights_policy_is_shown_as_an_agent_what_it_was_shown_in_training():
    env, teacher, seen = (
        parallel_env("tetrio", observation="afterstates"),
        polystack.load_agent("best@300", "tetrio"),
        [],
    )

    def policy(observation, mask):
        seen.append({key: value.tolist() for key, value in observation.items()})
        return lowest(observation, mask)

    observations, infos = env.reset(seed=1)
    while env.agents:
        actions = env.action_of({player: teacher.decide(position) for player, position in env.positions.items()})
        actions["player_0"] = policy(observations["player_0"], infos["player_0"]["action_mask"])
        observations, _, _, _, infos = env.step(actions)
    in_training, seen[:] = seen[:], []
    polystack.play(as_agent(policy, env), "tetrio", opponent=teacher, seed=1)
    assert seen == in_training and any(any(each["pending"]) for each in seen)
    with pytest.raises(InputError, match="trained under other rules"):
        polystack.play(as_agent(policy, env), "guideline")


def test_wrong_use_is_refused():
    fights = gymnasium.make_vec("polystack/Versus-v0", 4)
    fights.reset()
    for wrong in (
        lambda: gymnasium.make("polystack/Tetrio-v0"),
        lambda: gymnasium.make("polystack/Tetrio-v0", actions="keys"),
        lambda: gymnasium.make_vec("polystack/Versus-v0", 3),
        lambda: gymnasium.make(GUIDELINE, win_reward=1),
        lambda: gymnasium.make("polystack/Classic-v0", attack_reward=1),
        lambda: parallel_env("guideline"),
        lambda: parallel_env("tetrio", pps=(2, 3)),
        lambda: fights.reset(options={"reset_mask": np.array([False, True, True, False])}),
        lambda: fights.reset(options={"position": Game("versus", 0).position}),
    ):
        with pytest.raises(InputError):
            wrong()
    env = parallel_env()
    with pytest.raises(ResetNeeded):
        env.step({})
    env.reset()
    for actions in ({"player_0": 0}, {"player_0": 0, "player_1": 9600}, [0, 0]):
        with pytest.raises(IllegalMoveError):
            env.step(actions)
    with pytest.raises(IllegalMoveError):
        fights.step([0, 0, -1, 0])
