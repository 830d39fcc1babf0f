"""A page for each entrant, which needs no other file. `feedback.html` is its template.

A page names no other entrant, and gives a later entry no help with the pieces: it has no seed and no link, its stacks are
drawn in one colour, and it quotes a program only where that had seen too few pieces to spell out a game.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from polystack.agents.base import Agent
from polystack.agents.builtin.best import strongest_agent
from polystack.agents.external.program import ProgramAgent
from polystack.arena.comparing.ranking import Standing, rank
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, Played
from polystack.arena.grading.causes import causes_in, clockwise_cause
from polystack.arena.grading.marks import Mark
from polystack.arena.reporting import wording
from polystack.arena.reporting.findings import Fault, Findings
from polystack.arena.reporting.kept_games import KeptGame, KeptReplay, best_and_worst, games_to_keep, replay_bytes
from polystack.arena.reporting.results_folder import PAGES, REPLAYS, ResultsFolder
from polystack.arena.reporting.templates import render
from polystack.arena.reviewing.pictures import in_one_colour
from polystack.arena.reviewing.review import Review, review_game
from polystack.arena.reviewing.wording import cost_of, spot_of
from polystack.arena.running.baselines import play_baselines
from polystack.game import draw
from polystack.game.records.playback import RecordedGame
from polystack.game.rules import Rules
from polystack.text import phrase
from polystack.translation import ENGLISH, Translator

MOVES_QUOTED = 10  # at the start of a game
MOVES_SHOWN = 3  # the costliest of a game

_BASELINE_GAMES = 200
_BASELINE_GAMES_FOR_POINTS = 20
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # as a file's name, on Windows
_QUOTATION = re.compile(r"""(['"]).*\1(?:\.\.\.)?""")


class ShownFault(NamedTuple):
    verdict: str
    width: int
    move: int
    message: str | None
    dialogue: str | None = None
    is_whole: bool = False  # whether the page may quote the program


class EntrantFiles(NamedTuple):
    """The entrants' files, each under its usual name in the results folder."""

    pages: dict[str, str]  # by entrant that has a mark
    replays: dict[int, list[KeptReplay]]  # by the entry's number


class PageStyle(NamedTuple):
    """A template that is `feedback.html` or extends it, with its language."""

    template: str
    words: Translator
    extras: Mapping[str, Any]  # by entrant: what the template gets as `extra`


USUAL_PAGES = PageStyle("arena/reporting/html/feedback.html", ENGLISH, {})


class WidthResults(NamedTuple):
    rules: Rules
    own: Standing
    baselines: list[Standing]
    worst: KeptGame | None
    worst_name: str
    review: Review | None  # of the worst game

    @property
    def picture(self) -> str:
        """The top of the worst game's stack, as an address that holds the image itself."""
        assert self.worst is not None
        rows = self.rules.family.rows_worth_drawing(self.worst.board)
        return draw.to_png_address(in_one_colour(self.worst.board), rows)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """A name for each entrant's files that every system takes, and that differs from the others' in more than case."""
    chosen: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        plain = re.sub(r"[^\w ()-]+", "_", unicodedata.normalize("NFC", name))[-50:].strip(" _-") or "entrant"
        candidate = plain
        number = 1
        while candidate.casefold() in taken or _RESERVED.fullmatch(candidate):
            number += 1
            candidate = f"{plain} ({number})"
        chosen[name] = candidate
        taken.add(candidate.casefold())
    return chosen


def write_feedback(
    folder: ResultsFolder, store: Store, comparison: Findings, played: Played, style: PageStyle
) -> EntrantFiles:
    """Write everyone's replays, and a page for each entrant that has a mark."""
    files = file_names(sorted({entry.name for entry, _ in played}.union(comparison.unplayed)))
    baselines = {rules.width: _baselines(comparison, rules, played) for rules in comparison.plan.variants}
    reviewers = {rules.width: strongest_agent(rules) for rules in comparison.plan.variants}
    marks = {mark.agent: mark for mark in comparison.marks}
    written = EntrantFiles({}, {})
    for name, file in files.items():
        own = [(entry, records) for entry, records in played if entry.name == name]
        widths: list[WidthResults] = []
        for entry, records in sorted(own, key=lambda each: each[1]["half_points"].sum()):
            kept = list(games_to_keep(entry, records, store))
            against = f"/against-{files[entry.opponent.name]}" if entry.opponent else ""
            within = f"{REPLAYS}/{file}{against}"
            written.replays[entry.number] = _write_replays(folder, within, kept, entry, comparison.plan.seeds)
            if name not in marks or (entry.opponent and widths):  # a page shows only the hardest opponent's game
                continue
            table = comparison.by_width.get(entry.rules.width, comparison)
            standing = next(row for row in table.ranking if row.agent == name)
            worst = next((game for game in kept if game.label == "worst" and game.board.height), None)
            review = _review(reviewers[entry.rules.width], worst, entry) if worst else None
            worst_name = best_and_worst(entry, records)[1].name
            widths.append(WidthResults(entry.rules, standing, baselines[entry.rules.width], worst, worst_name, review))
        if name in marks:
            page = _render(comparison, marks[name], widths, [entry for entry, _ in own], store, style)
            written.pages[name] = f"{PAGES}/{file}.html"
            folder.write(written.pages[name], page)
    return written


def _write_replays(
    folder: ResultsFolder, within: str, kept: list[KeptGame], entry: Entry, seeds: range
) -> list[KeptReplay]:
    replays = [KeptReplay(game.label, game.seed, f"{within}/{game.file_name(seeds)}") for game in kept]
    for game, replay in zip(kept, replays, strict=True):
        folder.write(replay.file, replay_bytes(game, entry))
    return replays


def _review(reviewer: Agent, kept: KeptGame, entry: Entry) -> Review:
    """A review of the game's last moves."""
    if kept.opponent:  # the opponent's moves tell the garbage
        game = RecordedGame.read(replay_bytes(kept, entry))
    else:
        game = RecordedGame(entry.rules, kept.seed if entry.sequence is None else None, None, kept.log, kept.end)
    return review_game(reviewer, game, max(0, len(game) - entry.rules.family.moves_reviewed))


def _render(
    comparison: Findings, mark: Mark, widths: list[WidthResults], own: list[Entry], store: Store, style: PageStyle
) -> str:
    faults = [fault for fault in comparison.first_faults if fault.agent == mark.agent]
    turned = (clockwise_cause(each.rules, [each.worst.log]) for each in widths if each.worst)
    agents = [entry.agent for entry in own if entry.agent]
    return render(
        style.template,
        style.words,
        extra=style.extras.get(mark.agent),
        comparison=comparison,
        wording=wording,
        mark=mark,
        file=comparison.files[mark.agent],
        widths=widths,
        opponents=sum(entry.opponent is not None for entry in own),
        reason=comparison.unplayed.get(mark.agent, ""),
        remark=_QUOTATION.sub(phrase("more"), comparison.remarks.get(mark.agent, "")),
        causes=causes_in(fault.message for fault in faults) + list(filter(None, turned))[:1],
        faults=[_as_shown(fault, own, store, comparison.seed) for fault in faults],
        build_log=agents[0].build_log if agents else "",
        figures=comparison.rules.scoring.figures,
        scoring=comparison.rules.scoring,
        cost_of=cost_of,
        spot_of=spot_of,
        to_png_address=draw.to_png_address,
        MOVES_QUOTED=MOVES_QUOTED,
        MOVES_SHOWN=MOVES_SHOWN,
    )


def _as_shown(fault: Fault, own: list[Entry], store: Store, first_seed: int) -> ShownFault:
    """A program starts afresh for each game, but a Python function may remember the games before."""
    seeds = range(fault.seed, fault.seed + 1)
    stored = (fault.seed, fault.verdict, fault.message)
    at_width = (entry for entry in own if entry.rules.width == fault.width)
    entry = next(entry for entry in at_width if stored in store.first_faults(entry.number, seeds))
    agent = entry.agent
    assert agent is not None
    move = int(store.games(entry.number, seeds)["pieces"][0]) + 1
    knows_only_this_game = agent.is_program or (fault.seed == first_seed and agent.games_at_once == 1)
    if move <= MOVES_QUOTED and knows_only_this_game:
        dialogue = store.first_detail("dialogue", entry.number, seeds)
        return ShownFault(fault.verdict, fault.width, move, fault.message, dialogue, is_whole=True)
    return ShownFault(
        fault.verdict, fault.width, move, _judges_words(fault) if isinstance(agent, ProgramAgent) else None
    )


def _judges_words(fault: Fault) -> str | None:
    """The first line of a message on the contest's protocol, unless the program chose any of it beyond a short number."""
    words = fault.message.partition("\n")[0].partition(": ")[2]
    return None if fault.verdict == "malformed" or re.search(r"\d{5}", words) else words


def _baselines(comparison: Findings, rules: Rules, played: Played) -> list[Standing]:
    """The built-in agents that took part at one width, under their own names.

    Beside people's code the strongest play too, except where `best` searches so far that this would take minutes.
    """
    if comparison.duels:  # a share means nothing without its opponents
        return []
    plan = comparison.plan
    at_width = [(entry.entrant.source, records) for entry, records in played if entry.rules == rules]
    games = {source.name: records for source, records in at_width if source.kind == "built_in"}
    if not (rules.family.takes_effort or all(source.is_compiled for source, _ in at_width)):
        most = _BASELINE_GAMES_FOR_POINTS if rules.family.aims_for_points(rules) else _BASELINE_GAMES
        games |= play_baselines(rules, plan.seeds[:most], plan.sequence, leave_out=games)
    one_sequence = plan.sequence is not None
    return [rank({name: [records]}, [rules], one_sequence)[0].ranking[0] for name, records in games.items()]
