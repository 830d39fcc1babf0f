"""`polystack play`."""

from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.cli import options
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.cli.sequences import SequenceOption, files_read, fit_to_sequence
from polystack.cli.terminal import private_stdout
from polystack.errors import InputError
from polystack.game.rules import Rules

if TYPE_CHECKING:
    from polystack.game.position import Position


@takes_rules("classic")
def play(
    *,
    agent: options.AgentOption = "best",
    opponent: options.OpponentOption = None,
    rules: RuleOptions,
    games: Annotated[
        int, typer.Option(min=1, max=options.MAX_GAMES, metavar="N", help="Games to play, on consecutive seeds.")
    ] = 1,
    seed: options.SeedOption = None,
    sequence: SequenceOption = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="FUMEN", help="Start from this fumen's first page, or with #N after it, page N."),
    ] = None,
    record: options.RecordOption = None,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
    startup_time: options.StartupTimeOption = None,
    move_time: options.MoveTimeOption = None,
    game_time: options.GameTimeOption = None,
    think: options.ThinkOption = None,
    memory: options.MemoryOption = None,
    sandbox: options.SandboxOption = None,
) -> None:
    """Let an agent play, and report its mean score with a 95% interval."""
    from polystack.agents.base import Agent
    from polystack.agents.external.processes.limits import NO_LIMITS
    from polystack.agents.python.functions import seed_global_random
    from polystack.agents.sources.base import AgentSource
    from polystack.agents.sources.lookup import source_of
    from polystack.arena.running.executors import count_workers
    from polystack.arena.running.series import Series, file_namer, opponent_for
    from polystack.cli.series_progress import watching
    from polystack.cli.series_report import reporting
    from polystack.game.records.writer import REPLAY

    (chosen,), fixed = fit_to_sequence(sequence, [rules.rules()], rules.settings)
    sources = [source_of(name) for name in (agent, opponent_for(chosen, opponent)) if name is not None]
    threads = min(count_workers(workers), games)
    limits = options.make_limits(startup_time, move_time, game_time, memory, sandbox, think=think)
    for source in sources:
        source.check_can_run(limits)
    is_limited = sandbox or {startup_time, move_time, game_time, memory} != {None}

    def load(source: AgentSource) -> Agent:
        with private_stdout():
            player = (
                source.load_isolated(chosen, limits, show_prints=True) if is_limited else source.load(chosen, limits)
            )
        if threads > 1 and not record and not player.fork_for_worker():  # a Python agent: each worker gets a process
            player.close()
            return source.load_isolated(chosen, replace(NO_LIMITS, sandbox=sandbox))
        return player

    first = options.make_seed(1 if fixed and seed is None else seed, games)
    if start is not None and (record or fixed):
        raise InputError("a replay and a fixed sequence begin on an empty board, so they do not go with --start")
    position = None if start is None else _position_in(start, chosen, first)
    player = load(sources[0])
    rival = load(sources[1]) if sources[1:] else None
    seeds = range(first, first + games)
    replays = file_namer(record, REPLAY, [chosen], seeds, files_read(sources, sequence))
    series = Series(
        chosen, seeds, sequence=fixed, start=position, record=replays, before_game=seed_global_random, opponent=rival
    )
    with (
        reporting([series], player, as_json),
        private_stdout(),
        player,
        rival or nullcontext(),
        watching([series]) as progress,
    ):
        series.play(player, progress, threads)


def _position_in(fumen: str, rules: Rules, seed: int) -> "Position":
    """If the page names no piece, every game starts with the first game's."""
    from polystack.cli.fumens import fumen_in
    from polystack.game.game import Game
    from polystack.game.records.fumen.pages import read_fumen

    position = read_fumen(fumen_in(fumen) or fumen)[0].position(rules, Game(rules, seed).piece)
    return position._replace(bag=rules.letters if rules.has_bag else None)
