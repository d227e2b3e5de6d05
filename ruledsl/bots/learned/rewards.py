"""What self-play seeks: the result, and early on also the lead in whatever number decides the game."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruledsl.bots.learned.goals import PROGRESS
from ruledsl.bots.learned.native import records as r
from ruledsl.bots.learned.weights import address
from ruledsl.machine.instructions import NONE
from ruledsl.machine.interpreter import Status
from ruledsl.machine.program import Program

_FORGETTING = 0.02
_CLEARLY_BETTER = 0.03
_EVIDENCE = 30
"""Finished games, before a measure is chosen."""
_PREDICTS_A_WIN, _PREDICTS_A_PAYOFF = 0.5, 0.95
"""The correlation with the result that makes a gauge the measure of who is ahead."""


def result_spread(program: Program) -> tuple[float, float]:
    """Among rivals, the mean and the standard deviation of a seat's wins, if all are alike."""
    share = 1 / max(2, len(program.teams) or program.players)
    return share, (share * (1 - share)) ** 0.5


class Rewards:
    def __init__(self, program: Program, gauges: Sequence[str]) -> None:
        self._program, self._gauges = program, gauges
        self.has_rivals = False
        """Whether some game has had both winners and losers."""
        self.payoff_mean, self.payoff_spread = 0.0, 0.0
        self.measure, self.sign, self.lead_spread = -1, 1.0, 0.0
        self.moments = np.zeros((6, len(gauges)))
        """Of each gauge's lead `x` and the result `y`, the sums of 1, x, y, xx, yy and xy."""
        self._arrays: tuple[NDArray[np.float32], ...] = ()

    def resume_from(self, has_rivals: bool, payoff_mean: float, payoff_spread: float) -> None:
        """Keeps the units in which an earlier bot learned its values."""
        self.has_rivals, self.payoff_mean, self.payoff_spread = has_rivals, payoff_mean, payoff_spread

    def record(self, shaping: float, discount: float, trace: float) -> r.Rewards:
        """It is good until the next call."""
        self._arrays = self._results().astype(np.float32), self._sides().astype(np.float32)
        return r.Rewards(
            results=address(self._arrays[0]),
            payoff_mean=self.payoff_mean,
            payoff_scale=1 / self.payoff_spread if self.payoff_spread else 0,
            measure=self.measure,
            sides=address(self._arrays[1]),
            lead_scale=self.sign / max(self.lead_spread, 1.0),
            shaping=shaping,
            discount=0 if self._program.payoff else discount,
            trace=trace,
        )

    def update(self, endings: NDArray[Any], finals: NDArray[np.int64]) -> None:
        """Takes in a batch of games. Their finals are any payoffs, and then each seat's gauges."""
        program, players = self._program, self._program.players
        over, paid = endings["status"] == Status.OVER, players if program.payoff else 0
        winners = endings["winners"][over]
        if not self.has_rivals and ((winners != 0) & (winners != program.everyone)).any():
            self.has_rivals, self.moments = True, np.zeros_like(self.moments)
        results = finals[over, :paid].astype(float) if paid else self._results()[winners]
        if paid and over.any():
            part = _FORGETTING if self.payoff_spread else 1
            self.payoff_mean += part * (float(results.mean()) - self.payoff_mean)
            self.payoff_spread += part * (max(float(results.std()), 0.1) - self.payoff_spread)
        gauges = finals[:, paid:].reshape(len(endings), players, len(self._gauges))
        leads = np.einsum("so,gom->gsm", self._sides(), np.where(gauges == NONE, 0, gauges))
        x, y = leads[over].reshape(results.size, len(self._gauges)), results.reshape(-1, 1)
        terms = (np.ones_like(x), x, y, x * x, y * y, x * y)
        self.moments = (1 - _FORGETTING) * self.moments + [
            np.broadcast_to(it, x.shape).sum(0) for it in terms
        ]
        if self._gauges:
            self._choose_measure()
        if self.measure >= 0:
            spread = float(leads[..., self.measure].std())
            self.lead_spread += (_FORGETTING if self.lead_spread else 1) * (spread - self.lead_spread)

    def _choose_measure(self) -> None:
        count, x, y, xx, yy, xy = self.moments
        if PROGRESS in self._gauges and not self.has_rivals and not self._program.payoff:
            self.measure = self._gauges.index(PROGRESS)
        elif count[0] >= _EVIDENCE * self._program.players:
            fits = (count * xy - x * y) / np.sqrt(
                np.maximum((count * xx - x * x) * (count * yy - y * y), 1e-9)
            )
            best = int(np.argmax(abs(fits)))
            bar = _PREDICTS_A_PAYOFF if self._program.payoff else _PREDICTS_A_WIN
            if abs(fits[best]) >= (bar if self.measure < 0 else abs(fits[self.measure]) + _CLEARLY_BETTER):
                self.measure, self.sign, self.lead_spread = best, float(np.sign(fits[best])), 0.0

    def _allies(self) -> NDArray[np.float64]:
        seats = range(self._program.players)
        teams = self._program.teams or tuple(1 << seat for seat in seats)
        return np.array([[any(it >> a & it >> b & 1 for it in teams) for b in seats] for a in seats], float)

    def _sides(self) -> NDArray[np.float64]:
        """A seat's lead is the mean of its side, less that of its rivals."""
        players, allies = self._program.players, self._allies()
        if self._program.payoff:
            return np.eye(players)
        if not self.has_rivals:
            return np.full((players, players), 1 / players)
        rivals = 1 - allies
        lead: NDArray[np.float64] = (
            allies / allies.sum(1)[:, None] - rivals / np.maximum(rivals.sum(1), 1)[:, None]
        )
        return lead

    def _results(self) -> NDArray[np.float64]:
        """By the mask of winners and the seat. Among rivals a draw is 0, and the spread is about 1."""
        players = self._program.players
        won = (np.arange(1 << players)[:, None] >> np.arange(players) & 1).astype(float)
        if not self.has_rivals:
            return np.where(won, 1.0, -1.0)
        results: NDArray[np.float64] = (won - won.mean(1, keepdims=True)) / result_spread(self._program)[1]
        return results
