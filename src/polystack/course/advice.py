"""What a pupil might try next. `pages/advice.html` has the words for each step."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from polystack.arena.comparing.work import Played
from polystack.arena.grading.marks import Mark
from polystack.game.figures import is_fault
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

_BEGINNER = 0.15  # on the scale of skill, which goes from 0 to 1
_MIDDLING = 0.6
_AT_THE_TOP = 0.97
_FAR_BEHIND = 0.15  # of the weakest width, below the mean of all
_CLEARLY_MORE = 1.25  # times the rival's figure


class Advice(NamedTuple):
    steps: list[str]  # the most useful first
    weakest_width: int | None  # if one is far behind the others


class _Gaps(NamedTuple):
    """The two parts of a tower's excess, in rows."""

    covered: float
    open: float  # above the lower columns


def advice_for(mark: Mark, played: Played) -> Advice:
    skills = {each.width: each.skill for each in mark.by_width if each.skill}
    levels = {width: skill.level for width, skill in skills.items() if skill.typical is not None}
    if not levels:
        return Advice(["make it play"], None)
    steps = ["mend the faults"] if any(skill.sound_share < 1 for skill in skills.values()) else []
    level = fmean(levels.values())
    weakest = min(levels, key=levels.__getitem__)
    at_weakest = [(entry, records) for entry, records in played if entry.rules.width == weakest]
    rules, own = next((entry.rules, records) for entry, records in at_weakest if entry.name == mark.agent)
    rival = next(records for entry, records in at_weakest if entry.entrant.source.is_built_in)
    steps += ["at the top"] if level >= _AT_THE_TOP else _ideas(level, rules, own, rival)
    return Advice(steps, weakest if levels[weakest] < level - _FAR_BEHIND else None)


def _ideas(level: float, rules: Rules, own: Array, rival: Array) -> list[str]:
    if "excess" in rules.scoring.figures:
        first = _for_less_excess(_gaps_in(own, rules), _gaps_in(rival, rules))
    else:
        first = "smooth the surface" if level < _MIDDLING else "look ahead"
    if level < _BEGINNER and first != "fill the wells":
        return ["count covered cells"]
    more = ["clear several rows"] if rules.scoring.name in ("score", "attack") else []
    return [first, *more, *(["use the preview"] if rules.preview else [])]


def _for_less_excess(own: _Gaps, rival: _Gaps) -> str:
    if own.open > own.covered and own.open > _CLEARLY_MORE * rival.open + 1:
        return "fill the wells"
    if own.covered > _CLEARLY_MORE * rival.covered:
        return "smooth the surface"
    return "tune the weights" if sum(own) > sum(rival) else "look ahead"


def _gaps_in(games: Array, rules: Rules) -> _Gaps:
    sound = games[~is_fault(games["end"])]
    covered = float(np.mean(sound["holes"])) / rules.width
    return _Gaps(covered, float(np.mean(rules.scoring.skill_of(sound, rules))) - covered)
