"""What a comparison is to play. Whatever a run leaves open comes from its folder, or else from the defaults.

So a run with fewer options than the last one gives the same marks.
"""

import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from polystack.agents.external.processes.limits import Limits
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.lifetimes import shortest_sound_cap
from polystack.arena.comparing.sequential import MOST_GAMES, Hypotheses
from polystack.arena.grading.points import DEFAULT_MARKING, SKILL, Marking
from polystack.checks import whole_number
from polystack.errors import InputError
from polystack.game.game import Game, choose_seed
from polystack.game.rules import Rules, settings_to_json

MAX_GAMES = 10_000_000  # of all agents and widths together

# Games and the cap on pieces, where rows clear. A user's code is about a hundred times slower than a compiled agent.
COMPILED_DEFAULTS = 1000, 20_000
SLOW_DEFAULTS = 100, 2000
TRIAL_GAMES = 3  # an agent that times out in each of its first games is not waited for in the rest

SANDBOX = "sandbox"  # the key under which a store remembers which programs ran in the sandbox, if any did:
_EVERY_PROGRAM = "every program"
_OTHER_PEOPLES = "other people's"


@dataclass(frozen=True)
class GivenOptions:
    """What this run was told. None, or no widths, leaves a choice open."""

    rules: Rules
    limits: Limits
    folder: Path | None
    widths: list[int]
    games: int | None
    seed: int | None
    sequence: str | None
    marking: dict[str, Any]  # by the fields of `Marking`
    usual_marking: Marking
    sprt: Hypotheses | None = None

    @property
    def plays_in_pairs(self) -> bool:
        return self.rules.family.has_opponent

    def check_enough(self, entrants: int) -> None:
        if self.plays_in_pairs and entrants < 2:
            raise InputError(
                f"{self.rules.name} takes at least two agents that can play; name one twice to have it play itself"
            )
        if self.sprt and entrants != 2:
            raise InputError(
                f"the sequential test takes two agents that can play, the changed one first; not {entrants}"
            )
        if isinstance(self.rules.pps, tuple) and entrants != 2:
            raise InputError(
                f"a speed for each player takes two agents that can play, not {entrants}; give one for all"
            )


@dataclass(frozen=True)
class Plan:
    variants: tuple[Rules, ...]  # the same rules at each width, with a cap
    seeds: range
    limits: Limits
    sequence: str | None = None  # the pieces of every game, in place of the seeds'
    marking: Marking = DEFAULT_MARKING
    sprt: Hypotheses | None = None  # with these, the games stop once the test has decided
    first_player: str | None = None  # where each player of a fight has a speed of its own

    def settings(self) -> dict[str, Any]:
        """What a store records, and every later run must repeat. The widths are part of the store's entries instead."""
        rules = self.variants[0]
        settings = {"rules": rules.name, **settings_to_json(rules), "seed": self.seeds.start, **self.limits.amounts()}
        del settings["width"]
        if self.sequence is not None:
            settings["sequence"] = hashlib.sha256(self.sequence.encode()).hexdigest()[:16]
        return settings | ({"first_player": self.first_player} if self.first_player else {})

    def to_remember(self, entrants: list[Entrant]) -> dict[str, Any]:
        """The defaults for later runs. Turning the sandbox off is not among them: it must be asked for each time."""
        choices: dict[str, Any] = {"widths": [rules.width for rules in self.variants], "marking": asdict(self.marking)}
        if any(entrant.source.is_sandboxed(self.limits) for entrant in entrants):
            choices[SANDBOX] = _EVERY_PROGRAM if self.limits.sandbox else _OTHER_PEOPLES
        return choices


def make_plan(given: GivenOptions, entrants: list[Entrant], stored: dict[str, Any], remembered: dict[str, Any]) -> Plan:
    """`stored` and `remembered` are what earlier runs left of `Plan.settings` and `Plan.to_remember`."""
    rules = given.rules
    widths = _choose_widths(given, remembered.get("widths", []))
    given_marking = {name: value for name, value in given.marking.items() if value is not None}
    marking = replace(given.usual_marking, **remembered.get("marking", {}) | given_marking)
    limits = _choose_limits(given, remembered.get(SANDBOX))
    for entrant in entrants:
        entrant.source.check_can_run(limits)
    marking.check_fits(widths, rules.scoring.sign)
    if marking.rule == SKILL and given.plays_in_pairs:
        raise InputError(f"a score in {rules.name} depends on the opponents, so it has no scale of skill")
    if (sequence := given.sequence) is not None:
        if given.sprt:
            raise InputError("the sequential test needs fresh pieces for each game, so it takes no fixed sequence")
        rules.family.check_takes_sequence()
        Game(rules, 0, sequence=sequence)  # raises if this is no sequence of pieces
        rules = rules.replace(max_pieces=min(len(sequence), rules.max_pieces or len(sequence)))
        stored = {"games": 1, "seed": 1} | stored
    variants = [rules.replace(width=width) for width in widths]
    usual_games, usual_cap = (
        COMPILED_DEFAULTS if all(each.source.is_quick(rules) for each in entrants) else SLOW_DEFAULTS
    )
    cap = rules.max_pieces or stored.get("max_pieces") or max(usual_cap, *map(shortest_sound_cap, variants))
    unless_given = MOST_GAMES if given.sprt else stored.get("games", rules.family.usual_games or usual_games)
    games = unless_given if given.games is None else given.games
    entries = len(entrants) * (len(entrants) - 1 if given.plays_in_pairs else len(widths))  # each plays every seed
    games = whole_number("games", games, 1, MAX_GAMES // entries)
    first = choose_seed(stored.get("seed") if given.seed is None else given.seed, games)
    capped = tuple(each.replace(max_pieces=cap) for each in variants)
    first_player = entrants[0].name if isinstance(rules.pps, tuple) else None
    return Plan(capped, range(first, first + games), limits, sequence, marking, given.sprt, first_player)


def _choose_widths(given: GivenOptions, remembered: list[int]) -> list[int]:
    """The remembered widths count only if the rules' own width is among them."""
    usual = remembered if given.rules.width in remembered else [given.rules.width]
    return list(dict.fromkeys(given.widths or usual))


def _choose_limits(given: GivenOptions, isolated_before: str | None) -> Limits:
    if isolated_before and given.limits.sandbox is False:
        raise InputError(
            f"{given.folder} holds games that were played in the sandbox, and a program outside it could change "
            "them; leave out --no-sandbox, or choose another folder"
        )
    return replace(given.limits, sandbox=True) if isolated_before == _EVERY_PROGRAM else given.limits


def check_same_settings(plan: Plan, stored: dict[str, Any], stored_widths: list[int], folder: object) -> None:
    """Widths may be added or left out, but a run that shares none with the folder is under other rules."""
    widths = [rules.width for rules in plan.variants]
    wanted = plan.settings()
    unset = "at its default"  # a setting at its default may be left out, on either side
    pairs = [(name, stored.get(name, unset), wanted.get(name, unset)) for name in wanted | stored if name != "games"]
    changes = [(name, before, now) for name, before, now in pairs if before != now]
    if stored_widths and not set(widths) & set(stored_widths):
        changes.append(("width", ", ".join(map(str, stored_widths)), ", ".join(map(str, widths))))
    if changes:
        name, before, now = changes[0]
        raise InputError(
            f"{folder} holds games played with {name.replace('_', ' ')} {before!s:.200}, not {now!s:.200}; "
            "repeat that setting, or choose another folder"
        )
