"""From a store's games to a `Comparison`, with its ranking and its marks."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from polystack.agents.base import GradedFile
from polystack.agents.sources.file_kinds import is_bundle
from polystack.agents.usage import Usage
from polystack.arena.comparing.anchors import anchors_for
from polystack.arena.comparing.class_folder import file_name
from polystack.arena.comparing.duels import duels_of
from polystack.arena.comparing.entrants import Entrant, is_a_class, yardsticks_among
from polystack.arena.comparing.field import Field
from polystack.arena.comparing.ranking import Games, Standing, rank
from polystack.arena.comparing.sequential import judge_games
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, Played
from polystack.arena.grading.marks import describe_marking, mark_all
from polystack.arena.grading.points import SKILL
from polystack.arena.ratings import elo_ratings
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.findings import Fault
from polystack.kernels.core.layout import Array
from polystack.text import printable


def conclude(field: Field, played: Played, store: Store, is_interim: bool) -> Comparison:
    plan, entrants, entries, unplayed = field
    games: dict[str, list[Array]] = {}
    for entry, records in played:
        games.setdefault(entry.name, []).append(records)
    by_opponent = {(entry.name, entry.opponent.name): records for entry, records in played if entry.opponent}
    yardsticks = yardsticks_among(entrants)
    is_class = is_a_class(entrants)
    overall, by_width = rank(games, plan.variants, plan.sequence is not None, yardsticks if is_class else ())
    absent = [name for name in unplayed if name not in yardsticks]
    graded = {entry.name: entry.agent.graded for entry in entries if entry.agent}
    anchors = anchors_for(plan, store) if plan.marking.rule == SKILL else {}
    marks = mark_all(_marked_games(games, by_opponent, yardsticks), absent, plan.variants, plan.marking, anchors)
    places = {mark.agent: mark.place for mark in marks}
    ranking = [replace(row, place=places.get(row.agent)) if is_class else row for row in overall.ranking]
    return Comparison(
        ranking=_with_ratings(ranking, by_opponent) if by_opponent else ranking,
        pairs=overall.pairs,
        by_width=by_width,
        first_faults=_first_faults(entries, plan.seeds, store),
        plan=plan,
        unplayed=unplayed,
        remarks=_first_remarks(entries, plan.seeds, store),
        usage=_usages(entries, plan.seeds, store),
        duels=duels_of(by_opponent, [row.agent for row in overall.ranking]) if by_opponent else [],
        marks=marks,
        points_rule=describe_marking(plan.marking, plan.variants, anchors),
        files={each.name: _file_of(each, graded.get(each.name)) for each in entrants if each.name not in yardsticks},
        is_class=is_class,
        is_interim=is_interim,
        sprt=judge_games(played, plan.sprt) if plan.sprt else None,
        entrants=list(games),
    )


def _with_ratings(ranking: list[Standing], by_opponent: Mapping[tuple[str, str], Array]) -> list[Standing]:
    ratings = elo_ratings({pair: games["half_points"] / 2 for pair, games in by_opponent.items()})
    return [
        replace(row, elo=ratings[row.agent].mean, elo_low=ratings[row.agent].low, elo_high=ratings[row.agent].high)
        for row in ranking
    ]


def _marked_games(games: Games, by_opponent: Mapping[tuple[str, str], Array], yardsticks: set[str]) -> Games:
    """In versus, the games against yardsticks count only for an entrant that has no other opponent."""
    names = [name for name in games if name not in yardsticks]
    if not by_opponent:
        return {name: games[name] for name in names}
    opponents = names if len(names) > 1 else list(games)
    return {
        name: [np.concatenate([by_opponent[name, other] for other in opponents if other != name])] for name in names
    }


def _file_of(entrant: Entrant, graded: GradedFile | None) -> GradedFile:
    """The file that was graded, named together with the zip or the folder that it is in."""
    source = entrant.source
    is_a_file = source.is_submission or (source.is_compiled and source.text is not None)
    name = printable(file_name(Path(source.name)) if is_a_file else source.short_name)
    if graded is None:
        return GradedFile(name)
    is_within = source.is_submission and is_bundle(source.named_paths[0])
    return graded._replace(name=f"{name}/{graded.name}") if is_within else graded


def _first_faults(entries: list[Entry], seeds: range, store: Store) -> list[Fault]:
    faults: dict[tuple[str, int, str], Fault] = {}
    for entry in entries:
        for first in store.first_faults(entry.number, seeds):
            fault = Fault(entry.name, entry.rules.width, *first)
            faults.setdefault((fault.agent, fault.width, fault.verdict), fault)
    return list(faults.values())


def _first_remarks(entries: list[Entry], seeds: range, store: Store) -> dict[str, str]:
    remarks: dict[str, str] = {}
    for entry in entries:
        if remark := store.first_detail("remark", entry.number, seeds):
            remarks.setdefault(entry.name, remark)
    return remarks


def _usages(entries: list[Entry], seeds: range, store: Store) -> dict[str, Usage]:
    usages: dict[str, list[Usage]] = {}
    for entry in entries:
        if used := store.usage(entry.number, seeds):
            usages.setdefault(entry.name, []).append(used)
    return {name: Usage.over(each) for name, each in usages.items()}
