"""Keeping `handout/` in step with the task. Nothing in it comes from the secret."""

import logging
from collections.abc import Callable

from polystack.arena.grading.skill import Anchors, play_anchors
from polystack.course.folder import HANDOUT, CourseFolder, stamp_of
from polystack.course.handout.starter_programs import starter_programs
from polystack.course.handout.statement import PIECE_FILE, render_statement
from polystack.course.task import FILE_NAME, Task
from polystack.errors import InputError
from polystack.game.rules import rules_to_json
from polystack.game.settings.piece_file import piece_file_text
from polystack.web.site import build, engine, tools

STATEMENT = f"{HANDOUT}/statement.html"

_PRACTICE_SEEDS = range(30)


def write_handout(folder: CourseFolder, task: Task, tell: Callable[[str], None]) -> None:
    """`tell` is told of each slow step."""
    rules = task.contest.variants[0]
    for name, source in starter_programs(rules, task.words).items():
        folder.files.write(f"{HANDOUT}/starters/{name}", source)
    if not isinstance(task.contest.rules["pieces"], str):
        folder.files.write(f"{HANDOUT}/{PIECE_FILE}", piece_file_text(rules.pieces))
    anchors = _practice_anchors(folder, task, tell)
    has_page = task.page and _write_page(folder, task, tell)
    folder.files.write(STATEMENT, render_statement(task, anchors, has_page))


def _practice_anchors(folder: CourseFolder, task: Task, tell: Callable[[str], None]) -> dict[int, Anchors]:
    """There are none where `best` searches so far that these games would take minutes."""
    variants = [rules for rules in task.contest.variants if not rules.family.takes_effort]
    stamp = stamp_of(task.contest.rules, task.contest.widths)
    if (found := folder.recall("scale", stamp)) is None:
        tell("measuring the ends of the scale")
        found = [play_anchors(rules, _PRACTICE_SEEDS) for rules in variants]
        folder.note("scale", stamp, found)
    return {rules.width: Anchors(*ends) for rules, ends in zip(variants, found, strict=True)}


def _write_page(folder: CourseFolder, task: Task, tell: Callable[[str], None]) -> bool:
    """Return whether the handout has the page. A course can do without it."""
    rules = task.contest.middle_variant
    stamp = stamp_of(rules_to_json(rules), task.language)
    if folder.reuse("page", stamp):
        return True
    if not tools.is_installed(*tools.EXTRA):
        return False
    try:
        for name, step in engine.STEPS.items():
            tell(f"for the handout's page: {name}")
            step()
        files = {f"{HANDOUT}/page/{name}": data for name, data in build.site_files(rules, task.language).items()}
    except InputError as error:
        advice = f"With page = false in {FILE_NAME}, it is not tried again"
        logging.getLogger("polystack").warning("the handout has no page: %s\n%s", error, advice)
        return False
    folder.write_all("page", stamp, files)
    return True
