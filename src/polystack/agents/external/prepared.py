"""An entrant's own files, ready to run. Each game gets a fresh copy of them."""

import re
from dataclasses import dataclass, field

from polystack.agents.base import GradedFile
from polystack.agents.external.processes.scratch import ScratchFolder
from polystack.agents.identity import Identity
from polystack.text import phrase

_SOMETHING_MISSING = re.compile(r"FileNotFound|No such file|ENOENT|ModuleNotFound|Cannot find module|ClassNotFound")


@dataclass(frozen=True)
class Prepared:
    files: ScratchFolder
    command: list[str]
    identity: Identity
    build_log: str = ""
    variables: dict[str, str] = field(default_factory=dict)  # are added to its environment
    graded: GradedFile | None = None
    is_alone: bool = False  # whether the files that lay beside it were left behind

    def hint_for(self, complaint: str) -> str:
        """A hint to add to the message of a failure, if the program seems to miss a file that was left behind."""
        if self.is_alone and _SOMETHING_MISSING.search(complaint):
            return ". " + phrase(
                "It was given none of the files beside it; to bring those, put it in a folder or a zip of its own"
            )
        return ""
