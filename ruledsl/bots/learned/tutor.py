"""A first idea of good play, which takes a few dozen games to find where the network would need thousands.

It is a linear forecast of the final lead from the leads in each gauge, fitted by least-squares temporal
differences. The policy is drawn towards the moves that gain most by it, until it proves to know better.
All along, it is the potential that shapes the reward.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_FORGETTING = 0.002
"""For each game."""
_RIDGE = 0.03
_TRACE = 0.9
_DOUBLINGS = 6
"""A return looks 2 to this power of a seat's decisions ahead."""
_FADING = 0.5
"""The logarithm of the pull falls by this, times the advantage of departing from it by a unit of score."""
_LEAST_DEPARTURE = 0.05


class Tutor:
    """Each gauge has one worth as a game begins and another as it ends."""

    def __init__(self, gauges: int, pull: float) -> None:
        self.pull = self._most_pull = pull
        terms = 2 * gauges + 1
        self.moments = np.zeros((terms, 2 * terms + 1))
        """The sums of each term times: each term, each term's mean in what follows, and the final lead."""

    def update(self, leads: NDArray[Any], samples: NDArray[Any], lengths: NDArray[Any], turns: float) -> None:
        """Takes in games of these `lengths` in decisions. A usual game lasts so many `turns`."""
        late = np.minimum(1, samples["turns"] / turns)[:, None]
        terms = np.column_stack([(1 - late) * leads, late * leads, np.ones(len(leads))])
        seats = np.repeat(np.arange(len(lengths)), lengths) * (1 + samples["seat"].max()) + samples["seat"]
        order = np.argsort(seats, kind="stable")
        terms, seats, final = terms[order], seats[order], samples["outcome"][order]
        # A row of `ahead` is the forecast that a decision is trained towards, as far as it has looked.
        goes_on = np.append(seats[1:] == seats[:-1], False)[:, None]
        ahead = np.column_stack([(1 - _TRACE) * np.roll(terms, -1, 0) * goes_on, final * ~goes_on[:, 0]])
        weight = _TRACE * goes_on
        for step in 2 ** np.arange(_DOUBLINGS):
            ahead[:-step] += weight[:-step] * ahead[step:]
            weight[:-step] *= weight[step:]
        kept = (1 - _FORGETTING) ** min(len(lengths), 25)
        self.moments = kept * self.moments + np.einsum("si,sj->ij", terms, np.column_stack([terms, ahead]))

    def worths(self) -> NDArray[np.float32]:
        """What a unit of each gauge adds to the final lead: a row for the start, and one for the end."""
        among, onward, towards = np.split(self.moments, [len(self.moments), -1], axis=1)
        count, steps = max(1.0, among[-1, -1]), among - onward
        spreads = (np.diag(among) - among[-1] ** 2 / count) * np.trace(steps) / max(1.0, np.trace(among))
        fitted = np.linalg.solve(steps + np.diag(_RIDGE * abs(spreads) + 1e-6 * count), towards)
        return fitted[:-1].reshape(2, -1).astype(np.float32)

    def heed(self, vindication: float, departure: float, decisions: int) -> None:
        """Fades if the policy did better where it departed from the tutor, in games not yet learned from.

        Otherwise its departures are noise, as they are while games are few, and the pull grows again.
        """
        gain = vindication / (departure + _LEAST_DEPARTURE * decisions)
        self.pull = min(self._most_pull, self.pull * math.exp(-_FADING * max(-1, min(gain, 1))))
