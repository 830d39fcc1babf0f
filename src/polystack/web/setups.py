"""What a match starts from, and reading that from a browser's words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from polystack.errors import InputError, quoted
from polystack.game.game import choose_seed
from polystack.game.rules import Rules, rules_from_json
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


@dataclass(frozen=True)
class Offer:
    """What the command line chose. It fills in whatever a browser leaves out."""

    rules: Rules
    roster: Roster
    seed: int | None = None  # for the first game of a page that is opened without a link

    def default(self) -> Setup:
        """Agents named on the command line take the boards from the right."""
        controllers = [MANUAL, MANUAL, *self.roster.named[:2]][-2:]
        return Setup(self.rules, choose_seed(self.seed), controllers, DEFAULT_SPEED)

    def read(self, data: Any) -> Setup:
        if not isinstance(data, Mapping):
            raise InputError("the setup must be an object")
        if not data:
            return self.default()
        rules = self._read_rules(data)
        controllers = data.get("controllers", [MANUAL, MANUAL])
        if not isinstance(controllers, list) or len(controllers) != 2:
            raise InputError("a match needs two controllers")
        checked = [self.roster.check_controller(name, rules) for name in controllers]
        return Setup(rules, _read_seed(data.get("seed")), checked, check_speed(data.get("speed", DEFAULT_SPEED)))

    def _read_rules(self, data: Mapping[str, Any]) -> Rules:
        sizes = {key: data[key] for key in ("width", "height", "max_pieces") if data.get(key) is not None}
        name, letters = data.get("rules", self.rules.name), data.get("pieces")
        if not isinstance(letters, str | None):
            raise InputError("the pieces must be letters")
        if name != self.rules.name:
            return rules_from_json({"name": name, "pieces": letters, **sizes})
        pieces = self.rules.pieces if letters is None else rules_from_json({"name": name, "pieces": letters}).pieces
        return self.rules.replace(pieces=pieces, **sizes)


def _read_seed(text: Any) -> int:
    """Seeds travel as text, since JavaScript's numbers cannot hold them all."""
    if text is None:
        return choose_seed(None)
    return choose_seed(int(text) if isinstance(text, str) and re.fullmatch(r"[0-9]{1,20}", text) else text)
