"""95% confidence intervals for `simulate`.

They do without scipy: importing `scipy.special` was measured at 0.3 s, which is as long as the whole of a
short `simulate`. The other commands use `estimates`, which does use it.
"""

from __future__ import annotations

import math

from attrs import frozen

from ruledsl.bots.quantiles import Z, student
from ruledsl.sim.tally import Sums

Interval = tuple[float, float]


@frozen
class Mean:
    """The mean is None without a sample, and the rest without two."""

    mean: float | None
    stdev: float | None
    ci: Interval | None

    @classmethod
    def of(cls, sums: Sums, least: float = -math.inf) -> Mean:
        count = sums.count
        if count < 2:
            return cls(sums.total / count if count else None, None, None)
        mean = sums.total / count
        # In whole numbers up to the division, so that nothing is lost when large sums nearly cancel.
        stdev = math.sqrt((count * sums.squares - sums.total**2) / (count * (count - 1)))
        margin = student(count - 1) * stdev / math.sqrt(count)
        return cls(mean, stdev, (max(least, mean - margin), mean + margin))

    def as_json(self) -> dict[str, object]:
        return {"mean": self.mean, "stdev": self.stdev, "ci": self.ci and list(self.ci)}


def wilson(hits: float, trials: float, z: float = Z) -> Interval:
    """Wilson's score interval for a rate. Unlike the normal one, it holds up near 0 and 1."""
    centre = (hits + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(hits * (trials - hits) / (trials or 1) + z * z / 4) / (trials + z * z)
    return centre - margin if hits else 0.0, centre + margin if hits < trials else 1.0
