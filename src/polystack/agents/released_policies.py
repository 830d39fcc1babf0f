"""Policies as release 1.0.0 laid them out. Its result stores hold digests of these, class names and all."""

from typing import Any

import numpy as np

from polystack.game.rules import Rules
from polystack.kernels.policies.search import Searcher

_STATE_WORDS, _WIDTH_WORD, _CEILING_WORD = 68, 60, 61  # a board's record, in 8-byte words


def _named(name: str, *fields: Any) -> Any:
    return type(name, (tuple,), {})(fields)


def released_random() -> Any:
    return _named("Dice", 4)


def released_ranking(counts_cover: bool, depth_first: bool) -> Any:
    return _named("Ranked", counts_cover, depth_first)


def released_linear(policy: Any, rules: Rules) -> Any:
    return _named("Linear" if rules.clears else "TowerLinear", policy.weights, policy.wanted)


def released_searcher(policy: Searcher, rules: Rules) -> Any:
    plies = len(policy.stages)
    states = np.zeros((plies, _STATE_WORDS), np.int64)
    states[:, _WIDTH_WORD], states[:, _CEILING_WORD] = rules.width, rules.height or 0
    return _named(
        "Searcher",
        released_linear(policy.screen, rules),
        _named("BoardView", *policy.viewer[:3]) if rules.clears else _named("SkylineView", *policy.viewer),
        _named("Net", *policy.net),
        policy.exact,
        policy.stages,
        np.zeros((plies, 129), "V32"),
        states.view(f"V{8 * _STATE_WORDS}").ravel(),
        np.zeros(192, np.int32),
    )
