"""A comparison as one HTML page that needs no other file. `report.html` is its template."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from polystack.agents.external.processes.commands import WINDOWS, join_command
from polystack.agents.external.processes.limits import Limits
from polystack.agents.sources.base import AgentSource
from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.ranking import Pair, Standing, Table
from polystack.arena.comparing.work import Played
from polystack.arena.reporting import plots, wording
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.templates import render
from polystack.game.rules import Rules, rules_to_options
from polystack.kernels.core.layout import Array

MOST_DRAWN = 30  # entrants in a chart, or in a head-to-head table


class WidthSection(NamedTuple):
    rules: Rules
    table: Table
    games: dict[str, Array]  # of the agents that are drawn, best first


class PlayedFiles(NamedTuple):
    """What the commands that play a game again may have to name."""

    pieces: Path
    sequence: Path


class ReplayChoice(NamedTuple):
    """The commands that play and show a game again are the two texts, with a seed between them."""

    label: str
    before_seed: str
    after_seed: str
    best_seed: int
    worst_seed: int


def render_report(comparison: Comparison, played: Played, files: PlayedFiles, marks_file: str) -> str:
    sections = [_section(comparison, rules, played) for rules in comparison.plan.variants]
    return render(
        "report.html",
        comparison=comparison,
        sections=sections,
        choices=list(_replay_choices(sections, played, comparison.plan, files)),
        colours={row.agent: number for number, row in enumerate(comparison.ranking)},
        marks_file=marks_file,
        wording=wording,
        plots=plots,
        pairs_among=_pairs_among,
        MOST_DRAWN=MOST_DRAWN,
    )


def _section(comparison: Comparison, rules: Rules, played: Played) -> WidthSection:
    table = comparison.by_width.get(rules.width, comparison)
    games = {entry.name: records for entry, records in played if entry.rules == rules}
    return WidthSection(rules, table, {row.agent: games[row.agent] for row in table.ranking[:MOST_DRAWN]})


def _pairs_among(shown: list[Standing], table: Table) -> dict[tuple[str, str], Pair]:
    names = {row.agent for row in shown}
    return {(pair.first, pair.second): pair for pair in table.pairs if pair.first in names and pair.second in names}


def _replay_choices(
    sections: list[WidthSection], played: Played, plan: Plan, files: PlayedFiles
) -> Iterator[ReplayChoice]:
    """A choice for each entry that a command can name, by width and then by place."""
    scoring = plan.variants[0].scoring
    ranked = [(section.rules, row.agent) for section in sections for row in section.table.ranking]
    order = {key: index for index, key in enumerate(ranked)}
    for entry, records in sorted(played, key=lambda each: order[each[0].rules, each[0].name]):
        source, *others = (side.entrant.source for side in entry.sides)
        if all(each.text is not None for each in (source, *others)):
            name = " against ".join(side.name for side in entry.sides)
            merit = scoring.sign * scoring.within_limit(records, entry.rules)
            yield ReplayChoice(
                f"{name}, width {entry.rules.width}" if len(sections) > 1 else name,
                *replay_commands(source, entry.rules, plan, files, *others),
                best_seed=int(records["seed"][merit.argmax()]),
                worst_seed=int(records["seed"][merit.argmin()]),
            )


def replay_commands(
    source: AgentSource, rules: Rules, plan: Plan, files: PlayedFiles, opponent: AgentSource | None = None
) -> tuple[str, str]:
    """The commands that play and show a game, for this platform's shell: the text before the seed, and the text after."""
    options = ["--agent", source.listed_as or source.name, *rules_to_options(rules, str(files.pieces))]
    options += [] if plan.sequence is None else ["--sequence", str(files.sequence)]
    options += [] if opponent is None else ["--opponent", opponent.listed_as or opponent.name]
    options += _limit_options([source, *filter(None, [opponent])], plan.limits)
    options += ["--games", "1", "--record", "game.json"]
    commands = [["polystack", "play", *options, "--seed"]]
    if source.folder and source.folder != Path.cwd() and not source.listed_as:
        commands.insert(0, ["pushd" if WINDOWS else "cd", str(source.folder)])  # `cd` would not change the drive
    separator = "\n" if WINDOWS else "; "  # cmd and PowerShell share no other
    return separator.join(map(join_command, commands)) + " ", f"{separator}polystack replay game.json"


def _limit_options(sources: list[AgentSource], limits: Limits) -> list[str]:
    """Named by itself, a file of a class's folder would count as the user's own, and run outside the sandbox."""
    if all(source.is_compiled for source in sources):
        return []
    is_loose = any(source.is_sandboxed(limits) and not source.listed_as for source in sources)
    return (replace(limits, sandbox=True) if is_loose else limits).to_options()
