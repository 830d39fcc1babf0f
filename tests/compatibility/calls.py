"""Calls to the public interface whose results must stay as the first release gave them.

With that release installed, `python calls.py` in a copy of tests/data/release-1/agents prints `results.json` and writes
the result stores and the replay.
"""

import hashlib
import json
import subprocess
import sys

import gymnasium
import numpy as np

import polystack
import polystack.gym

SMALL = polystack.Rules(width=6, height=8)
BUILT_IN = "ctr1 ctr2 ctr3 ctr4 ctr5 dellacherie bcts dt10 dt20"
OWN = "weights.json bots.py:choose bots.py:gambles bots.py:quits bots.py:score cmd:./player"
COMPARISONS = {
    "clearing": f"compare {BUILT_IN} {OWN} --height 6 --max-pieces 60 --seed 3",
    "tower": f"compare ctr1 greedy best {OWN} --rules tower --width 4,10 --max-pieces 30 --seed 3",
}
STORED_COMPARISONS = COMPARISONS | {"clearing": COMPARISONS["clearing"].replace(BUILT_IN, f"{BUILT_IN} best")}
COMMANDS = [
    "agents",
    "play --agent best --max-pieces 3000 --games 2 --seed 1",
    "play --agent best --rules tower --width 11 --games 3 --seed 1",
    "play --agent ctr1 --rules farady --games 4 --seed 1",
    "play --agent dt10 --width 20 --height 5 --pieces szt --games 3 --seed 1",
    "play --agent bots.py:gambles --games 4 --seed 1 --workers 1",
    "play --agent bots.py:gambles --games 4 --seed 1 --workers 2",
    "play --agent bots.py:quits --games 2 --seed 1",
    "play --agent ctr4 --height 6 --seed 1 --record replay.json",
    "replay replay.json",
    "judge --width 5-6 --games 2 --max-pieces 20 --seed 1 ./player",
    *(f"{comparison} --games 5" for comparison in COMPARISONS.values()),
]


def lowest(board, piece):
    after = board.afterstates(piece)
    return after.best(-after["landing_height"])


def with_rules(board, piece):
    return SMALL.width - 3, 0


class Leftmost(polystack.Agent):
    def choose(self, board, piece):
        return board.legal_moves(piece)[0]


def objects():
    return {
        "function": lowest,
        "function that reads rules": with_rules,
        "subclass": Leftmost("leftmost", SMALL),
        "loaded": polystack.load_agent("dt10", SMALL),
    }


def with_json(command):
    name, *options = command.split()
    return [name, "--json", *options]


def without_speed(result):
    return {key: value for key, value in result.items() if key != "pieces_per_second"}


def library_results():
    results = {"compare": polystack.compare(objects(), SMALL, games=5, seed=3).to_json()}
    for name, agent in {"lowest": lowest, "ctr1": "ctr1", "ctr3": "ctr3", "dt20": "dt20"}.items():
        outcome = polystack.play(agent, SMALL, games=3, seed=2)
        results[name] = [getattr(outcome, key).tolist() for key in ("pieces", "lines", "height", "holes", "end")]
    for name, rules in [("ctr4", "farady"), ("bcts", "classic"), ("best", "tower")]:
        game = polystack.Game(polystack.Rules(rules, max_pieces=9), 4)
        polystack.play(name, game)
        reasons = polystack.load_agent(name, rules).explain(game.board, "s")
        results[f"{name} explains"] = [str(game.board), reasons.decided_by, [each.move for each in reasons.candidates]]
    return json.loads(json.dumps(results))


def environment_results():
    """A digest of all that each environment returns over several episodes."""
    results = {}
    for name, settings in [("Classic", {"height": 6}), ("Tower", {"max_pieces": 9, "observation": "afterstates"})]:
        envs, digest = gymnasium.make_vec(f"polystack/{name}-v0", 3, **settings), hashlib.sha256()
        envs.reset(seed=5)
        for step in range(60):
            seen, *signals, infos = envs.step((np.arange(3) + step) * 7 % 40)
            for array in (*seen.values(), *signals, *infos.values()):
                digest.update(array.tobytes())
        results[name] = digest.hexdigest()
    return results


def _run(*arguments):
    return subprocess.run([sys.executable, "-m", "polystack", *arguments], capture_output=True, text=True).stdout


if __name__ == "__main__":
    for folder, comparison in STORED_COMPARISONS.items():
        _run(*comparison.split(), "--games", "3", "--out", folder)
    polystack.compare(objects(), SMALL, games=3, seed=3, out="objects")
    commands = {command: without_speed(json.loads(_run(*with_json(command)))) for command in COMMANDS}
    print(json.dumps({"commands": commands, "library": library_results(), "environments": environment_results()}))
