"""`polystack compare`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.agents.external.processes.limits import DEFAULT_LIMITS
from polystack.arena.grading.points import Marking
from polystack.cli import options
from polystack.cli.progress import ProgressBar
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.cli.sequences import SequenceOption, fit_to_sequence
from polystack.errors import InputError
from polystack.text import printable

if TYPE_CHECKING:
    from polystack.arena.comparing.sequential import SequentialResult
    from polystack.arena.reporting.comparison import Comparison

_IN_ASCII = str.maketrans({"─": "-", "≥": ">=", "∞": "inf"})
_MAX_PIECES_HELP = "Stop a game after this many. By default the rules' own limit, or 20,000; 2,000 with your own code."
_MARKS = "Marks"  # a heading in the help
_PIPED_WIDTH = 400  # wide enough that no line is folded


@takes_rules("classic", several_widths=True, helps={"max_pieces": _MAX_PIECES_HELP})
def compare(
    *,
    agents: Annotated[
        list[str],
        typer.Argument(metavar="AGENT...", help=f"{options.AGENT_HELP} Or a folder or a .toml file of entrants."),
    ],
    rules: RuleOptions,
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="For each agent and width, or each pair. By default 1,000; 100 in the tower, in a fight or with your own "
            "code; 20 in guideline. With --sprt it is the most, by default 100,000.",
        ),
    ] = None,
    sprt: Annotated[
        str | None,
        typer.Option(
            metavar="ELO0:ELO1",
            help="Play until a sequential test tells by which of these the first of two agents leads, as in 0:10.",
        ),
    ] = None,
    seed: options.SeedOption = None,
    sequence: SequenceOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the games, a report, marks and feedback here, and resume from it."),
    ] = None,
    retry_faults: options.RetryFaultsOption = False,
    workers: options.WorkersOption = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    as_json: options.JsonOption = False,
    startup_time: options.StartupTimeOption = DEFAULT_LIMITS.startup_seconds,
    move_time: options.MoveTimeOption = DEFAULT_LIMITS.move_seconds,
    game_time: options.GameTimeOption = None,
    think: options.ThinkOption = None,
    memory: options.MemoryOption = DEFAULT_LIMITS.memory_mb,
    sandbox: options.SandboxOption = None,
    points: Annotated[
        str | None,
        typer.Option(
            metavar="ratio|place|skill|ZERO:FULL",
            help="How results become points. By default as --out had it before, or else ratio.",
            rich_help_panel=_MARKS,
        ),
    ] = None,
    full_marks: Annotated[
        float | None, typer.Option(metavar="N", help="The most points; at first 100.", rich_help_panel=_MARKS)
    ] = None,
    decimal_comma: Annotated[
        bool | None,
        typer.Option(
            "--decimal-comma/--decimal-point",
            help="In marks.csv; with a comma, semicolons part its columns. By default as your regional settings have it.",
            rich_help_panel=_MARKS,
        ),
    ] = None,
) -> None:
    """Play agents on the same pieces, and rank them with 95% intervals."""
    from polystack.arena.compare import compare as run
    from polystack.arena.comparing.store import holds_store
    from polystack.arena.reporting.results_folder import MARKS, REPORT

    chosen, fixed = fit_to_sequence(sequence, rules.rules_by_width(), rules.settings)
    limits = options.make_limits(startup_time, move_time, game_time, memory, sandbox, think=think)
    if not holds_store(out) and not fixed:
        seed = options.make_seed(seed)
    with _watching(out) as (progress, watch_test):
        comparison = run(
            agents,
            chosen[0],
            widths=[each.width for each in chosen] if rules.settings["width"] else None,
            games=games,
            seed=seed,
            out=out,
            workers=workers,
            scheduler=scheduler,
            limits=limits,
            progress=progress,
            sequence=fixed,
            retry_faults=retry_faults,
            sprt=sprt,
            watch_test=watch_test,
            points=points,
            full_marks=full_marks,
            decimal_comma=decimal_comma,
            usual_marking=Marking(decimal_comma=options.uses_decimal_comma()),
        )
    if as_json:
        typer.echo(json.dumps(comparison.to_json(), allow_nan=False))
    else:
        _show(comparison)
    if out:
        typer.echo(printable(f"report: {comparison.saved[REPORT]}\nmarks: {comparison.saved[MARKS]}"), err=True)


def _show(comparison: "Comparison") -> None:
    from rich.console import Console

    is_unicode = (sys.stdout.encoding or "utf-8").lower().startswith("utf")
    if sys.stdout.isatty() and is_unicode:
        Console().print(comparison)
    else:
        text = comparison.to_text(_PIPED_WIDTH)
        typer.echo(text if is_unicode else text.translate(_IN_ASCII))


@contextmanager
def _watching(out: Path | None) -> Iterator[tuple[Callable[[int, int], None], Callable[["SequentialResult"], None]]]:
    """A bar on a terminal, and a word on what was kept if the run ends early."""
    bar = ProgressBar()
    status = ""
    test = ""

    def note_test(result: "SequentialResult") -> None:
        nonlocal test
        test = f"; LLR {result.llr:.2f}"

    def update(done: int, total: int) -> None:
        nonlocal status
        if done and not status:
            bar.say(f"resuming: {done:,} of {total:,} games are already stored")
        status = f"{done:,} of {total:,} games"
        bar.show(status + test, done, total)

    try:
        with bar:
            bar.show("building and loading the agents")
            yield update, note_test
    except (KeyboardInterrupt, InputError) as error:
        if status:
            kept = "the same command resumes" if out else "with --out DIR they would have been kept"
            typer.echo(f"stopped after {status}; {kept}", err=True)
        for note in getattr(error, "__notes__", []):
            typer.echo(printable(note), err=True)
        raise
