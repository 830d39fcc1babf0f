"""The guideline game for one player, who is scored by the attack."""

from typing import Any

from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.families.guideline import placements
from polystack.game.families.guideline.afterstates import GuidelineAfterstates
from polystack.game.families.guideline.movement import GuidelineFalling, spawn_of
from polystack.game.families.placing import Placing
from polystack.game.game import Game
from polystack.game.movement import spawn
from polystack.game.moves.forms import Placement, split_hold
from polystack.game.moves.packed import PackedMove, pack
from polystack.game.rules import Rules
from polystack.game.scoring import Scoring
from polystack.game.settings.kinds import ATTACK
from polystack.kernels.core.layout import SPINS, Array
from polystack.kernels.guideline.geometry import HEIGHT, LETTERS, SPAWN_ROWS, VISIBLE_ROWS, WIDTH
from polystack.text import phrase

LOST_HEIGHT = 17  # from here on, an upright I on the stack sticks out of the 20 visible rows
_ABOVE_SPAWN = 4  # rows in play, from the lowest in which a piece appears

_FIXED = {"width": WIDTH, "height": HEIGHT, "pieces": LETTERS, "hold": True, "score": ATTACK}
GUIDELINE_DEFAULTS = _FIXED | {"preview": 5, "randomizer": "bag", "max_pieces": 1000}


class AttackScoring(Scoring):
    name = result_key = "attack"
    figures: tuple[str, ...] = ("attack", "lines", "height")
    skill_name = phrase("typical attack")
    note = "A score counts the attack within the first {limit:,} pieces; --max-pieces sets that."


class Guideline(Placing):
    fixed = tuple(_FIXED)
    spins = SPINS
    falling = GuidelineFalling
    keys = "modern"
    protocols: tuple[str, ...] = ("contest", "tbp")
    models_of = "guideline"
    learned_agent = "polystack.agents.learned.guideline_agent:GuidelineAgent"
    trainer = "polystack.learn.methods.guideline:GuidelineFitting"
    takes_effort = True
    usual_games = 20
    moves_reviewed = 40
    batched_agent = "polystack.agents.python.batched:PlacingBatchedAgent"
    environment_actions: tuple[str, ...] = ("placements", "keys")
    batch = "polystack.gym.placement_batch:PlacementBatch"
    observer = "polystack.game.families.guideline.observer:PlacementObserver"

    def afterstates(self, board: Board, piece: int) -> Afterstates:
        return GuidelineAfterstates(board, piece)

    def legal_actions(self, board: Board, piece: int) -> Array:
        return placements.legal_actions(board.state, piece)

    def check_move(self, board: Board, piece: int, move: Any) -> int:
        """A straight drop is always allowed. It loses if the stack bars its way."""
        if isinstance(placement := split_hold(move)[1], Placement):
            return placements.placement_action(board, piece, placement)
        return super().check_move(board, piece, move)

    def check_slide(self, board: Board, piece: int, placement: Placement) -> PackedMove:
        return pack(piece, self.check_move(board, piece, placement))

    def overflows(self, board: Board, piece: int, placement: Placement) -> bool:
        return not placements.spins_at(board, piece, placement)

    def lock(self, board: Board, move: PackedMove) -> PackedMove:
        return placements.lock(board, move)

    def end(self, game: Game) -> str | None:
        """The game is lost when neither the current piece nor the one that holding brings has room."""
        is_blocked = game.board.height > SPAWN_ROWS[self.variant] and spawn(game.position) is None
        return "overflow" if is_blocked else None

    def may_give_up(self, board: Board) -> bool:
        return board.height >= LOST_HEIGHT

    def scoring(self, rules: Rules) -> Scoring:
        return AttackScoring()

    def has_room(self, board: Board, letter: str) -> bool:
        return spawn_of(board, letter) is not None

    def visible_rows(self, rules: Rules) -> int:
        return VISIBLE_ROWS

    def rows_in_play(self, rules: Rules) -> int:
        return int(SPAWN_ROWS[self.variant]) + _ABOVE_SPAWN

    def rows_drawn(self, rules: Rules) -> int:
        return self.rows_in_play(rules) + 1


GUIDELINE = Guideline("guideline", **GUIDELINE_DEFAULTS)
