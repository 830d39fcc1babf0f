"""The options that choose the rules. They are made from the table of settings, so every command spells them alike."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from polystack.errors import InputError
from polystack.game.rules import RULE_SETS, SETTINGS, Rules, option_name
from polystack.text import quoted

Command = Callable[..., None]

RULES_METAVAR = "|".join(RULE_SETS)

_WIDTHS = Annotated[
    list[str] | None,
    typer.Option("--width", "--widths", metavar="WIDTHS", help="Columns, from 3 to 32, or several: 5,10,15-20."),
]


@dataclass(frozen=True)
class RuleOptions:
    """What was typed. A setting that was not given is None."""

    name: Any  # None only for a command that has no default rules
    settings: dict[str, Any]

    def rules(self) -> Rules:
        return Rules(self.name, **self.settings)

    def rules_by_width(self) -> list[Rules]:
        """The rules at each width, for a command that takes several."""
        return [Rules(self.name, **self.settings | {"width": width}) for width in _parse_widths(self.settings["width"])]


def takes_rules(
    default: str | None,
    *,
    several_widths: bool = False,
    leave_out: Collection[str] = (),
    helps: Mapping[str, str] = {},
) -> Callable[[Command], Command]:
    """Replace a command's parameter `rules: RuleOptions` by `--rules` and an option for each setting.

    `helps` has the command's own words for any of them.
    """
    names = [name for name in SETTINGS if name not in leave_out]
    rules_option = typer.Option("--rules", metavar=RULES_METAVAR, help=helps.get("rules", "The rule set."))
    annotations: dict[str, Any] = {"rules": Annotated[str | None, rules_option]}
    for name in names:
        setting = SETTINGS[name]
        option = typer.Option(option_name(name), metavar=setting.metavar or None, help=helps.get(name, setting.help))
        annotations[name] = (
            _WIDTHS if several_widths and name == "width" else Annotated[setting.option_type | None, option]
        )
    added = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=default if name == "rules" else None, annotation=kind
        )
        for name, kind in annotations.items()
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_rules(rules: str | None, **options: Any) -> None:
            settings = {name: options.pop(name) for name in names}
            command(rules=RuleOptions(rules, settings), **options)

        parameters = []
        for own in inspect.signature(command).parameters.values():
            parameters += added if own.name == "rules" else [own.replace(kind=inspect.Parameter.KEYWORD_ONLY)]
        with_rules.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_rules.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_rules

    return decorate


def _parse_widths(texts: list[str] | None) -> list[int] | list[None]:
    if not texts:
        return [None]
    widths: list[int] = []
    for part in ",".join(texts).split(","):
        if not (span := re.fullmatch(r"\s*([0-9]{1,4})(?:-([0-9]{1,4}))?\s*", part)):
            raise InputError(
                f"width must be a whole number from 3 to 32, or a list like 5,10,15-20, not {quoted(part)}"
            )
        low, high = sorted(int(end or span[1]) for end in span.groups())
        widths += range(low, high + 1)
    return list(dict.fromkeys(widths))
