"""How a model searches when the rules show more than the current piece. No model is trained for that.

A model's value is the waste to expect from pieces that are not known. With more of them in sight, less of that waste
comes true, and a level skyline, which keeps the choices open, is worth more. So in the tower the value is scaled down
and roughness costs more. The numbers were chosen by play on the training seeds.
"""

from dataclasses import replace
from typing import NamedTuple

from polystack.agents.learned.model import Model, Stage
from polystack.game.rules import Rules
from polystack.kernels.core.layout import MAX_PLACEMENTS
from polystack.kernels.policies.beam import BeamLimits

_ALL = float(MAX_PLACEMENTS)


class _Tuning(NamedTuple):
    limits: BeamLimits
    value_weight: float = 1.0
    more_roughness_cost: float = 0.0


# By the least number of pieces in sight beside the current one, the held one included.
_EXACT_TOWER = {
    1: _Tuning(BeamLimits(8, 8, 2.0, _ALL, _ALL, averaged=6, averaged_margin=0.3)),
    2: _Tuning(BeamLimits(8, 12, 1.5, _ALL, _ALL)),
    3: _Tuning(BeamLimits(8, 12, 1.5, _ALL, _ALL), 0.7, 0.015),
    5: _Tuning(BeamLimits(8, 12, 1.5, _ALL, _ALL), 0.5, 0.03),
}
_NET_TOWER = {
    1: _Tuning(BeamLimits(8, 8, 0.5, 8.0, 5.0, averaged=3, averaged_margin=0.08), 0.8),
    2: _Tuning(BeamLimits(8, 12, 1.5, 8.0, 5.0), 0.7, 0.015),
    5: _Tuning(BeamLimits(8, 10, 1.0, 8.0, 5.0), 0.6, 0.05),
}
_CLEARING = {1: _Tuning(BeamLimits(8, 12, 4.0, 8.0, 8.0))}

_AHEAD_IN_THE_BAG = Stage(4, 2, 0.5)


def beam_for(model: Model, rules: Rules) -> tuple[Model, BeamLimits]:
    """The model as the beam should see it, and the beam's limits, for rules with a preview."""
    if rules.clears:
        return model, _CLEARING[1].limits
    tunings = _EXACT_TOWER if model.is_exact else _NET_TOWER
    tuning = tunings[max(least for least in tunings if least <= rules.preview + rules.hold)]
    model = replace(model, roughness_cost=model.roughness_cost + tuning.more_roughness_cost, early_cost=0.0)
    if model.is_exact:
        return replace(model, scale=model.scale * tuning.value_weight), tuning.limits
    return replace(model, output=model.output * tuning.value_weight), tuning.limits


def stages_for_a_bag(model: Model) -> list[Stage]:
    """Only a look ahead knows what is left in the bag, so there always is one."""
    return model.stages if len(model.stages) > 1 else [*model.stages, _AHEAD_IN_THE_BAG]
