"""`polystack course new` and `polystack course grade`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polystack.agents.external.processes.limits import DEFAULT_LIMITS
from polystack.cli import options
from polystack.cli.progress import ProgressBar
from polystack.cli.rule_options import RuleOptions, takes_rules
from polystack.game.rules import family_named
from polystack.text import count_of, printable

if TYPE_CHECKING:
    from polystack.course.gradebook import Gradebook

FolderArgument = Annotated[Path, typer.Argument(metavar="FOLDER", help="The course's folder.")]

_PIECES = 1000
_SECONDS_A_PIECE = 0.03  # for a whole game's limit
_HELPS = {
    "width": "One or several. In the tower, by default 5,7,12.",
    "max_pieces": "Pieces in a game. By default 1,000.",
}


@takes_rules("tower", several_widths=True, helps=_HELPS)
def new(
    *,
    folder: FolderArgument,
    language: Annotated[str, typer.Option(metavar="en|hu", help="Of all that the pupils read.")] = "en",
    rules: RuleOptions,
    games: Annotated[int, typer.Option(min=1, metavar="N", help="At each width, in each round.")] = 6,
    full_marks: Annotated[float, typer.Option(metavar="N", help="The most points in a round.")] = 100,
    page: Annotated[
        bool, typer.Option("--page/--no-page", help="Put the page in the handout, if the extra `site` is installed.")
    ] = True,
    startup_time: options.StartupTimeOption = 10,
    move_time: options.MoveTimeOption = DEFAULT_LIMITS.move_seconds,
    game_time: options.GameTimeOption = None,
    memory: options.MemoryOption = DEFAULT_LIMITS.memory_mb,
) -> None:
    """Write a task, its handout for the class, and an empty folder for the rounds."""
    from polystack.arena.grading.points import SKILL, Marking
    from polystack.course.folder import ROUNDS, open_course
    from polystack.course.founding import found_course
    from polystack.course.handout.writing import STATEMENT, write_handout
    from polystack.course.task import FILE_NAME, read_task
    from polystack.translation import check_language, translator_for

    words = translator_for(check_language(language))
    usual = {"max_pieces": _PIECES, "width": [*map(str, family_named(rules.name).course_widths)]}
    given = {name: value for name, value in rules.settings.items() if value not in (None, [])}
    variants = sorted(replace(rules, settings=usual | given).rules_by_width(), key=lambda each: each.width)
    if game_time is None:
        game_time = max(startup_time or 0, round(_SECONDS_A_PIECE * max(_PIECES, variants[0].max_pieces or 0)))
    limits = options.make_limits(startup_time, move_time, game_time, memory)
    marking = Marking(SKILL, full_marks, language == "hu" or options.uses_decimal_comma())
    found_course(folder, variants, games, limits, words, marking, page)
    with open_course(folder) as course, ProgressBar(seconds_between_lines=0) as bar:
        write_handout(course, read_task(folder), bar.show)
    steps = [
        f"The task is in {folder / FILE_NAME}. It has the secret, so keep it from the class.",
        f"Give the class the folder {(folder / STATEMENT).parent}.",
        f"Unzip each round's submissions into {folder / ROUNDS / 'NAME'}, and run `polystack course grade` on {folder}.",
    ]
    typer.echo(printable("\n".join(steps)), err=True)


def grade(
    folder: FolderArgument,
    regrade: Annotated[
        list[str] | None,
        typer.Option(metavar="ROUND", help="Grade this round afresh, under the task as it is now; may be repeated."),
    ] = None,
    retry_faults: options.RetryFaultsOption = False,
    workers: options.WorkersOption = None,
    as_json: options.JsonOption = False,
    sandbox: options.SandboxOption = None,
) -> None:
    """Grade what is new in each round, and renew the handout, the feedback, the standings and the totals."""
    from polystack.course.copies.page import COPIES
    from polystack.course.folder import ROUNDS, open_course
    from polystack.course.grading import grade_course, read_classroom
    from polystack.course.handout.writing import write_handout
    from polystack.course.marking import RunOptions
    from polystack.course.pages.writing import STANDINGS, TEACHERS_PAGE, TOTALS
    from polystack.course.task import read_task

    task = read_task(folder)
    with open_course(folder) as course, ProgressBar(seconds_between_lines=30) as bar:

        def show_games(round_: str, done: int, total: int) -> None:
            bar.show(f"round {round_}: {done:,} of {total:,} games", done, total)

        room = read_classroom(folder, task, regrade or [])
        write_handout(course, task, bar.show)
        try:
            book = grade_course(course, room, RunOptions(workers, sandbox, retry_faults), show_games)
        except KeyboardInterrupt:
            bar.say("stopped; `polystack course grade` goes on from the games that were played")
            raise
    if as_json:
        typer.echo(json.dumps(book.to_json()))
    elif book.rounds:
        _show(book)
    if book.rounds:
        flagged = sum(bool(mark.similar_to) for pupil in book.pupils for mark in pupil.marks.values())
        labels = {"start here": TEACHERS_PAGE, "for the class": STANDINGS, "totals": TOTALS}
        labels |= {f"{count_of(flagged, 'submission')} to look at": COPIES} if flagged else {}
        typer.echo(
            printable("\n".join(f"{label}: {course.files.written[name]}" for label, name in labels.items())), err=True
        )
    else:
        typer.echo(
            printable(f"The handout is up to date. No round in {folder / ROUNDS} has submissions yet."), err=True
        )


def _show(book: "Gradebook") -> None:
    """The names come last, so that the figures line up whatever they are."""
    headings = [*(each.name for each in book.rounds), "total", "grade"]
    rows = [[*headings, "pupil"]]
    for pupil in book.by_total:
        points = ["-" if mark.is_blank else f"{mark.points:.1f}" for mark in pupil.marks.values()]
        rows.append([*points, f"{pupil.total:.1f}", book.task.grade_for(pupil.mean), pupil.name])
    spans = [max(len(row[column]) for row in rows) for column in range(len(headings))]
    for row in rows:
        typer.echo(printable("  ".join([*map(str.rjust, row, spans), row[-1]])))
