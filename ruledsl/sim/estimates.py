"""Figures with confidence intervals. The unit is always a whole game, or a block of whole games.

Turns and decisions within one game hang together, so counting them as a sample would overstate certainty.
`among` is how many intervals are read together: all then hold at once 95% of the time (Bonferroni).
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from ruledsl.sim.intervals import wilson

RISK = 0.05

Floats = NDArray[np.float64]


@frozen
class Estimate:
    """With too few games for an interval, its ends are infinite."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0

    @property
    def ci(self) -> list[float] | None:
        return [self.low, self.high] if self.bounded else None

    def within(self, low: float, high: float) -> Estimate:
        """For a figure that cannot lie outside these."""
        return Estimate(*(min(high, max(low, each)) for each in (self.value, self.low, self.high)))


def rate(hits: float, games: float, among: int = 1) -> Estimate:
    """Wilson's score interval."""
    if not games:
        return Estimate(0.0, 0.0, 1.0)
    return Estimate(hits / games, *wilson(hits, games, float(ndtri(1 - RISK / 2 / among))))


def rate_difference(first: tuple[int, int], second: tuple[int, int], among: int = 1) -> Estimate:
    """The second rate less the first, each as hits and games, from separate games (Newcombe's method)."""
    a, b = rate(*first, among), rate(*second, among)
    value = b.value - a.value
    below, above = (
        math.hypot(b.value - b.low, a.high - a.value),
        math.hypot(b.high - b.value, a.value - a.low),
    )
    return Estimate(value, value - below, value + above)


def around(value: float, variance: float, units: int, among: int = 1) -> Estimate:
    """Student's interval, given the variance of the figure itself."""
    if units < 2:
        return Estimate(value)
    margin = float(stdtrit(units - 1, 1 - RISK / 2 / among)) * math.sqrt(max(0.0, variance))
    return Estimate(value, value - margin, value + margin)


def mean(values: ArrayLike, among: int = 1) -> Estimate | None:
    """Of one value for each game."""
    totals = np.asarray(values, dtype=float)
    return ratio(totals, np.ones_like(totals), among)


def count(times: Sequence[int]) -> Estimate:
    """How often something happens in a game. What was never seen may still happen in a few games."""
    found = mean(times)
    if found is None or not any(times):
        return rate(0, len(times))
    return found.within(0, math.inf)


def ratio(totals: ArrayLike, counts: ArrayLike, among: int = 1) -> Estimate | None:
    """The mean of things that come several to a game, given each game's total and count. None without any."""
    parts = _influences(totals, counts)
    if parts is None:
        return None
    value, influences, units = parts
    return around(value, float(influences @ influences) * units / max(1, units - 1), units, among)


def share(hits: ArrayLike, chances: ArrayLike) -> Estimate | None:
    """A rate whose chances come several to a game: Wilson's interval on the effective sample size."""
    parts = _influences(hits, chances)
    if parts is None:
        return None
    value, influences, games = parts
    variance = float(influences @ influences) * games / max(1, games - 1)
    effective = min(value * (1 - value) / variance, float(np.sum(chances))) if variance > 1e-18 else games
    return rate(value * effective, effective)


def paired_difference(
    first: tuple[Sequence[float], Sequence[int]],
    second: tuple[Sequence[float], Sequence[int]],
    among: int = 1,
) -> Estimate | None:
    """The second ratio less the first, where both have the totals and counts of the same blocks of seeds.

    Rule sets that get the same dice often go alike, which narrows the interval; if they go opposite ways,
    it widens it. Two pseudo-games, which differ by +1 and -1, keep its width above 0 if no game differed.
    """
    a, b = _influences(*first), _influences(*second)
    if a is None or b is None:
        return None
    influences, units = b[1] - a[1], min(a[2], b[2])
    pseudo_games = 2 / min(sum(first[1]), sum(second[1])) ** 2
    return around(
        b[0] - a[0], float(influences @ influences) * units / max(1, units - 1) + pseudo_games, units, among
    )


def rough_difference(first: Estimate, second: Estimate, units: int, among: int = 1) -> Estimate:
    """The difference of two figures, from their intervals. It uses each longer arm, as one may be clipped."""
    arms = (max(each.high - each.value, each.value - each.low) for each in (first, second))
    variance = (math.hypot(*arms) / float(ndtri(1 - RISK / 2))) ** 2
    return around(second.value - first.value, variance, units, among)


def advantages(
    outcomes: Mapping[int, int], games: int, sides: Sequence[int], among: int = 1
) -> list[Estimate]:
    """Each side's win rate less the mean of all sides' rates. Outcomes and sides are masks of seats.

    The intervals hold together. Two sides make one comparison, as each mirrors the other.
    """
    among *= len(sides) if len(sides) > 2 else 1
    return [advantage(outcomes, games, side, sides, among) for side in sides]


def advantage(
    outcomes: Mapping[int, int], games: int, side: int, sides: Sequence[int], among: int = 1
) -> Estimate:
    """The same for one side that was picked beforehand."""
    edges = [
        (bool(winners & side) - sum(bool(winners & each) for each in sides) / len(sides), times)
        for winners, times in outcomes.items()
    ]
    # As if the sides had shared some more games evenly (Agresti and Coull), so that a few prove nothing.
    z = float(ndtri(1 - RISK / 2 / among))
    total, padded = sum(edge * times for edge, times in edges), games + z * z
    squares = sum(edge * edge * times for edge, times in edges) + z * z * (len(sides) - 1) / len(sides) ** 2
    margin = z * math.sqrt(max(0.0, squares - total * total / padded)) / padded
    value, centre = total / max(1, games), total / padded
    return Estimate(value, min(value, centre - margin), max(value, centre + margin)).within(-1, 1)


def _influences(totals: ArrayLike, counts: ArrayLike) -> tuple[float, Floats, int] | None:
    """A ratio, each unit's influence on it (the delta method), and the number of units with a count."""
    top, bottom = np.asarray(totals, dtype=float), np.asarray(counts, dtype=float)
    if not bottom.sum():
        return None
    value = float(top.sum() / bottom.sum())
    return value, (top - value * bottom) / bottom.sum(), int(np.count_nonzero(bottom))
