"""Making a new course."""

import json
import secrets
from pathlib import Path

from polystack.agents.external.processes.limits import Limits
from polystack.arena.grading.points import Marking
from polystack.arena.reporting.templates import render
from polystack.course import task
from polystack.course.classroom import corrections
from polystack.course.folder import ROUNDS
from polystack.errors import InputError
from polystack.files import make_folder, write_atomically
from polystack.game.rules import Rules, settings_to_json
from polystack.game.settings.piece_file import piece_file_text
from polystack.translation import Translator

_PIECES = "pieces.txt"


def found_course(
    folder: Path,
    variants: list[Rules],
    games: int,
    limits: Limits,
    words: Translator,
    marking: Marking,
    page: bool,
) -> None:
    """Write the teacher's own files. `task.toml` comes last, and so a course that was cut short can be made again."""
    if (folder / task.FILE_NAME).exists():
        raise InputError(f"{folder} is a course already. Edit its {task.FILE_NAME}, and run `polystack course grade`")
    rules = variants[0]
    settings = {name: value for name, value in settings_to_json(rules).items() if name not in rules.family.fixed}
    settings.pop("width", None)
    files = {corrections.FILE_NAME: corrections.blank_file(words, marking.decimal_comma)}
    if isinstance(settings.get("pieces"), dict):
        settings["pieces"] = _PIECES
        files[_PIECES] = piece_file_text(rules.pieces)
        if (folder / _PIECES).exists() and rules.replace(pieces=folder / _PIECES) != rules:
            raise InputError(f"{folder / _PIECES} holds other pieces; move it first")
    files[task.FILE_NAME] = render(
        "course/task.toml.jinja",
        words,
        FORMAT=task.FORMAT,
        secret=secrets.token_hex(16),
        rules=rules.name,
        contest=task.Contest.of(variants, games, limits),
        settings={name: json.dumps(value) for name, value in settings.items() if value is not None},
        limits=limits,
        full_marks=marking.full_marks,
        decimal_comma=marking.decimal_comma,
        page=page,
    )
    make_folder(folder / ROUNDS)
    for name, text in files.items():
        if not (folder / name).exists():
            with write_atomically(folder / name) as file:
                file.write(text.encode())
