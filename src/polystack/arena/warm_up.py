"""Compiling kernels before they are needed, by using each once. One that is in the cache already is only loaded."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance
from polystack.arena.running.series import play_seeds
from polystack.errors import InputError
from polystack.game.families.warm_up import warm_up_engine
from polystack.game.game import Game
from polystack.game.movement import placement_for
from polystack.game.rules import Rules


def warm_up_agent(name: str, rules: Rules) -> None:
    """Compile the agent's kernels for a stretch of one game, for one move's reasons and price, and for games in bulk."""
    agent = load_agent(name, rules)
    game = Game(rules, 0)
    agent.join_game(game)
    advance(agent, game, 1)
    agent.explain_position(game.position)
    with suppress(InputError):  # from an agent that gives no scores
        for move in game.legal_moves()[:2]:  # so that one is not the agent's own choice
            agent.price_move(game.position, placement_for(game.board, game.piece, move))
    play_seeds(agent, range(0))


def _warm_up_engines() -> None:
    for name in ("classic", "tower", "versus", "nes"):
        warm_up_engine(Rules(name))


def _warm_up_beams() -> None:
    for name in ("classic", "tower"):
        warm_up_agent("best", Rules(name, preview=1))


# Agents of one kind share their code, and so do all the boards up to 16 wide where rows clear, and all the towers.
STEPS: dict[str, Callable[[], None]] = {
    "the engine": _warm_up_engines,
    "best for the tower": partial(warm_up_agent, "best", Rules("tower")),
    "best where rows clear": partial(warm_up_agent, "best", Rules("classic")),
    "best with a preview": _warm_up_beams,
    "best for the modern game": partial(warm_up_agent, "best", Rules("versus")),
    "best for points": partial(warm_up_agent, "best", Rules("nes")),
    "greedy": partial(warm_up_agent, "greedy", Rules("tower")),
    "the published agents": partial(warm_up_agent, "dt10", Rules("classic")),
    "ctr2 to ctr5": partial(warm_up_agent, "ctr2", Rules("classic")),
    "ctr1 where rows clear": partial(warm_up_agent, "ctr1", Rules("classic")),
    "ctr1 for the tower": partial(warm_up_agent, "ctr1", Rules("tower")),
}
