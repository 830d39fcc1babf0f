"""What `compare` returns: its findings, which it can show as JSON and as text."""

import io
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from polystack.arena.reporting import wording
from polystack.arena.reporting.findings import Findings
from polystack.game.rules import rules_to_json

_DUELS_SHOWN = 15
_MATRIX_SIDE = 12  # on a terminal


@dataclass(frozen=True, repr=False)
class Comparison(Findings):
    """`ranking` is best first. With several widths it averages over them, and `by_width` has a table for each."""

    saved: dict[str, Path] = field(default_factory=dict)  # where each file of the results went, by its usual name

    def to_json(self) -> dict[str, Any]:
        """What `polystack compare --json` prints. An infinite bound is None."""
        return {
            **super().to_json(),
            "widths": [{"width": width, **table.to_json()} for width, table in self.by_width.items()],
            "first_faults": [asdict(fault) for fault in self.first_faults],
            "score": self.score,
            "rules": rules_to_json(self.rules),
            "seed": self.seed,
            "notes": wording.notes(self),
            "unplayed": [{"agent": name, "reason": reason} for name, reason in self.unplayed.items()],
            "remarks": [{"agent": name, "remark": remark} for name, remark in self.remarks.items()],
            "marks": [
                {"agent": mark.agent, "place": mark.place, "points": mark.points, "file": self.files[mark.agent].name}
                for mark in self.marks
            ],
            **({"duels": [asdict(duel) for duel in self.duels]} if self.duels else {}),
            **({"sprt": asdict(self.sprt)} if self.sprt else {}),
        }

    def __rich__(self) -> Group:
        parts: list[Any] = [Text(wording.title(self))]
        for width, table in self.by_width.items():
            parts += [Text(f"\nWidth {width}", style="bold"), _rich_table(wording.ranking_grid(table, self.score))]
        parts.append(Text("\nAveraged over the widths" if self.by_width else "", style="bold"))
        parts.append(_rich_table(wording.ranking_grid(self, self.score, self)))
        if meaning := wording.legend(self).get(wording.TIED_WITH):
            parts.append(Text(f"\n{wording.TIED_WITH}: {meaning}"))
        if self.ranking and self.rules.scoring.extras:
            parts += [Text("\nBeside the score", style="bold"), _rich_table(wording.extras_grid(self), wraps=True)]
        if self.duels:
            parts += [Text("\nRatings and rates", style="bold"), _rich_table(wording.fighters_grid(self))]
            parts += [Text("\nHead to head: the row's share of the points against the column", style="bold")]
            parts += [
                _rich_table(wording.duel_matrix([row.agent for row in self.ranking[:_MATRIX_SIDE]], self.duels)),
                Text(),
                _rich_table(wording.duels_grid(self.duels[:_DUELS_SHOWN])),
            ]
        neighbours = set(pairwise(standing.agent for standing in self.ranking))
        if pairs := [pair for pair in self.pairs if (pair.first, pair.second) in neighbours]:
            parts += [Text(), _rich_table(wording.pairs_grid(pairs))]
        if self.is_class:
            parts += [
                Text("\nMarks", style="bold"),
                _rich_table(wording.marks_grid(self)),
                Text(f"\n{self.points_rule}"),
            ]
        remarks = wording.choices_of_files(self)
        for fault in self.first_faults:
            where = f", width {fault.width}" if self.by_width else ""
            remarks.append(f"{fault.agent}{where}, seed {fault.seed}: {fault.headline}")
        remarks += [f"{name}: {remark}" for name, remark in self.remarks.items()]
        remarks += [f"{name} could not play: " + reason.partition("\n")[0] for name, reason in self.unplayed.items()]
        paragraphs = remarks, wording.notes(self), wording.sequential_verdict(self)
        return Group(*parts, *(Text("\n" + "\n".join(lines)) for lines in paragraphs if lines))

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, width: int = 120) -> str:
        text = io.StringIO()
        Console(file=text, width=width, color_system=None, force_jupyter=False).print(self.__rich__())
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _rich_table(grid: wording.Grid, wraps: bool = False) -> Table:
    headings, rows = grid
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        is_text = heading in wording.TEXT_COLUMNS
        table.add_column(
            heading, justify="left" if is_text else "right", overflow="fold", no_wrap=not (is_text or wraps)
        )
    for row in rows:
        table.add_row(*map(Text, row))
    return table
