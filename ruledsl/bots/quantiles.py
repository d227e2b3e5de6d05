"""The quantiles behind 95% intervals, for hints and for every `simulate`.

scipy has them, but importing `scipy.special` was measured to add 0.3 s to a short `simulate` of 0.9 s.
A test holds these to scipy's.
"""

from __future__ import annotations

Z = 1.959963984540054
_FEW = (12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004, 2.262157)
"""Student's t for 1 to 9 degrees of freedom, where the series below is too coarse."""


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
