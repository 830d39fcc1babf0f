"""What a round's store remembers for the course. It is part of the course folder's format."""

from pathlib import Path

import msgspec

from polystack.arena.comparing.store import FILE_NAME, Store
from polystack.course.task import Contest
from polystack.errors import InputError

_KEY = "course"


class Result(msgspec.Struct):
    """How one submission did."""

    points: float  # before any correction
    by_width: dict[int, float]
    file: str  # together with the zip or the folder that it is in
    page: str  # its feedback, from the round's results folder
    problem: str  # why it could not play, or its first fault
    program: str | None  # the source file that it starts from, by its path in the submission
    drafts: list[str]  # the other files that could have been the program
    graded_on: str  # the date of its first grading


class Replaced(msgspec.Struct):
    """A submission that has been replaced or taken away. Its games are stored as `NAME`, a line break and `replaced N`."""

    name: str
    number: int
    result: Result | None  # None if it went before it was marked


class RoundRecord(msgspec.Struct):
    """Its submissions go by their authors' names, as the round's folder spells them."""

    contest: Contest
    seed: int
    begun: float  # in seconds
    digests: dict[str, str] = {}
    results: dict[str, Result] = {}
    replaced: list[Replaced] = []
    stamp: str = ""  # of all that the results and their files were made from; empty while they are being made
    is_graded: bool = False  # whether marks have ever been given

    def to_remember(self) -> dict[str, object]:
        return {_KEY: msgspec.to_builtins(self)}


def read_record(store: Store) -> RoundRecord | None:
    try:
        return msgspec.convert(store.remembered().get(_KEY), RoundRecord | None, str_keys=True)
    except msgspec.ValidationError as error:
        raise InputError(f"the record in {(store.folder or Path()) / FILE_NAME} is damaged: {error}") from None
