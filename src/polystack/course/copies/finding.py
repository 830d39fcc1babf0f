"""Which entries are alike, and which are polystack's own programs."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from polystack.agents.builtin.best import general_agent, strongest_agent
from polystack.agents.builtin.starter import STARTER, Starter
from polystack.agents.external.submissions.clutter import is_side_work
from polystack.arena.comparing.store import Store
from polystack.course.classroom.hand_ins import project_at
from polystack.course.classroom.names import Roll
from polystack.course.copies.moves import Openings, games_alike, openings_of_agents, openings_of_entry
from polystack.course.copies.sources import Code
from polystack.course.handout.starter_programs import starter_programs
from polystack.course.rounds import Round
from polystack.errors import InputError
from polystack.export.entry import entry_for
from polystack.export.languages import ExportLanguage
from polystack.export.source import source_code
from polystack.game.rules import Rules
from polystack.translation import ENGLISH

EXPORT = "export"

_KNOWN_AGENTS = (Starter, general_agent, strongest_agent)
_FEWEST_RUNS = 70  # that two entries must share. They come to four lines or so.
_LEAST_SHARE = 0.6  # of the shorter entry's own runs, or of an export's
_LARGEST_RING = 4  # Code that more pupils have than this, and than a third of the class, counts as given out.


@dataclass(eq=False)
class Submitted:
    round: str
    pupil: str
    code: Code
    openings: Openings
    origin: str | None = None  # STARTER or EXPORT
    plays_as: str | None = None  # the agent whose moves gave the origin away, if its source did not
    own_runs: frozenset[int] = field(init=False)  # beyond what the class was given


class Likeness(NamedTuple):
    entry: Submitted
    other: Submitted  # of the same round, or of an earlier one
    games_alike: int
    shared_runs: frozenset[int]
    share: float  # of the shorter one's own runs

    @property
    def shares_source(self) -> bool:
        return len(self.shared_runs) >= _FEWEST_RUNS and self.share >= _LEAST_SHARE


class RoundFindings(NamedTuple):
    entries: list[Submitted]
    likenesses: list[Likeness]  # the most telling first
    have_common_code: list[str]  # the pupils who share code that counts as given out, though no starter has it

    def similar_to(self, entry: Submitted) -> list[str]:
        others = {each.other.pupil for each in self.likenesses if each.entry is entry}
        others |= {each.entry.pupil for each in self.likenesses if each.other is entry}
        return [entry.origin] if entry.origin else sorted(others)


def find_copies(rounds: list[Round], roll: Roll) -> dict[str, RoundFindings]:
    """By round. A starter or an export is told as such, and is compared with no one."""
    export_runs = _export_runs()
    earlier: list[Submitted] = []
    findings = {}
    for round_ in rounds:
        entries = _entries_of(round_, roll, export_runs)
        own = [entry for entry in entries if not entry.origin]
        starters = Code(starter_programs(round_.record.contest.variants[0], ENGLISH)).runs
        common = _common_runs(own) - starters
        for entry in own:
            entry.own_runs = entry.code.runs_beyond(starters | common)
        likenesses = sorted(_likenesses(own, earlier), key=lambda each: (each.shares_source, each.share), reverse=True)
        with_common = [entry.pupil for entry in own if len(entry.code.runs_beyond(starters) & common) >= _FEWEST_RUNS]
        findings[round_.name] = RoundFindings(entries, likenesses, with_common)
        earlier += own
    return findings


def _export_runs() -> list[frozenset[int]]:
    """For each language. Every export has the code of `greedy`'s."""
    entry = entry_for("greedy", Rules("tower"))
    endings = {ExportLanguage.CPP: "entry.cpp", ExportLanguage.PYTHON: "entry.py"}
    return [Code({name: source_code(entry, language)}).runs for language, name in endings.items()]


def _entries_of(round_: Round, roll: Roll, export_runs: list[frozenset[int]]) -> list[Submitted]:
    record = round_.record
    agents = [{rules.width: make(rules) for rules in record.contest.variants} for make in _KNOWN_AGENTS]
    known = {next(iter(each.values())).name: openings_of_agents(each, record) for each in agents}
    with Store(round_.results) as store:
        entries = [
            Submitted(round_.name, roll[name], _code_of(name, round_), openings_of_entry(name, record, store))
            for name in record.results
        ]
    for entry in entries:
        entry.plays_as = next((name for name, moves in known.items() if games_alike(entry.openings, moves)), None)
        if any(len(runs & entry.code.runs) >= _LEAST_SHARE * len(runs) for runs in export_runs):
            entry.origin = EXPORT
            entry.plays_as = None
        elif entry.plays_as:
            entry.origin = STARTER if entry.plays_as == STARTER else EXPORT
    return entries


def _code_of(name: str, round_: Round) -> Code:
    """The program that was graded comes first. Other programs beside it, and tests, are left out."""
    result = round_.record.results[name]
    with suppress(InputError):
        sources = project_at(round_.hand_ins[name].path).sources
        texts = {
            str(path): source.text
            for path, source in sorted(sources.items(), key=lambda each: each[1].handed_in_as != result.program)
            if source.handed_in_as == result.program or not (source.handed_in_as in result.drafts or is_side_work(path))
        }
        return Code(texts)
    return Code({})


def _common_runs(entries: list[Submitted]) -> frozenset[int]:
    counts = Counter(run for entry in entries for run in entry.code.runs)
    return frozenset(run for run, count in counts.items() if count > max(_LARGEST_RING, len(entries) / 3))


def _likenesses(entries: list[Submitted], earlier: list[Submitted]) -> Iterator[Likeness]:
    """Two pupils are told of once in a round: for their entries in it, or else for the latest earlier one that fits."""
    told = set()
    across = [(entry, other) for other in reversed(earlier) for entry in entries if entry.pupil != other.pupil]
    for entry, other in [*combinations(entries, 2), *across]:
        shared = entry.own_runs & other.own_runs
        share = len(shared) / max(1, min(len(entry.own_runs), len(other.own_runs)))
        alike = games_alike(entry.openings, other.openings) if entry.round == other.round else 0
        likeness = Likeness(entry, other, alike, shared, share)
        pair = frozenset([entry.pupil, other.pupil])
        if (alike or likeness.shares_source) and pair not in told:
            told.add(pair)
            yield likeness
