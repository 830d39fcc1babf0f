"""Models as they are before training: a rough linear guess, and a little noise for the hidden units to grow from."""

from dataclasses import replace

import numpy as np

from polystack.agents.learned.guideline_net import rows_by_family
from polystack.agents.learned.model import Model, Stage, outlines
from polystack.agents.linear.agent import PUBLISHED
from polystack.game.rules import Rules
from polystack.kernels.core.layout import UNIT_BLOCK, aligned_zeros
from polystack.kernels.policies.net_inputs import LEVELS

RISK_SCREENING = Stage(6, 6, 4.5)

_RISK_WEIGHTS = {name: weight / 4 for name, weight in PUBLISHED["dt10"].items()}
_TOWER_WEIGHTS = {
    "landing_height": -0.3,
    "waste": -2.0,
    "bumpiness": -0.3,
    "growth": -0.1,
    "flats": 0.1,
    "cliffs": -0.1,
}

_GAIN = 2.0  # the length of the vector of output weights
_NOISE = 0.03  # in a hidden unit's sum
_PENDING_GUESS = 0.125  # in unit 0, for a pending row: as much as for a row with a covered cell
_CENTRE = 0.3  # where hidden units start, inside their bend


def risk_model(
    rules: Rules, units: int = UNIT_BLOCK, widths: list[int] | None = None, sees_rows: bool = False
) -> Model:
    """The guess: a unit of log risk for each row of mean height, and some for holes, transitions and wells."""
    assert rules.height is not None
    model = Model(
        widths or [rules.width],
        rules.height,
        rules.letters,
        outlines(rules),
        _RISK_WEIGHTS,
        [RISK_SCREENING],
        scale=1 / 256 if rules.height <= 30 else 1 / 64,  # taller boards need room for larger sums
        sees_rows=sees_rows,
    )
    return _with_net(model, rules, units, [rules.height / LEVELS, 0.3, 0.1, 0.1, 0.05], bias=-1.0 - rules.height)


def tower_model(rules: Rules, widths: list[int], bound: int, roughness_cost: float, units: int) -> Model:
    """The guess: a tenth of a cell for each row from the mean height to the top."""
    model = Model(widths, None, rules.letters, outlines(rules), _TOWER_WEIGHTS, [Stage(10, 10, 6.0)])
    return _with_net(replace(model, bound=bound, roughness_cost=roughness_cost), rules, units, [0.1 / 8], bias=0.0)


def guideline_model(units: int) -> Model:
    """The guess, in unit 0: each row is bad, and each covered cell is worse."""
    rules = Rules("guideline")
    rows = rows_by_family(is_for_fights=False)
    table = aligned_zeros((sum(each.size for each in rows.values()), units), np.float32)
    table[:] = np.random.default_rng(0).normal(0, _NOISE / (5 * rules.width) ** 0.5, table.shape)
    table[rows["top"].ravel()] += _CENTRE
    for covered in range(rows["rows"].shape[1]):
        table[rows["rows"][:, covered].ravel(), 0] += 0.05 + 0.075 * covered
    output = np.append(np.resize([-1.0, 1.0], units) * _GAIN / units**0.5, 3.0).astype(np.float32)
    model = Model([rules.width], rules.height, rules.letters, outlines(rules), {}, [], table, output)
    return replace(model, is_guideline=True, scale=1 / 256)  # a tall board needs room for large sums


def fight_model(alone: Model, fights: str) -> Model:
    """It starts as `alone`, a trained net of attack. The guess for the further inputs, in unit 0: a pending row is bad."""
    rows = rows_by_family(is_for_fights=True)
    table = aligned_zeros((sum(each.size for each in rows.values()), alone.table.shape[1]), np.float32)
    table[: len(alone.table)] = alone.table * alone.scale
    table[rows["four_pending"], 0] = 4 * _PENDING_GUESS
    table[rows["pending"], 0] = np.arange(4)[:, None] * _PENDING_GUESS
    return replace(alone, table=table, output=alone.output.copy(), fights=fights)


def _with_net(model: Model, rules: Rules, units: int, ramps: list[float], bias: float) -> Model:
    """Unit 0 holds the guess: `ramps` for each level of the numbers that describe the whole board."""
    mirror = model.layout(rules).mirror
    starts = np.array([model.layout(rules.replace(width=width)).starts[-1] for width in model.widths])
    table = aligned_zeros((len(mirror), units), np.float32)
    output = np.append(np.resize([1.0, -1.0], units) * _GAIN / units**0.5, bias).astype(np.float32)
    table[:, 1:] = np.random.default_rng(0).normal(0, _NOISE / (4 * rules.width) ** 0.5, (len(table), units - 1))
    for start, ramp in zip(starts.T, ramps, strict=False):
        rows = start[:, None] + np.arange(LEVELS)
        table[rows, 0] = table[mirror[rows], 0] = np.arange(LEVELS) * ramp / (2 * output[0])
    rows = starts[:, :1] + np.arange(LEVELS)
    table[np.union1d(rows, mirror[rows])] += _CENTRE
    return replace(model, table=table, output=output)
