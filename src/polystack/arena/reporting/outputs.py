"""The files that a comparison leaves beside its store."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from polystack.arena.comparing.ranking import OPTIONAL_KEYS, Table, row_to_json
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Played
from polystack.arena.grading.marks import mean_name
from polystack.arena.grading.points import PLACE
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.feedback import USUAL_PAGES, PageStyle, write_feedback
from polystack.arena.reporting.results_folder import MARKS, REPORT, ResultsFolder
from polystack.arena.reporting.tables import csv_text, write_csv
from polystack.arena.running.extras import extras_to_json
from polystack.game.figures import ENDS, FAULTS, FIGURES
from polystack.game.rules import rules_to_json
from polystack.game.settings.piece_file import piece_file_text
from polystack.kernels.core.layout import Array

_ROWS_AT_ONCE = 50_000
_LARGEST_IN_A_CELL = 10**15 - 1  # a spreadsheet rounds a number of more digits
_PIECES = "played-pieces.txt"
_SEQUENCE = "played-sequence.txt"


def write_outputs(
    folder: ResultsFolder, store: Store, comparison: Comparison, played: Played, style: PageStyle = USUAL_PAGES
) -> dict[str, str]:
    """Return the name of each entrant's feedback page."""
    from polystack.arena.reporting.report import PlayedFiles, render_report  # Matplotlib is slow to import

    with folder.writing("comparison.json") as file:
        file.writelines(map(str.encode, json.JSONEncoder(indent=2, allow_nan=False).iterencode(comparison.to_json())))
        file.write(b"\n")
    tables: dict[Any, Table] = {"all" if comparison.by_width else comparison.rules.width: comparison}
    tables |= comparison.by_width
    write_csv(folder, "ranking.csv", [csv_text(_ranking_rows(tables))])
    write_csv(folder, "pairs.csv", [csv_text(_pair_rows(tables))])
    if comparison.duels:
        write_csv(folder, "duels.csv", [csv_text([asdict(comparison.duels[0]), *map(astuple, comparison.duels)])])
    write_csv(folder, "games.csv", _game_lines(comparison, played))
    entrant_files = write_feedback(folder, store, comparison, played, style)
    pages = {name: folder.name_given(page) for name, page in entrant_files.pages.items()}
    write_csv(folder, MARKS, [csv_text(_mark_rows(comparison, pages), comparison.marking.decimal_comma)])
    if not isinstance(rules_to_json(comparison.rules)["pieces"], str):
        folder.write(_PIECES, piece_file_text(comparison.rules.pieces))
    if comparison.plan.sequence is not None:
        folder.write(_SEQUENCE, comparison.plan.sequence + "\n")
    files = PlayedFiles(*(folder.written.get(name, Path(name)).absolute() for name in (_PIECES, _SEQUENCE)))
    folder.write(REPORT, render_report(comparison, played, files, folder, entrant_files))
    folder.remove_outdated()
    return pages


def _mark_rows(comparison: Comparison, pages: dict[str, str]) -> Iterator[list[Any]]:
    """`pages` has each entrant's feedback page. With several widths, the last columns show how the points come about."""
    score = mean_name(comparison.score)
    widths = list(comparison.by_width)
    shows_points = comparison.marking.rule != PLACE
    headings = ["place", "entrant", "points", score, "games", *FAULTS, "CPU seconds a game", "memory MB", "note"]
    headings += ["feedback", "file", *(f"{score} at width {width}" for width in widths)]
    headings += [f"points at width {width}" for width in widths if shows_points]
    yield headings
    standings = {row.agent: row for row in comparison.ranking}
    notes = comparison.remarks | {fault.agent: fault.headline for fault in reversed(comparison.first_faults)}
    notes |= {name: reason.partition("\n")[0] for name, reason in comparison.unplayed.items()}
    notes |= {mark.agent: "corrected by the teacher" for mark in comparison.marks if mark.is_corrected}
    for mark in comparison.marks:
        name = mark.agent
        standing = standings.get(name)
        row: list[Any] = [mark.place, name, mark.points, None if mark.score is None else round(mark.score, 2)]
        row += [standing.games, *(standing.faults.get(end, 0) for end in FAULTS)] if standing else [0, *[None] * 4]
        row += [
            *comparison.usage.get(name, (None, None)),
            notes.get(name, ""),
            pages[name],
            comparison.files[name].name,
        ]
        if widths:
            row += [round(each.score, 2) for each in mark.by_width]
            row += [round(comparison.marking.full_marks * each.share, 1) for each in mark.by_width if shows_points]
        yield row + [None] * (len(headings) - len(row))


def _ranking_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["agent", "mean", "low", "high", "games", "lower_bound", "censored"]
    rows = [row for table in tables.values() for row in table.ranking]
    more = [key for key in OPTIONAL_KEYS if any(getattr(row, key) is not None for row in rows)]
    more += extras_to_json(rows[0].extras) if rows else []
    yield [*keys, *FAULTS, "width", "place", "excess", *more]
    for width, table in tables.items():
        for row in map(row_to_json, table.ranking):
            yield [
                *(row[key] for key in keys),
                *(row["faults"].get(end, 0) for end in FAULTS),
                width,
                row["place"],
                row["excess"],
                *(row.get(key) for key in more),
            ]


def _pair_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["first", "second", "lead", "low", "high", "p", "tie", "more_games"]
    yield [*keys, "width"]
    for width, table in tables.items():
        yield from ([*(row[key] for key in keys), width] for row in map(row_to_json, table.pairs))


def _game_lines(comparison: Comparison, played: Played) -> Iterator[str]:
    """There may be millions of rows, so only the agents' names go through the `csv` module."""
    scoring = comparison.rules.scoring
    has_score = scoring.name not in FIGURES
    figures = FIGURES[:-1]
    more = ([scoring.name] if has_score else []) + (["attack", "opponent"] if comparison.duels else [])
    yield csv_text([["agent", "width", *FIGURES, *more, *(extra.key for extra in scoring.extras)]])
    for entry, records in played:
        start = csv_text([[entry.name, entry.rules.width]]).rstrip()
        end = "," + csv_text([[entry.opponent.name]]) if entry.opponent else "\r\n"
        for first in range(0, len(records), _ROWS_AT_ONCE):
            part = records[first : first + _ROWS_AT_ONCE]
            columns = [*(part[name] for name in figures), np.array(ENDS)[part["end"]]]
            if comparison.plan.seeds[-1] > _LARGEST_IN_A_CELL:
                columns[figures.index("seed")] = np.char.add("'", part["seed"].astype(str))
            columns += [scoring.of_records(part, entry.rules)] if has_score else []
            columns += [part["attack"]] if comparison.duels else []
            columns += map(_cells_of, scoring.extras_of(part, entry.rules))
            rows = zip(*(map(str, column.tolist()) for column in columns), strict=True)
            yield "".join(f"{start},{','.join(row)}{end}" for row in rows)


def _cells_of(numbers: Array) -> Array:
    """A NaN gives an empty cell."""
    return np.where(np.isnan(numbers), "", np.char.mod("%.9g", numbers))
