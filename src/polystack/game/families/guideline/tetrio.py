"""Versus under the rules of TETR.IO's league in its second season. The kernels have the kicks, spins, attack and garbage."""

from polystack.game.families.guideline.solo import GUIDELINE_DEFAULTS
from polystack.game.families.guideline.versus import GuidelineVersus
from polystack.game.game import Game
from polystack.kernels.guideline import geometry


class Tetrio(GuidelineVersus):
    variant = geometry.TETRIO
    has_half_turn = True
    counts_streak = True
    usual_nodes = 30_000  # its nodes take longer, and a move is to stay under 10 ms
    models_of = "tetrio"
    trainer = "polystack.learn.methods.fights:TetrioFitting"

    def end(self, game: Game) -> str | None:
        """A blocked piece loses, before it can be held."""
        board = game.board
        is_blocked = board.height > geometry.SPAWN_ROWS[self.variant] and not self.has_room(board, game.piece)
        return "overflow" if is_blocked else None


TETRIO = Tetrio("tetrio", **GUIDELINE_DEFAULTS)
