"""Versus: every pair of entrants plays each seed once, since the rules treat both boards alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, permutations

import numpy as np

from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry
from polystack.arena.statistics import share_interval
from polystack.errors import InputError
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


def check_field(entrants: int) -> None:
    if entrants < 2:
        raise InputError("versus takes at least two agents that can play; name one twice to have it play itself")


def pair_up(entries: list[Entry], store: Store) -> dict[int, Entry]:
    """Each entrant against each other one, by their numbers in the store. A game is stored from both sides."""
    pairs = list(permutations(entries, 2))
    names = [(own.entrant.name, other.entrant.name) for own, other in pairs]
    numbers = dict(zip(names, store.pair_numbers(names, entries[0].rules.width), strict=True))
    return {
        numbers[name]: replace(own, opponent=other, opponents_number=numbers[name[::-1]], games_at_once=1)
        for name, (own, other) in zip(names, pairs, strict=True)
    }


def attack_a_piece(games: Array) -> float:
    return float(games["attack"].sum() / max(1, games["pieces"].sum()))


def duels_of(games: Mapping[tuple[str, str], Array], order: list[str]) -> list[Duel]:
    """`games` are by entrant and opponent."""
    duels = []
    for first, second in combinations(order, 2):
        own, other = games[first, second], games[second, first]
        won, drawn, lost = (int(np.count_nonzero(own["half_points"] == points)) for points in (WIN, DRAW, LOSS))
        share = share_interval(own["half_points"] / 2)
        duels.append(Duel(first, second, won, drawn, lost, *share, attack_a_piece(own), attack_a_piece(other)))
    return duels


def duel_matrix(names: list[str], duels: Iterable[Duel]) -> tuple[list[str], list[list[str]]]:
    shares = {(duel.first, duel.second): duel.share for duel in duels}
    shares |= {(second, first): 1 - share for (first, second), share in shares.items()}
    rows = [
        [f"{number}. {row}", *(f"{shares[row, column]:.1%}" if row != column else "" for column in names)]
        for number, row in enumerate(names, 1)
    ]
    return ["agent", *(f"{number}." for number in range(1, len(names) + 1))], rows


def duels_grid(duels: Iterable[Duel]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            f"{duel.first} vs {duel.second}",
            *(f"{count:,}" for count in (duel.won, duel.drawn, duel.lost)),
            f"{duel.share:.1%}",
            f"{duel.low:.1%} to {duel.high:.1%}",
            f"{duel.first_attack:.2f} : {duel.second_attack:.2f}",
        ]
        for duel in duels
    ]
    return ["pair", "won", "drawn", "lost", "share", "95% interval", "attack a piece"], rows
