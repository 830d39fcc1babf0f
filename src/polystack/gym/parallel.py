"""One fight as a PettingZoo parallel environment."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded
from pettingzoo import ParallelEnv

from polystack.errors import IllegalMoveError, InputError
from polystack.game.moves.forms import AnyMove
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.gym.batch import one_game
from polystack.gym.frames import FRAMES_A_SECOND, RENDER_MODES, side_by_side
from polystack.gym.options import check_action
from polystack.gym.vector import PolystackVectorEnv
from polystack.text import listed, shown

PLAYERS = ("player_0", "player_1")

ByPlayer = dict[str, Any]


class FightEnv(ParallelEnv):  # type: ignore[misc]
    """At each step, both players place a piece. It is a vector environment of one fight, and takes the same options."""

    metadata = {"name": "polystack_fight_v0", "render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}  # noqa: RUF012

    def __init__(self, rules: Rules | str = "versus", **options: Any) -> None:
        self.vector = PolystackVectorEnv(rules, num_envs=len(PLAYERS), autoreset_mode="Disabled", **options)
        self.rules = self.vector.rules
        if self.vector.sides != len(PLAYERS):
            raise InputError(f"the {self.rules.name} rules have one player; use polystack/{self.rules.name.title()}-v0")
        self.render_mode = self.vector.render_mode
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.observation_spaces = {player: deepcopy(self.vector.single_observation_space) for player in PLAYERS}
        self.action_spaces = {player: deepcopy(self.vector.single_action_space) for player in PLAYERS}

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByPlayer, ByPlayer]:
        """It has no options, and PettingZoo asks that unknown ones be ignored."""
        observations, infos = self.vector.reset(seed=seed)
        self.agents = list(PLAYERS)
        return _by_player(observations), _by_player(infos)

    def step(self, actions: Mapping[str, Any]) -> tuple[ByPlayer, ByPlayer, ByPlayer, ByPlayer, ByPlayer]:
        if not self.agents:
            raise ResetNeeded("there is no fight going on; call reset()")
        if not isinstance(actions, Mapping) or set(actions) != set(PLAYERS):
            raise IllegalMoveError(f"expected an action for each of {listed(PLAYERS)}, not {shown(actions)}")
        choices = [check_action(actions[player], self.vector.action_count) for player in PLAYERS]
        observations, *outcomes, infos = self.vector.step(choices)
        rewards, terminated, truncated = (dict(zip(PLAYERS, each.tolist(), strict=True)) for each in outcomes)
        self.agents = [player for player in PLAYERS if not (terminated[player] or truncated[player])]
        return _by_player(observations), rewards, terminated, truncated, _by_player(infos)

    @property
    def positions(self) -> dict[str, Position]:
        """What the rules show each player, as the library's agents take it."""
        return dict(zip(PLAYERS, self.vector.positions, strict=True))

    def action_of(self, moves: Mapping[str, AnyMove]) -> dict[str, int]:
        """The actions that make the two players' moves now."""
        return dict(zip(PLAYERS, self.vector.action_of([moves[player] for player in PLAYERS]).tolist(), strict=True))

    def render(self) -> Any:
        return None if self.render_mode is None else side_by_side(self.vector.render())


def _by_player(batched: dict[str, Any]) -> ByPlayer:
    """Without the masks that Gymnasium adds to a vector environment's infos."""
    arrays = {name: array for name, array in batched.items() if not name.startswith("_")}
    return {player: one_game(arrays, side) for side, player in enumerate(PLAYERS)}
