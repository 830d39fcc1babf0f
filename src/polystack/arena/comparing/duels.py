"""Versus: every pair of entrants plays each seed once, since the rules treat both boards alike."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np

from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry
from polystack.arena.running.rates import attack_a_piece
from polystack.arena.statistics import share_interval
from polystack.game.versus import DRAW, LOSS, WIN
from polystack.kernels.core.layout import Array


@dataclass(frozen=True)
class Duel:
    """The games of `first`, the higher in the ranking, against `second`, and its share of their points."""

    first: str
    second: str
    won: int
    drawn: int
    lost: int
    share: float
    low: float
    high: float
    first_attack: float  # lines a piece
    second_attack: float


def pair_up(entries: list[Entry], store: Store) -> list[Entry]:
    """An entry for each entrant against each other one, recorded in the store. A game is stored from both sides."""
    pairs = list(permutations(entries, 2))
    seats = {entry.name: seat for seat, entry in enumerate(entries)}
    numbers = store.enter_pairs([(own.name, other.name) for own, other in pairs], entries[0].rules.width)
    return [
        replace(
            own,
            number=numbers[own.name, other.name],
            opponent=replace(other, number=numbers[other.name, own.name]),
            games_at_once=1,
            is_second=seats[own.name] > seats[other.name],
        )
        for own, other in pairs
    ]


def duels_of(games: Mapping[tuple[str, str], Array], order: list[str]) -> list[Duel]:
    """`games` are by entrant and opponent."""
    duels = []
    for first, second in combinations(order, 2):
        own = games[first, second]
        other = games[second, first]
        won, drawn, lost = (int(np.count_nonzero(own["half_points"] == points)) for points in (WIN, DRAW, LOSS))
        share = share_interval(own["half_points"] / 2)
        duels.append(Duel(first, second, won, drawn, lost, *share, attack_a_piece(own), attack_a_piece(other)))
    return duels
