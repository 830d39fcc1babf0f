"""Train a small network that values afterstates, by deep Q-learning in NumPy, and rank it. It takes under a minute.

python examples/network.py
polystack serve --agent examples/network.py:agent --rules classic --randomizer bag --score 1,11,41,91,161
"""

from functools import cache

import numpy as np

import polystack
import polystack.gym

RULES = polystack.Rules("classic", randomizer="bag", score="1,11,41,91,161", max_pieces=1000)
FILE = "network.npz"
GAMES, HIDDEN, STEPS = 256, 64, 20_000
DISCOUNT, LEARNING_RATE, EXPLORATION, STEPS_A_TARGET = 0.97, 0.003, 0.1, 50
FEATURE_SCALE, REWARD_SCALE = 20, 100


def new_network(rng):
    inputs = len(RULES.features)
    return {
        "first": rng.normal(0, inputs**-0.5, (inputs, HIDDEN)).astype(np.float32),
        "bias": np.zeros(HIDDEN, np.float32),
        "second": np.zeros(HIDDEN, np.float32),
    }


def hidden_layer(network, features):
    return np.maximum(features / FEATURE_SCALE @ network["first"] + network["bias"], 0)


def values(network, features):
    """The discounted reward that is expected from each move on, for features of any shape."""
    rows = features.reshape(-1, features.shape[-1])
    return (hidden_layer(network, rows) @ network["second"]).reshape(features.shape[:-1])


def gradients(network, features, targets):
    """Of half the mean squared error."""
    hidden = hidden_layer(network, features)
    errors = (hidden @ network["second"] - targets) / len(targets)
    hidden_errors = np.outer(errors, network["second"]) * (hidden > 0)
    return {
        "first": features.T / FEATURE_SCALE @ hidden_errors,
        "bias": hidden_errors.sum(axis=0),
        "second": errors @ hidden,
    }


class Adam:
    def __init__(self, network):
        self.network, self.means, self.squares = network, dict.fromkeys(network, 0), dict.fromkeys(network, 0)

    def step(self, gradients, rate):
        for name, gradient in gradients.items():
            self.means[name] = 0.9 * self.means[name] + 0.1 * gradient
            self.squares[name] = 0.99 * self.squares[name] + 0.01 * gradient**2
            self.network[name] = self.network[name] - rate * self.means[name] / (np.sqrt(self.squares[name]) + 1e-8)


def rate_actions(network, observation, masks):
    playable = masks & (observation["loses"] == 0)
    return playable, np.where(playable, values(network, observation["features"]), -np.inf)


def train(steps):
    envs = polystack.gym.PolystackVectorEnv(RULES, num_envs=GAMES, observation="afterstates", overflow_reward=-100)
    rng, games = np.random.default_rng(0), np.arange(GAMES)
    network = new_network(rng)
    optimiser, (observation, _) = Adam(network), envs.reset(seed=0)
    restarting = np.zeros(GAMES, bool)
    playable, scores = rate_actions(network, observation, envs.action_masks())
    for step in range(steps):
        left = 1 - step / steps
        if step % STEPS_A_TARGET == 0:
            target_network = dict(network)
        exploring = rng.random((GAMES, 1)) < EXPLORATION * left
        actions = np.where(exploring, playable * rng.random(scores.shape), scores).argmax(axis=1)
        taken, is_move = observation["features"][games, actions], ~restarting
        observation, rewards, lost, cut, _ = envs.step(actions)
        restarting = lost | cut  # the next step only starts these games again

        playable, scores = rate_actions(network, observation, envs.action_masks())
        best_next = observation["features"][games, scores.argmax(axis=1)]
        targets = (rewards / REWARD_SCALE + DISCOUNT * values(target_network, best_next) * ~lost).astype(np.float32)
        optimiser.step(gradients(network, taken[is_move], targets[is_move]), LEARNING_RATE * left)
    return network


@cache
def saved_network():
    return dict(np.load(FILE))


@polystack.batched
def agent(observations):
    return values(saved_network(), observations["features"])


def main(steps=STEPS):
    np.savez(FILE, **train(steps))
    print(polystack.compare([agent, "dellacherie", "dt20"], RULES, games=200, seed=1_000_000))


if __name__ == "__main__":
    main()
