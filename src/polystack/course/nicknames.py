"""The names under which a class may see its standings."""

from collections.abc import Iterable, Mapping
from itertools import count

from polystack.course.classroom.names import outline_of
from polystack.course.task import Task


def nicknames_of(pupils: Iterable[str], chosen: Mapping[str, str], task: Task) -> dict[str, str]:
    """A pupil who has `chosen` none gets an animal and a number. They come from the secret, so no one can work them out."""
    animals = task.words.gettext(
        "Badger Beaver Bison Crane Dolphin Eagle Falcon Ferret Fox Hare Hedgehog Heron Lynx Marten Mole Otter Owl Panda "
        "Penguin Raven Seal Squirrel Stork Swallow Wolf"
    ).split()
    nicknames = dict(chosen)
    for pupil in sorted(set(pupils) - chosen.keys()):
        numbers = (task.drawn(f"nickname {attempt} of {outline_of(pupil)}") for attempt in count())
        candidates = (f"{animals[number % len(animals)]} {100 + number // len(animals) % 900}" for number in numbers)
        nicknames[pupil] = next(each for each in candidates if each not in nicknames.values())
    return nicknames
