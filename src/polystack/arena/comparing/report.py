"""A comparison as one HTML page that needs no other file. `report.html` is its template."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import jinja2

from polystack.agents.external.commands import WINDOWS, join_command
from polystack.agents.sources import AgentSource
from polystack.arena.comparing import comparison as wording
from polystack.arena.comparing import plots
from polystack.arena.comparing.comparison import Comparison
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.ranking import Games, Pair, Table
from polystack.game.rules import Rules, rules_to_options
from polystack.game.scoring import scoring_of
from polystack.kernels.core.layout import Array

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class WidthSection(NamedTuple):
    rules: Rules
    table: Table
    games: dict[str, Array]  # by agent, best first


class ReplayChoice(NamedTuple):
    """The commands that play and show a game again are the two texts, with a seed between them."""

    label: str
    before_seed: str
    after_seed: str
    best_seed: int
    worst_seed: int


def render_report(comparison: Comparison, entrants: Mapping[str, Entrant], games: Games, piece_file: Path) -> str:
    """`piece_file` holds the piece set, if letters cannot name it."""
    sections = []
    for index, rules in enumerate(comparison.plan.variants):
        table = comparison.by_width.get(rules.width, comparison)
        sections.append(WidthSection(rules, table, {row.agent: games[row.agent][index] for row in table.ranking}))
    page = _TEMPLATES.get_template("report.html").render(
        comparison=comparison,
        sections=sections,
        choices=list(_replay_choices(sections, entrants, piece_file)),
        wording=wording,
        plots=plots,
        pairs_by_names=_pairs_by_names,
    )
    return page.encode(errors="replace").decode()  # a path need not be valid text


def _pairs_by_names(table: Table) -> dict[tuple[str, str], Pair]:
    """Each pair, under its names in both orders."""
    return {names: pair for pair in table.pairs for names in [(pair.first, pair.second), (pair.second, pair.first)]}


def _replay_choices(
    sections: list[WidthSection], entrants: Mapping[str, Entrant], piece_file: Path
) -> Iterator[ReplayChoice]:
    for rules, _, games in sections:
        scoring = scoring_of(rules)
        for name, records in games.items():
            if entrants[name].source.text is not None:
                merit = scoring.sign * scoring.within_limit(records, rules)
                yield ReplayChoice(
                    f"{name}, width {rules.width}" if len(sections) > 1 else name,
                    *replay_commands(entrants[name].source, rules, piece_file),
                    best_seed=int(records["seed"][merit.argmax()]),
                    worst_seed=int(records["seed"][merit.argmin()]),
                )


def replay_commands(source: AgentSource, rules: Rules, piece_file: Path) -> tuple[str, str]:
    """For this platform's shell: what comes before the seed, and what comes after it."""
    options = [
        "--agent",
        source.name,
        *rules_to_options(rules, str(piece_file)),
        "--games",
        "1",
        "--record",
        "game.json",
    ]
    commands = [["polystack", "play", *options, "--seed"]]
    if source.folder and source.folder != Path.cwd():
        commands.insert(0, ["pushd" if WINDOWS else "cd", str(source.folder)])  # `cd` would not change the drive
    separator = "\n" if WINDOWS else "; "  # cmd and PowerShell share no other
    return separator.join(map(join_command, commands)) + " ", f"{separator}polystack replay game.json"
