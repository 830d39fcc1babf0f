"""A page for each entrant, which needs no other file and names no other entrant. `feedback.html` is its template."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from polystack.agents.best import general_agent, strongest_agent
from polystack.agents.learned.shipped import has_shipped_model
from polystack.arena.comparing import comparison as wording
from polystack.arena.comparing.causes import causes_in, clockwise_cause
from polystack.arena.comparing.comparison import Comparison, Fault
from polystack.arena.comparing.costliest_moves import CostliestMoves, costliest_moves
from polystack.arena.comparing.kept_games import KeptGame, games_to_keep, replay_bytes
from polystack.arena.comparing.marks import Mark
from polystack.arena.comparing.ranking import Games, Standing, rank
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.templates import render
from polystack.arena.comparing.work import Entry
from polystack.arena.running.series import Series
from polystack.files import make_folder, write_atomically, write_text
from polystack.game import draw
from polystack.game.rules import Rules
from polystack.game.scoring import scoring_of

PAGES, REPLAYS = "feedback", "replays"

_BASELINE_GAMES = 200
_ROWS_DRAWN = 30
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # as a file's name, on Windows


class WidthResults(NamedTuple):
    rules: Rules
    own: Standing
    baselines: list[Standing]
    worst: KeptGame | None
    costliest: CostliestMoves | None  # of the worst game

    @property
    def picture(self) -> str:
        """The top of the worst game's stack, as an address that holds the image itself."""
        assert self.worst is not None
        rows = draw.usual_rows(self.rules) if self.rules.clears else min(self.worst.board.height + 1, _ROWS_DRAWN)
        return draw.to_png_address(self.worst.board, rows)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A name for each entrant's files that every system takes, and that differs from the others' in more than case."""
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        plain = re.sub(r"[^\w ()-]+", "_", unicodedata.normalize("NFC", name))[-50:].strip(" _-") or "entrant"
        candidate, number = plain, 1
        while candidate.casefold() in taken or _RESERVED.fullmatch(candidate):
            number += 1
            candidate = f"{plain} ({number})"
        chosen[name] = candidate
        taken.add(candidate.casefold())
    return chosen


def write_feedback(
    store: Store, comparison: Comparison, entries: Mapping[int, Entry], games: Games, marks: list[Mark], rule: str
) -> dict[str, str]:
    """Write the pages and the replays, and return each entrant's page. `rule` words how points are given."""
    assert store.folder is not None
    make_folder(store.folder / PAGES)
    files, baselines = file_names(sorted(mark.agent for mark in marks)), _baselines(comparison, entries, games)
    reviewers = {rules.width: strongest_agent(rules) for rules in comparison.plan.variants}
    for mark in marks:
        own = {number: entry for number, entry in entries.items() if entry.entrant.name == mark.agent}
        widths: list[WidthResults] = []
        played = zip(own.items(), games.get(mark.agent, []), strict=True)
        for (number, entry), records in sorted(played, key=lambda each: each[1]["half_points"].sum()):
            table = comparison.by_width.get(entry.rules.width, comparison)
            standing = next(row for row in table.ranking if row.agent == mark.agent)
            kept = list(games_to_keep(entry, number, records, store))
            against = f"against-{files[entry.opponent.entrant.name]}" if entry.opponent else ""
            _save_replays(store.folder / REPLAYS / files[mark.agent] / against, entry, kept)
            if entry.opponent and widths:  # the page shows a game against the hardest opponent alone
                continue
            worst = next((game for game in kept if game.label == "worst" and game.board.height), None)
            costliest = worst and costliest_moves(reviewers[entry.rules.width], worst, entry)
            widths.append(WidthResults(entry.rules, standing, baselines[entry.rules.width], worst, costliest))
        page = _render(comparison, mark, widths, own, store, rule)
        write_text(store.folder / PAGES / f"{files[mark.agent]}.html", page)
    return {name: f"{PAGES}/{file}.html" for name, file in files.items()}


def _save_replays(folder: Path, entry: Entry, kept: list[KeptGame]) -> None:
    make_folder(folder)
    for game in kept:
        with write_atomically(folder / game.file_name) as file:
            file.write(replay_bytes(game, entry))
    for path in folder.glob(f"w{entry.rules.width}-*.json"):  # such as that of a fault which was played again
        if path.name not in {game.file_name for game in kept}:
            with suppress(OSError):
                path.unlink()


def _render(
    comparison: Comparison, mark: Mark, widths: list[WidthResults], own: Mapping[int, Entry], store: Store, rule: str
) -> str:
    faults = [fault for fault in comparison.first_faults if fault.agent == mark.agent]
    reason = comparison.unplayed.get(mark.agent, "")
    worst_games = [(each.rules, each.worst) for each in widths if each.worst and not each.rules.is_guideline]
    turned = (clockwise_cause(rules, game.moves, game.board) for rules, game in worst_games)
    agents = [entry.agent for entry in own.values() if entry.agent]
    return render(
        "feedback.html",
        comparison=comparison,
        wording=wording,
        mark=mark,
        rule=rule,
        widths=widths,
        reason=reason,
        causes=causes_in(fault.message for fault in faults) + list(filter(None, turned))[:1],
        faults=[(fault, _dialogue_of(fault, own, store)) for fault in faults],
        build_log=agents[0].build_log if agents else "",
        figures=scoring_of(comparison.rules).figures,
    )


def _dialogue_of(fault: Fault, own: Mapping[int, Entry], store: Store) -> str | None:
    numbers = (number for number, entry in own.items() if entry.rules.width == fault.width)
    return next(filter(None, (store.dialogue(number, fault.seed) for number in numbers)), None)


def _baselines(comparison: Comparison, entries: Mapping[int, Entry], games: Games) -> dict[int, list[Standing]]:
    """By width: the built-in agents that took part, under their own names.

    Beside people's code the strongest play too, except under the guideline rules, where that would take minutes.
    """
    sources = {entry.entrant.name: entry.entrant.source for entry in entries.values()}
    plan, found = comparison.plan, dict[int, list[Standing]]()
    if comparison.rules.is_versus:  # a share means nothing without its opponents
        return {comparison.rules.width: []}
    for index, rules in enumerate(plan.variants):
        played = {source.name: games[name][index] for name, source in sources.items() if source.kind == "built_in"}
        if not (rules.is_guideline or all(source.is_compiled for source in sources.values())):
            for agent in [general_agent(rules), *([strongest_agent(rules)] if has_shipped_model(rules) else [])]:
                if agent.name not in played:
                    series = Series(rules, plan.seeds[:_BASELINE_GAMES], sequence=plan.sequence)
                    series.play(agent)
                    played[agent.name] = series.results.games
        one_sequence = plan.sequence is not None
        found[rules.width] = [
            rank({name: [each]}, [rules], one_sequence)[0].ranking[0] for name, each in played.items()
        ]
    return found
