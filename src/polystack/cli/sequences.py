"""The option `--sequence`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polystack.errors import InputError
from polystack.game.rules import Rules

if TYPE_CHECKING:
    from polystack.agents.sources.base import AgentSource

SequenceOption = Annotated[
    Path | None, typer.Option("--sequence", metavar="FILE", help="Deal the pieces that this file lists.")
]


def fit_to_sequence(path: Path | None, chosen: list[Rules], given: dict[str, Any]) -> tuple[list[Rules], str | None]:
    """The rules with the file's length, and with its size where no option gives one; and the file's pieces."""
    if path is None:
        return chosen, None
    from polystack.game.dealing.deal import Deal
    from polystack.game.settings.sequence_file import read_sequence

    found = read_sequence(path, chosen[0].letters)
    changes = {"max_pieces": min(len(found.pieces), given["max_pieces"] or len(found.pieces))}
    for side, size in {"width": found.width, "height": found.height}.items():
        if size is not None and not given[side]:
            changes[side] = size
    try:
        fitted = [rules.replace(**changes) for rules in chosen]
    except InputError as error:
        raise InputError(f"the start line of {path}: {error}") from None
    Deal.of_sequence(fitted[0], found.pieces)  # raises if no bag would deal this sequence
    return fitted, found.pieces


def files_read(sources: Iterable["AgentSource"], sequence: Path | None) -> list[Path]:
    """The files that the command reads, which a recording must not replace."""
    return [*(path for source in sources for path in source.named_paths), *filter(None, [sequence])]
