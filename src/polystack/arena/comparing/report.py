"""A comparison as one HTML page that needs no other file."""

import shlex
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from polystack.arena.comparing import plots
from polystack.arena.comparing.comparison import (
    TEXT_COLUMNS,
    Comparison,
    Grid,
    notes,
    numbers,
    pairs_grid,
    ranking_grid,
    title,
    verdict,
)
from polystack.arena.comparing.entrants import Entrant
from polystack.arena.comparing.ranking import Games, Pair, Table, scores
from polystack.game.rules import Rules
from polystack.kernels.layout import Array


def render_report(comparison: Comparison, entrants: Mapping[str, Entrant], games: Games, pieces: str) -> str:
    """`pieces` is what `--pieces` takes to give the piece set."""
    sections = [
        _ranking(comparison, comparison.score, "Averaged over the widths" if comparison.by_width else "Ranking")
    ]
    sections += [f"<p class=note>{escape(note)}</p>" for note in notes(comparison)]
    sections.append(_head_to_head(comparison))
    choices = []
    for index, rules in enumerate(comparison.plan.variants):
        table = comparison.by_width.get(rules.width, comparison)
        played = {standing.agent: games[standing.agent][index] for standing in table.ranking}
        if comparison.by_width:
            sections += [_ranking(table, comparison.score, f"Width {rules.width}"), _head_to_head(table)]
        sections.append(f"<h3>{'Survival' if rules.clears else 'Heights'}</h3>{plots.curve_chart(played, rules)}")
        for name, records in played.items():
            label = f"{name}, width {rules.width}" if comparison.by_width else name
            if isinstance(entrants[name].spec, str):
                choices.append((label, replay_command(entrants[name], rules, pieces), *_extremes(records, rules)))
    sections += [_faults(comparison), _replays(choices, comparison.plan.seeds)]
    page = Template(files("polystack.arena.comparing").joinpath("report.html").read_text("utf-8"))
    return page.substitute(title=escape(title(comparison)), sections="\n".join(sections))


def replay_command(entrant: Entrant, rules: Rules, pieces: str) -> str:
    """The command that plays and shows a game again, with a NUL in place of the seed."""
    words = ["polystack", "play", "--agent", entrant.spec, "--rules", rules.name, "--width", str(rules.width)]
    words += ["--height", str(rules.height)] if rules.clears else []
    words += ["--pieces", pieces, "--max-pieces", str(rules.max_pieces), "--games", "1", "--record", "game.json"]
    enter = "" if Path(entrant.folder) == Path.cwd() else f"cd {shlex.quote(entrant.folder)}; "
    return f"{enter}{shlex.join(words)} --seed \0; polystack replay game.json".encode(errors="replace").decode()


def _extremes(records: Array, rules: Rules) -> tuple[int, int]:
    """The seeds of the best game and the worst."""
    merit = scores(records, rules) * (1 if rules.clears else -1)
    return int(records["seed"][merit.argmax()]), int(records["seed"][merit.argmin()])


def _table(grid: Grid) -> str:
    def row(tag: str, cells: list[str]) -> str:
        kinds = [" class=text" * (heading in TEXT_COLUMNS) for heading in grid[0]]
        return "<tr>" + "".join(f"<{tag}{kind}>{escape(cell)}" for kind, cell in zip(kinds, cells, strict=True))

    return f"<div class=wide><table>{row('th', grid[0])}{''.join(row('td', cells) for cells in grid[1])}</table></div>"


def _ranking(table: Table, score: str, heading: str) -> str:
    return f"<h2>{heading}</h2>{_table(ranking_grid(table, score))}{plots.interval_chart(table.ranking, score)}"


def _head_to_head(table: Table) -> str:
    if not table.pairs:
        return ""
    names = [standing.agent for standing in table.ranking]
    cells = {}
    for pair in table.pairs:
        cells[pair.first, pair.second], cells[pair.second, pair.first] = _cell(pair, 1), _cell(pair, -1)
    rows = ["<tr><th>" + "".join(f'<th title="{escape(name)}">#{place}' for place, name in enumerate(names, 1))]
    for place, name in enumerate(names, 1):
        others = "".join(cells.get((name, other), "<td>") for other in names)
        rows.append(f"<tr><th class=text>#{place} {escape(name)}{others}")
    return (
        "<h3>Head to head</h3><p>How far each row leads each column on the same pieces: "
        "<span class=better>+ better</span> <span class=tie>≈ a tie</span> <span class=worse>- worse</span>. "
        "Verdicts and intervals are corrected for the number of pairs.</p>"
        f"<div class=wide><table class=matrix>{''.join(rows)}</table></div>"
        f"<details><summary>Every pair</summary>{_table(pairs_grid(table.pairs))}</details>"
    )


def _cell(pair: Pair, sign: int) -> str:
    lead, low, high = numbers(pair.lead, pair.low, pair.high)
    kind = "tie" if pair.tie else "better" if sign > 0 else "worse"
    hint = f"{pair.first} leads {pair.second} by {low} to {high}; {verdict(pair)}"
    mark = "≈ " * pair.tie + ("" if not pair.lead else "+" if sign > 0 else "-")
    return f'<td class={kind} title="{escape(hint)}">{mark}{lead}'


def _faults(comparison: Comparison) -> str:
    entries = [
        f"<dt>{escape(fault.agent)}: {fault.verdict}, at width {fault.width} with seed {fault.seed}"
        f"<dd><pre>{escape(fault.message)}</pre>"
        for fault in comparison.first_faults
    ]
    return f"<h2>Faults</h2><p>The first game with each verdict.</p><dl>{''.join(entries)}</dl>" if entries else ""


def _replays(choices: list[tuple[str, str, int, int]], seeds: range) -> str:
    if not choices:
        return ""
    options = []
    for label, command, best, worst in choices:
        before, _, after = map(escape, command.rpartition("\0"))
        data = f'data-before="{before}" data-after="{after}" data-best="{best}" data-worst="{worst}"'
        options.append(f"<option {data}>{escape(label)}</option>")
    first = escape(choices[0][1].replace("\0", str(seeds[0])))
    return (
        f"<h2>Replay any game</h2><p>The seeds run from {seeds[0]} to {seeds[-1]}. "
        "Run the command in the folder where the comparison ran.</p>"
        f"<p><label>Agent <select id=agent>{''.join(options)}</select></label> "
        f'<label>Seed <input id=seed inputmode=numeric value="{seeds[0]}"></label> '
        "<button id=best>Its best game</button> <button id=worst>Its worst game</button></p>"
        f"<pre id=command>{first}</pre>"
    )
