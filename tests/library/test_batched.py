"""Batched agents, and policies of environments as agents."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import polystack
import polystack.gym
from polystack import InputError, Rules
from polystack.gym import as_agent

SOURCE = """
import numpy as np, polystack

@polystack.batched
def agent(observations):
    features = observations["features"]
    return -2 * features[..., 0] - 7 * features[..., 4] - features[..., 2]
"""
RULES = [Rules(height=7), Rules(height=7, preview=1, hold=True, randomizer="bag", score="nes", max_pieces=80)]


def scores(observations):
    features = observations["features"]
    return -2 * features[..., 0] - 7 * features[..., 4] - features[..., 2]


def one_at_a_time(position):
    """The same player, by the library's afterstates."""
    pieces = [position.piece, position.piece_after_hold][: 1 + position.board.rules.hold]
    afters = [position.board.afterstates(piece) for piece in pieces]
    values = np.concatenate([np.where(each.loses, -1e9, scores({"features": each.features})) for each in afters])
    return position.legal_moves()[values.argmax()]


def figures(outcome):
    return [each.tolist() for each in (outcome.pieces, outcome.score, outcome.holes, outcome.end)]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_games_side_by_side_are_those_played_one_at_a_time(rules):
    sizes = []

    def counting(observations):
        sizes.append(len(observations["features"]))
        return scores(observations)

    together = figures(polystack.play(polystack.batched(counting), rules, games=300, seed=5))
    assert max(sizes) == 256
    for first in (0, 290):
        alone = figures(polystack.play(one_at_a_time, rules, games=10, seed=5 + first))
        assert [each[first : first + 10] for each in together] == alone
    game = polystack.Game(rules, 5)
    assert polystack.play(polystack.batched(scores), game).pieces == together[0][0]


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
@pytest.mark.costly(every=2)
def test_it_plays_and_is_ranked_and_reviews_from_the_command_line(cli, tmp_path, monkeypatch, rules):
    monkeypatch.chdir(tmp_path)
    Path("net.py").write_text(SOURCE)
    options = ["--height", 7, "--seed", 5, "--max-pieces", 80]
    options += ["--preview", 1, "--hold", "--randomizer", "bag", "--score", "nes"] if rules.hold else []
    expected = polystack.play(polystack.batched(scores), rules, games=30, seed=5, max_pieces=80)
    played = cli("play", "--agent", "net.py:agent", *options, "--games", 30, "--json").json["games"]
    assert [game["score"] for game in played] == expected.score.tolist()
    run = cli("compare", "net.py:agent", "ctr1", *options, "--games", 30, "--move-time", 60, "--out", "out")
    assert run.status == 0, run.err
    rows = [line.split(",") for line in Path("out/games.csv").read_text("utf-8-sig").splitlines()]
    assert [int(row[3]) for row in rows if "net" in row[0]] == expected.pieces.tolist()
    assert cli("play", "--agent", "net.py:agent", *options, "--record", "game.json").status == 0
    assert polystack.review("game.json", "net.py:agent").mean_loss == 0


@pytest.mark.parametrize(
    ("answer", "verdict", "cause"),
    [
        (lambda mask: 1 / 0, "crash", "ZeroDivisionError"),
        (lambda mask: np.full(mask.shape, np.nan), "crash", "NaN"),
        (lambda mask: np.full(len(mask), 40), "illegal", "the action 40"),
        (lambda mask: np.zeros(len(mask)), "malformed", "float64"),
        (lambda mask: None, "malformed", "object"),
    ],
)
def test_a_wrong_answer_is_a_fault(answer, verdict, cause):
    outcome = polystack.play(polystack.batched(lambda shown: answer(shown["action_mask"])), games=3, seed=0)
    assert outcome.end.tolist() == [verdict] * 3 and cause in outcome.faults[2]


def test_a_fault_on_one_board_ends_only_that_game():
    def dislikes_height(observations):
        assert observations["board"][:, 3].sum(axis=1).max() < 2
        return np.zeros(len(observations["board"]), int)

    agent, rules = polystack.batched(dislikes_height, "board"), Rules(max_pieces=3)
    ends = polystack.play(agent, rules, games=40, seed=0).end.tolist()
    assert ends == [polystack.play(agent, polystack.Game(rules, seed)).end[0] for seed in range(40)]
    assert set(ends) == {"crash", "limit"}


def episode_length(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    while True:
        observation, _, terminated, truncated, _ = env.step(policy(observation, env.unwrapped.action_masks()))
        if terminated or truncated:
            return env.unwrapped.board.pieces


@pytest.mark.parametrize("rules", RULES)
def test_a_policy_plays_as_it_did_in_its_wrapped_environment(rules):
    env = gymnasium.wrappers.FlattenObservation(polystack.gym.PolystackEnv(rules))
    weights = np.random.default_rng(0).integers(-9, 9, (env.observation_space.shape[0], env.action_space.n))

    def policy(observation, mask):
        return np.where(mask, observation.astype(np.int64) @ weights, -(10**6)).argmax()

    class Model:
        def predict(self, observation, deterministic, action_masks):
            return policy(observation, action_masks), None

    expected = [episode_length(env, policy, seed) for seed in range(12)]
    for each in (policy, Model()):
        assert polystack.play(as_agent(each, env), rules, games=12, seed=0).pieces.tolist() == expected
    assert len(set(expected)) > 1


def test_a_vector_environments_policy_is_given_many_games():
    envs = gymnasium.make_vec("polystack/Classic-v0", 2, height=7, observation="afterstates")
    outcome = polystack.play(as_agent(scores, envs), RULES[0], games=5, seed=0)
    assert figures(outcome) == figures(polystack.play(one_at_a_time, RULES[0], games=5, seed=0))


def test_what_cannot_become_an_agent_is_refused():
    env = gymnasium.make("polystack/Classic-v0")
    with pytest.raises(InputError, match="trained under other rules"):
        polystack.play(as_agent(lambda observation: 0, env), Rules(preview=1))
    with pytest.raises(InputError, match="FrameStackObservation"):
        as_agent(lambda observation: 0, gymnasium.wrappers.FrameStackObservation(env, 2))
    with pytest.raises(InputError, match="polystack's environments"):
        as_agent(lambda observation: 0, "classic")
    with pytest.raises(InputError, match="the observation must be"):
        polystack.batched(scores, "pixels")
