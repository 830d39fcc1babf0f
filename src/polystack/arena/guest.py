"""The process that runs a user's agent for `arena.host`. Each line of JSON on its input gets one in answer."""

import hashlib
import json
import os
import random
import select
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from polystack.errors import InputError


def main(folder: str, shared_file: str) -> None:
    _leave_a_guard()
    os.chdir(folder)
    # The agent gets neither end of the conversation, whatever it prints or reads.
    with os.fdopen(os.dup(0)) as requests, os.fdopen(os.dup(1), "w") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        guest = _Guest(Path(shared_file))
        print("{}", file=answers, flush=True)
        for line in requests:
            action, arguments = json.loads(line)
            try:
                answer = getattr(guest, action)(**arguments)
            except InputError as error:
                answer = {"refused": str(error)}
            print(json.dumps(answer), file=answers, flush=True)


def _leave_a_guard() -> None:
    """Fork a process that ends this one and its descendants once the host is gone, however busy the agent is."""
    if not hasattr(os, "fork"):
        return
    guest = psutil.Process()
    if os.fork():
        return
    try:
        os.closerange(1, 3)
        hang_up = select.poll()
        hang_up.register(0, select.POLLHUP)
        hang_up.poll()
        guest.suspend()
        for descendant in guest.children(recursive=True):
            if descendant.pid != os.getpid():
                with suppress(psutil.Error):
                    descendant.kill()
    finally:
        os.killpg(guest.pid, signal.SIGKILL)  # the guest leads a group of its own, and the guard is in it


class _Guest:
    """Its imports wait until the guard has forked, so that the guard stays small."""

    def __init__(self, shared_file: Path) -> None:
        import numpy as np

        from polystack.arena.runner import GAME

        self._so_far = np.asarray(np.memmap(shared_file, GAME, "r+"))

    def warm_up(self, rules: Any) -> dict[str, Any]:
        """Compile or load the engine, so that the agent's clock does not pay for it."""
        from polystack.game.game import Game
        from polystack.game.rules import rules_from_json

        self._rules = rules_from_json(rules)
        game = Game(self._rules, 0)
        game.afterstates()
        game.play(game.legal_moves()[0])
        return {}

    def load(self, spec: str, limits: dict[str, Any]) -> dict[str, Any]:
        from polystack.agents.limits import Limits
        from polystack.agents.loading import PROGRAM_PREFIX, load_agent
        from polystack.arena import fingerprints

        _seed_randomness(-1)
        known = set(sys.modules)
        self._agent = load_agent(spec, self._rules, limits=Limits(**limits))
        if spec.startswith(PROGRAM_PREFIX):
            return {"fingerprint": fingerprints.of_object(self._agent)}
        return {"fingerprint": fingerprints.of_imported(spec, self._agent, set(sys.modules) - known)}

    def play(self, seed: int) -> dict[str, Any]:
        from polystack.arena.runner import play_game, summarise
        from polystack.game.game import Game

        game = Game(self._agent.rules, seed)

        def note_progress(*_: int) -> None:
            self._so_far[0] = summarise(game, "crash")

        _seed_randomness(seed)
        try:
            results = play_game(self._agent, game, note_progress)
        except InputError as error:  # a program that the system will not start
            return {"game": summarise(game, "crash"), "fault": str(error)}
        return {"game": results.games[0].tolist(), "fault": results.faults.get(seed)}


def _seed_randomness(seed: int) -> None:
    """Make an agent that uses the global generators play a game the same way on any worker."""
    import numpy as np

    scrambled = int.from_bytes(hashlib.sha256(b"agent %d" % seed).digest()[:4])
    random.seed(scrambled)
    np.random.seed(scrambled)
