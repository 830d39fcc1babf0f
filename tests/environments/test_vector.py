import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from polystack import IllegalMoveError, InputError
from polystack.gym import PolystackVectorEnv

COUNT = 5
SETTINGS = [
    ("Classic", {}),
    ("Classic", {"width": 4, "height": 6, "max_pieces": 5}),
    ("Classic", {"height": 8, "max_episode_steps": 7}),
    ("Farady", {"width": 32, "height": 5, "render_mode": "ansi"}),
    ("Tower", {"width": 5, "max_pieces": 20, "render_mode": "ansi"}),
    ("Classic", {"height": 8, "preview": 2, "hold": True, "randomizer": "bag", "score": "nes", "render_mode": "ansi"}),
    ("Classic", {"width": 4, "height": 8, "rewards": [0.1, 1, 3, 5, 8], "overflow_reward": -2}),
]


def same(ours, theirs):
    return data_equivalence(ours, theirs, exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("observation", ["board", "afterstate_boards"])
@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_it_matches_sync_vector_env_step_for_step(name, settings, observation, mode):
    name, settings = f"polystack/{name}-v0", settings | {"observation": observation}
    ours = gymnasium.make_vec(name, COUNT, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(name, COUNT, "sync", {"autoreset_mode": mode}, **settings)
    assert isinstance(ours, PolystackVectorEnv)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata == theirs.metadata
    assert same(ours.reset(seed=7), theirs.reset(seed=7))
    ours.action_space.seed(0)
    endings = 0
    for _ in range(70):
        actions = ours.action_space.sample()
        stepped = ours.step(actions)
        assert same(stepped, theirs.step(actions))
        assert stepped[0] in ours.observation_space
        assert same(ours.action_masks(), np.array([env.unwrapped.action_masks() for env in theirs.envs]))
        assert ours.render_mode is None or ours.render() == theirs.render()
        ended = stepped[2] | stepped[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            assert same(ours.reset(options={"reset_mask": ended}), theirs.reset(options={"reset_mask": ended}))
    assert endings >= 2 * COUNT
    for seed in (None, [3, None, 3, 0, None]):
        assert same(ours.reset(seed=seed), theirs.reset(seed=seed))
        assert same(ours.step(actions), theirs.step(actions))


def test_its_games_are_reached_one_by_one_as_in_sync_vector_env():
    ours, theirs = (
        gymnasium.make_vec("polystack/Classic-v0", 3, mode, height=5, render_mode="ansi") for mode in (None, "sync")
    )
    seen = []
    for envs in (ours, theirs):
        envs.reset(seed=7)
        envs.step([0, 1, 2])
        found = [envs.np_random_seed, envs.call("action_masks"), envs.call("move_of", 3), envs.get_attr("piece")]
        found += [envs.call("render"), [str(board) for board in envs.get_attr("board")], envs.call("step", 5)]
        envs.set_attr("np_random", [np.random.default_rng(seed) for seed in range(3)])
        envs.set_attr("label", "mine")
        found += [envs.np_random_seed, envs.get_attr("label"), [envs.step([9] * 3) for _ in range(12)]]
        envs.reset(seed=[1, None, 2])
        seen.append([*found, envs.np_random_seed, [each.random() for each in envs.get_attr("np_random")[::2]]])
    assert seen[0][0] == (7, 8, 9)
    assert same(*seen)


def test_a_generator_that_is_set_decides_the_next_games():
    fresh, used = (gymnasium.make_vec("polystack/Tower-v0", COUNT) for _ in range(2))
    used.reset(seed=0)
    for envs in (fresh, used):
        envs.np_random = np.random.default_rng(5)
        envs.reset()
    assert all(same(fresh.step([0] * COUNT), used.step([0] * COUNT)) for _ in range(10))


def test_what_it_returns_is_never_written_again():
    envs = gymnasium.make_vec("polystack/Classic-v0", COUNT, max_pieces=2)
    envs.reset(seed=0)
    first = envs.step([0] * COUNT)
    kept = copy.deepcopy(first)
    for _ in range(3):
        envs.step([1] * COUNT)
    assert same(first, kept)


def test_a_pickled_one_continues_identically():
    envs = gymnasium.make_vec("polystack/Classic-v0", COUNT, height=5)
    envs.reset()
    twin = pickle.loads(pickle.dumps(envs))
    assert all(same(envs.step([action] * COUNT), twin.step([action] * COUNT)) for action in range(20))


def test_gymnasiums_wrappers_take_it():
    envs = gymnasium.make_vec("polystack/Tower-v0", COUNT, max_pieces=6)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(gymnasium.wrappers.vector.FlattenObservation(envs))
    envs.reset(seed=0)
    for _ in range(6):
        seen, *_, info = envs.step(np.zeros(COUNT, np.int32))
    assert seen.shape == (COUNT, 20 * 10 + 6)
    assert info["episode"]["r"].tolist() == (-info["height"]).tolist()


@pytest.mark.parametrize("actions", [[0, 40], [0, -1], [0], [0.0, 1.0], [[0], [1]], np.array([0, 2**63], np.uint64)])
def test_wrong_actions_are_refused_before_any_board_moves(actions):
    envs = gymnasium.make_vec("polystack/Classic-v0", 2)
    envs.reset(seed=0)
    with pytest.raises(IllegalMoveError):
        envs.step(actions)
    assert envs.step([0, 0])[-1]["pieces"].tolist() == [1, 1]


def test_wrong_resets_are_refused():
    envs = gymnasium.make_vec("polystack/Classic-v0", 2, max_pieces=1, autoreset_mode="Disabled")
    for call in (lambda: envs.step([0, 0]), lambda: envs.reset(options={"reset_mask": np.array([True, False])})):
        with pytest.raises(ResetNeeded):
            call()
    for wrong in ({"seed": -1}, {"seed": [1]}, {"seed": 2**63 - 1}, {"options": {"reset_mask": [1, 0]}}):
        with pytest.raises(InputError):
            envs.reset(**wrong)
    envs.reset()
    envs.step([0, 0])
    with pytest.raises(ResetNeeded):
        envs.step([0, 0])
