"""Marking one round. It is a comparison under the rule `skill`, with the course's own feedback pages."""

import datetime
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from polystack.agents.external.processes.limits import Limits
from polystack.agents.external.submissions.languages import LANGUAGES
from polystack.agents.sources.lookup import source_of
from polystack.arena.comparing.entrants import Entrant, handed_in
from polystack.arena.comparing.plan import GivenOptions
from polystack.arena.comparing.work import Played
from polystack.arena.grading.marks import Mark
from polystack.arena.reporting.comparison import Comparison
from polystack.arena.reporting.conclusion import conclude
from polystack.arena.reporting.feedback import PageStyle
from polystack.arena.reporting.outputs import write_outputs
from polystack.arena.reporting.results_folder import MARKS, REPORT, ResultsFolder
from polystack.arena.run import Progress, games_of, opening
from polystack.course.advice import Advice, advice_for
from polystack.course.classroom.corrections import Correction, corrected
from polystack.course.folder import stamp_of
from polystack.course.record import Result
from polystack.course.rounds import Round
from polystack.course.task import Task


@dataclass(frozen=True)
class RunOptions:
    """What the command was told. No mark depends on it, but for the faults that are tried again."""

    workers: int | None = None
    sandbox: bool | None = None
    retry_faults: bool = False


class EarlierMark(NamedTuple):
    round: str
    points: float  # before any correction, which is not the program's doing
    by_width: dict[int, float]


class Personal(NamedTuple):
    """What the course knows of a submission's author."""

    pupil: str
    nickname: str | None
    corrections: list[Correction]
    earlier: EarlierMark | None  # from the last round in which this pupil handed something in


class FeedbackExtra(NamedTuple):
    task: Task
    round: str
    personal: Personal
    own_points: float  # before any correction
    replaced: Result | None  # the pupil's previous submission in this round
    advice: Advice


def mark_round(
    round_: Round, task: Task, personal: Mapping[str, Personal], options: RunOptions, progress: Progress
) -> None:
    """Bring the round's record and its files up to date. If nothing has changed, nothing is built or written."""
    record = round_.record
    paths = {name: ascii(each.path.relative_to(round_.folder).as_posix()) for name, each in round_.hand_ins.items()}
    tools = [(language.flags, language.is_installed) for language in LANGUAGES]
    shown = (round_.name, task.marking, task.grades, task.language, task.title, personal)
    stamp = stamp_of(record.contest, record.digests, paths, tools, shown)
    files = [REPORT, MARKS, *(result.page for result in record.results.values())]
    if stamp == record.stamp and not options.retry_faults and all((round_.results / each).exists() for each in files):
        return
    with opening(_given(round_, task, options), _entrants(round_), options.workers, None, options.retry_faults) as run:
        record.stamp = ""
        run.store.remember(record.to_remember())
        run.play(progress)
        played = games_of(run.field, run.store)
        comparison = conclude(run.field, played, run.store, is_interim=False)
        extras = {mark.agent: _extra(mark, round_, task, personal[mark.agent], played) for mark in comparison.marks}
        final = replace(comparison, marks=[_corrected(mark, personal[mark.agent]) for mark in comparison.marks])
        folder = ResultsFolder(round_.results, run.store.ledger)
        pages = write_outputs(
            folder, run.store, final, played, PageStyle("course/pages/feedback.html", task.words, extras)
        )
        record.results = {mark.agent: _result(mark, round_, comparison, played, pages) for mark in comparison.marks}
        record.stamp = stamp
        record.is_graded = True
        run.store.remember(record.to_remember())


def _given(round_: Round, task: Task, options: RunOptions) -> GivenOptions:
    contest = round_.record.contest
    return GivenOptions(
        rules=contest.variants[0],
        limits=Limits(**contest.limits, sandbox=options.sandbox),
        folder=round_.results,
        widths=contest.widths,
        games=contest.games,
        seed=round_.record.seed,
        sequence=None,
        marking=asdict(task.marking),
        usual_marking=task.marking,
    )


def _entrants(round_: Round) -> list[Entrant]:
    """The usual rival plays too, as a yardstick for the advice. A pupil's name comes from a file's, so it has no slash."""
    rules = round_.record.contest.variants[0]
    rival = rules.family.rival(rules)
    pupils = [handed_in(name, hand_in.path, round_.folder) for name, hand_in in round_.hand_ins.items()]
    return [*pupils, Entrant(f"polystack/{rival}", source_of(rival))]


def _extra(mark: Mark, round_: Round, task: Task, personal: Personal, played: Played) -> FeedbackExtra:
    earlier = (each.result for each in reversed(round_.record.replaced) if each.name == mark.agent and each.result)
    return FeedbackExtra(task, round_.name, personal, mark.points, next(earlier, None), advice_for(mark, played))


def _corrected(mark: Mark, personal: Personal) -> Mark:
    return mark._replace(points=corrected(mark.points, personal.corrections), is_corrected=bool(personal.corrections))


def _result(mark: Mark, round_: Round, comparison: Comparison, played: Played, pages: dict[str, str]) -> Result:
    name = mark.agent
    graded = next((entry.agent.graded for entry, _ in played if entry.name == name and entry.agent), None)
    faults = (fault.message for fault in comparison.first_faults if fault.agent == name)
    before = round_.record.results.get(name)
    return Result(
        points=mark.points,
        by_width={each.width: round(comparison.marking.full_marks * each.share, 1) for each in mark.by_width},
        file=comparison.files[name].name,
        page=pages[name],
        problem=(comparison.unplayed.get(name) or next(faults, "")).partition("\n")[0],
        program=graded.name if graded else None,
        drafts=list(graded.others) if graded else [],
        graded_on=before.graded_on if before else datetime.date.today().isoformat(),
    )
