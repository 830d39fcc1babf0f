"""Learn weights for the afterstates' features from nothing, by the cross-entropy method on the vector environment.

python examples/learner.py
"""

import gymnasium
import numpy as np

import polystack.gym  # noqa: F401 (registers the environments)

CANDIDATES, KEPT, GENERATIONS = 100, 10, 8


def episode(envs, weights, seed):
    """The rows that each board clears in one game, playing by its own line of `weights`."""
    observation, _ = envs.reset(seed=seed)
    lines, alive = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    while alive.any():
        scores = (observation["features"] @ weights[:, :, None])[:, :, 0]
        scores[~envs.action_masks() | (observation["loses"] == 1)] = -np.inf
        observation, rewards, terminated, truncated, _ = envs.step(scores.argmax(axis=1))
        lines += rewards * alive
        alive &= ~(terminated | truncated)
    return lines


def main():
    envs = gymnasium.make_vec("polystack/Classic-v0", CANDIDATES, height=10, max_pieces=2000, observation="afterstates")
    rng, names = np.random.default_rng(0), envs.rules.features
    mean, spread = np.zeros(len(names)), np.ones(len(names))
    for generation in range(GENERATIONS):
        weights = rng.normal(mean, spread, (CANDIDATES, len(names)))
        lines = episode(envs, weights, seed=generation * CANDIDATES)
        best = weights[np.argsort(lines)[-KEPT:]]
        mean, spread = best.mean(axis=0), best.std(axis=0) + 0.1  # the noise keeps the search from stalling
        print(f"generation {generation}: {lines.mean():6.1f} lines a game")
    lines = episode(envs, np.tile(mean, (CANDIDATES, 1)), seed=1_000_000)
    print(f"on new pieces: {lines.mean():.0f} +- {2 * lines.std(ddof=1) / len(lines) ** 0.5:.0f} lines, of at most 800")
    print(dict(zip(names, mean.round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main()
