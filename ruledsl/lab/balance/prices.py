"""Which cards are dearer than which, going by when the rules offer them. No field is known to be a price."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from numpy.typing import NDArray

AS_DEAR = 1.25
"""A card is dearer than another if the rules offer that one over so many times as often."""
_STOCKED = 0.8
"""The share of a card's offers at which a dearer one must be present, or it says too little."""


class Prices:
    """Two cards are compared only while both are present, since players grow richer as piles run out."""

    def __init__(self, pairs: NDArray[Any]) -> None:
        """See `Played.pairs`."""
        self._barred, self._allowed = (
            defaultdict[int, Counter[int]](Counter),
            defaultdict[int, Counter[int]](Counter),
        )
        for card, other, barred, allowed in pairs.tolist():
            self._barred[card][other] += barred
            self._allowed[card][other] += allowed

    def dearer(self, card: int) -> dict[int, float]:
        """Each with the share of the card's offers at which it is on offer too.

        Where players are so rich that none is much dearer, it is the dearest, if that is dearer at all.
        """
        barred, allowed = self._barred[card], self._allowed[card]
        offers = allowed[card]
        ratios = {
            other: (both + barred[other]) / (both + self._barred[other][card])
            for other, both in allowed.items()
            if both and both + barred[other] >= _STOCKED * offers
        }
        dearest = max(ratios.values(), default=1)
        found = (it for it, ratio in ratios.items() if ratio > AS_DEAR or ratio == dearest > 1)
        return {other: allowed[other] / offers for other in sorted(found)}
