"""The report's charts, as SVG whose labels stay text."""

import io
import math
import warnings
from collections.abc import Mapping

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from polystack.arena.comparing.ranking import Standing
from polystack.arena.grading.marks import mean_name
from polystack.game.figures import LIMIT
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array

_STYLE: dict = {  # type: ignore[type-arg]
    "svg.fonttype": "none",
    "svg.hashsalt": "polystack",
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}
_DASHES = ("-", "--", ":", "-.")
_WIDTH = 9.0  # inches
_LONGEST_LABEL = 32
_CURVE_POINTS = 400


def interval_chart(ranking: list[Standing], score: str, colours: Mapping[str, int]) -> str:
    """`colours` numbers the agents, so that each looks the same in every chart."""
    with matplotlib.rc_context(_STYLE):
        axes = Figure((_WIDTH, 0.8 + 0.28 * len(ranking))).subplots()
        in_scale = _in_scale(
            {standing.agent: standing.mean for standing in ranking}, {row.agent for row in ranking if row.faults}
        )
        for place, standing in enumerate(ranking):
            colour = f"C{colours[standing.agent] % 10}"
            bounded = math.isfinite(standing.high)
            if standing.agent not in in_scale:
                label = f"{standing.mean:,.0f} with its faults, off the scale"
                axes.text(
                    0.99, place, label, color=colour, ha="right", va="center", transform=axes.get_yaxis_transform()
                )
                continue
            ends = [standing.low, standing.high] if bounded else [standing.mean] * 2
            axes.plot(ends, [place] * 2, "|-", color=colour)
            axes.plot(
                standing.mean, place, ">" if standing.lower_bound else "o", color=colour, markersize=4 if bounded else 8
            )
        axes.set_yticks(range(len(ranking)), [_short(standing.agent) for standing in ranking])
        axes.set_ylim(len(ranking) - 0.5, -0.5)
        _scale(axes, list(in_scale.values()), f"{mean_name(score)}, with 95% intervals")
        return _svg(axes)


def _in_scale(scores: dict[str, float], faulty: set[str]) -> dict[str, float]:
    """The scores, without those of agents whose penalty for faults would squeeze all the others into a corner."""
    sound = [score for name, score in scores.items() if name not in faulty]
    if not sound:
        return scores
    reach = max(sound) + (max(sound) - min(sound))
    return {name: score for name, score in scores.items() if score <= reach}


def curve_chart(games: Mapping[str, Array], rules: Rules, colours: Mapping[str, int]) -> str:
    """The share of games that outlive each piece, or of towers that are no taller than each height."""
    curve, across, up = _CURVES[rules.scoring.chart]
    with matplotlib.rc_context(_STYLE):
        axes = Figure((_WIDTH, max(4.0, 0.8 + 0.19 * len(games)))).subplots()
        middles = {}
        for name, played in games.items():
            if found := curve(played):
                steps, shares, middles[name] = found
                style = _DASHES[colours[name] // 10 % len(_DASHES)]
                axes.step(steps, shares, where="post", color=f"C{colours[name] % 10}", linestyle=style)
        names = list(map(_short, middles))
        axes.legend(axes.lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=8)
        axes.set(ylim=(-0.02, 1.02), ylabel=up)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _scale(axes, list(middles.values()), across)
        return _svg(axes)


_Curve = tuple[list[float], list[float], float]  # the steps, the share at each, and the median


def _steps_among(values: Array) -> Array:
    return np.unique(np.quantile(values, np.linspace(0, 1, _CURVE_POINTS), method="lower"))


def _survival_curve(played: Array) -> _Curve:
    """All censoring comes at the cap, so up to there this is the Kaplan-Meier curve."""
    steps = _steps_among(played["pieces"])
    deaths = np.searchsorted(np.sort(played["pieces"][played["end"] != LIMIT]), steps, "right")
    return [0, *steps], [1, *(1 - deaths / len(played))], float(np.median(played["pieces"]))


def _height_curve(played: Array) -> _Curve | None:
    """A fault finishes no tower."""
    if not len(heights := np.sort(played["height"][played["end"] == LIMIT])):
        return None
    steps = _steps_among(heights)
    return [steps[0], *steps], [0, *(np.searchsorted(heights, steps, "right") / len(played))], float(np.median(heights))


# By their titles: each curve, and what its two axes show.
_CURVES = {
    "Survival": (_survival_curve, "pieces", "games still going"),
    "Heights": (_height_curve, "height", "games finished at most this tall"),
}


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL // 2 - 1]}…{name[-_LONGEST_LABEL // 2 :]}"


def _scale(axes: Axes, values: list[float], label: str) -> None:
    """A logarithmic axis where the agents are far apart. It is straight near 0, which a score can be."""
    if values and max(values) > 20 * max(min(values), 1):
        axes.set_xscale("symlog", linthresh=1, linscale=0.3)
        axes.set_xlim(left=max(axes.get_xlim()[0], -0.3))
        axes.xaxis.set_minor_locator(LogLocator(subs=range(2, 10)))
        axes.xaxis.set_minor_formatter(NullFormatter())
        label += " (logarithmic)"
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.set_xlabel(label)


def _svg(axes: Axes) -> str:
    text = io.StringIO()
    figure = axes.figure
    assert isinstance(figure, Figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # the browser draws the text
        figure.savefig(
            text, format="svg", bbox_inches="tight", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    return text.getvalue()[text.getvalue().index("<svg") :]
