"""A first idea of good play, which takes a few dozen games to find where the network would need thousands.

It is a least-squares fit of the final lead to the leads in each gauge along the way. Early in training, the
policy is drawn towards the moves that gain most by it. All along, it is the potential that shapes the reward.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_FORGETTING = 0.004
"""For each game."""
_RIDGE = 0.03


class Tutor:
    def __init__(self, gauges: int) -> None:
        self.moments = np.zeros((gauges + 2, gauges + 2))
        """The sums of the products of each two of: every gauge's lead, 1, and the final lead."""

    def update(self, leads: NDArray[Any], outcomes: NDArray[Any], games: int) -> None:
        """Takes in a row of leads for each decision, and what each came to."""
        rows = np.column_stack([leads, np.ones(len(leads)), outcomes]).astype(float)
        self.moments = (1 - _FORGETTING) ** min(games, 25) * self.moments + np.einsum("si,sj->ij", rows, rows)

    def worths(self) -> NDArray[np.float32]:
        """What a unit of each gauge adds to the final lead."""
        sums, count = self.moments[-2], max(1.0, self.moments[-2, -2])
        centred = self.moments - np.outer(sums, sums) / count
        among, towards = centred[:-2, :-2], centred[:-2, -1]
        steadied = among + np.diag(_RIDGE * np.diag(among) + 1e-6 * count)
        return np.linalg.solve(steadied, towards).astype(np.float32)
