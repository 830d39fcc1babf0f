"""`polystack judge`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from polystack.agents.external.limits import DEFAULT_LIMITS, Limits
from polystack.cli import options
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.errors import InputError
from polystack.game.rules import Rules


@takes_rules("tower", several_widths=True)
def judge(
    *,
    command: Annotated[
        list[str], typer.Argument(metavar="COMMAND...", help="The program and its arguments, after --.")
    ],
    rules: RuleOptions,
    games: Annotated[int, typer.Option(min=1, max=options.MAX_GAMES, metavar="N", help="Games for each width.")] = 1,
    seed: options.SeedOption = None,
    sequence: Annotated[Path | None, typer.Option(metavar="FILE", help="Deal the pieces that this file lists.")] = None,
    record: options.RecordOption = None,
    dialogue: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save all that was said, in files named as for --record.")
    ] = None,
    workers: Annotated[int, typer.Option(metavar="N", help="Games to run at once.")] = 1,
    as_json: options.JsonOption = False,
    startup_time: options.StartupTimeOption = DEFAULT_LIMITS.startup_seconds,
    move_time: options.MoveTimeOption = DEFAULT_LIMITS.move_seconds,
    memory: options.MemoryOption = DEFAULT_LIMITS.memory_mb,
    output: Annotated[
        int, typer.Option(metavar="BYTES", help="Standard output for each answer.", rich_help_panel=options.LIMITS)
    ] = DEFAULT_LIMITS.output_bytes,
) -> None:
    """Be the contest's judge for any program. This is not a sandbox: the program runs with your rights."""
    from polystack.agents.external.commands import join_command
    from polystack.agents.external.program import ProgramAgent
    from polystack.arena.running.executors import count_workers
    from polystack.arena.running.series import Series, file_namer
    from polystack.cli.series_progress import watching
    from polystack.cli.series_report import reporting

    limits, threads = Limits(startup_time, move_time, memory, output), count_workers(workers)
    chosen = rules.rules_by_width()
    fixed = None
    if sequence:
        chosen, fixed = _fit_to_sequence(sequence, chosen, rules.settings)
    _check_distinct(record, dialogue, sequence)
    replays, dialogues = (file_namer(path, by_seed=games > 1, by_width=len(chosen) > 1) for path in (record, dialogue))
    programs = [ProgramAgent(join_command(command), each, command, limits) for each in chosen]
    first = 1 if fixed else options.make_seed(seed, games)
    runs = [
        Series(each, range(first, first + games), sequence=fixed, record=replays, dialogue=dialogues) for each in chosen
    ]
    with reporting(runs, programs[0].name, as_json, verdicts=True), watching(runs, limits) as progress:
        for series, program in zip(runs, programs, strict=True):
            with program:
                series.play(program, progress, threads)


def _fit_to_sequence(path: Path, chosen: list[Rules], given: dict[str, Any]) -> tuple[list[Rules], str]:
    """The rules with the file's length, and with its size where no option gives one; and the file's pieces."""
    from polystack.game.sequence_file import read_sequence

    found = read_sequence(path, chosen[0].letters)
    changes = {"max_pieces": min(len(found.pieces), given["max_pieces"] or len(found.pieces))}
    for side, size in {"width": found.width, "height": found.height}.items():
        if size is not None and not given[side]:
            changes[side] = size
    try:
        return [rules.replace(**changes) for rules in chosen], found.pieces
    except InputError as error:
        raise InputError(f"the start line of {path}: {error}") from None


def _check_distinct(*paths: Path | None) -> None:
    places = [path.resolve() for path in paths if path]
    if len(set(places)) < len(places):
        raise InputError("--record, --dialogue and --sequence must name different files")
