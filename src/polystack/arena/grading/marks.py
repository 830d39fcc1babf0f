"""A place and points for every entrant, whether it played or not. Each width weighs the same."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from polystack.arena.grading.points import PLACE, SKILL, Marking
from polystack.arena.grading.skill import ENOUGH, Anchors, Skill, skill_of
from polystack.game.families.guideline.versus import VersusScoring
from polystack.game.figures import is_fault
from polystack.game.rules import Rules
from polystack.game.scoring import lines_per_piece
from polystack.kernels.core.layout import Array
from polystack.text import listed, phrase

_DECIMALS = 9  # Results are rounded to these, since equal means of different scores may differ in their last bits.
_MEAN_NAMES = {
    VersusScoring.name: "share of points",
    "height": phrase("mean height"),
    "lines": phrase("mean lines"),
    "score": phrase("mean score"),
    "attack": phrase("mean attack"),
}


class WidthMark(NamedTuple):
    width: int
    score: float  # the mean, within the cap
    best_score: float  # of all the entrants that are marked
    ratio: float  # the smaller of those two over the larger
    share: float  # of full marks; under the rule `place`, what the place goes by
    skill: Skill | None = None  # under the rule of that name


class Mark(NamedTuple):
    agent: str
    place: int | None  # None for one that could not play
    points: float
    by_width: list[WidthMark]
    is_corrected: bool = False  # whether a teacher has changed the points

    @property
    def score(self) -> float | None:
        return fmean(each.score for each in self.by_width) if self.by_width else None


def mean_name(score: str) -> str:
    return _MEAN_NAMES.get(score, f"mean {score}")


def mark_all(
    games: Mapping[str, Sequence[Array]],
    unplayed: Iterable[str],
    variants: Sequence[Rules],
    marking: Marking,
    anchors: Mapping[int, Anchors],
) -> list[Mark]:
    """Best first. `games` has each entrant's records at each width, and `anchors` are by width, for the rule `skill`."""
    at_widths = [
        _mark_width({name: played[index] for name, played in games.items()}, rules, variants, marking, anchors)
        for index, rules in enumerate(variants)
    ]
    by_width = {name: [marks[name] for marks in at_widths] for name in games}
    merits = {name: _merit(marks) for name, marks in by_width.items()}
    absent = [Mark(name, None, 0.0, []) for name in unplayed]
    entrants = len(games) + len(absent)
    marks = []
    for name in sorted(sorted(games), key=merits.__getitem__, reverse=True):
        place = 1 + sum(other > merits[name] for other in merits.values())
        share = fmean(each.share for each in by_width[name])
        if marking.rule == PLACE:
            share = (entrants + 1 - place) / entrants * fmean(map(_has_a_sound_game, games[name]))
        marks.append(Mark(name, place, round(marking.full_marks * share, 1), by_width[name]))
    return marks + absent


def _mark_width(
    games: Mapping[str, Array],
    rules: Rules,
    variants: Sequence[Rules],
    marking: Marking,
    anchors: Mapping[int, Anchors],
) -> dict[str, WidthMark]:
    scoring = rules.scoring
    scale = marking.scales_for([each.width for each in variants]).get(rules.width)
    scores = {name: float(scoring.within_limit(records, rules).mean()) for name, records in games.items()}
    best = max(scores.values(), key=lambda score: scoring.sign * score, default=0.0)
    marks = {}
    for name, score in scores.items():
        ratio = min(score, best) / max(score, best) if max(score, best) else 0.0
        share = scale.share(score) if scale else ratio
        skill = skill_of(games[name], rules, anchors[rules.width]) if marking.rule == SKILL else None
        if skill:
            bottom = marking.starter_marks / marking.full_marks
            share = skill.sound_share * (bottom + (1 - bottom) * skill.level)
        marks[name] = WidthMark(
            rules.width, score, best, ratio, share if _has_a_sound_game(games[name]) else 0.0, skill
        )
    return marks


def _has_a_sound_game(records: Array) -> bool:
    return not is_fault(records["end"]).all()


def _merit(marks: list[WidthMark]) -> tuple[float, float]:
    """The ratio sets apart those that are beyond the same end of a scale."""
    return round(fmean(each.share for each in marks), _DECIMALS), round(fmean(each.ratio for each in marks), _DECIMALS)


def describe_marking(marking: Marking, variants: Sequence[Rules], anchors: Mapping[int, Anchors]) -> str:
    """All that is needed to work out the points from the figures beside them."""
    rules = variants[0]
    scoring = rules.scoring
    if marking.rule == SKILL:
        text = _describe_skill(marking, scoring.skill_name, anchors)
    else:
        text = marking.describe(mean_name(scoring.name), scoring.sign, [each.width for each in variants])
    if scoring.is_cut_by_limit and rules.max_pieces:
        most = "/".join(f"{rules.max_pieces * lines_per_piece(each):,.10g}" for each in variants)
        text += (
            f" For marks, only the lines within the first {rules.max_pieces:,} pieces count, "
            f"and a game that lasts so long counts as {most} lines."
        )
    return text


def _describe_skill(marking: Marking, measure: str, anchors: Mapping[int, Anchors]) -> str:
    ends = [f"{each.starter:,.2f} to {each.best:,.2f} at width {width}" for width, each in anchors.items()]
    return (
        f"Points rise from {marking.starter_marks:g} at the starter's {measure} to {marking.full_marks:g} at {ENOUGH:.0%} "
        f"of the way to best's ({listed(ends)}), evenly in log(1 + {measure}). A typical result is a geometric mean. "
        "A game with a fault earns nothing, and each width weighs the same."
    )
