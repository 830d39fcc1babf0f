"""The files that a comparison leaves beside its store."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np

from polystack.arena.comparing.comparison import Comparison
from polystack.arena.comparing.feedback import write_feedback
from polystack.arena.comparing.marks import mark_all, mark_rows
from polystack.arena.comparing.points import Marking
from polystack.arena.comparing.ranking import Games, Table
from polystack.arena.comparing.store import Store
from polystack.arena.comparing.work import Entry, played_by
from polystack.files import write_atomically, write_text
from polystack.game.records import ENDS, FAULTS, FIGURES
from polystack.game.rules import rules_to_json
from polystack.game.scoring import scoring_of
from polystack.kernels.core.layout import Array

REPORT, MARKS = "report.html", "marks.csv"

_ROWS_AT_ONCE = 50_000


def write_outputs(
    store: Store, comparison: Comparison, entries: Mapping[int, Entry], games: Games, marking: Marking
) -> None:
    from polystack.arena.comparing.report import PlayedFiles, render_report  # Matplotlib is slow to import

    folder, scoring = store.folder, scoring_of(comparison.rules)
    assert folder is not None
    with write_atomically(folder / "comparison.json") as file:
        file.writelines(map(str.encode, json.JSONEncoder(indent=2, allow_nan=False).iterencode(comparison.to_json())))
        file.write(b"\n")
    tables: dict[Any, Table] = {"all" if comparison.by_width else comparison.rules.width: comparison}
    tables |= comparison.by_width
    _write_csv(folder / "ranking.csv", [_csv(_ranking_rows(tables))])
    _write_csv(folder / "pairs.csv", [_csv(_pair_rows(tables))])
    if comparison.duels:
        _write_csv(folder / "duels.csv", [_csv([asdict(comparison.duels[0]), *map(astuple, comparison.duels)])])
    _write_csv(folder / "games.csv", _game_lines(comparison, played_by(entries.values(), games)))
    marks, rule = (
        mark_all(comparison, games, marking),
        marking.describe("share" if comparison.duels else scoring.name, scoring.sign),
    )
    pages = write_feedback(store, comparison, entries, games, marks, rule)
    _write_marks(folder / MARKS, mark_rows(comparison, marks, pages), marking.decimal_comma)
    files = PlayedFiles(folder.absolute() / "played-pieces.txt", folder.absolute() / "played-sequence.txt")
    if not isinstance(pieces := rules_to_json(comparison.rules)["pieces"], str):
        write_text(files.pieces, "\n".join("\n".join([name, *rows, ""]) for name, rows in pieces.items()))
    if comparison.plan.sequence is not None:
        write_text(files.sequence, comparison.plan.sequence + "\n")
    write_text(folder / REPORT, render_report(comparison, list(entries.values()), games, files, rule))


def _write_marks(path: Path, rows: Iterable[list[Any]], decimal_comma: bool) -> None:
    """Excel shows accents rightly only after a byte order mark."""
    if decimal_comma:
        rows = ([str(cell).replace(".", ",") if isinstance(cell, float) else cell for cell in row] for row in rows)
    _write_csv(path, ["\ufeff", _csv(rows, ";" if decimal_comma else ",")])


def _write_csv(path: Path, chunks: Iterable[str]) -> None:
    with write_atomically(path) as file:
        for chunk in chunks:
            file.write(chunk.encode(errors="replace"))


def _csv(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _ranking_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["agent", "mean", "low", "high", "games", "lower_bound", "censored"]
    more = ["attack"] if any(row.attack is not None for table in tables.values() for row in table.ranking) else []
    yield [*keys, *FAULTS, "width", "place", "excess", *more]
    for width, table in tables.items():
        for row in Table(table.ranking, []).to_json()["ranking"]:
            yield [
                *(row[key] for key in keys),
                *(row["faults"].get(end, 0) for end in FAULTS),
                width,
                row["place"],
                row["excess"],
                *(row[key] for key in more),
            ]


def _pair_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["first", "second", "lead", "low", "high", "p", "tie", "more_games"]
    yield [*keys, "width"]
    for width, table in tables.items():
        yield from ([*(row[key] for key in keys), width] for row in Table([], table.pairs).to_json()["pairs"])


def _game_lines(comparison: Comparison, played: Iterable[tuple[Entry, Array]]) -> Iterator[str]:
    """There may be millions of rows, so only the agents' names go through the `csv` module."""
    scoring, is_versus = scoring_of(comparison.rules), comparison.rules.is_versus
    has_score, figures = scoring.name not in FIGURES, FIGURES[:-1]
    more = ([scoring.name] if has_score else []) + (["attack", "opponent"] if is_versus else [])
    yield _csv([["agent", "width", *FIGURES, *more]])
    for entry, records in played:
        start = _csv([[entry.entrant.name, entry.rules.width]]).rstrip()
        end = "," + _csv([[entry.opponent.entrant.name]]) if entry.opponent else "\r\n"
        for first in range(0, len(records), _ROWS_AT_ONCE):
            part = records[first : first + _ROWS_AT_ONCE]
            columns = [*(part[name] for name in figures), np.array(ENDS)[part["end"]]]
            columns += [scoring.of_records(part, entry.rules)] if has_score else []
            columns += [part["attack"]] if is_versus else []
            rows = zip(*(map(str, column.tolist()) for column in columns), strict=True)
            yield "".join(f"{start},{','.join(row)}{end}" for row in rows)
