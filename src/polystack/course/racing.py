"""A folder of submissions for the page, where the class can watch two of them race."""

from pathlib import Path
from typing import Any, NamedTuple

from polystack.agents.external.submissions.clutter import MOODLE_PREFIX
from polystack.agents.sources.base import AgentSource
from polystack.arena.comparing.class_folder import submissions_in
from polystack.arena.comparing.entrants import handed_in, plain_name
from polystack.course.folder import ROUNDS
from polystack.course.grading import read_classroom
from polystack.course.task import FILE_NAME, read_task
from polystack.errors import InputError
from polystack.game.rules import Rules, as_rules


class Racers(NamedTuple):
    sources: dict[str, AgentSource]  # by the name that the class sees
    rules: Rules

    def rules_with(self, name: str | None, settings: dict[str, Any]) -> Rules:
        """With what the command line chose. Another rule set keeps none of their settings."""
        return as_rules(self.rules if name in (None, self.rules.name) else str(name), **settings)


def is_a_class_folder(path: Path) -> bool:
    """Whether it is certainly not one program's project."""
    return path.is_dir() and (
        _course_of(path) is not None or any(MOODLE_PREFIX.match(each.name) for each in path.iterdir())
    )


def racers_in(folder: Path) -> Racers:
    """A course's round brings its rules and its nicknames. Any other folder is taken to play the tower."""
    if (folder / FILE_NAME).is_file() and (folder / ROUNDS).is_dir():
        raise InputError(f"{folder} is a whole course; name one of its rounds, as in {folder / ROUNDS / '1'}")
    if course := _course_of(folder):
        room = read_classroom(course, read_task(course))
        round_ = next((each for each in room.rounds if each.folder.samefile(folder)), None)
        if round_ is None:
            raise InputError(f"there are no submissions in the folder {folder}")
        paths = {room.roll[name]: each.path for name, each in round_.hand_ins.items()}
        paths = {room.nicknames.get(pupil, pupil): path for pupil, path in paths.items()}
        rules = round_.record.contest.middle_variant
    else:
        paths = {plain_name(name): path for name, path in submissions_in(folder).items()}
        rules = Rules("tower")
    return Racers({name: handed_in(name, paths[name], folder).source for name in sorted(paths)}, rules)


def _course_of(folder: Path) -> Path | None:
    rounds = folder.resolve().parent
    return (
        rounds.parent if folder.is_dir() and rounds.name == ROUNDS and (rounds.parent / FILE_NAME).is_file() else None
    )
