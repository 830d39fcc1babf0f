"""The outcome of a comparison, and the words and tables that the terminal and the report share."""

import io
import math
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import rich.table
from rich import box
from rich.console import Console, Group
from rich.text import Text

from polystack.arena.comparing.lifetimes import shortest_sound_cap
from polystack.arena.comparing.plan import TRIAL_GAMES, Plan
from polystack.arena.comparing.ranking import Pair, Standing, Table
from polystack.game.rules import Rules, rules_to_json
from polystack.game.scoring import scoring_of
from polystack.text import count_of, printable

Grid = tuple[list[str], list[list[str]]]  # headings, and rows of plain text

_INFINITIES = {math.inf: "∞", -math.inf: "-∞"}
TEXT_COLUMNS = ("agent", "pair", "faults", "tied with", "verdict")  # the others hold numbers


@dataclass(frozen=True)
class Fault:
    """The first game in which an agent earned a verdict."""

    agent: str
    width: int
    seed: int
    verdict: str
    message: str


@dataclass(frozen=True, repr=False)
class Comparison(Table):
    """`ranking` is best first. With several widths it averages over them, and `by_width` has a table for each."""

    by_width: dict[int, Table]
    first_faults: list[Fault]
    plan: Plan

    @property
    def rules(self) -> Rules:
        """With the cap that was applied, at the first width."""
        return self.plan.variants[0]

    @property
    def seed(self) -> int:
        return self.plan.seeds.start

    @property
    def score(self) -> str:
        return scoring_of(self.rules).name

    def to_json(self) -> dict[str, Any]:
        """What `polystack compare --json` prints. An infinite bound is None."""
        return {
            **super().to_json(),
            "widths": [{"width": width, **table.to_json()} for width, table in self.by_width.items()],
            "first_faults": [asdict(fault) for fault in self.first_faults],
            "score": self.score,
            "rules": rules_to_json(self.rules),
            "seed": self.seed,
            "notes": notes(self),
        }

    def __rich__(self) -> Group:
        parts: list[Any] = [Text(title(self))]
        for width, table in self.by_width.items():
            parts += [Text(f"\nWidth {width}", style="bold"), _rich_table(ranking_grid(table, self.score))]
        parts.append(Text("\nAveraged over the widths" if self.by_width else "", style="bold"))
        parts.append(_rich_table(ranking_grid(self, self.score)))
        neighbours = set(pairwise(standing.agent for standing in self.ranking))
        if pairs := [pair for pair in self.pairs if (pair.first, pair.second) in neighbours]:
            parts += [Text(), _rich_table(pairs_grid(pairs))]
        remarks = [
            f"{fault.agent}, seed {fault.seed}: {fault.verdict}, " + printable(fault.message.partition("\n")[0])
            for fault in self.first_faults
        ]
        return Group(*parts, *(Text("\n" + "\n".join(lines)) for lines in (remarks, notes(self)) if lines))

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, width: int = 120) -> str:
        text = io.StringIO()
        Console(file=text, width=width, color_system=None, force_jupyter=False).print(self.__rich__())
        return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _rich_table(grid: Grid) -> rich.table.Table:
    table = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in grid[0]:
        is_text = heading in TEXT_COLUMNS
        table.add_column(heading, justify="left" if is_text else "right", overflow="fold", no_wrap=not is_text)
    for row in grid[1]:
        table.add_row(*map(Text, row))
    return table


def title(comparison: Comparison) -> str:
    rules, seeds = comparison.rules, comparison.plan.seeds
    size = ", ".join(str(each.width) for each in comparison.plan.variants)
    size = f"width {size}" + (f", height {rules.height}" if rules.clears else "")
    length = f"{'at most ' if rules.clears else ''}{rules.max_pieces:,} pieces"
    games = count_of(len(seeds), "game")
    return f"{rules.name}, {size}, pieces {rules.letters}: {games} of {length}, from seed {seeds.start}"


def numbers(*values: float) -> list[str]:
    """A mean and its interval, with the decimals that the interval's width calls for."""
    known = [value for value in values if math.isfinite(value)]
    spread = (max(known) - min(known)) or abs(known[0]) / 10 or 10
    decimals = min(6, max(0, 1 - math.floor(math.log10(spread))))
    return [f"{value:z,.{decimals}f}" if math.isfinite(value) else _INFINITIES[value] for value in values]


def ranking_grid(table: Table, score: str) -> Grid:
    places = {standing.agent: place for place, standing in enumerate(table.ranking, 1)}
    headings = ["#", "agent", f"mean {score}", "95% interval", "games", "censored", "faults", "tied with"]
    rows = [_ranking_row(standing, places) for standing in table.ranking]
    used = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    return [headings[column] for column in used], [[row[column] for column in used] for row in rows]


def _ranking_row(standing: Standing, places: dict[str, int]) -> list[str]:
    mean, low, high = numbers(standing.mean, standing.low, standing.high)
    return [
        str(places[standing.agent]),
        standing.agent,
        f"≥ {low}" if standing.lower_bound else mean,
        f"{low} to {high}",
        f"{standing.games:,}",
        f"{standing.censored:,}" if standing.censored else "",
        ", ".join(f"{count:,} {verdict}" for verdict, count in standing.faults.items()),
        _runs(sorted(places[name] for name in standing.tied_with)),
    ]


def _runs(places: list[int]) -> str:
    """As in "#2-5, #7"."""
    starts = [place for place in places if place - 1 not in places]
    ends = [place for place in places if place + 1 not in places]
    return ", ".join(f"#{start}-{end}" if end > start else f"#{start}" for start, end in zip(starts, ends, strict=True))


def pairs_grid(pairs: list[Pair]) -> Grid:
    rows = []
    for pair in pairs:
        lead, low, high = numbers(pair.lead, pair.low, pair.high)
        rows.append([f"{pair.first} vs {pair.second}", lead, f"{low} to {high}", verdict(pair)])
    return ["pair", "lead", "corrected interval", "verdict"], rows


def verdict(pair: Pair) -> str:
    if not pair.tie:
        return "better"
    return "tie: no lead at all" if pair.more_games is None else f"tie: about {pair.more_games:,} more games to settle"


def notes(comparison: Comparison) -> list[str]:
    """What a reader must know to read these figures rightly."""
    ranking, rules, found = comparison.ranking, comparison.rules, []
    if scoring_of(rules).sign < 0:
        found.append("Lower towers are better.")
    if any(standing.censored for standing in ranking):
        found.append(
            f"A censored game was still going at the cap of {rules.max_pieces:,} pieces. Means allow for the life it "
            "had left; places and leads count only lines within the cap."
        )
        if (rules.max_pieces or 0) < (sound := max(map(shortest_sound_cap, comparison.plan.variants))):
            found.append(f"This cap is too short to tell the life left well; set --max-pieces to {sound:,} or more.")
    if any(standing.lower_bound for standing in ranking):
        found.append(
            "≥ marks a lower bound: that agent died too seldom to give a mean. To tell such agents apart, make the "
            "game harder (--height 10) or longer (--max-pieces)."
        )
    if comparison.first_faults and rules.clears:
        found.append("A fault ends the game as a death, with the lines cleared so far.")
    elif comparison.first_faults:
        found.append("After a fault, every piece not placed counts as if the longest piece were stood on top.")
    if any(standing.faults.get("timeout", 0) > TRIAL_GAMES for standing in ranking):
        found.append(
            f"An agent that times out in each of its first {TRIAL_GAMES} games forfeits the rest, as timeouts."
        )
    return found
