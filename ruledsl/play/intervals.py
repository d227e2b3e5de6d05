"""95% confidence intervals. Without scipy, which takes longer to import than most runs take to play."""

from __future__ import annotations

import math

from attrs import frozen

from ruledsl.play.tally import Sums

Interval = tuple[float, float]

Z = 1.959963984540054
_FEW = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004, 2.262157)
"""Student's t for 1 to 9 degrees of freedom, where the series below is too coarse."""


@frozen
class Mean:
    """The mean is None without a sample, and the rest without two."""

    mean: float | None
    stdev: float | None
    ci: Interval | None

    @classmethod
    def of(cls, sums: Sums) -> Mean:
        count = sums.count
        if count < 2:
            return cls(sums.total / count if count else None, None, None)
        mean = sums.total / count
        # In whole numbers up to the division, so that nothing is lost when large sums nearly cancel.
        stdev = math.sqrt((count * sums.squares - sums.total**2) / (count * (count - 1)))
        margin = student(count - 1) * stdev / math.sqrt(count)
        return cls(mean, stdev, (mean - margin, mean + margin))

    def as_json(self) -> dict[str, object]:
        return {"mean": self.mean, "stdev": self.stdev, "ci": self.ci and list(self.ci)}


def wilson(hits: float, trials: float, z: float = Z) -> Interval:
    """Wilson's score interval for a rate. Unlike the normal one, it holds up near 0 and 1."""
    centre = (hits + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(hits * (trials - hits) / (trials or 1) + z * z / 4) / (trials + z * z)
    return centre - margin if hits else 0.0, centre + margin if hits < trials else 1.0


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by the Cornish-Fisher series, to four decimal places."""
    if freedom <= len(_FEW):
        return _FEW[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / float(freedom) ** power for power, term in enumerate(terms, 1))
