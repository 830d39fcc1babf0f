"""The results of `play` and `judge`, as text or JSON."""

import json
import logging
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePath
from typing import Any

import typer

from polystack.agents.base import Agent
from polystack.agents.usage import Usage
from polystack.arena.grading.causes import causes_in, clockwise_cause
from polystack.arena.running.baselines import play_baselines
from polystack.arena.running.extras import extra_means, extras_to_json
from polystack.arena.running.rates import rates_of
from polystack.arena.running.series import Series
from polystack.arena.running.summary import Summary, game_records, pieces_per_second, summary_of
from polystack.cli.terminal import show_board
from polystack.game.rules import rules_to_json
from polystack.game.scoring import Scoring
from polystack.kernels.core.layout import Array
from polystack.text import count_of, printable

GAMES_LISTED = 20
VERDICTS_SHOWN = 3
_ROWS_DRAWN = 12
_BASELINE_PIECES = 20_000
_CELL_FORMATS = {"seed": "", "end": "", "excess": ",.1f"}  # the other columns hold counts


@contextmanager
def reporting(runs: list[Series], agent: Agent, as_json: bool, is_judging: bool = False) -> Iterator[None]:
    """Report the runs when the block ends, by Ctrl-C too. To a judge, faults are results, not messages."""

    def report(interrupted: bool) -> None:
        if as_json:
            _write_json(runs, agent, interrupted)
        else:
            _write_text(runs, agent, interrupted, has_baselines=is_judging and not interrupted)
        _write_faults(runs, to_stderr=as_json or not is_judging)

    try:
        yield
    except KeyboardInterrupt:
        report(interrupted=True)
        raise
    report(interrupted=False)
    if any(side.faults for series in runs for side in series.results.by_side):
        raise typer.Exit(1)


def _write_json(runs: list[Series], agent: Agent, interrupted: bool) -> None:
    """The games are written one by one, since there may be millions."""
    sys.stdout.write('{"games": [')
    for number, game in enumerate(game for series in runs for game in game_records(series)):
        sys.stdout.write(f", {json.dumps(game)}" if number else json.dumps(game))
    rest: dict[str, Any] = {
        "pieces_per_second": pieces_per_second(runs),
        "agent": agent.name,
        "summaries": list(map(_summary_json, runs)),
    }
    if runs[0].opponent:
        rest["opponent"] = runs[0].opponent.name
        rest["opponent_faults"] = sum(len(_opponent_faults(series)) for series in runs)
    if agent.graded:
        rest["file"] = agent.graded.name
    if causes := _causes_of(runs):
        rest["causes"] = causes
    if usage := _usage_of(runs):
        rest["usage"] = usage._asdict()
    if interrupted:
        rest["unfinished"] = [game for series in runs for game in game_records(series, finished=False)]
    sys.stdout.write(f"], {json.dumps(rest)[1:]}\n")


def _summary_json(series: Series) -> dict[str, Any]:
    summary = {"rules": rules_to_json(series.rules), **summary_of(series).to_json()}
    summary |= extras_to_json(extra_means(series.results.games, series.rules))
    rates = [each._asdict() for side in series.results.by_side if (each := rates_of(side.games))]
    return summary | rates[0] | {"opponent": rates[1]} if rates else summary


def _write_extras(series: Series) -> None:
    for mean in extra_means(series.results.games, series.rules):
        over = f", over {count_of(mean.games, 'game')}" if len(series.seeds) > 1 else ""
        if mean.games:
            typer.echo(f"{mean.extra.heading}: {mean}{over}")


def _write_rates(name: str, games: Array) -> None:
    if rates := rates_of(games):
        typer.echo(
            f"{printable(name)}: {rates.attack_per_piece:.3f} lines of attack a piece and {rates.attack_per_minute:,.1f} a "
            f"minute, at {rates.pieces_per_second:.2f} pieces a second; {rates.garbage_cleared:,.1f} rows of garbage "
            "cleared a game"
        )


def _opponent_faults(series: Series) -> dict[int, str]:
    return series.results.opponent.faults if series.results.opponent else {}


def _usage_of(runs: list[Series]) -> Usage | None:
    usages = [usage for series in runs for usage in series.usages]
    return Usage.over(usages) if usages else None


def _causes_of(runs: list[Series]) -> list[str]:
    messages = (message for series in runs for message in islice(series.results.faults.values(), GAMES_LISTED))
    turned = clockwise_cause(runs[0].rules, runs[0].opening)
    return causes_in(messages) + ([turned] if turned else [])


