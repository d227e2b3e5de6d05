"""Figures as words, with as many decimal places as their intervals justify."""

from __future__ import annotations

import math
from typing import Literal

from ruledsl.diagnostics import counted
from ruledsl.sim.estimates import Estimate

Scale = Literal["share", "points", "number", "change"]
"""`points` is a difference between shares, and `change` one between numbers."""


def value(estimate: Estimate | None, scale: Scale) -> str:
    if estimate is None:
        return "-"
    return _number(estimate.value, estimate, scale) + " points" * (scale == "points")


def interval(estimate: Estimate | None, scale: Scale) -> str:
    if estimate is None or not estimate.bounded:
        return "too few games" if estimate else ""
    if estimate.low == estimate.high:
        return "never varied"
    return f"{_number(estimate.low, estimate, scale)} to {_number(estimate.high, estimate, scale)}"


def figure(estimate: Estimate | None, scale: Scale, unit: str = "") -> str:
    """`52.0% (51.0% to 53.0%)`, or `31.6 turns (31.4 to 31.7)`."""
    if estimate is None:
        return "-"
    return f"{value(estimate, scale)}{' ' * bool(unit)}{unit} ({interval(estimate, scale)})"


def brief(estimate: Estimate | None, scale: Scale) -> str:
    """`52.0% ±1.0`, by the further end of the interval."""
    if estimate is None or not estimate.bounded:
        return value(estimate, scale)
    margin = max(estimate.high - estimate.value, estimate.value - estimate.low)
    return f"{value(estimate, scale)} ±{_number(margin, estimate, scale).strip('+%')}"


def every(number: int, noun: str) -> str:
    return f"the only {noun}" if number == 1 else f"all {counted(number, noun)}"


def _number(number: float, estimate: Estimate, scale: Scale) -> str:
    factor = 100 if scale in ("share", "points") else 1
    width = (estimate.high - estimate.low) * factor
    places = max(0, min(4, math.ceil(-math.log10(width / 6)))) if 0 < width < math.inf else 1
    if factor == 100 and width > 0:
        places = min(places, 2)
    # An end of a clear interval must not be rounded to 0.
    nearest = min(abs(estimate.low), abs(estimate.high)) * factor
    while scale in ("points", "change") and estimate.clear and places < 4 and not round(nearest, places):
        places += 1
    shown = round(number * factor, places) + 0.0
    sign = "+" if scale in ("points", "change") and shown > 0 else ""
    return f"{sign}{shown:,.{places}f}{'%' * (scale == 'share')}"
