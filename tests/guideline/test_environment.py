"""`polystack/Guideline-v0`."""

import gymnasium
import numpy as np
import pytest
from guideline.boards import GUIDELINE
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import polystack
from polystack import Game, IllegalMoveError, InputError
from polystack.gym import as_agent
from polystack.gym.keys import KEYS, MOST_KEYS

NAME = "polystack/Guideline-v0"


@pytest.mark.parametrize("actions", ["placements", "keys"])
def test_it_passes_the_checker(actions):
    check_env(gymnasium.make(NAME, actions=actions, render_mode="rgb_array"))


def test_the_mask_has_the_legal_moves_and_the_rewards_add_up_to_the_attack():
    env, game = gymnasium.make(NAME, max_pieces=50), Game(GUIDELINE.replace(max_pieces=50), 3)
    agent, total, (observation, info) = polystack.load_agent("best@300", GUIDELINE), 0, env.reset(seed=3)
    while not game.over:
        assert observation in env.observation_space and np.array_equal(observation["board"], game.board.cells != 0)
        assert sorted(map(env.move_of, np.flatnonzero(info["action_mask"]))) == sorted(game.legal_moves())
        move = agent.decide(env.position)
        observation, reward, terminated, truncated, info = env.step(env.action_of(move))
        game.play(move)
        total += reward
    assert (total, terminated, truncated) == (game.board.attack, False, True) and total > 10
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("actions", ["placements", "keys"])
def test_random_actions_end_in_a_loss(actions):
    env, terminated = gymnasium.make(NAME, actions=actions, overflow_reward=-5), False
    env.reset(seed=1)
    env.action_space.seed(1)
    while not terminated:
        observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        assert observation in env.observation_space and not truncated
    assert reward == -5 and not env.action_masks().any()


def test_keys_steer_hold_and_drop_and_a_masked_key_does_nothing():
    env, game = gymnasium.make(NAME, actions="keys"), Game(GUIDELINE, 2)
    observation, info = env.reset(seed=2)
    for key in ["hold", "hold", "clockwise", *["left"] * 6, "soft_drop", "down"]:
        before, is_allowed = observation, info["action_mask"][KEYS.index(key)]
        observation, _, _, _, info = env.step(KEYS.index(key))
        assert is_allowed == (not np.array_equal(before["falling"], observation["falling"]))
    assert observation["falling"][:, 0].any() and observation["falling"][0].any() and observation["has_held"]
    landed = env.step(KEYS.index("hard_drop"))[0]
    game.play(polystack.Hold(1, 270))
    assert np.array_equal(landed["board"], observation["falling"]) and env.position[1:] == game.position[1:]
    assert [env.step(0)[-1]["pieces"] for _ in range(MOST_KEYS)][-2:] == [1, 2]


def test_a_policy_plays_as_an_agent_what_it_plays_in_a_vector_environment():
    def policy(observation, mask):
        legal = np.flatnonzero(mask)
        return legal[np.argmin(legal % 400 + (legal + observation["piece"]) % 7)]

    envs = gymnasium.make_vec(NAME, 2, max_pieces=12)
    observations, infos = envs.reset(seed=5)
    for _ in range(12):
        actions = [policy({"piece": observations["piece"][k]}, infos["action_mask"][k]) for k in range(2)]
        observations, _, _, _, infos = envs.step(actions)
    outcome = polystack.play(as_agent(policy, gymnasium.make(NAME)), "guideline", games=2, seed=5, max_pieces=12)
    assert outcome.height.tolist() == infos["height"].tolist() and not outcome.faults


def test_wrong_use_is_refused():
    for options in ({"actions": "taps"}, {"observation": "pixels"}, {"rules": "versus"}, {"overflow_reward": "a"}):
        with pytest.raises(InputError):
            gymnasium.make(NAME, **options)
    env = gymnasium.make(NAME)
    with pytest.raises(ResetNeeded):
        env.step(0)
    env.reset()
    for action in (-1, 9600, 1.0, None):
        with pytest.raises(IllegalMoveError):
            env.step(action)
