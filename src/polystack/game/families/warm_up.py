"""Compiling the kernels of a game before they are needed, by using each once."""

from polystack.game.game import Game
from polystack.game.moves.packed import new_log
from polystack.game.rules import Rules
from polystack.game.versus import SIDES, Versus


def warm_up_referee(rules: Rules) -> None:
    """Those that deal pieces and make moves, which is all that a person's game needs."""
    game = Game(rules, 0)
    game.play_log(new_log())
    game.pending_garbage = (1,)
    game.play(game.legal_moves()[0])
    if rules.family.has_opponent:
        _cross_attacks(rules)


def _cross_attacks(rules: Rules) -> None:
    versus = Versus([Game(rules, 0) for _ in SIDES], at_will=True)
    for game in versus.games:
        game.sent_garbage = (1,)
    versus.note_move(0)


def warm_up_engine(rules: Rules) -> None:
    """Those too that a user's Python agent may call."""
    warm_up_referee(rules)
    _ = Game(rules, 0).afterstates().heights
