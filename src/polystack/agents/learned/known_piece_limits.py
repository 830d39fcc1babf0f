"""How a model searches when the rules show more than the current piece. No model is trained for that.

The numbers were chosen by play, on other seeds than the benchmarks use.
"""

from dataclasses import replace

from polystack.agents.learned.model import Model, Stage, has_usual_pieces
from polystack.game.rules import Rules
from polystack.kernels.core.layout import MAX_PLACEMENTS
from polystack.kernels.policies.beam import BeamLimits

_ALL = float(MAX_PLACEMENTS)  # a table is quick enough to value every placement
_BAG_MATTERS_MOST = 7  # up to this width, a net's usual margins would drop moves that the bag makes good
_LEAST_BAG_MARGINS = 1.2, 0.5, 0.0  # where rows clear, by the pieces ahead; a net's own may be too narrow for a bag
_WASTE_IS_COMMON = 8  # up to this width, it often pays to waste a cell or two so that the next piece fits

_TABLE_WITH_ONE_PIECE = BeamLimits(8, 8, 2.0, _ALL, _ALL, averaged=6, averaged_margin=0.3)
_TABLE = BeamLimits(8, 12, 2.0, _ALL, _ALL)
_NET_WITH_ONE_PIECE = BeamLimits(10, 8, 0.7, 10.0, 6.0, averaged=5, averaged_margin=0.15)
_NARROW_NET_WITH_ONE_PIECE = BeamLimits(10, 8, 3.0, 10.0, 6.0, averaged=12, averaged_margin=0.6)
_NET = BeamLimits(8, 12, 1.5, 8.0, 5.0)
_CLEARING = BeamLimits(8, 12, 4.0, 8.0, 8.0, averaged=4, averaged_margin=1.2)


def beam_for(model: Model, rules: Rules) -> tuple[Model, BeamLimits]:
    """The model as the beam should see it, and the beam's limits, for rules with a preview."""
    if model.height:
        in_danger = model.stages[1].threshold if len(model.stages) > 1 else 0.0
        return model, _CLEARING._replace(threshold=in_danger, window=model.height)
    model = replace(model, early_cost=0.0)
    if has_wide_beam(model, rules):
        return _reweighed(model, 0.9, 0.005), _NARROW_NET_WITH_ONE_PIECE
    if rules.preview == 1 and not rules.hold:
        if model.is_exact:
            return model, _TABLE_WITH_ONE_PIECE
        return (_reweighed(model, 0.8, 0.0) if has_usual_pieces(rules) else model), _NET_WITH_ONE_PIECE
    return (_reweighed(model, 0.55, 0.04) if _hardly_wastes(rules) else model), (_TABLE if model.is_exact else _NET)


def has_wide_beam(model: Model, rules: Rules) -> bool:
    """Whether a net plays a narrow tower with one piece in sight. There the usual margins would drop the best moves."""
    is_narrow_net = not model.height and not model.is_exact and rules.width <= _WASTE_IS_COMMON
    return is_narrow_net and rules.preview == 1 and not rules.hold and has_usual_pieces(rules)


def _hardly_wastes(rules: Rules) -> bool:
    """Whether so much is in sight that the height is mostly the skyline's roughness. A hold is worth three pieces."""
    return has_usual_pieces(rules) and rules.width >= 6 and rules.width + rules.preview + 3 * rules.hold >= 14


def _reweighed(model: Model, value_weight: float, more_roughness_cost: float) -> Model:
    """A value is the waste to expect from unknown pieces, and with some in sight, less of it comes true.

    Where much waste is left, this does harm: the agent puts it off for ever, and leaves a column empty.
    """
    model = replace(model, roughness_cost=model.roughness_cost + more_roughness_cost)
    if model.is_exact:
        return replace(model, scale=model.scale * value_weight)
    return replace(model, output=model.output * value_weight)


def stages_for_a_bag(model: Model) -> list[Stage]:
    """Only looking ahead tells a model what is left in the bag, so one that does not is made to."""
    screen, *ahead = model.stages
    is_narrow_net = not model.height and len(ahead) == 2 and model.widths[-1] <= _BAG_MATTERS_MOST
    if model.is_exact or is_narrow_net:
        return [screen, Stage(4, 2, 1.0), Stage(3, 2, 0.3)]
    if model.height and ahead and ahead[0].breadth == 1:
        return [screen, Stage(5, 2, 1.2, ahead[0].threshold)]  # in danger
    if model.height and len(ahead) > 1:
        margins = zip(ahead, _LEAST_BAG_MARGINS, strict=False)
        return [screen, *(stage._replace(margin=max(stage.margin, least)) for stage, least in margins)]
    return model.stages
