"""The files that a comparison leaves beside its store."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from polystack.arena.comparing.comparison import Comparison
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.ranking import Games, Table
from polystack.files import write_atomically, write_text
from polystack.game.records import ENDS, FAULTS, GAME
from polystack.game.rules import rules_to_json

REPORT = "report.html"

_ROWS_AT_ONCE = 50_000


def write_outputs(folder: Path, comparison: Comparison, entrants: Mapping[str, Entrant], games: Games) -> None:
    from polystack.arena.comparing.report import render_report  # Matplotlib is slow to import

    write_text(folder / "comparison.json", json.dumps(comparison.to_json(), indent=2, allow_nan=False) + "\n")
    tables: dict[Any, Table] = {"all" if comparison.by_width else comparison.rules.width: comparison}
    tables |= comparison.by_width
    _write_csv(folder / "ranking.csv", [_csv(_ranking_rows(tables))])
    _write_csv(folder / "pairs.csv", [_csv(_pair_rows(tables))])
    _write_csv(folder / "games.csv", _game_lines(comparison, games))
    pieces, piece_file = rules_to_json(comparison.rules)["pieces"], folder.absolute() / "played-pieces.txt"
    if not isinstance(pieces, str):  # the report's commands need a file to name
        write_text(piece_file, "\n".join("\n".join([name, *rows, ""]) for name, rows in pieces.items()))
    write_text(folder / REPORT, render_report(comparison, entrants, games, piece_file))


def _write_csv(path: Path, chunks: Iterable[str]) -> None:
    with write_atomically(path) as file:
        for chunk in chunks:
            file.write(chunk.encode())


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _ranking_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["agent", "mean", "low", "high", "games", "lower_bound", "censored"]
    yield [*keys, *FAULTS, "width", "place"]
    for width, table in tables.items():
        for place, row in enumerate(table.to_json()["ranking"], 1):
            yield [*(row[key] for key in keys), *(row["faults"].get(end, 0) for end in FAULTS), width, place]


def _pair_rows(tables: Mapping[Any, Table]) -> Iterator[list[Any]]:
    keys = ["first", "second", "lead", "low", "high", "p", "tie", "more_games"]
    yield [*keys, "width"]
    for width, table in tables.items():
        yield from ([*(row[key] for key in keys), width] for row in table.to_json()["pairs"])


def _game_lines(comparison: Comparison, games: Games) -> Iterator[str]:
    """There may be millions of rows, so only the agent's name goes through the `csv` module."""
    yield _csv([["agent", "width", *(GAME.names or ())]])
    for name, played in games.items():
        for rules, records in zip(comparison.plan.variants, played, strict=True):
            start = _csv([[name, rules.width]]).rstrip()
            for first in range(0, len(records), _ROWS_AT_ONCE):
                rows = records[first : first + _ROWS_AT_ONCE].tolist()
                yield "".join(
                    f"{start},{seed},{pieces},{lines},{height},{cells},{holes},{ENDS[end]}\r\n"
                    for seed, pieces, lines, height, cells, holes, end in rows
                )
