"""A workbench for agents that play Tetris.

    import polystack

    def choose(board, piece):
        after = board.afterstates(piece)
        return after.best(-after["landing_height"] - 4 * after["holes"] - after["bumpiness"])

    print(polystack.play(choose, "classic", games=10, seed=0))

`import polystack.gym` registers the Gymnasium environments. Each name below is imported on first use, so that the
command line starts without NumPy and Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polystack.agents.base import Agent
    from polystack.agents.python.batched import batched
    from polystack.agents.python.scored import scorer
    from polystack.api import Outcome, load_agent, play, review, rollouts, to_fumen
    from polystack.arena.compare import compare
    from polystack.arena.reporting.comparison import Comparison
    from polystack.arena.reviewing.review import Review
    from polystack.errors import AgentError, IllegalMoveError, InputError, PolystackError
    from polystack.game.afterstates import Afterstates
    from polystack.game.board import Board
    from polystack.game.game import Game
    from polystack.game.move_result import MoveResult
    from polystack.game.moves.explanation import Explanation
    from polystack.game.moves.forms import Hold, Move, Placement
    from polystack.game.position import Position
    from polystack.game.records.fumen.pages import read_fumen
    from polystack.game.rules import Rules
    from polystack.game.situation import Opponent

    __version__: str

__all__ = [
    "Afterstates",
    "Agent",
    "AgentError",
    "Board",
    "Comparison",
    "Explanation",
    "Game",
    "Hold",
    "IllegalMoveError",
    "InputError",
    "Move",
    "MoveResult",
    "Opponent",
    "Outcome",
    "Placement",
    "PolystackError",
    "Position",
    "Review",
    "Rules",
    "batched",
    "compare",
    "load_agent",
    "play",
    "read_fumen",
    "review",
    "rollouts",
    "scorer",
    "to_fumen",
]

_HOMES = {
    "agents.base": ["Agent"],
    "agents.python.batched": ["batched"],
    "agents.python.scored": ["scorer"],
    "api": ["Outcome", "load_agent", "play", "review", "rollouts", "to_fumen"],
    "arena.compare": ["compare"],
    "arena.reporting.comparison": ["Comparison"],
    "arena.reviewing.review": ["Review"],
    "errors": ["AgentError", "IllegalMoveError", "InputError", "PolystackError"],
    "game.afterstates": ["Afterstates"],
    "game.board": ["Board"],
    "game.moves.explanation": ["Explanation"],
    "game.game": ["Game"],
    "game.move_result": ["MoveResult"],
    "game.moves.forms": ["Hold", "Move", "Placement"],
    "game.position": ["Position"],
    "game.records.fumen.pages": ["read_fumen"],
    "game.rules": ["Rules"],
    "game.situation": ["Opponent"],
}

if not TYPE_CHECKING:  # or else a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"{__name__}.{home}"), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
