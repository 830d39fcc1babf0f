"""A comparison as one HTML page, which can be read alone and links to the files beside it. `report.html` is its template."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from polystack.agents.external.processes.commands import WINDOWS, join_command
from polystack.agents.external.processes.limits import Limits
from polystack.agents.sources.base import AgentSource
from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.ranking import Pair, Standing, Table
from polystack.arena.comparing.work import Entry, Played
from polystack.arena.reporting import plots, wording
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.feedback import EntrantFiles
from polystack.arena.reporting.findings import Fault
from polystack.arena.reporting.kept_games import Extreme, KeptReplay, best_and_worst
from polystack.arena.reporting.results_folder import MARKS, ResultsFolder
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
    best: Extreme
    worst: Extreme


class Link(NamedTuple):
    text: str
    address: str  # relative to the report, so that the folder can be moved


class ReplayLinks(NamedTuple):
    """The kept games of one entry."""

    heading: str  # its width or its opponent, or nothing if the entrant has no other entry
    links: list[Link]


def render_report(
    comparison: Comparison, played: Played, files: PlayedFiles, folder: ResultsFolder, entrant_files: EntrantFiles
) -> str:
    sections = [_section(comparison, rules, played) for rules in comparison.plan.variants]
    beside = [name for name, path in folder.written.items() if path.parent == folder.path]
    return render(
        "arena/reporting/html/report.html",
        comparison=comparison,
        sections=sections,
        choices=list(_replay_choices(sections, played, comparison.plan, files)),
        colours={row.agent: number for number, row in enumerate(comparison.ranking)},
        files={name: Link(folder.name_given(name), _address(folder, name)) for name in beside},
        pages={name: _address(folder, page) for name, page in entrant_files.pages.items()},
        replays=_replay_links(comparison, played, folder, entrant_files.replays),
        fault_replays=_fault_replays(comparison.first_faults, played, folder, entrant_files.replays),
        wording=wording,
        plots=plots,
        pairs_among=_pairs_among,
        MARKS=MARKS,
        MOST_DRAWN=MOST_DRAWN,
    )


def _address(folder: ResultsFolder, name: str) -> str:
    return quote(folder.name_given(name))


def _replay_links(
    comparison: Comparison, played: Played, folder: ResultsFolder, replays: dict[int, list[KeptReplay]]
) -> dict[str, list[ReplayLinks]]:
    """By entrant that played, best first."""
    found: dict[str, list[ReplayLinks]] = {row.agent: [] for row in comparison.ranking}
    for entry, records in played:
        heading = f"width {entry.rules.width}" if comparison.by_width else ""
        if entry.opponent:
            heading = f"against {entry.opponent.name}"
        named = _named_replays(entry, records, replays[entry.number])
        if links := [Link(text, _address(folder, replay.file)) for text, replay in named.items()]:
            found[entry.name].append(ReplayLinks(heading, links))
    return found


def _named_replays(entry: Entry, records: Array, replays: list[KeptReplay]) -> dict[str, KeptReplay]:
    """A game that is both the best and the worst has one name, so it is listed once."""
    best, worst = best_and_worst(entry, records)
    names = {"best": best.name, "worst": worst.name}
    return {names.get(replay.label, f"{replay.label} with seed {replay.seed}"): replay for replay in replays}


def _fault_replays(
    faults: list[Fault], played: Played, folder: ResultsFolder, replays: dict[int, list[KeptReplay]]
) -> dict[Fault, str]:
    """The address of each fault's replay, if that was kept. In versus, a fault is from the first opponent that saw one."""
    files: dict[tuple[str, int, int, str], str] = {}
    for entry, _ in played:
        for replay in replays[entry.number]:
            files.setdefault((entry.name, entry.rules.width, replay.seed, replay.label), replay.file)
    keys = {fault: (fault.agent, fault.width, fault.seed, fault.verdict) for fault in faults}
    return {fault: _address(folder, files[key]) for fault, key in keys.items() if key in files}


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
    ranked = [(section.rules, row.agent) for section in sections for row in section.table.ranking]
    order = {key: index for index, key in enumerate(ranked)}
    for entry, records in sorted(played, key=lambda each: order[each[0].rules, each[0].name]):
        source, *others = (side.entrant.source for side in entry.sides)
        if all(each.text is not None for each in (source, *others)):
            name = " against ".join(side.name for side in entry.sides)
            yield ReplayChoice(
                f"{name}, width {entry.rules.width}" if len(sections) > 1 else name,
                *replay_commands(source, entry.own_rules, plan, files, *others),
                *best_and_worst(entry, records),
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
