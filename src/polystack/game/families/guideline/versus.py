"""Versus: the guideline game against an opponent, to whom a clear sends garbage. `game.versus` joins the two games."""

import numpy as np

from polystack.errors import InputError
from polystack.game.board import Board
from polystack.game.families.guideline.solo import GUIDELINE_DEFAULTS, LOST_HEIGHT, AttackScoring, Guideline
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.game.scoring import Scoring
from polystack.game.situation import frames_for_piece
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.garbage import READY, ROWS, exchange_garbage
from polystack.text import count_of


class VersusScoring(AttackScoring):
    """No board can tell a win alone, so a board's score is its attack, and a game's record has the points."""

    name = "points"
    figures = ("points", "attack", "lines", "height")
    is_a_share = True
    note = "A win is 1 point and a draw is a half. Shares and leads are over all of an agent's opponents."
    fault_rule = (
        f"A fault loses the game. A TBP bot that gives up with a stack under {LOST_HEIGHT} rows counts as illegal."
    )

    def of_board(self, board: Board) -> int:
        return board.attack

    def of_records(self, games: Array, rules: Rules) -> Array:
        points: Array = games["half_points"] / 2
        return points


class GuidelineVersus(Guideline):
    own_settings = ("pps",)
    has_opponent = True
    protocols = ("tbp",)
    models_of = "versus"
    other_models = ("guideline", "versus", "tetrio")
    trainer = "polystack.learn.methods.fights:VersusFitting"
    usual_games = 100
    environment_actions = ("placements",)
    batch = "polystack.gym.placement_batch:FightBatch"
    observer = "polystack.game.families.guideline.observer:FightObserver"

    def check_takes_sequence(self) -> None:
        raise InputError(f"{self.name} takes no fixed sequence, since the seed also places the holes of the garbage")

    def exchange_garbage(self, game: Game) -> None:
        """The attack cancels pending rows, the oldest first. Those that are due rise, and the rest of it is sent."""
        board = game.board
        pending = np.array(game.packets, np.int64).reshape(-1, 2)
        exchange_garbage(board.state, board.picture, game.seed, pending)
        left = [packet for packet in pending.tolist() if packet[ROWS]]
        game.pending_garbage = tuple(packet[ROWS] for packet in left)
        game.ready_frames = tuple(packet[READY] for packet in left)
        game.sent_garbage = tuple(filter(None, board.state["packets"].tolist()))
        if game.pps:
            board.frame += frames_for_piece(board.pieces + 1, game.pps)

    def scoring(self, rules: Rules) -> Scoring:
        return VersusScoring()

    def describe_games(self, rules: Rules, count: int) -> str:
        return f"{count_of(count, 'game')} for each pair, of at most {rules.max_pieces:,} pieces"


VERSUS = GuidelineVersus("versus", **GUIDELINE_DEFAULTS)
