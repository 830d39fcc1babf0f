"""How the games of a round's entries began. Rotations with the same cells count as one, since they are one move."""

from collections.abc import Hashable, Iterator

import numpy as np

from polystack.agents.base import Agent
from polystack.arena.comparing.store import Store
from polystack.arena.reporting.kept_games import stored_actions
from polystack.arena.running.driver import play_game
from polystack.course.record import RoundRecord
from polystack.game.game import Game
from polystack.game.moves.packed import drops_in, new_log
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

OPENING_MOVES = 200

_GAMES = 4  # at each width
_FEWEST_MOVES = 15  # Different programs often agree on fewer.

Openings = list[Hashable]  # one for each game that is compared; None for one that tells nothing


def openings_of_entry(name: str, record: RoundRecord, store: Store) -> Openings:
    if store.identity(name) is None:  # it could not play
        return []
    return [_stored_opening(store.number_of(name, rules.width), rules, seed, store) for rules, seed in _games(record)]


def openings_of_agents(agents: dict[int, Agent], record: RoundRecord) -> Openings:
    """`agents` are by width."""
    found = []
    for rules, seed in _games(record):
        game = Game(rules.replace(max_pieces=min(OPENING_MOVES, rules.max_pieces or OPENING_MOVES)), seed)
        logs = [new_log()]
        play_game(agents[rules.width], game, record=logs.append)
        found.append(_opening_in(np.concatenate(logs), rules))
    return found


def games_alike(first: Openings, second: Openings) -> int:
    """How many games began alike, or 0 if that is fewer than half."""
    alike = sum(one is not None and one == other for one, other in zip(first, second, strict=False))
    return alike if 2 * alike >= len(first) else 0


def _games(record: RoundRecord) -> Iterator[tuple[Rules, int]]:
    seeds = range(record.seed, record.seed + min(_GAMES, record.contest.games))
    return ((rules, seed) for rules in record.contest.variants for seed in seeds)


def _stored_opening(entry: int, rules: Rules, seed: int, store: Store) -> Hashable:
    """No moves are stored for weights or a model, so the game's figures stand for them."""
    if (stored := store.moves(entry, seed)) is None:
        games = store.games(entry, range(seed, seed + 1))
        return tuple(games[["pieces", "lines", "height", "holes"]].tolist()) if games["pieces"].any() else None
    return _opening_in(Game(rules, seed).play_actions(stored_actions(stored, rules)[:OPENING_MOVES]), rules)


def _opening_in(log: Array, rules: Rules) -> Hashable:
    drops = drops_in(log, rules.letters)
    moves = tuple((rules.piece(letter).shape(move.degrees).cells, move.column) for letter, move in drops)
    return hash(moves) if len(moves) >= _FEWEST_MOVES else None
