"""What a comparison found, as plain data. `wording` puts it into words, and `Comparison` adds the ways to show it."""

from dataclasses import dataclass

from polystack.agents.base import GradedFile
from polystack.agents.usage import Usage
from polystack.arena.comparing.duels import Duel
from polystack.arena.comparing.plan import Plan
from polystack.arena.comparing.ranking import Table
from polystack.arena.comparing.sequential import SequentialResult
from polystack.arena.grading.marks import Mark
from polystack.arena.grading.points import Marking
from polystack.game.rules import Rules
from polystack.text import printable


@dataclass(frozen=True)
class Fault:
    """The first game in which an agent earned a verdict."""

    agent: str
    width: int
    seed: int
    verdict: str
    message: str

    @property
    def headline(self) -> str:
        """The message's first line, and the last that the program wrote to standard error."""
        first, *rest = printable(self.message).split("\n")
        last_words = (
            f" ({rest[-1].strip()})" if rest and "its last lines" in self.message and self.verdict == "crash" else ""
        )
        return f"{self.verdict}, {first}{last_words}"


@dataclass(frozen=True, repr=False)
class Findings(Table):
    """The table over all the widths, and everything else that a report tells."""

    by_width: dict[int, Table]
    first_faults: list[Fault]
    plan: Plan
    unplayed: dict[str, str]  # the entrants that could not be built or loaded, each with the reason
    remarks: dict[str, str]  # by entrant: how it left a game untidily
    usage: dict[str, Usage]  # by entrant that has a process: the mean CPU time of a game, and the most memory
    duels: list[Duel]  # in versus: each pair's games against each other
    marks: list[Mark]  # best first; yardsticks have none
    points_rule: str
    files: dict[str, GradedFile]  # by entrant that has a mark: what was graded
    is_class: bool  # whether other people's entries took part
    is_interim: bool  # the run was stopped, and `plan` has the games that all had played by then
    sprt: SequentialResult | None  # of the first entrant against the second
    entrants: list[str]  # that played, in the order in which they were named

    @property
    def rules(self) -> Rules:
        """The rules at the first width, with the cap that was applied."""
        return self.plan.variants[0]

    @property
    def marking(self) -> Marking:
        return self.plan.marking

    @property
    def seed(self) -> int:
        return self.plan.seeds.start

    @property
    def score(self) -> str:
        return self.rules.scoring.name
