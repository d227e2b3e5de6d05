"""What a sweep looks for, such as `length=30` or `fair`."""

from __future__ import annotations

import math
import re
from typing import Literal

from attrs import frozen

from ruledsl.diagnostics import RuledslError, listed, suggest
from ruledsl.lab.measures import measures, seat_advantage
from ruledsl.lab.wording import Scale
from ruledsl.machine.program import Program
from ruledsl.sim.estimates import Estimate
from ruledsl.sim.tally import Tally
from ruledsl.syntax.lines import fold_name

Verdict = Literal["met", "unclear", "missed"]

SEAT_ADVANTAGE = "seat_advantage"
FAIR = 0.02
"""Seats are fair when no side's share of the games that were won is further than this from the mean."""
NEAR_RATE = 0.02
NEAR_MEAN = 0.05
"""`=` allows this share of a mean either way, and `NEAR_RATE` for a rate."""

_NUMBER = r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15})%?"
_GOAL = re.compile(rf"([\w.]+)(<=?|>=?|=)({_NUMBER})(?:\.\.({_NUMBER}))?")
_SHORT_NAMES = {"win_rate": "win_rate_1", "unfinished": "unfinished_rate", "draws": "draw_rate"}


def is_borderline(advantage: Estimate) -> bool:
    """Whether a seat's advantage may lie on either side of what is fair."""
    return advantage.low <= FAIR < advantage.high


@frozen
class Goal:
    text: str
    measure: str
    is_rate: bool
    low: float
    high: float

    @property
    def scale(self) -> Scale:
        return "share" if self.is_rate else "number"

    def of(self, program: Program, tally: Tally, among: int = 1) -> Estimate | None:
        if self.measure == SEAT_ADVANTAGE:
            return seat_advantage(program, tally, among)
        measure = measures(program).get(self.measure)
        return None if measure is None else measure.of(tally, among)

    def verdict(self, estimate: Estimate | None) -> Verdict:
        """Met or missed only if the whole interval says so."""
        if estimate is None or estimate.high < self.low or estimate.low > self.high:
            return "missed"
        return "met" if self.low <= estimate.low and estimate.high <= self.high else "unclear"

    def distance(self, estimate: Estimate | None) -> float:
        """1 on the edge of the goal, less inside it and more outside, so that unlike goals can be weighed."""
        if estimate is None:
            return math.inf
        if math.isfinite(self.low) and math.isfinite(self.high) and self.low < self.high:
            return abs(2 * estimate.value - self.low - self.high) / (self.high - self.low)
        edge = self.low if math.isfinite(self.low) else self.high
        past = max(self.low - estimate.value, estimate.value - self.high)
        return max(0.0, 1 + past / _leeway(edge, self.is_rate))


def parse(text: str, program: Program) -> Goal:
    compact = "".join(text.split())
    if compact.lower() == "fair":
        return Goal("fair", SEAT_ADVANTAGE, True, -math.inf, FAIR)
    found = _GOAL.fullmatch(compact)
    if found is None or (found[4] and found[2] != "="):
        raise RuledslError(
            f"'{text}' is not a goal. Goals look like: fair, length=30, length=25..35, 'draw_rate<5%'"
        )
    name, is_rate = _measure(fold_name(found[1]), program)
    first, last = (_number(each, name, is_rate) for each in (found[3], found[4] or found[3]))
    if first > last:
        raise RuledslError(f"the goal '{text}' runs backwards: put the lower end first")
    if found[2] != "=":
        low, high = (-math.inf, last) if "<" in found[2] else (first, math.inf)
    else:
        leeway = 0 if found[4] else _leeway(first, is_rate)
        low, high = first - leeway, last + leeway
    return Goal(compact, name, is_rate, low, high)


def _leeway(value: float, is_rate: bool) -> float:
    return NEAR_RATE if is_rate else NEAR_MEAN * (abs(value) or 1)


def _measure(word: str, program: Program) -> tuple[str, bool]:
    known = {SEAT_ADVANTAGE: True} | {name: measure.is_rate for name, measure in measures(program).items()}
    for name in (word, f"metrics.{word}", _SHORT_NAMES.get(word)):
        if name in known:
            return name, known[name]
    names = [name.removeprefix("metrics.") for name in known]
    hint = suggest(word, names) or f"The measures of this game are {listed(names, 'and')}."
    raise RuledslError(f"there is no measure called '{word}'. {hint}")


def _number(text: str, name: str, is_rate: bool) -> float:
    number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    if is_rate and not 0 <= number <= 1:
        raise RuledslError(f"{name} is a share, from 0 to 1 or from 0% to 100%, and {text} is not")
    return number
