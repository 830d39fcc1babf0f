"""Steps a second of the Gymnasium environments and of their peers, on one core, with random legal actions.

    pip install ".[peers]"
    python benchmarks/environments.py

The contestants take turns, so that all meet the same load, and each is timed in CPU seconds. Choosing the actions and
resetting are inside the timing, and compiling is outside. A peer that is not installed is left out.
"""

import argparse
import os
import time
from importlib import metadata
from itertools import islice

if hasattr(os, "sched_setaffinity"):  # before any library counts the cores
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ.setdefault("JAX_PLATFORMS", "cpu")

import gymnasium
import numpy as np

from polystack.arena.statistics import mean_interval
from polystack.gym import GameEnv

BOARDS = 256
EXTRAS = {"randomizer": "bag", "preview": 5, "hold": True}
JUMANJI_STEPS_A_CALL = 50  # its steps and its choice of actions run in one compiled scan, with no Python in between


def random_legal(masks, rng):
    """An action for each row of the masks: the legal one with the highest random key."""
    keys = rng.bit_generator.random_raw(masks.size // 4).view(np.uint16).reshape(masks.shape)
    return ((keys | 1) * masks.view(np.uint8)).argmax(axis=1)


def lowest_legal(masks, rng):
    """For masks of 9,600 actions, where drawing a key for each would take longer than the step."""
    return masks.argmax(axis=1)


# Each contestant is a generator that does some work whenever it is resumed, and yields the steps made.


def polystack_vector(observation, game="Classic", **settings):
    return vector(gymnasium.make_vec(f"polystack/{game}-v0", BOARDS, observation=observation, **settings))


def guideline_loop():
    """The referee in Python, board by board, which shows no afterstates."""
    return vector(gymnasium.vector.SyncVectorEnv([lambda: GameEnv("guideline")] * BOARDS), lowest_legal)


def vector(envs, choose=random_legal):
    rng = np.random.default_rng(0)
    _, info = envs.reset(seed=0)
    while True:
        _, _, terminated, _, info = envs.step(choose(info["action_mask"], rng))
        yield BOARDS - int(np.count_nonzero(terminated))  # the step that resets a board is not counted


def single(env):
    rng = np.random.default_rng(0)
    _, info = env.reset(seed=0)
    while True:
        legal = info["action_mask"].nonzero()[0]
        _, _, terminated, truncated, info = env.step(legal[int(rng.random() * len(legal))])
        if terminated or truncated:
            _, info = env.reset()
        yield 1


def tetris_gymnasium():
    from tetris_gymnasium.envs import Tetris
    from tetris_gymnasium.wrappers.grouped import GroupedActionsObservations

    return single(GroupedActionsObservations(Tetris(width=10, height=20)))


def jumanji(resets_lazily):
    import jax
    from jumanji.environments import Tetris
    from jumanji.wrappers import AutoResetWrapper, VmapAutoResetWrapper, VmapWrapper

    game = Tetris(num_rows=20, num_cols=10)
    env = VmapAutoResetWrapper(game) if resets_lazily else VmapWrapper(AutoResetWrapper(game))

    def step(carry, _):
        state, masks, key = carry
        key, subkey = jax.random.split(key)
        flat = (jax.random.uniform(subkey, (BOARDS, 40), minval=1, maxval=2) * masks.reshape(BOARDS, 40)).argmax(axis=1)
        state, timestep = env.step(state, jax.numpy.stack([flat // 10, flat % 10], axis=1))
        return (state, timestep.observation.action_mask, key), timestep.observation.grid

    def steps():
        advance = jax.jit(lambda carry: jax.lax.scan(step, carry, length=JUMANJI_STEPS_A_CALL))
        state, timestep = jax.jit(env.reset)(jax.random.split(jax.random.PRNGKey(0), BOARDS))
        carry = state, timestep.observation.action_mask, jax.random.PRNGKey(1)
        while True:
            carry, _ = jax.block_until_ready(advance(carry))
            yield BOARDS * JUMANJI_STEPS_A_CALL

    return steps()


CONTESTANTS = {
    "vector, board": lambda: polystack_vector("board"),
    "vector, afterstates": lambda: polystack_vector("afterstates"),
    "extras, board": lambda: polystack_vector("board", **EXTRAS),
    "extras, afterstates": lambda: polystack_vector("afterstates", **EXTRAS),
    "guideline, afterstates": lambda: polystack_vector("afterstates", "Guideline"),
    "tetrio, afterstates": lambda: polystack_vector("afterstates", "Tetrio"),
    "guideline, plain loop": guideline_loop,
    "Jumanji, eager resets": lambda: jumanji(resets_lazily=False),
    "Jumanji, lazy resets": lambda: jumanji(resets_lazily=True),
    "single, board": lambda: single(gymnasium.make("polystack/Classic-v0")),
    "single, afterstates": lambda: single(gymnasium.make("polystack/Classic-v0", observation="afterstates")),
    "Tetris-Gymnasium, grouped": tetris_gymnasium,
}
RATIOS = [
    ("vector, board", "Jumanji"),
    ("single, board", "Tetris-Gymnasium"),
    ("single, afterstates", "Tetris-Gymnasium"),
]


def rate(contestant, seconds):
    steps, turns, started = 0, 1, time.process_time()
    while (spent := time.process_time() - started) < seconds:
        steps += sum(islice(contestant, turns))
        turns *= 2 if spent < seconds / 100 else 1  # reading the clock costs a system call
    return steps / spent


def with_interval(values, digits):
    return "{:,.{digits}f} ({:,.{digits}f} to {:,.{digits}f})".format(*mean_interval(values), digits=digits)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=8, help="turns for each contestant")
    parser.add_argument("--seconds", type=float, default=0.4, help="the length of a turn")
    options = parser.parse_args()
    ready = {}
    for name, build in CONTESTANTS.items():
        try:
            ready[name] = build()
        except ModuleNotFoundError as error:
            print(f"{name}: left out, since {error.name} is not installed")
        else:
            for _ in range(3):
                next(ready[name])
    rates = {name: [] for name in ready}
    for _ in range(options.rounds):
        for name, contestant in ready.items():
            rates[name].append(rate(contestant, options.seconds))
    print("steps a second, with 95% intervals")
    for name, values in rates.items():
        print(f"  {name:28}{with_interval(values, 0)}")
    for observation in ("board", "afterstates"):
        ratios = np.divide(rates[f"extras, {observation}"], rates[f"vector, {observation}"])
        print(f"{observation} with a bag, a preview of 5 and a hold / without: {with_interval(ratios, 2)} times")
    ratios = np.divide(rates["guideline, afterstates"], rates["guideline, plain loop"])
    print(f"guideline, afterstates / plain loop: {with_interval(ratios, 1)} times")
    for ours, peer in RATIOS:
        if rivals := [name for name in rates if name.startswith(peer)]:
            rival = max(rivals, key=lambda name: sum(rates[name]))
            ratios = np.divide(rates[ours], rates[rival])
            print(f"{ours} / {rival} ({metadata.version(peer)}): {with_interval(ratios, 1)} times")


if __name__ == "__main__":
    main()
