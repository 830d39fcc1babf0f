"""`polystack play`."""

from typing import Annotated

import typer

from polystack.cli import options
from polystack.cli.terminal import private_stdout


def play(
    agent: options.AgentOption = "best",
    rules: options.RulesOption = "classic",
    width: options.WidthOption = None,
    height: options.HeightOption = None,
    pieces: options.PiecesOption = None,
    games: Annotated[int, typer.Option(min=1, max=options.MAX_GAMES, help="Games to play, on consecutive seeds.")] = 1,
    seed: options.SeedOption = None,
    max_pieces: options.MaxPiecesOption = None,
    record: options.RecordOption = None,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Let an agent play, and report its mean score with a 95% interval."""
    from polystack.agents.loading import load_agent
    from polystack.arena.series import Series, file_namer
    from polystack.cli.series_progress import watching
    from polystack.cli.series_report import reporting

    chosen = options.make_rules(rules, width, height, pieces, max_pieces)
    replays = file_namer(record, by_seed=games > 1)
    with private_stdout():
        player = load_agent(agent, chosen)
    first = options.make_seed(seed, games)
    series = Series(chosen, range(first, first + games), record=replays)
    with reporting([series], player.name, as_json), private_stdout(), player, watching([series]) as progress:
        series.play(player, progress, options.count_workers(workers), agent)
