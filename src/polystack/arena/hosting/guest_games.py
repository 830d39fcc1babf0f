"""What a guest process does when its host asks. Each method's answer goes back as JSON."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from polystack.agents.limits import Limits
from polystack.agents.loading import PROGRAM_PREFIX, load_agent
from polystack.agents.python import seed_randomness
from polystack.arena import fingerprints
from polystack.arena.runner import GAME, play_game, summarise
from polystack.errors import InputError
from polystack.game.game import Game
from polystack.game.rules import rules_from_json


class Guest:
    def __init__(self, shared_file: Path) -> None:
        self._so_far = np.asarray(np.memmap(shared_file, GAME, "r+"))

    def warm_up(self, rules: Any) -> dict[str, Any]:
        """Compile or load the engine, so that the agent's clock does not pay for it."""
        self._rules = rules_from_json(rules)
        game = Game(self._rules, 0)
        game.afterstates()
        game.play(game.legal_moves()[0])
        return {}

    def load(self, spec: str, limits: dict[str, Any]) -> dict[str, Any]:
        seed_randomness(-1)
        known = set(sys.modules)
        self._agent = load_agent(spec, self._rules, limits=Limits(**limits))
        if spec.startswith(PROGRAM_PREFIX):
            return {"fingerprint": fingerprints.of_object(self._agent)}
        return {"fingerprint": fingerprints.of_imported(spec, self._agent, set(sys.modules) - known)}

    def play(self, seed: int) -> dict[str, Any]:
        game = Game(self._agent.rules, seed)

        def note_progress(*_: int) -> None:
            self._so_far[0] = summarise(game, "crash")

        seed_randomness(seed)
        try:
            results = play_game(self._agent, game, note_progress)
        except InputError as error:  # a program that the system will not start
            return {"game": summarise(game, "crash"), "fault": str(error)}
        return {"game": results.games[0].tolist(), "fault": results.faults.get(seed)}
