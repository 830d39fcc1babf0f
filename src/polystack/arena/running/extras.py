"""The means of the figures that a scoring gives beside the score, such as the NES game's tetris rate."""

import math
from typing import Any, NamedTuple

import numpy as np

from polystack.game.figures import UNFINISHED
from polystack.game.rules import Rules
from polystack.game.scoring import Extra
from polystack.kernels.core.layout import Array


class ExtraMean(NamedTuple):
    """Over the games that have the figure. What too few games leave unknown is None."""

    extra: Extra
    games: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.mean is None:
            return ""
        form = self.extra.format
        has_interval = self.low is not None and self.high is not None and self.low < self.high
        return f"{self.mean:{form}}" + (f" ({self.low:{form}} to {self.high:{form}})" if has_interval else "")


def extra_means(games: Array, rules: Rules) -> list[ExtraMean]:
    """Of the games that have ended."""
    if not rules.scoring.extras:
        return []
    columns = rules.scoring.extras_of(games[games["end"] != UNFINISHED], rules)
    return [
        _mean(extra, values[~np.isnan(values)]) for extra, values in zip(rules.scoring.extras, columns, strict=True)
    ]


def _mean(extra: Extra, values: Array) -> ExtraMean:
    from polystack.arena.statistics import mean_interval  # SciPy is slow to import

    if not len(values):
        return ExtraMean(extra, 0)
    mean, low, high = (float(value) for value in mean_interval(values.astype(np.float64)))
    return ExtraMean(extra, len(values), mean, *((low, min(high, extra.most)) if math.isfinite(high) else ()))


def extras_to_json(means: list[ExtraMean]) -> dict[str, Any]:
    parts = {"": "mean", "_low": "low", "_high": "high", "_games": "games"}
    return {each.extra.key + ending: getattr(each, name) for each in means for ending, name in parts.items()}
