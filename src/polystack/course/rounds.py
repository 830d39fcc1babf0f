"""A course's rounds: finding them, and keeping each one's record in step with its folder."""

import logging
import time
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from polystack.agents.external.submissions.clutter import is_clutter
from polystack.arena.comparing.class_folder import file_name
from polystack.arena.comparing.entrants import plain_name
from polystack.arena.comparing.store import Store, holds_store
from polystack.course.classroom.hand_ins import HandIn, hand_ins_in
from polystack.course.classroom.names import in_natural_order
from polystack.course.folder import EARLIER, RESULTS, ROUNDS
from polystack.course.record import Replaced, RoundRecord, read_record
from polystack.course.task import FILE_NAME, Task
from polystack.errors import InputError
from polystack.files import make_folder, reason_of
from polystack.text import printable, quoted

_log = logging.getLogger("polystack")


@dataclass
class Round:
    name: str
    folder: Path  # of its submissions
    results: Path
    hand_ins: dict[str, HandIn]
    record: RoundRecord
    starts_afresh: bool  # whether the results that are there must make way first


def find_rounds(course: Path, task: Task, class_list: Collection[str], afresh: Collection[str]) -> list[Round]:
    """The rounds that have submissions, in order. This changes nothing. Those named in `afresh` forget their results."""
    folders = {plain_name(file_name(path)): path for path in _round_folders(course)}
    if unknown := set(afresh) - folders.keys():
        raise InputError(f"there is no round {quoted(min(unknown))} in {course / ROUNDS}")
    rounds = []
    for name in sorted(folders, key=in_natural_order):
        if hand_ins := hand_ins_in(folders[name], class_list):
            results = course / RESULTS / folders[name].name
            rounds.append(
                Round(name, folders[name], results, hand_ins, *_record_for(name, results, task, name in afresh))
            )
        else:
            _log.warning("%s has no submissions, so it does not count yet", printable(str(folders[name])))
    for path in sorted(set((course / RESULTS).glob("*")) - {each.results for each in rounds}):
        if holds_store(path):
            _log.warning("%s does not count, since %s has no submissions for it", printable(str(path)), course / ROUNDS)
    has_numbers = all(any(map(str.isdigit, each.name)) for each in rounds)
    return rounds if has_numbers else sorted(rounds, key=lambda each: each.record.begun)


def _round_folders(course: Path) -> list[Path]:
    make_folder(course / ROUNDS)
    paths = [path for path in sorted((course / ROUNDS).iterdir()) if not is_clutter(path.name)]
    for path in paths:
        if not path.is_dir():
            _log.warning("left out %s; a round is a folder, so unzip or move it into one", printable(str(path)))
    return [path for path in paths if path.is_dir()]


def _record_for(name: str, results: Path, task: Task, is_afresh: bool) -> tuple[RoundRecord, bool]:
    """The round's record, and whether that is a new one in place of what the folder holds."""
    new = RoundRecord(task.contest, task.drawn(f"round {name}"), time.time())
    if not holds_store(results):
        return new, False
    with Store(results) as store:
        record = read_record(store)
    if record is None:
        return new, True
    is_outdated = (record.contest, record.seed) != (new.contest, new.seed)
    if is_afresh or (is_outdated and not record.is_graded):
        new.begun = record.begun
        return new, True
    if record.contest != task.contest:
        _log.warning(
            "round %s keeps the games and limits that it was graded under; `--regrade %s` applies those of %s",
            *(name, name, FILE_NAME),
        )
    return record, False


def catch_up(round_: Round) -> None:
    """Put on record each submission that has changed or gone, so that the new one is played."""
    if round_.starts_afresh:
        _move_aside(round_.results)
    record = round_.record
    digests = {name: hand_in.digest for name, hand_in in round_.hand_ins.items()}
    outdated = [name for name, digest in record.digests.items() if digests.get(name) != digest]
    record.digests = digests
    numbers = {}
    for name in outdated:
        numbers[name] = 1 + sum(each.name == name for each in record.replaced)
        record.replaced.append(Replaced(name, numbers[name], record.results.pop(name, None)))
        news = "has a new submission" if name in digests else "no longer has a submission"
        _log.warning("round %s: %s %s; the earlier result stays on record", round_.name, name, news)
    if outdated:
        record.stamp = ""
        with Store(round_.results) as store:
            store.set_aside(numbers, record.to_remember())


def _move_aside(results: Path) -> None:
    earlier = results.parents[1] / EARLIER
    make_folder(earlier)
    aside = next(path for number in count(1) if not (path := earlier / f"{results.name}-{number}").exists())
    try:
        results.rename(aside)
    except OSError as error:
        raise InputError(f"cannot move {results} aside: {reason_of(error)}") from None
    _log.warning("the earlier results in %s are now in %s", printable(str(results)), printable(str(aside)))
