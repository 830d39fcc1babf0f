"""A review's figures in words. The page has its own, in two languages."""

from polystack.agents import pricing
from polystack.game.moves.forms import Placement
from polystack.text import phrase


def cost_of(loss: float, unit: str, fatal: bool = False) -> str:
    if fatal:
        return phrase("it ended the game, and another move would not have")
    if unit == pricing.RISK:
        return phrase("{figure} times as risky", figure=_figure(2 ** min(loss, 1000)))
    figure = _figure(loss)
    return {
        pricing.WASTE: phrase("{figure} cells more of expected waste", figure=figure),
        pricing.ATTACK: phrase("{figure} lines less of expected attack", figure=figure),
        pricing.WIN_CHANCE: phrase("{figure} percentage points less likely to win", figure=figure),
        pricing.POINTS: phrase("{figure} points less to be expected", figure=figure),
        pricing.SCORE: phrase("{figure} points less", figure=figure),
        pricing.RANK: phrase("{figure} places lower", figure=figure),
    }[unit]


def risks_of(played: float, best: float) -> str:
    return f"the risk of dying soon is {played:.2%}, against {best:.2%}"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if 100 <= number < 1e6 else f"{number:.3g}"


def spot_of(placement: Placement) -> str:
    spot = phrase("column {column:d}, {degrees:d} degrees", column=placement.column, degrees=placement.degrees)
    if placement.spin != "none":
        spot = (
            phrase("{spot}, mini spin", spot=spot)
            if placement.spin == "mini"
            else phrase("{spot}, full spin", spot=spot)
        )
    return phrase("hold, {spot}", spot=spot) if placement.hold else spot
