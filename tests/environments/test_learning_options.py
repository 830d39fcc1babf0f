"""Afterstates' boards, the coming pieces, and rewards of the user's own."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from polystack import Hold, InputError
from polystack.gym import PolystackEnv

EVERYTHING = {"preview": 3, "hold": True, "randomizer": "bag"}


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["board", "afterstates", "afterstate_boards"])
@pytest.mark.parametrize("name", ["Classic", "Tower"])
def test_gymnasiums_checker_accepts_every_setting(name, observation):
    check_env(gymnasium.make(f"polystack/{name}-v0", observation=observation, **EVERYTHING).unwrapped)


@pytest.mark.parametrize(
    "settings", [{"width": 5, "height": 8}, {"width": 17, "height": 5}, {"rules": "tower", "width": 4}]
)
def test_each_action_shows_what_it_leads_to(settings):
    env, plain = (PolystackEnv(observation=kind, **EVERYTHING, **settings) for kind in ("afterstate_boards", "board"))
    shown, rng, letters = env.reset(seed=1)[0], np.random.default_rng(0), env.rules.letters
    plain.reset(seed=1)
    for _ in range(40):
        position = env.position
        assert "".join(letters[k] for k in [shown["piece"], *shown["queue"]]) == position.piece + position.queue
        assert [*letters, None][shown["hold"]] == position.hold
        assert [letters[k] for k in np.flatnonzero(shown["bag"])] == list(position.bag)
        assert [env.move_of(action) for action in np.flatnonzero(env.action_masks())] == list(position.legal_moves())
        safe = np.flatnonzero(env.action_masks() & (shown["loses"] == 0))
        if not len(safe):
            break
        action = min(rng.choice(safe, 6), key=lambda each: shown["features"][each, 0])
        move = env.move_of(action)
        after = position.board.afterstates(position.piece_after_hold if isinstance(move, Hold) else position.piece)
        assert shown["features"][action].tolist() == after.features[after.moves.tolist().index(list(move[:2]))].tolist()
        assert np.array_equal(shown["boards"][action], plain.step(action)[0]["board"])
        shown = env.step(action)[0]
    assert env.board.pieces > 5


def test_the_users_own_rewards():
    env = PolystackEnv(width=4, height=4, pieces="o", rewards=[0.5, 7, 30], overflow_reward=-2)
    env.reset(seed=0)
    assert [env.step(action)[1:3] for action in (0, 2, 0, 0, 0)] == [
        (0.5, False),
        (30, False),
        (0.5, False),
        (0.5, False),
        (-2, True),
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"rewards": [0, 1]}, "each of 0 to 4 rows"),
        ({"rewards": [0, 1, 2, 3, np.nan]}, "the rewards must be"),
        ({"rewards": "nes"}, "the rewards must be"),
        ({"overflow_reward": [1, 2]}, "must be a number"),
        ({"rules": "tower", "overflow_reward": -1}, "never overflows"),
    ],
)
def test_rewards_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        PolystackEnv(**settings)


def test_the_vector_environment_tells_positions_and_moves_as_the_single_one_does():
    envs, env = gymnasium.make_vec("polystack/Classic-v0", 3, **EVERYTHING), PolystackEnv(**EVERYTHING)
    envs.reset(seed=10)
    env.reset(seed=12)
    for action in (0, 45, 7, 60):
        move = env.move_of(action)
        assert (envs.move_of([action] * 3)[2], envs.pieces[2]) == (move, env.piece)
        assert envs.action_of(envs.move_of([action] * 3))[2] == env.action_of(move)
        envs.step([action] * 3)
        env.step(action)
        assert envs.positions[2][1:] == env.position[1:]
        assert np.array_equal(envs.boards[2].cells != 0, env.board.cells != 0)
