"""What a series of games comes to."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from polystack.arena.running.driver import Results
from polystack.arena.running.series import Series
from polystack.game.figures import ENDS, LIMIT, OVERFLOW, UNFINISHED
from polystack.game.rules import most_rows_cleared
from polystack.game.situation import FRAMES_A_SECOND


class Summary(NamedTuple):
    """The mean score with its 95% interval. Where games were cut short, only `at_least` is known."""

    score: str  # the name of the score
    games: int  # finished without a fault; in versus, with one too
    faults: int
    cut: int = 0  # games that the piece limit stopped while they were still clearing lines
    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    at_least: float = math.nan

    def to_json(self) -> dict[str, Any]:
        values = self._asdict().items()
        return {key: None if isinstance(value, float) and not math.isfinite(value) else value for key, value in values}


def summary_of(series: Series) -> Summary:
    ends = series.results.games["end"]
    scoring = series.rules.scoring
    counted = ends != UNFINISHED if series.opponent else np.isin(ends, (LIMIT, OVERFLOW))  # a fault is a lost game
    scores = scoring.of_records(series.results.games, series.rules)[counted]
    summary = Summary(scoring.name, len(scores), len(series.results.faults))
    if scoring.is_cut_by_limit and (cut := int(np.count_nonzero(ends == LIMIT))):
        return summary._replace(cut=cut, at_least=float(scores.mean()))
    if len(scores) < 2 or series.sequence is not None:  # games on one sequence tell nothing of any other
        return summary._replace(mean=float(scores.mean())) if len(scores) else summary
    from polystack.arena.statistics import mean_interval, share_interval  # SciPy is slow to import

    return summary._replace(**(share_interval if series.opponent else mean_interval)(scores)._asdict())


def game_records(series: Series, finished: bool = True) -> Iterator[dict[str, Any]]:
    """The games as `--json` shows them: those that ended, or else those that were begun and interrupted."""
    games = series.results.games
    width = series.rules.width
    scoring = series.rules.scoring
    most_rows = most_rows_cleared(series.rules)
    scores = scoring.of_records(games, series.rules)
    is_over = games["end"] != UNFINISHED
    for index in np.flatnonzero(is_over if finished else ~is_over & (games["pieces"] > 0)):
        seed, pieces, lines, height, cells, holes, end, attack, _, garbage, frames, clears, *_ = games[index].item()
        record = {"seed": seed if series.sequence is None else None, "width": width, "pieces": pieces}
        record |= {"lines": lines, "height": height, "end": ENDS[end] if finished else None}
        record |= {"score": scores[index].item(), "clears": clears[:most_rows].tolist()}
        extras = {
            "excess": round(height - cells / width, 6),
            "waste": holes,
            "attack": attack,
            "points": record["score"],
        }
        record |= {name: value for name, value in extras.items() if name in scoring.figures}
        record |= scoring.extras_in(games[index], series.rules)
        if seed in series.results.faults:
            record["message"] = series.results.faults[seed]
        if series.results.opponent and finished:
            record |= {"garbage_cleared": garbage, "seconds": round(frames / FRAMES_A_SECOND, 3)}
            record["opponent"] = _opponent_record(series.results.opponent, int(index))
        yield record


def _opponent_record(results: Results, index: int) -> dict[str, Any]:
    game = results.games[index]
    record = {name: int(game[name]) for name in ("pieces", "lines", "height", "attack", "garbage_cleared")} | {
        "end": ENDS[game["end"]]
    }
    return record | ({"message": results.faults[game["seed"]]} if game["seed"] in results.faults else {})


def pieces_per_second(runs: list[Series]) -> float:
    """The speed over the playing time, without start-up; 0 if too little was played to be timed."""
    seconds = sum(series.results.seconds for series in runs)
    return sum(int(series.results.games["pieces"].sum()) for series in runs) / seconds if seconds else 0.0
