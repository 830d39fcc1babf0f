"""What a match starts from, and reading that from a browser's words."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from polystack.errors import InputError
from polystack.game.game import choose_seed
from polystack.game.rules import SETTINGS, Rules, settings_from_json
from polystack.text import quoted
from polystack.web.clock import DEFAULT_SPEED, SPEEDS
from polystack.web.roster import MANUAL, Roster


class Setup(NamedTuple):
    rules: Rules
    seed: int
    controllers: list[str]
    speed: str


def check_speed(speed: Any) -> str:
    if speed not in SPEEDS:
        raise InputError(f"the speed must be one of {', '.join(SPEEDS)}, not {quoted(str(speed))}")
    return str(speed)


def _seed(given: int | None) -> int:
    """A fresh one is short, since people read and type it."""
    return choose_seed(secrets.randbelow(10**9) if given is None else given)


@dataclass(frozen=True)
class Offer:
    """What the command line chose. It fills in whatever a browser leaves out."""

    rules: Rules
    roster: Roster
    seed: int | None = None  # for the first game of a page that is opened without a link

    def default(self) -> Setup:
        """Agents named on the command line take the boards from the right."""
        controllers = [MANUAL, MANUAL, *self.roster.named[:2]][-2:]
        return Setup(self.rules, _seed(self.seed), controllers, DEFAULT_SPEED)

    def read(self, data: Any) -> Setup:
        if not isinstance(data, Mapping):
            raise InputError("the setup must be an object")
        if not data.keys() & {"rules", "seed", "controllers", "speed", *SETTINGS}:  # a link may have other parameters
            return self.default()
        rules = self._read_rules(data)
        controllers = data.get("controllers", [MANUAL, MANUAL])
        if not isinstance(controllers, list) or len(controllers) != 2:
            raise InputError("a match needs two controllers")
        checked = [self.roster.check_controller(name, rules) for name in controllers]
        return Setup(rules, _seed(_number_in(data.get("seed"))), checked, check_speed(data.get("speed", DEFAULT_SPEED)))

    def _read_rules(self, data: Mapping[str, Any]) -> Rules:
        if not isinstance(data.get("pieces"), str | None):
            raise InputError("the pieces must be letters")
        name = data.get("rules", self.rules.name)
        settings = settings_from_json({key: _from_link(key, value) for key, value in data.items() if key in SETTINGS})
        return self.rules.replace(**settings) if name == self.rules.name else Rules(name, **settings)


def _from_link(setting: str, value: Any) -> Any:
    """A link holds every setting as text."""
    return _number_in(value) if SETTINGS[setting].option_type is int else value


def _number_in(text: Any) -> Any:
    """The number that text spells, or else whatever it is. Seeds always travel as text, being too large for JavaScript."""
    return int(text) if isinstance(text, str) and re.fullmatch(r"[0-9]{1,20}", text) else text