def _write_baselines(series: Series) -> None:
    """Baselines play only in the tower, where every game ends, and only as many games as take a few seconds."""
    seeds = series.seeds[: _BASELINE_PIECES // (series.rules.max_pieces or sys.maxsize)]
    if series.rules.family.can_be_lost or not seeds or len(series.results.faults) == len(series.seeds):
        return
    played = play_baselines(series.rules, seeds, series.sequence)
    heights = ", ".join(f"{name} {games['height'].mean():,.1f}" for name, games in played.items())
    which = "the same pieces" if seeds == series.seeds else f"the pieces of the first {count_of(len(seeds), 'game')}"
    typer.echo(f"baselines' height on {which}: {heights}")


def _write_text(runs: list[Series], agent: Agent, interrupted: bool, has_baselines: bool) -> None:
    board = runs[0].last_board
    if board and board.height and len(runs) == len(runs[0].seeds) == 1 and sys.stdout.isatty():
        show_board(board, min(board.height, _ROWS_DRAWN))
    if agent.graded and agent.graded.name != PurePath(agent.name).name:
        typer.echo(f"graded: {agent.graded.name}. {agent.graded.reason}".removesuffix(". "))
    for series in runs:
        _write_series(series, agent, interrupted, has_baselines)
    if speed := pieces_per_second(runs):
        typer.echo(f"{speed:,.0f} pieces a second")
    if usage := _usage_of(runs):
        typer.echo(
            f"it used {usage.cpu_seconds:,.2f} s of CPU time a game, and at most {usage.memory_mb:,.0f} MB of memory"
        )
    if interrupted:
        typer.echo("polystack: interrupted", err=True)


def _write_series(series: Series, agent: Agent, interrupted: bool, has_baselines: bool) -> None:
    against = f" against {series.opponent.name}" if series.opponent else ""
    typer.echo(f"{printable(agent.name + against)} on {series.rules}")
    scoring = series.rules.scoring
    games = list(islice(game_records(series), GAMES_LISTED + 1))
    unfinished = list(islice(game_records(series, finished=False), GAMES_LISTED))
    _write_table((games if len(games) <= GAMES_LISTED else []) + unfinished, scoring.figures)
    if len(series.seeds) > 1 or scoring.is_cut_by_limit:
        for line in _describe(summary_of(series), scoring, interrupted):
            typer.echo(line)
    _write_extras(series)
    if opponent_faults := _opponent_faults(series):
        typer.echo(f"the opponent ended {count_of(len(opponent_faults), 'game')} by a fault")
    if has_baselines:
        _write_baselines(series)
    if series.opponent:
        for player, side in zip((agent, series.opponent), series.results.by_side, strict=True):
            _write_rates(player.name, side.games)
    elif "attack" in scoring.figures and (pieces := series.results.games["pieces"].sum()):
        typer.echo(f"{series.results.games['attack'].sum() / pieces:.3f} lines of attack a piece")
    elif series.rules.score != "lines" and (series.results.games["pieces"] == series.rules.max_pieces).any():
        typer.echo(f"a score counts the points within the limit of {count_of(series.rules.max_pieces or 0, 'piece')}")


def _write_table(games: list[dict[str, Any]], figures: tuple[str, ...]) -> None:
    keys = ["seed", "pieces", *figures, "end"]
    rows = [keys, *([_cell(key, game[key]) for key in keys] for game in games)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows if games else []:
        typer.echo("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]))


def _cell(key: str, value: Any) -> str:
    if value is None:
        return "unfinished" if key == "end" else "-"
    return format(value, _CELL_FORMATS.get(key, ","))


def _describe(summary: Summary, scoring: Scoring, interrupted: bool) -> Iterator[str]:
    over = f"over {count_of(summary.games, 'game')}"
    if scoring.is_a_share:
        if summary.games > 1:
            yield f"share of the points {summary.mean:.1%} (95% interval {summary.low:.1%} to {summary.high:.1%}) {over}"
        return
    if summary.cut:
        yield (
            f"{summary.cut:,} of {count_of(summary.games, 'game')} reached the piece limit, so the mean of whole games "
            f"is unknown; {summary.at_least:,.1f} lines a game were cleared up to then"
        )
    elif summary.games > 1 and math.isnan(summary.low):
        yield f"mean {summary.score} {summary.mean:,.1f} {over}, all on the same pieces"
    elif summary.games > 1:
        high = f"{summary.high:,.1f}" if math.isfinite(summary.high) else "unbounded"
        yield f"mean {summary.score} {summary.mean:,.1f} (95% interval {summary.low:,.1f} to {high}) {over}"
        if interrupted and scoring.never_worsens:
            yield "short games finish first, so the mean of an interrupted run leans low"
    if summary.faults and summary.games:
        yield f"left out: {count_of(summary.faults, 'game')} that the agent ended by a fault"


def _write_faults(runs: list[Series], to_stderr: bool) -> None:
    """Write the first faults of each side, the remarks on how a program left its games, and the likely causes."""
    faulty = ((series, game) for series in runs if series.results.faults for game in game_records(series))
    faults = [(series, game) for series, game in faulty if "message" in game]
    for series, game in faults[:VERDICTS_SHOWN]:
        where = f"width {series.rules.width}" + ("" if game["seed"] is None else f", seed {game['seed']}")
        typer.echo(f"\n{game['end']} ({where}): {printable(game['message'])}", err=to_stderr)
    if len(faults) > VERDICTS_SHOWN:
        typer.echo(f"\nand {count_of(len(faults) - VERDICTS_SHOWN, 'more fault')}; --json has them all", err=to_stderr)
    for series in runs:
        for seed, message in islice(_opponent_faults(series).items(), VERDICTS_SHOWN):
            typer.echo(f"\nthe opponent's fault (seed {seed}): {printable(message)}", err=True)
    for remark in sorted({remark for series in runs for remark in series.remarks})[:VERDICTS_SHOWN]:
        logging.getLogger("polystack").warning("%s", remark)
    for cause in _causes_of(runs):
        typer.echo(f"\nlikely cause: {cause}", err=to_stderr)
