"""What a match starts from, and reading that from a browser's words."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from polystack.errors import InputError
from polystack.game.game import choose_seed
from polystack.game.rules import SETTINGS, Rules, settings_from_json
from polystack.game.settings.kinds import FASTEST, SLOWEST, number_in
from polystack.text import quoted
from polystack.web.boards.clock import DEFAULT_SPEED, SPEEDS
from polystack.web.boards.roster import MANUAL, Roster

_INHERITED = ("width", "height", "pieces")  # a link leaves out any other setting that is off


class Setup(NamedTuple):
    rules: Rules
    seed: int
    controllers: list[str]
    speed: str


def check_speed(speed: Any) -> str:
    """One of those on the slider, or one that the rules' `pps` can give."""
    is_number = isinstance(speed, str) and re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,20})?", speed)
    if speed not in SPEEDS and not (is_number and SLOWEST <= float(speed) <= FASTEST):
        raise InputError(
            f"the speed must be one of {', '.join(SPEEDS)}, or from {SLOWEST} to {FASTEST}; not {quoted(str(speed))}",
            code="unknown_speed",
        )
    return str(speed)


def _seed(given: int | None) -> int:
    """The given seed, checked, or else a fresh one. That is short, since people read and type it."""
    return choose_seed(secrets.randbelow(10**9) if given is None else given)


@dataclass(frozen=True)
class Offer:
    """What the command line chose. It gives the first match, and the board and pieces of a link that names none."""

    rules: Rules
    roster: Roster
    seed: int | None = None  # for the first game of a page that is opened without a link

    def default(self) -> Setup:
        """Agents named on the command line take the boards from the right."""
        controllers = [MANUAL, MANUAL, *self.roster.named[:2]][-2:]
        return Setup(self.rules, _seed(self.seed), controllers, DEFAULT_SPEED)

    def read_link(self, data: Any) -> tuple[Setup, list[InputError]]:
        """As much of a link as can be followed, and what was wrong with the rest."""
        link = data if isinstance(data, Mapping) else {}
        followed: dict[str, Any] = {}
        problems = []

        def follow(key: str, value: Any) -> None:
            try:
                self.read(followed | {key: value})
                followed[key] = value
            except InputError as problem:
                problems.append(problem)

        for key in ("rules", *SETTINGS, "seed", "speed"):  # each comes after those that it depends on
            if key in link:
                follow(key, link[key])
        if isinstance(link.get("controllers"), list):
            for side, name in enumerate(link["controllers"][:2]):
                controllers = list(followed.get("controllers", [MANUAL, MANUAL]))
                controllers[side] = name
                follow("controllers", controllers)
        if not followed and not problems:  # the link has only other parameters, if any
            return self.default(), []
        return self.read(followed), problems

    def read(self, data: Mapping[str, Any]) -> Setup:
        rules = self._read_rules(data)
        controllers = self.roster.check_controllers(data.get("controllers", [MANUAL, MANUAL]), rules)
        speed = check_speed(data.get("speed", DEFAULT_SPEED))
        return Setup(rules, _seed(number_in(data.get("seed"))), controllers, speed)

    def _read_rules(self, data: Mapping[str, Any]) -> Rules:
        if not isinstance(data.get("pieces"), str | None):
            raise InputError("the pieces must be letters", code="piece_letters")
        name = data.get("rules", self.rules.name)
        settings = settings_from_json({key: _from_link(key, value) for key, value in data.items() if key in SETTINGS})
        inherited = {key: getattr(self.rules, key) for key in _INHERITED} if name == self.rules.name else {}
        return Rules(name, **(inherited | settings))


def _from_link(setting: str, value: Any) -> Any:
    """A link holds every setting as text."""
    return SETTINGS[setting].from_text(value) if isinstance(value, str) else value
